"""One 1,000-row Arrow increment against DuckLake, in the environment whose DuckDB DuckLake needs."""

from tests.benchmarks.cases.corrections import open_lake
from tests.benchmarks.floor import ROWS
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import WARM_SQL, Increments, check_equal, on_arrow, readings


class DuckLake(Peer):
    """The change feed in, and an insert out. It is told which snapshot is new, and the connection stays open."""

    def __init__(self, folder):
        folder.mkdir()
        self._lake = open_lake(folder)
        for table in ("source", "target"):
            self._lake.execute(f"CREATE TABLE {table} (id BIGINT, sensor TEXT, celsius DOUBLE)")

    def prepare(self, turn):
        self._lake.from_arrow(readings(turn, ROWS)).insert_into("source")
        [(self._new,)] = self._lake.sql("FROM lake.current_snapshot()").fetchall()

    def work(self):
        feed = f"ducklake_table_insertions('lake', 'main', 'source', {self._new}, {self._new})"
        self._lake.execute(f"INSERT INTO target SELECT id, sensor, celsius FROM {feed} WHERE {WARM_SQL}")

    def result(self):
        return self._lake.table("target").to_arrow_table()


def run(folder, quick):
    peers = {"ours": Increments.at(folder / "ours", on_arrow, ROWS), "lake": DuckLake(folder / "lake")}
    commits, rounds = (3, 3) if quick else (100, 200)
    took = take_turns(peers, rounds, warm_up=commits)
    check_equal(*(peer.result() for peer in peers.values()))
    work = f"1,000-row Arrow increment, commits {commits + 1} to {commits + rounds}"
    return [Row(work, took["ours"], "DuckLake", took["lake"], faster=3)]
