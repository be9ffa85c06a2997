"""One Spark job in a new process: a stock script, `lowlevel build`, and `lowlevel build` with the warm server up."""

import os
import subprocess
import sys
import time

import pyarrow.parquet as pq

from lowlevel import Store
from tests.benchmarks.measuring import LOWLEVEL, Peer, Row, take_turns
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import COLUMNS_SQL, WARM_SQL, check_equal, parquet_in, readings

ROWS = 10_000
ARCHIVE_SECONDS = 600

SCRIPT = f"""
import subprocess
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.read.schema("{COLUMNS_SQL}").parquet(sys.argv[1]).filter("{WARM_SQL}").write.mode("append").parquet("out")
"""

TRANSFORM = f"""
from typing import Annotated
from lowlevel import FoundryInput, FoundryOutput, Input, Output, ReadRange, WriteMode, compute

@compute
def warm(data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out")]):
    out.get_dataframe_writer(data.read_for_range(ReadRange.UNPROCESSED).filter("{WARM_SQL}")).write(WriteMode.UPDATE)
"""


class Script(Peer):
    def __init__(self, folder):
        self._folder = folder
        folder.mkdir()
        (folder / "script.py").write_text(SCRIPT)

    def prepare(self, turn):
        self._new = self._folder / f"{turn}.parquet"
        pq.write_table(readings(turn, ROWS), self._new)

    def work(self):
        # To a file, since a pipe would be held open by the JVM, which outlives the script by a moment.
        with (self._folder / "log").open("w") as log:
            subprocess.run(
                [sys.executable, "script.py", self._new], cwd=self._folder, stderr=log, stdout=log, check=True
            )

    def result(self):
        return parquet_in(self._folder / "out")


class Command(Peer):
    def __init__(self, folder, cache):
        folder.mkdir()
        (folder / "lowlevel.toml").touch()
        (folder / "transforms.py").write_text(TRANSFORM)
        self._store = Store.create(folder / ".lowlevel")
        environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "LOWLEVEL_SPARK_STATE": str(folder / ".spark")}
        environment.pop("LOWLEVEL_SPARK_ARCHIVE", None)
        self._options = {"cwd": folder, "env": environment}

    def lowlevel(self, *arguments):
        run_process(*LOWLEVEL, *arguments, **self._options)

    def prepare(self, turn):
        self._store.dataset("/in").append(readings(turn, ROWS))

    def work(self):
        self.lowlevel("build")

    def result(self):
        return self._store.dataset("/out").read()


def wait_for_archive(cache):
    """How long that took."""
    started = time.monotonic()
    while not list(cache.glob("*/*/*.jsa")):
        for failure in cache.glob("*/*/*.failed"):
            raise RuntimeError(failure.read_text())
        assert time.monotonic() - started < ARCHIVE_SECONDS
        time.sleep(0.2)
    return time.monotonic() - started


def run(folder, quick):
    cache = folder / "cache"
    first = take_turns({"first": Command(folder / "first", cache)}, rounds=1, warm_up=0)["first"]
    waited = wait_for_archive(cache)
    peers = {"script": Script(folder / "script"), **{name: Command(folder / name, cache) for name in ("cold", "warm")}}
    peers["warm"].lowlevel("spark", "start", "--idle-minutes", "10")
    try:
        took = take_turns(peers, rounds=1 if quick else 5, warm_up=0)
    finally:
        peers["warm"].lowlevel("spark", "stop")
    check_equal(*(peer.result() for peer in peers.values()))
    script = ("a stock PySpark script", took["script"])
    return [
        Row("`lowlevel build`, one Spark job, new process", took["cold"], *script, at_most=0.55),
        Row(f"The same, the first time (the archive is ready {waited:.0f} s later)", first, *script),
        Row("The same, after `lowlevel spark start`", took["warm"], *script, at_most=0.12),
    ]
