"""The least that an increment could cost on an engine."""

import os
import sqlite3

import pyarrow.parquet as pq

from tests.benchmarks.measuring import Peer
from tests.benchmarks.readings import parquet_in, readings, warm

ROWS = 1_000


def with_arrow(source, target):
    pq.write_table(warm(pq.ParquetFile(source).read()), target)


def sync(path):
    with path.open("rb+") as file:
        os.fsync(file.fileno())


class Floor(Peer):
    """Read, filter, write, fsync, and one durable SQLite commit."""

    def __init__(self, folder, filter_file=with_arrow):
        self._folder, self._filter_file = folder, filter_file
        (folder / "out").mkdir(parents=True)
        self._log = sqlite3.connect(folder / "log.sqlite")
        self._log.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE done (name TEXT)")

    def prepare(self, turn):
        self._name = f"{turn}.parquet"
        pq.write_table(readings(turn, ROWS), self._folder / self._name)
        sync(self._folder / self._name)

    def work(self):
        target = self._folder / "out" / self._name
        self._filter_file(str(self._folder / self._name), str(target))
        sync(target)
        with self._log:
            self._log.execute("INSERT INTO done VALUES (?)", [self._name])

    def result(self):
        return parquet_in(self._folder / "out")
