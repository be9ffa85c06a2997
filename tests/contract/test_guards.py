"""The declared guards and `previous()`. The state machine covers how they combine."""

import pyarrow as pa
import pytest

from lowlevel import (
    ConflictError,
    ContractError,
    IncrementalOptions,
    Listener,
    ModificationType,
    ReadRange,
    SchemaMismatchError,
    TransformContext,
    WriteMode,
    build,
    compute,
)
from tests.support import ENGINES, In, Other, Out, copier, delete, ids, ids_in, put, told


def test_a_snapshot_input_is_read_whole_reported_truly_and_keeps_the_baseline(store):
    seen = []

    @compute(snapshot_inputs=["lookup"], require_incremental=True)
    def join(data: In, lookup: Other, out: Out, ctx: TransformContext):
        table = lookup.as_arrow()
        seen[:] = [ctx.is_incremental, table.modification_type(), ids_in(table.read_for_range(ReadRange.UNPROCESSED))]
        out.get_dataframe_writer(table.read_for_range(ReadRange.PROCESSED)).write(WriteMode.UPDATE)

    store.dataset("/in").append(ids(1))
    store.dataset("/other").append(ids(7))
    build(store, copier())
    build(store, join)
    assert seen == [True, ModificationType.NEW_VIEW, [7]]
    store.dataset("/other").append(ids(8))
    build(store, join)
    assert seen == [True, ModificationType.APPENDED, [7, 8]]
    assert ids_in(store.dataset("/out")) == [1]


def test_require_incremental_lets_only_intended_rebuilds_run(store):
    raw = store.dataset("/in")
    raw.append(ids(1))
    build(store, copier(require_incremental=True))
    raw.snapshot(ids(2))
    with pytest.raises(ContractError, match=r"/in is NEW_VIEW: transaction \d+ is a SNAPSHOT"):
        build(store, copier(require_incremental=True), force=True)
    assert build(store, copier(require_incremental=True), snapshot=True).built
    assert build(store, copier(require_incremental=True, semantic_version=2)).built


@pytest.mark.parametrize(
    ("option", "after_user", "after_retention"),
    [("ALLOW_RETENTION", "UPDATED", "UNCHANGED"), ("ALLOW_USER_DELETES", "UNCHANGED", "UPDATED")],
)
def test_each_kind_of_delete_has_its_option(store, option, after_user, after_retention):
    raw, copy = store.dataset("/in"), copier(options=[IncrementalOptions[option]])
    for name in "abc":
        put(raw, {name: ids(1)})
    build(store, copy)
    delete(raw, "a")
    assert told(build(store, copy)).name == after_user
    raw.retain(transactions=1, ignore=["copy"])
    if after_retention == "UPDATED":
        with pytest.raises(ContractError, match=r"/in is UPDATED.*could not be computed again"):
            build(store, copy)
    else:
        assert told(build(store, copy)).name == after_retention


def test_a_limit_splits_a_backlog_and_a_rebuild_into_jobs(store):
    for number in range(5):
        store.dataset("/in").append(ids(number))
    for snapshot in (False, True):
        jobs = build(store, copier(limit=2), snapshot=snapshot).jobs
        assert [(job.inputs[0].type.name, job.inputs[0].rows_read) for job in jobs] == [
            ("NEW_VIEW", 2),
            ("APPENDED", 2),
            ("APPENDED", 1),
        ]
        assert ids_in(store.dataset("/out")) == [0, 1, 2, 3, 4]


def test_a_limited_job_never_reads_a_file_that_the_backlog_deletes(store):
    raw, copy = store.dataset("/in"), copier(limit=1, options=[IncrementalOptions.IGNORE_INCREMENTAL_DELETES])
    put(raw, {"a": ids(1)})
    build(store, copy)
    put(raw, {"mistake": ids(2)})
    put(raw, {"c": ids(3)})
    delete(raw, "mistake")
    build(store, copy)
    assert ids_in(store.dataset("/out")) == [1, 3]


class BetweenJobs(Listener):
    def __init__(self, action):
        self.job_finished = lambda result: result.error or action()


def test_limited_jobs_stop_at_the_head_that_the_build_began_with(store):
    raw = store.dataset("/in")
    raw.append(ids(1))
    raw.append(ids(2))
    build(store, copier(limit=1), listener=BetweenJobs(lambda: raw.append(ids(9))))
    assert ids_in(store.dataset("/out")) == [1, 2]


def test_limited_jobs_do_not_undo_a_build_that_overtook_them(store):
    raw = store.dataset("/in")
    raw.append(ids(1))
    raw.append(ids(2))
    with pytest.raises(ConflictError):
        build(store, copier(limit=1), listener=BetweenJobs(lambda: (raw.append(ids(3)), build(store, copier()))))
    assert ids_in(store.dataset("/out")) == [1, 2, 3]


@pytest.mark.parametrize("engine", ENGINES)
def test_previous_is_the_committed_output_or_empty_under_a_schema(store, engine):
    schema = pa.schema([pa.field("id", pa.int64(), nullable=False)])

    @compute
    def grow(out: Out):
        write = out.get_dataframe_writer
        write(ids(1)).write(WriteMode.SNAPSHOT)
        write(getattr(out.previous(), f"as_{engine}")().read(schema)).write(WriteMode.SNAPSHOT)

    build(store, grow)
    build(store, grow, snapshot=True)
    assert ids_in(store.dataset("/out")) == [1, 1]


def test_previous_needs_a_schema_that_fits(store):
    def reading(schema):
        @compute
        def job(out: Out):
            assert out.previous().as_files().get_file_system().list_all_files() == files
            out.get_dataframe_writer(out.previous().as_arrow().read(schema)).write()

        return job

    files = []
    with pytest.raises(ContractError, match=r"read\(schema="):
        build(store, reading(None))
    put(store.dataset("/out"), {"a": ids(1)})
    files = ["a"]
    with pytest.raises(SchemaMismatchError, match="is int64, but `schema` says string"):
        build(store, reading(pa.schema({"id": pa.string()})))
    build(store, reading(pa.schema({"id": pa.int64(), "new": pa.string()})))
    assert store.dataset("/out").read().to_pylist() == [{"id": 1, "new": None}]
    store.dataset("/out").set_schema(ids().schema)
    files = store.dataset("/out").files()
    with pytest.raises(SchemaMismatchError, match="'new' was dropped"):
        build(store, reading(pa.schema({"new": pa.string()})))
