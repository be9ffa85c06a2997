"""The record of past jobs."""

from datetime import datetime, timedelta, timezone

import pyarrow as pa
import pytest

from lowlevel import (
    ArgumentError,
    Check,
    ErrorKind,
    JobStatus,
    Store,
    TransformContext,
    WriteMode,
    build,
    compute,
    plan,
)
from tests.support import In, Out, copier, ids, told

SECRET = "s3cr3t-value"


@compute
def moody(data: In, out: Out, ctx: TransformContext):
    mood = ctx.parameters()["mood"]
    out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
    ctx.check("no secrets", pa.table({"text": [SECRET] * 2}), warn=mood != "strict")
    if mood == "angry":
        raise KeyError(SECRET)
    if mood == "bored":
        ctx.abort_job()
    if mood == "stopped":
        raise KeyboardInterrupt


def play(store, *moods, **options):
    store.dataset("/in").append(ids(1, 2, 3))
    for mood in moods:
        build(store, moody, parameters={"mood": mood, "key": SECRET}, raise_errors=False, **options)


def test_every_job_that_ran_is_listed_without_a_secret_or_a_row(store):
    start = datetime.now(timezone.utc)
    play(store, "angry", "bored", "strict", "fine", "fine")
    with pytest.raises(KeyboardInterrupt):
        play(store, "stopped")
    plan(store, moody)

    angry, bored, strict, fine, stopped = runs = store.runs()
    assert [(run.status.value, run.error_kind and run.error_kind.value, run.reason) for run in runs] == [
        ("failed", "exception", "first build"),
        ("aborted", None, "it called abort_job()"),
        ("failed", "check", "first build"),
        ("built", None, "first build"),
        ("failed", "interrupted", "/in changed"),
    ]
    assert angry.error.startswith("KeyError at ") and angry.error.endswith("test_runs.py:31")
    assert (strict.error, strict.checks) == ("CheckError", (Check("no secrets", 2, False),))
    assert (fine.checks, fine.checks[0].sample) == ((Check("no secrets", 2, True),), ())
    assert [run.inputs[0].rows_read for run in runs] == [3, 3, 3, 3, 6]
    assert (fine.outputs[0].rows, bored.outputs, stopped.outputs) == (3, (), ())
    assert all(start <= run.started_at <= datetime.now(timezone.utc) and run.seconds > 0 for run in runs)
    with store.database.reading() as session:
        assert SECRET not in repr([list(session.dump(table)) for table in ("jobs", "leases")])


def test_runs_are_filtered_and_limited(store):
    play(store, "angry", "fine")
    play(store, "angry", branch="dev")
    build(store, copier(target="/copy"))

    def listed(*names, **filters):
        return [(run.transform, run.branch, run.status.value) for run in store.runs(*names, **filters)]

    assert listed("copy") == listed(limit=1) == [("copy", "master", "built")]
    assert listed(branch="dev") == listed(status=JobStatus.FAILED, limit=1) == [("moody", "dev", "failed")]
    assert listed("moody", branch="master") == [("moody", "master", "failed"), ("moody", "master", "built")]
    for wrong in ({"status": "failed"}, {"limit": 0}, {"limit": 2**64}):
        with pytest.raises(ArgumentError):
            store.runs(**wrong)


def test_each_limited_job_is_a_run(store):
    for number in range(3):
        store.dataset("/in").append(ids(number))
    build(store, copier(limit=1))
    assert [run.outputs[0].rows for run in store.runs()] == [1, 1, 1]


def test_pruning_keeps_every_baseline(store):
    play(store, "angry", "bored")
    [first] = build(store, copier())
    store.dataset("/in").append(ids(4))
    build(store, copier())
    assert store.prune_runs(timedelta(hours=1)) == 0
    assert store.prune_runs(timedelta(0)) == 4
    assert store.runs() == []
    store.dataset("/out").rollback(first.transactions[0].id)
    assert told(build(store, copier())).name == "APPENDED"
    assert (len(store.runs()), len(store.dataset("/out").jobs())) == (1, 2)
    store.check()


def test_a_copy_has_the_runs(store, tmp_path):
    play(store, "angry", "fine")
    store.copy_to(tmp_path / "copy")
    with Store.open(tmp_path / "copy") as copy:
        assert copy.runs() == store.runs() != []


def test_a_job_makes_two_write_transactions_however_it_ends_and_a_skipped_one_none(store, monkeypatch):
    store.dataset("/in").append(ids(1))
    writing, opened = store.database.writing, []
    monkeypatch.setattr(store.database, "writing", lambda **how: opened.append(how) or writing(**how))
    for mood, expected in [("angry", 2), ("bored", 2), ("fine", 2), ("fine", 0)]:
        opened.clear()
        build(store, moody, parameters={"mood": mood}, raise_errors=False)
        assert len(opened) == expected


def test_only_some_kinds_are_temporary():
    temporary = {kind.value for kind in ErrorKind if kind.is_temporary}
    assert temporary == {"unavailable", "conflict", "timeout", "interrupted", "killed"}
    assert ErrorKind.of(TimeoutError()) is ErrorKind.EXCEPTION
