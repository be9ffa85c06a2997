"""Spark over an entire view of 3,000 small files, before and after `compact`."""

from functools import partial

from lowlevel import Store, TransactionType, build
from lowlevel.engines.spark.startup import launch
from tests.benchmarks.measuring import Call, Row, take_turns
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, check_equal, data_files, on_spark, parquet_in, readings

STOCK = {"spark.sql.sources.parallelPartitionDiscovery.threshold": "32", "spark.sql.files.openCostInBytes": "4m"}


def filled(folder, files):
    store = Store.create(folder)
    with store.dataset("/in").transaction(TransactionType.APPEND) as txn:
        for turn in range(files):
            txn.write_table(readings(turn, 100))
    return store


def run(folder, quick):
    files = 50 if quick else 3_000
    scattered, compacted = filled(folder / "scattered", files), filled(folder / "compacted", files)
    compacted.dataset("/in").compact()
    paths = data_files(scattered, "/in")
    stock = launch.get_session({}).newSession()
    for key, value in STOCK.items():
        stock.conf.set(key, value)

    def by_itself():
        rows = stock.read.schema(COLUMNS_SQL).parquet(*paths)
        rows.filter(WARM_SQL).write.mode("overwrite").parquet(str(folder / "stock"))

    peers = {store: Call(partial(build, store, on_spark, snapshot=True)) for store in (scattered, compacted)}
    took = take_turns({**peers, "stock": Call(by_itself)}, rounds=1 if quick else 3, warm_up=1)
    check_equal(parquet_in(folder / "stock"), *(store.dataset("/out").read() for store in peers))
    peer = ("stock Spark, given the list", took["stock"])
    return [
        Row(f"Spark over {files:,} small files", took[scattered], *peer, faster=4),
        Row("The same, after `compact`", took[compacted], *peer),
    ]
