"""A large shuffle under lowlevel's local Spark defaults, and under Spark's own. Start-up is not counted."""

import sys
import time
from statistics import median

import pyarrow.parquet as pq

from tests.benchmarks.cases.large import digest
from tests.benchmarks.measuring import Row
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import COLUMNS_SQL, readings

FILES = 10


def shuffle(settings, source, target):
    if settings == "ours":
        from lowlevel.engines.spark.startup import launch

        spark = launch.get_session({})
    else:
        from pyspark.sql import SparkSession

        spark = SparkSession.builder.getOrCreate()
    rows = spark.read.schema(COLUMNS_SQL).parquet(source)
    rows.limit(10).distinct().write.mode("overwrite").parquet(target)
    started = time.perf_counter()
    rows.distinct().write.mode("overwrite").parquet(target)
    return time.perf_counter() - started


def run(folder, quick):
    rows = 100_000 if quick else 10_000_000
    (folder / "in").mkdir()
    for turn in range(FILES):
        pq.write_table(readings(turn, rows // FILES), folder / "in" / f"{turn}.parquet")
    took = {"ours": [], "stock": []}
    for settings in ("ours", "stock") if quick else ("ours", "stock", "stock", "ours"):
        done = run_process(sys.executable, "-m", __name__, settings, folder / "in", folder / settings)
        took[settings].append(float(done.stdout))
    assert digest(f"{folder}/ours/*.parquet") == digest(f"{folder}/stock/*.parquet"), "the peers' results differ"
    work = f"`distinct` over {rows:,} rows, local Spark defaults"
    return [Row(work, median(took["ours"]), "Spark's own defaults", median(took["stock"]), at_most=1)]


if __name__ == "__main__":
    print(shuffle(*sys.argv[1:]))
