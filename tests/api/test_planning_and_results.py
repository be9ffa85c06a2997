"""`plan`, `always_run`, a build's result and events, and what each costs the catalog."""

import logging
import pickle

import pytest

from lowlevel import (
    Activity,
    BuildResult,
    JobStatus,
    Listener,
    ModificationType,
    ReadRange,
    TransactionType,
    WriteMode,
    build,
    compute,
    plan,
)
from lowlevel.store.drafts import Draft
from lowlevel.store.staging import Stage
from tests.support import In, Out2, copier, ids, ids_in, put, told


@pytest.fixture
def catalog_writes(store, monkeypatch):
    """How many database transactions that write an action starts."""

    def count(action):
        calls, writing = [], store.database.writing
        with monkeypatch.context() as patch:
            patch.setattr(store.database, "writing", lambda **choices: calls.append(1) or writing(**choices))
            action()
        return len(calls)

    return count


@compute
def broken(data: In, out: Out2):
    raise ZeroDivisionError("bad batch")


def test_a_plan_tells_what_the_build_then_does(store):
    pipeline = [copier(), copier("/out", "/last")]
    store.dataset("/in").append(ids(1))
    assert [job.stale_because for job in plan(store, pipeline)] == ["first build", "its inputs have yet to be built"]
    build(store, pipeline)
    assert not any(job.may_run for job in plan(store, pipeline))
    store.dataset("/in").append(ids(2, 3))
    first, second = plan(store, pipeline)
    assert (first.is_incremental, first.inputs[0].type) == (True, ModificationType.APPENDED)
    assert [first.sizes["data"][part].rows for part in ReadRange] == [2, 1, 3]
    assert (second.stale_because, second.waits_for) == (None, ("/out",))
    assert not plan(store, pipeline, targets="/out", snapshot=True)[0].is_incremental
    assert build(store, pipeline).jobs[0].inputs[0].reason == first.inputs[0].reason


def test_only_running_and_pinning_write_to_the_catalog(store, catalog_writes):
    raw = store.dataset("/in")
    assert catalog_writes(lambda: raw.append(ids(1))) == 2
    assert catalog_writes(lambda: plan(store, copier())) == 0
    assert catalog_writes(lambda: build(store, copier())) == 2
    assert catalog_writes(lambda: build(store, copier())) == 0
    assert catalog_writes(raw.read) == 2
    assert catalog_writes(lambda: (raw.files(), raw.size(), raw.log(), store.summaries())) == 0


def test_a_commit_between_planning_and_pinning_is_planned_again(store, monkeypatch):
    raw = store.dataset("/in")
    raw.append(ids(1))
    build(store, copier())
    raw.append(ids(2))
    lease = store.lease

    def lease_after_a_rival_build(claim):
        monkeypatch.undo()
        build(store, copier())
        raw.append(ids(3))
        return lease(claim)

    monkeypatch.setattr(store, "lease", lease_after_a_rival_build)
    assert build(store, copier()).built[0].inputs[0].rows_read == 1
    assert ids_in(store.dataset("/out")) == [1, 2, 3]


def test_always_run_is_never_skipped_and_changes_no_type(store):
    store.dataset("/in").append(ids(1))
    build(store, copier())
    result = build(store, copier(always_run=True))
    assert (result.built[0].reason, told(result)) == ("it always runs", ModificationType.UNCHANGED)
    assert plan(store, copier(always_run=True))[0].may_run
    assert build(store, copier()).skipped


def test_always_run_ends_with_its_backlog_and_wakes_consumers_only_with_new_rows(store):
    for value in (1, 2, 3):
        store.dataset("/in").append(ids(value))
    pipeline = [copier(limit=1, always_run=True), copier("/out", "/last")]
    assert len(build(store, pipeline).built) == 4
    assert [job.status for job in build(store, pipeline)] == [JobStatus.BUILT, JobStatus.SKIPPED]
    assert ids_in(store.dataset("/last")) == [1, 2, 3]


def test_a_raised_error_carries_the_result_and_can_still_be_pickled(store):
    store.dataset("/in").append(ids(1))
    with pytest.raises(ZeroDivisionError) as raised:
        build(store, [broken, copier(), copier("/out2", "/last")])
    result = BuildResult.of(raised.value)
    assert [job.status.value for job in result] == ["failed", "built", "blocked"]
    assert result.failed[0].error is raised.value
    assert pickle.loads(pickle.dumps(raised.value)).args == ("bad batch",)
    assert BuildResult.of(ValueError()) is None
    assert [job.name for job in build(store, broken, raise_errors=False).failed] == ["broken"]


def test_events_name_their_job_and_the_log_tells_of_each(store, caplog):
    events = []

    class Noting(Listener):
        def progress(self, event):
            events.append((event.transform.name, event.activity, event.dataset))

    store.dataset("/in").append(ids(1))
    with caplog.at_level(logging.INFO, "lowlevel"):
        assert build(store, copier(), listener=Noting()).built[0].outputs[0].mode is WriteMode.SNAPSHOT
    assert events == [("copy", Activity.WRITING, "/out"), ("copy", Activity.RUNNING, None)]
    assert caplog.messages == ["'copy' runs: 'first build'", "'copy' built: 'first build'"]


def test_a_draft_can_both_replace_and_delete(store):
    raw = store.dataset("/in")
    put(raw, {"a": ids(1), "b": ids(2), "c": ids(3)})
    with store.lease() as lease:
        stage = Stage(lease, "/in", "master", TransactionType.UPDATE, None)
        stage.write_table(ids(4), "a")
        lease.commit([Draft("/in", "master", TransactionType.UPDATE, added=stage.draft().added, deleted=("b",))])
    assert (raw.files(), ids_in(raw)) == (["a", "c"], [3, 4])
    store.check()
