"""`diff`, `promote`, `rollback --downstream` and `branch --delete --all`."""

import json
from datetime import date

import pyarrow as pa

from lowlevel import build
from tests.support import copier, ids, ids_in, put


def test_diff_shows_the_schema_the_rows_and_each_changed_value(project):
    data = project.store.dataset("/in")
    data.append(pa.table({"id": [1, 2, 3], "day": [date(2024, 1, 1)] * 3, "note": ["a", "b", "c"]}))
    after = {"id": [2, 3, 4, 5], "day": [date(2024, 1, 1)] * 4, "note": ["b", "\x1b[2J", "d", "e"], "n": [0] * 4}
    data.create_branch("2024").snapshot(pa.table(after))

    assert project.run("diff", "/in", 1, 2024, "--key", "id", "--limit", 1).splitlines() == [
        "/in, from transaction 1 to 2: 1 column changed, 2 rows added, 1 row removed, 1 row changed.",
        "Column 'n' (int64) was added.",
        "",
        "Rows added (the first 1; --limit N, or 0 for all):",
        "id  day         note  n",
        " 4  2024-01-01  d     0",
        "",
        "Rows removed:",
        "id  day         note",
        " 1  2024-01-01  a",
        "",
        "Rows changed:",
        "id  column  from  to",
        r" 3  note    c     \x1b[2J",
    ]
    found = json.loads(project.run("diff", "/in", "master", 2, "--key", "id", "--format", "json"))
    assert found["removed"] == [{"id": 1, "day": "2024-01-01", "note": "a"}] and found["counts"]["added"] == 2
    assert [(each["from"]["note"], each["to"]["note"]) for each in found["changed"]] == [("c", "\x1b[2J")]
    assert "No difference." in project.run("diff", "/in", "master", 1)
    assert "no branch 'dev'" in project.run("diff", "/in", "master", "dev", fails=True)
    assert "Did you mean '/in'" in project.run("diff", "/inn", 1, 2, fails=True)


def test_diff_lists_plain_files(project):
    for files in ({"a": b"1"}, {"a": b"2", "b": b"3"}):
        put(project.store.dataset("/files"), files)
    assert project.run("diff", "/files", 1, 2).endswith("Files added:\nb\n\nFiles changed:\na\n")
    assert json.loads(project.run("diff", "/files", 1, 2, "--format", "json"))["files_changed"] == ["a"]


def test_a_branch_is_promoted_undone_and_deleted(project):
    store = project.store
    store.dataset("/in").append(ids(1))
    build(store, copier())
    build(store, [copier(semantic_version=2), copier("/out", "/new")], branch="dev")
    assert project.run("promote", "dev", "--dry-run").splitlines() == [
        "Would move /out from transaction 2 to 3.",
        "Would add /new to master at transaction 4.",
    ]
    assert "lowlevel promote dev --undo" in project.run("promote", "dev")
    assert "Nothing to promote" in project.run("promote", "dev")
    assert project.run("promote", "dev", "--undo") == "Moved /out from transaction 3 to 2.\nTook /new off master.\n"
    store.dataset("/out").append(ids(9))
    assert "\n  /out: master's transaction 5" in project.run("promote", "dev", fails=True)
    assert "--all" in project.run("branch", "--delete", "dev", fails=True)
    assert "no dataset" in project.run("branch", "/out", "dev", "--delete", "--all", fails=True)
    assert "Would delete" in project.run("branch", "--delete", "dev", "--all", "--dry-run")
    assert "2 datasets.\n/new had no other branch, and is gone." in project.run("branch", "--delete", "dev", "--all")
    assert store.branches() == ["master"]


def test_a_downstream_rollback_says_what_moves_and_what_cannot(project):
    store = project.store
    for number, pipeline in ((1, [copier()]), (2, [copier(), copier("/out", "/late")])):
        store.dataset("/in").append(ids(number))
        build(store, pipeline)
    said = project.run("rollback", "/in", 1, "--downstream", "--dry-run")
    assert said.startswith("Would move /in from transaction 3 to 1.\nWould move /out from transaction 4 to 2.\n")
    assert "/late would keep what was built from the undone transactions" in said
    project.run("rollback", "/in", 1, "--downstream")
    assert ids_in(store.dataset("/out")) == [1]
