"""`sql`, `show --format csv`, `export` and `drop`."""

import json
import os
import subprocess
import sys

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from lowlevel import build
from tests.support import copier, ids, ids_in, put


@pytest.fixture
def data(project):
    dataset = project.store.dataset("/in")
    dataset.append(pa.table({"id": range(60), "name": ["a\x1b,b", None] * 30}))
    return dataset


def test_sql_in_each_format(project, data):
    query = "SELECT sum(id) AS total, INTERVAL 2 DAY AS gap, min(name)::ENUM('a\x1b,b') AS name FROM \"/in\""
    assert project.run("sql", query).split() == ["total", "gap", "name", "1770", "2", "days", "a\\x1b,b", "1", "row"]
    assert json.loads(project.run("sql", query, "--format", "json")) == [
        {"total": "1770", "gap": "2 days", "name": "a\x1b,b"}
    ]
    assert project.run("sql", query, "--format", "csv") == '"total","gap",name\n1770,"2 days","a\x1b,b"\n'
    assert "60 rows; the first 50 are shown" in project.run("sql", 'FROM "/in"')
    assert len(project.run("sql", 'FROM "/in"', "--format", "csv").splitlines()) == 61
    assert "Did you mean '/in'" in project.run("sql", 'FROM "/inn"', fails=True)


def test_show_as_csv(project, data):
    assert project.run("show", "/in", "--format", "csv", "--limit", 2) == '"id",name\n0,"a\x1b,b"\n1,\n'
    put(project.store.dataset("/scans"), {"a.png": b"abc"})
    assert project.run("show", "/scans", "--format", "csv") == '"path","bytes",transaction\n"a.png",3,2\n'


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_query_from_standard_input_and_csv_on_a_terminal(project, data):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "lowlevel", "sql", "-", "--format", "csv", "--limit", "1"]
    subprocess.run(command, cwd=project.folder, input=b'FROM "/in";\n', stdout=theirs, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert terminal.read(1000).split() == [b'"id",name', b'0,"a\\x1b,b"']


def test_export(project, data):
    target, lake = project.folder / "out.csv", project.folder / "lake"
    data.snapshot(ids(1))
    assert project.run("export", "/in", target, "--at", 1) == f"Exported 60 rows of /in at transaction 1 to {target}.\n"
    assert "--force" in project.run("export", "/in", target, fails=True)
    project.run("export", "/in", target, "--force", "--for-spreadsheet")
    assert target.read_text(encoding="utf-8") == '\ufeff"id"\n1\n'
    said = project.run("export", "/in", lake, "--format", "delta")
    assert said == f"Version 0 of {lake} equals /in at transaction 2; sent 1 row.\n"
    assert ids_in(DeltaTable(lake).to_pyarrow_table(engine="datafusion")) == [1]


def test_drop_names_the_consumers_first_and_can_be_undone(project, data):
    build(project.store, copier())
    assert "read by copy on master" in project.run("drop", "/in", fails=True)
    assert "copy writes /out" in project.run("drop", "/out", "--dry-run")
    consumer, dropped, undo = project.run("drop", "/in", "--force").splitlines()
    assert consumer.startswith("copy on master reads /in") and dropped == "Dropped /in on master."
    assert "/in" not in project.run("ls")
    assert project.run(*undo.partition(": lowlevel ")[2].split()) == "/in is back on master.\n"
    assert data.size().rows == 60


def test_times_go_in_and_out_in_a_process_that_does_without_pandas(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "lowlevel", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    (tmp_path / "lowlevel.toml").touch()
    (tmp_path / "in.csv").write_text("at,n\n2026-01-02T03:04:05Z,1\n")
    run("put", "/in", "in.csv", "--mode", "update", "--key", "at")
    run("export", "/in", "out.jsonl")
    assert "2026-01-02 03:04:05" in run("sql", 'FROM "/in"')
    assert "2026-01-02T03:04:05" in (tmp_path / "out.jsonl").read_text()
