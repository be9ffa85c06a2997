"""`lowlevel put` of a clean file into a new store, beside DuckDB's `COPY` of it to Parquet. Each is a whole process."""

import shutil
import sys

import duckdb
import pyarrow.parquet as pq

from lowlevel import Store
from tests.benchmarks.measuring import LOWLEVEL, Peer, Row, peak_memory, take_turns
from tests.benchmarks.measuring import run as run_process

ORDERS = """
SELECT n AS id, 'customer-' || hash(n, 1) % 50000 AS customer, (hash(n, 2) % 20 + 1)::BIGINT AS quantity,
    (hash(n, 3) % 100000) / 100 AS price, ['new', 'paid', 'sent', 'returned'][(hash(n, 4) % 4 + 1)::INT] AS state,
    TIMESTAMP '2025-01-01' + to_seconds(n * 3) AS ordered_at
FROM range({rows}) AS numbers(n)
"""
COPY = "import duckdb, sys; duckdb.sql(f\"COPY (FROM '{sys.argv[1]}') TO 'copy.parquet'\")"
# The file's name, its rows, DuckDB's name for its format, and the target.
FORMATS = {
    "CSV": ("orders.csv", 5_000_000, "csv", 2),
    "JSON Lines": ("orders.jsonl", 1_250_000, "json", 2),
    "Parquet": ("orders.parquet", 7_500_000, "parquet", 1.2),
}


class Process(Peer):
    def __init__(self, folder, *command):
        self.folder, self._command = folder, command

    def prepare(self, turn):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        (self.folder / "lowlevel.toml").touch()
        Store.create(self.folder / ".lowlevel").close()

    def work(self):
        run_process(*self._command, cwd=self.folder)

    def peak(self):
        self.prepare(0)
        return peak_memory(*self._command, cwd=self.folder)


def run(folder, quick):
    found = []
    for title, (name, rows, format, target) in FORMATS.items():
        file = folder / name
        duckdb.sql(f"COPY ({ORDERS.format(rows=rows // 100 if quick else rows)}) TO '{file}' (FORMAT {format})")
        ours = Process(folder / "ours", *LOWLEVEL, "put", "/orders", file)
        theirs = Process(folder / "theirs", sys.executable, "-c", COPY, file)
        took = take_turns({"ours": ours, "theirs": theirs}, rounds=1 if quick else 5, warm_up=0 if quick else 1)
        work = f"`put` of {file.stat().st_size / 1e6:.0f} MB of {title}"
        found += [
            Row(f"{work}, new process", took["ours"], "DuckDB's `COPY`", took["theirs"], at_most=target),
            Row("The same: peak memory", ours.peak(), "DuckDB's `COPY`", theirs.peak(), unit="bytes"),
        ]
        with Store.open(ours.folder / ".lowlevel") as store:
            assert store.dataset("/orders").read().columns == pq.read_table(theirs.folder / "copy.parquet").columns
        file.unlink()
    return found
