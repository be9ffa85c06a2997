"""The warm Spark increment and an upsert against Delta Lake, in the environment whose Spark Delta Lake needs."""

from functools import partial
from importlib import metadata

import pyarrow.parquet as pq

from lowlevel.engines.spark.startup import launch
from tests.benchmarks.cases.spark import ROWS, WORK
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, Increments, check_equal, on_spark, readings
from tests.benchmarks.upserts import KEYS, Corrected, corrections, upsert_on_spark


class Delta(Peer):
    """The change feed in, and an idempotent append out. It is told which version is new."""

    def __init__(self, spark, folder):
        self._spark, self._folder = spark, folder
        folder.mkdir()
        feed = "TBLPROPERTIES (delta.enableChangeDataFeed = true)"
        spark.sql(f"CREATE TABLE delta.`{folder}/in` ({COLUMNS_SQL}) USING delta {feed}")

    def prepare(self, turn):
        self._version = turn + 1
        pq.write_table(readings(turn, ROWS), self._folder / "new.parquet")
        rows = self._spark.read.schema(COLUMNS_SQL).parquet(f"{self._folder}/new.parquet")
        rows.write.save(f"{self._folder}/in", "delta", "append")

    def work(self):
        feed = self._spark.read.load(f"{self._folder}/in", "delta", readChangeFeed=True, startingVersion=self._version)
        rows = feed.select("id", "sensor", "celsius").filter(WARM_SQL)
        rows.write.save(f"{self._folder}/out", "delta", "append", txnAppId="warm", txnVersion=self._version)

    def result(self):
        return self._spark.read.load(f"{self._folder}/out", "delta").toArrow()


class Merge(Peer):
    """`MERGE` with deletion vectors, told which file is new."""

    def __init__(self, spark, folder, batches, arrival):
        self._spark, self._folder, self._arrival = spark, folder, arrival
        folder.mkdir()
        vectors = "TBLPROPERTIES (delta.enableDeletionVectors = true)"
        spark.sql(f"CREATE TABLE delta.`{folder}/out` ({COLUMNS_SQL}) USING delta {vectors}")
        for batch in batches:
            self._arrive(batch).write.save(f"{folder}/out", "delta", "append")

    def prepare(self, turn):
        self._arrive(self._arrival(turn)).createOrReplaceTempView("arrived")

    def work(self):
        self._spark.sql(
            f"MERGE INTO delta.`{self._folder}/out` old USING arrived ON old.id = arrived.id "
            "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        )

    def result(self):
        return self._spark.read.load(f"{self._folder}/out", "delta").toArrow()

    def _arrive(self, rows):
        pq.write_table(rows, self._folder / "new.parquet")
        return self._spark.read.schema(COLUMNS_SQL).parquet(f"{self._folder}/new.parquet")


def run(folder, quick):
    version, spark_version = metadata.version("delta-spark"), metadata.version("pyspark")
    spark = launch.get_session(
        {
            "spark.jars.packages": f"io.delta:delta-spark_{spark_version.rpartition('.')[0]}_2.13:{version}",
            "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            # Its default of 50 is for a cluster.
            "spark.databricks.delta.snapshotPartitions": "2",
        }
    )
    peers = {"ours": Increments.at(folder / "ours", on_spark, ROWS), "delta": Delta(spark, folder / "delta")}
    took = take_turns(peers, *((2, 1) if quick else (12, 8)))
    check_equal(*(peer.result() for peer in peers.values()))
    peer = f"Delta Lake {version}, both on Spark {spark_version}"
    yield Row(WORK, took["ours"], peer, took["delta"])

    rows = 1_000 if quick else 1_000_000
    batches, arrival = (
        [readings(n, rows) for n in range(10)],
        partial(corrections, table_rows=10 * rows, scattered=False),
    )
    peers = {
        "ours": Corrected(folder / "upsert", upsert_on_spark, batches, arrival),
        "delta": Merge(spark, folder / "merge", batches, arrival),
    }
    took = take_turns(peers, *((2, 1) if quick else (7, 4)))
    check_equal(*(each.result() for each in peers.values()))
    work = f"Upsert of {KEYS:,} recent keys into {10 * rows:,} rows, on Spark"
    yield Row(work, took["ours"], f"`MERGE` in {peer}", took["delta"])
