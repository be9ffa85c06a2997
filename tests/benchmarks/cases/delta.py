"""The warm Spark increment against Delta Lake, in the environment whose Spark Delta Lake needs."""

from importlib import metadata

import pyarrow.parquet as pq

from lowlevel.engines.spark.startup import launch
from tests.benchmarks.cases.spark import ROWS, WORK
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, Increments, check_equal, on_spark, readings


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
    return [Row(WORK, took["ours"], f"Delta Lake {version}, both on Spark {spark_version}", took["delta"])]
