"""One 1,000-row increment on Arrow, against the least that it could cost and against two table formats."""

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, Transaction, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog

from tests.benchmarks.floor import ROWS, Floor
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import Increments, check_equal, on_arrow, readings, warm

SCHEMA = readings(0, 0).schema


class Delta(Peer):
    """The change feed in, and an append with an application transaction out. Both tables stay open."""

    def __init__(self, folder):
        self._source = DeltaTable.create(folder / "in", SCHEMA, configuration={"delta.enableChangeDataFeed": "true"})
        self._target = DeltaTable.create(folder / "out", SCHEMA)

    def prepare(self, turn):
        write_deltalake(self._source, readings(turn, ROWS), mode="append")

    def work(self):
        done = self._target.transaction_version("warm") or 0
        new = pa.table(self._source.load_cdf(starting_version=done + 1, columns=SCHEMA.names)).cast(SCHEMA)
        mark = CommitProperties(app_transactions=[Transaction("warm", self._source.version())])
        write_deltalake(self._target, warm(new), mode="append", commit_properties=mark)

    def result(self):
        return self._target.to_pyarrow_table()


class Iceberg(Peer):
    """An incremental scan in, and an append that records its snapshot out. Both tables stay open."""

    def __init__(self, folder):
        folder.mkdir()
        catalog = SqlCatalog("peer", uri=f"sqlite:///{folder}/catalog.sqlite", warehouse=folder.as_uri())
        catalog.create_namespace("plant")
        self._source, self._target = (catalog.create_table(f"plant.{name}", SCHEMA) for name in ("source", "target"))

    def prepare(self, turn):
        self._source.append(readings(turn, ROWS))

    def work(self):
        last = self._target.current_snapshot()
        done = int(last.summary["done"]) if last else None
        new = self._source.incremental_append_scan(from_snapshot_id_exclusive=done).to_arrow()
        self._target.append(warm(new), snapshot_properties={"done": str(self._source.current_snapshot().snapshot_id)})

    def result(self):
        return self._target.scan().to_arrow()


def run(folder, quick):
    commits, rounds = (3, 3) if quick else (100, 60)
    peers = {
        "ours": Increments.at(folder / "ours", on_arrow, ROWS),
        "floor": Floor(folder / "floor"),
        "delta": Delta(folder / "delta"),
        "iceberg": Iceberg(folder / "iceberg"),
    }
    took = take_turns(peers, rounds, warm_up=commits)
    check_equal(*(peer.result() for peer in peers.values()))
    work = f"1,000-row Arrow increment, commits {commits + 1} to {commits + rounds}"
    yield Row(work, took["ours"], "the floor: read, filter, write, fsync, SQLite commit", took["floor"], at_most=1.7)
    yield Row(work, took["ours"], "delta-rs", took["delta"])
    yield Row(work, took["ours"], "pyiceberg", took["iceberg"], faster=10)

    # pyiceberg stays behind here, to keep the run short.
    done, last = commits + rounds, 10 * commits
    peers = {name: peers[name] for name in ("ours", "delta")}
    took = take_turns(peers, commits, warm_up=last - commits - done, first_turn=done)
    check_equal(*(peer.result() for peer in peers.values()))
    yield Row(f"The same, commits {last - commits + 1} to {last:,}", took["ours"], "delta-rs", took["delta"])
