"""`lowlevel sql` and `lowlevel export`, against a script that runs DuckDB on the same Parquet files."""

import sys
from functools import partial

import duckdb

from lowlevel import Store
from tests.benchmarks.measuring import CHECKOUT, LOWLEVEL, Call, Row, take_turns
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import WARM_SQL, data_files, readings

FILES = 10
QUERY = f"SELECT sensor, count(*) AS n, max(celsius) AS peak FROM {{}} WHERE {WARM_SQL} GROUP BY sensor"
SCRIPT = "import duckdb, sys; duckdb.execute(sys.argv[1])"


def digest(path):
    [(rows, total)] = duckdb.sql(f"SELECT count(*), sum(hash(row)) FROM '{path}' AS row").fetchall()
    assert rows, "the result is empty"
    return rows, total


def run(folder, quick):
    rows = 10_000 if quick else 10_000_000
    (folder / "lowlevel.toml").touch()
    store = Store.create(folder / ".lowlevel")
    for turn in range(FILES):
        store.dataset("/in").append(readings(turn, rows // FILES))
    files = f"read_parquet({data_files(store, '/in')})"

    def lowlevel(*arguments):
        return run_process(*LOWLEVEL, "-C", folder, *arguments, cwd=CHECKOUT).stdout

    def compare(work, ours, query, name):
        copy = partial(run_process, sys.executable, "-c", SCRIPT, f"COPY ({query}) TO '{folder}/peer.{name}'")
        took = take_turns({"ours": Call(ours), "peer": Call(copy)}, rounds=1 if quick else 5, warm_up=int(not quick))
        assert digest(folder / f"ours.{name}") == digest(folder / f"peer.{name}"), "the peers' results differ"
        return Row(work, took["ours"], "DuckDB by itself", took["peer"])

    def query():
        (folder / "ours.groups.csv").write_text(lowlevel("sql", QUERY.format('"/in"'), "--format", "csv"))

    yield compare(f"`lowlevel sql`, {rows:,} rows filtered and grouped", query, QUERY.format(files), "groups.csv")
    for name, title in {"parquet": "Parquet", "csv": "CSV", "jsonl": "JSON Lines"}.items():
        export = partial(lowlevel, "export", "/in", folder / f"ours.{name}", "--force")
        yield compare(f"`lowlevel export`, {rows:,} rows to {title}", export, f"FROM {files}", name)
