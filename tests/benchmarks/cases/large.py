"""A 20-million-row snapshot on each engine, against that engine by itself on the same files."""

from functools import partial

import duckdb
import polars as pl

from lowlevel import Store, WriteMode, build, compute
from lowlevel.engines.spark.startup import launch
from tests.benchmarks.measuring import Call, Row, take_turns
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, data_files, on_spark, readings
from tests.support import In, Out

FILES = 10


@compute
def on_polars(data: In, out: Out):
    out.get_dataframe_writer(data.as_polars().read().filter(pl.col("celsius") > 30)).write(WriteMode.SNAPSHOT)


@compute
def on_duckdb(data: In, out: Out):
    out.get_dataframe_writer(data.as_duckdb().read().filter(WARM_SQL)).write(WriteMode.SNAPSHOT)


def polars_by_itself(paths, target):
    pl.scan_parquet(paths).filter(pl.col("celsius") > 30).sink_parquet(f"{target}/part.parquet")


def duckdb_by_itself(paths, target):
    with duckdb.connect() as connection:
        connection.read_parquet(paths).filter(WARM_SQL).write_parquet(f"{target}/part.parquet")


def spark_by_itself(paths, target):
    rows = launch.get_session({}).read.schema(COLUMNS_SQL).parquet(*paths)
    rows.filter(WARM_SQL).write.mode("overwrite").parquet(str(target))


def digest(paths):
    [(rows, total)] = duckdb.read_parquet(paths).aggregate("count(*), sum(hash(id, sensor, celsius))").fetchall()
    assert rows, "the result is empty"
    return rows, total


def run(folder, quick):
    rows = 100_000 if quick else 20_000_000
    store = Store.create(folder / "store")
    for turn in range(FILES):
        store.dataset("/in").append(readings(turn, rows // FILES))
    paths = data_files(store, "/in")
    for engine, ours, by_itself, rounds in [
        ("Polars", on_polars, polars_by_itself, 9),
        ("DuckDB", on_duckdb, duckdb_by_itself, 9),
        ("Spark", on_spark, spark_by_itself, 5),
    ]:
        target = folder / engine
        target.mkdir()
        peers = {
            "ours": Call(partial(build, store, ours, snapshot=True)),
            "peer": Call(partial(by_itself, paths, target)),
        }
        took = take_turns(peers, rounds=1 if quick else rounds, warm_up=1)
        assert digest(data_files(store, "/out")) == digest(f"{target}/*.parquet"), "the peers' results differ"
        work = f"Snapshot of {rows:,} rows on {engine}"
        yield Row(work, took["ours"], f"{engine} by itself, with no fsync", took["peer"], at_most=1.1)
