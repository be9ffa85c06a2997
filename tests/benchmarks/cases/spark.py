"""One 10,000-row increment in a warm Spark, which all peers share."""

import pyarrow.parquet as pq

from lowlevel.engines.spark.startup import launch
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, Increments, check_equal, on_spark, parquet_in, readings

ROWS = 10_000
WORK = "10,000-row increment in a warm Spark"


class Bare(Peer):
    """It is told the new file and its schema, and keeps no record."""

    def __init__(self, spark, folder):
        self._spark, self._source, self._target = spark, folder / "in", folder / "out"
        self._source.mkdir(parents=True)

    def prepare(self, turn):
        self._new = self._source / f"{turn}.parquet"
        pq.write_table(readings(turn, ROWS), self._new)

    def work(self):
        rows = self._spark.read.schema(COLUMNS_SQL).parquet(str(self._new))
        rows.filter(WARM_SQL).write.mode("append").parquet(str(self._target))

    def result(self):
        return parquet_in(self._target)


class Streaming(Bare):
    def work(self):
        rows = self._spark.readStream.schema(COLUMNS_SQL).parquet(str(self._source))
        writer = rows.filter(WARM_SQL).writeStream.option("checkpointLocation", f"{self._target}-checkpoint")
        writer.trigger(availableNow=True).start(str(self._target), format="parquet").awaitTermination()


def run(folder, quick):
    spark = launch.get_session({})
    peers = {
        "ours": Increments.at(folder / "ours", on_spark, ROWS),
        "bare": Bare(spark, folder / "bare"),
        "streaming": Streaming(spark, folder / "streaming"),
    }
    took = take_turns(peers, *((3, 1) if quick else (45, 15)))
    check_equal(*(peer.result() for peer in peers.values()))
    return [
        Row(WORK, took["ours"], "a bare read-filter-write", took["bare"], at_most=1.1),
        Row(WORK, took["ours"], "Structured Streaming, `availableNow`", took["streaming"], faster=1.6),
    ]
