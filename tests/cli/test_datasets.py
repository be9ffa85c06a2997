"""The commands that look at and look after datasets."""

import json
from datetime import datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pytest

from lowlevel import build
from tests.support import copier, ids, ids_in, put


@pytest.fixture(autouse=True)
def raw(project):
    for number in (1, 2, 3):
        put(project.store.dataset("/in"), {f"{number}.parquet": ids(number)})
    return project.store.dataset("/in")


def as_json(project, *arguments):
    return json.loads(project.run(*arguments, "--format", "json"))


def test_ls_log_and_show(project, raw):
    put(project.store.dataset("/files"), {"a.txt": b"12"})
    build(project.store, copier())
    assert [(entry["dataset"], entry["files"], entry["rows"]) for entry in as_json(project, "ls")] == [
        ("/files", 1, None),
        ("/in", 3, 3),
        ("/out", 1, 3),
    ]
    assert [(entry["type"], entry["by"]) for entry in as_json(project, "log", "/out")] == [("SNAPSHOT", "copy")]
    assert len(project.run("log", "/in").splitlines()) == 4
    assert as_json(project, "show", "/in", "--at", raw.log()[1].id) == [{"id": 1}, {"id": 2}]
    assert [(entry["path"], entry["bytes"]) for entry in as_json(project, "show", "/files")] == [("a.txt", 2)]
    assert "3 rows; the first 2 are shown" in project.run("show", "/in", "--limit", 2)


def test_json_is_strict_and_exact(project):
    at = datetime(2024, 3, 1, tzinfo=timezone.utc)
    table = pa.table({"f": [float("nan")], "d": [Decimal("0.10")], "t": [at], "b": [b"\xff"], "i": [2**63 - 1]})
    project.store.dataset("/odd").append(table)
    assert as_json(project, "show", "/odd") == [
        {"f": "NaN", "d": "0.10", "t": "2024-03-01T00:00:00+00:00", "b": "/w==", "i": 2**63 - 1}
    ]


def test_names_and_values_stay_text(project):
    project.store.dataset("/[red]x").append(pa.table({"\x1b[2J": ["[bold]\x1b]0;title\x07\n"]}))
    assert project.run("show", "/[red]x").splitlines()[:2] == ["\\x1b[2J", "[bold]\\x1b]0;title\\x07\\n"]


def test_rm_rollback_and_branch(project, raw):
    build(project.store, copier())
    first, _, last = raw.log()
    project.run("rm", "/in", "1.parquet", "2.parquet")
    assert ids_in(raw) == [3]
    assert "NEW_VIEW" not in project.run("rollback", "/in", last.id)
    project.run("branch", "/in", "dev")
    assert "copy on master will see /in as NEW_VIEW" in project.run("rollback", "/in", first.id)
    assert project.run("branch", "/in").split()[2:] == ["dev", str(last.id), "master", str(first.id)]
    assert len(as_json(project, "show", "/in", "--branch", "dev")) == 3
    project.run("branch", "/in", "dev", "--delete")
    assert raw.branches() == ["master"]


def test_upkeep(project, raw):
    assert "Deleted 1 file" in project.run("retain", "/in", "--transactions", 2)
    assert "Merged 2 data files into 1" in project.run("compact")
    assert "Freed 0 data files" in project.run("gc")
    assert "Would free 3 data files" in project.run("gc", "--older-than", "0", "--dry-run")
    assert "Freed 3 data files" in project.run("gc", "--older-than", "0s")
    assert "No damage" in project.run("check")
    project.store.storage.delete(*project.store.storage.list("data"))
    assert f"/in, transaction {raw.log()[1].id}" in project.run("check", fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "/inn"], "Did you mean '/in'?"),
        (["log", "/in", "-b", "dev"], "no branch 'dev'"),
        (["rm", "/in", "1.parquet", "2.csv"], "no file '2.csv'"),
        (["rollback", "/in", 10**30], "no transaction"),
        (["retain", "/in"], "either --transactions or --newer-than"),
        (["gc", "--older-than", "soon"], "not an age"),
        (["show", "/in", "--range", "PROCESSED"], "go together"),
    ],
)
def test_a_mistake_gets_a_short_message(project, raw, arguments, message):
    assert message in project.run(*arguments, fails=True)
    assert len(raw.log()) == 3


@pytest.mark.parametrize(
    ("config", "message"),
    [("[store", "not valid TOML"), ("[stor]", "Did you mean 'store'?"), ("store = 1", "store must be a table")],
)
def test_a_faulty_project_file_is_explained(project, config, message):
    project.write("lowlevel.toml", config)
    assert message in project.run("ls", fails=True)
