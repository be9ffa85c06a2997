"""A corrected partition and upserts, against delta-rs and DuckLake, in the environment whose DuckDB DuckLake needs."""

import shutil
import sys
from functools import partial

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from duckdb_extensions import import_extension

from lowlevel import Store, build
from tests.benchmarks import upserts
from tests.benchmarks.floor import sync
from tests.benchmarks.measuring import Peer, Row, peak_memory, take_turns
from tests.benchmarks.readings import check_equal, readings
from tests.benchmarks.upserts import KEYS, Corrected, corrections, day_of_readings, plausible

DAYS = 365


class Told(Peer):
    """A peer that is told which file is new, and keeps no position."""

    def __init__(self, folder, arrival):
        folder.mkdir(parents=True)
        self.folder, self._arrival = folder, arrival

    def prepare(self, turn):
        self.file = self.folder / f"arrived-{turn}.parquet"
        write_durably(self._arrival(turn), self.file)

    def arrived(self):
        return pq.ParquetFile(self.file).read()


def write_durably(rows, path):
    pq.write_table(rows, path)
    sync(path)


class Floor(Told):
    def work(self):
        write_durably(plausible(self.arrived()), self.file.with_suffix(".out"))


class Delta(Told):
    """The table stays open."""

    def __init__(self, folder, batches, arrival, *, by_day):
        super().__init__(folder, arrival)
        self.work = self._overwrite if by_day else self._merge
        for batch in batches:
            rows, columns = (plausible(batch), ["day"]) if by_day else (batch, None)
            write_deltalake(folder / "out", rows, mode="append", partition_by=columns)
        self._table = DeltaTable(folder / "out")

    def _overwrite(self):
        rows = plausible(self.arrived())
        write_deltalake(self._table, rows, mode="overwrite", predicate=f"day = {rows['day'][0].as_py()}")

    def _merge(self):
        merge = self._table.merge(self.arrived(), "old.id = new.id", "new", "old", streamed_exec=False)
        merge.when_matched_update_all().when_not_matched_insert_all().execute()

    def result(self):
        return self._table.to_pyarrow_table()


def open_lake(folder):
    lake = duckdb.connect(config={"extension_directory": str(folder / "extensions")})
    import_extension("ducklake", con=lake)
    return lake.execute(f"ATTACH 'ducklake:{folder}/catalog.ducklake' AS lake (DATA_PATH '{folder}/data'); USE lake")


class DuckLake(Told):
    """The connection stays open."""

    def __init__(self, folder, batches, arrival, *, by_day):
        super().__init__(folder, arrival)
        self.work = self._overwrite if by_day else self._merge
        self._lake = open_lake(folder)
        self._lake.execute(f"CREATE TABLE t (id BIGINT, sensor TEXT, celsius DOUBLE {', day INTEGER' * by_day})")
        if by_day:
            self._lake.execute("ALTER TABLE t SET PARTITIONED BY (day)")
        for batch in batches:
            self._lake.from_arrow(plausible(batch) if by_day else batch).insert_into("t")

    def prepare(self, turn):
        super().prepare(turn)
        self._first = self.arrived().slice(0, 1).to_pylist()[0]

    def _overwrite(self):
        self._lake.execute(
            f"BEGIN; DELETE FROM t WHERE day = {self._first['day']}; "
            f"INSERT INTO t FROM '{self.file}' WHERE celsius > 11; COMMIT"
        )

    def _merge(self):
        self._lake.execute(
            f"MERGE INTO t USING '{self.file}' AS arrived USING (id) "
            "WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT"
        )

    def result(self):
        return self._lake.table("t").to_arrow_table()


def days(count, rows):
    """In batches of 73 days."""
    return (pa.concat_tables(day_of_readings(day, rows) for day in range(n, n + 73)) for n in range(0, count, 73))


def restated(turn, rows):
    return day_of_readings(turn * 7 % DAYS, rows, version=turn + 1)


def compare(folder, function, batches, arrival, rounds):
    by_day = function is upserts.restate_days
    peers = {
        "ours": Corrected(folder / "ours", function, batches(), arrival),
        "delta": Delta(folder / "delta", batches(), arrival, by_day=by_day),
        "lake": DuckLake(folder / "lake", batches(), arrival, by_day=by_day),
    }
    took = take_turns(peers | ({"floor": Floor(folder / "floor", arrival)} if by_day else {}), rounds, warm_up=3)
    check_equal(*(peer.result() for peer in peers.values()))
    shutil.rmtree(folder)
    return took


def tenfold(work, folder, function, sizes, rounds):
    """`sizes` has the batches and the arrival for the table, and for one ten times as large."""
    peers = {n: Corrected(folder / str(n), function, *size) for n, size in enumerate(sizes)}
    took, peak = take_turns(peers, rounds, warm_up=3), {}
    for number, peer in peers.items():
        peer.prepare(rounds + 3)
        peak[number] = peak_memory(sys.executable, "-m", __name__, peer.store.location, function.__name__)
    shutil.rmtree(folder)
    yield Row(f"{work}, ten times the table", took[1], "itself", took[0], at_most=1.3)
    yield Row(f"{work}, ten times the table: peak memory", peak[1], "itself", peak[0], at_most=1.3, unit="bytes")


def run(folder, quick):
    day_rows, file_rows, rounds = (30, 1_000, 2) if quick else (30_000, 1_000_000, 25)
    arrival = partial(restated, rows=day_rows)
    took = compare(folder / "days", upserts.restate_days, partial(days, DAYS, day_rows), arrival, rounds)
    work = f"One of {DAYS} partitions of {day_rows:,} rows is corrected"
    yield Row(work, took["ours"], "the floor: read, filter, write, fsync", took["floor"], at_most=2)
    yield Row(work, took["ours"], "delta-rs", took["delta"], faster=1)
    yield Row(work, took["ours"], "DuckLake", took["lake"], faster=2)
    sizes = [(days(times * DAYS, day_rows), arrival) for times in (1, 10)]
    yield from tenfold("The same", folder / "more days", upserts.restate_days, sizes, rounds)

    def files(count):
        return (readings(number, file_rows) for number in range(count))

    def changes(count, scattered=False):
        return partial(corrections, table_rows=count * file_rows, scattered=scattered)

    for kind, scattered, (than_lake, than_delta) in (("scattered", True, (1.5, 12)), ("recent", False, (2, 8))):
        took = compare(folder / kind, upserts.upsert, partial(files, 10), changes(10, scattered), rounds)
        work = f"Upsert of {KEYS:,} {kind} keys into {10 * file_rows:,} rows"
        yield Row(work, took["ours"], "DuckLake", took["lake"], faster=than_lake)
        yield Row(work, took["ours"], "delta-rs", took["delta"], faster=than_delta)
    sizes = [(files(count), changes(count)) for count in (10, 100)]
    yield from tenfold("The same", folder / "more rows", upserts.upsert, sizes, rounds)


if __name__ == "__main__":
    assert build(Store.open(sys.argv[1]), getattr(upserts, sys.argv[2])).built
