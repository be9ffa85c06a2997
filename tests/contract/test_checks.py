"""Checks before the commit: `output.staged()` and `context.check`."""

import logging
import pickle
from contextlib import suppress

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowlevel import (
    BuildResult,
    CheckError,
    ContractError,
    DatasetFormatSettings,
    JobStatus,
    ReadRange,
    Store,
    TransformContext,
    TransformTypeError,
    WriteMode,
    build,
    compute,
)
from lowlevel.store.storage import Storage
from tests.support import ENGINES, In, Out, Out2, ids, ids_in, rows

UPDATE, SNAPSHOT = WriteMode.UPDATE, WriteMode.SNAPSHOT


def run(store, body, **options):
    """Build a transform without inputs, and return its job."""

    @compute(always_run=True)
    def job(out: Out, ctx: TransformContext):
        body(out, ctx)

    [result] = build(store, job, **options)
    return result


def as_arrow(frame):
    """A frame of any engine."""
    if hasattr(frame, "sparkSession"):
        found = frame.collect()
        return pa.table({name: [row[name] for row in found] for name in frame.columns})
    return pa.table(frame.collect() if hasattr(frame, "collect") else frame)


def table(**values):
    return pa.table({"id": pa.array(values.values(), pa.int64()), "name": pa.array(list(values), pa.string())})


def names(frame):
    return "".join(sorted(as_arrow(frame)["name"].to_pylist()))


@pytest.mark.parametrize("engine", ENGINES)
def test_staged_is_the_output_after_the_commit_in_every_engine(store, engine):
    store.dataset("/out").append(table(a=1, b=2, c=3))
    store.dataset("/out").append(table(d=4))

    def body(out, ctx):
        staged = getattr(out.staged(), f"as_{engine}")()
        out.get_dataframe_writer(table(e=2, f=5)).replacing(ids(2, 4, 5)).write(UPDATE)
        assert staged.modification_type().name == "UPDATED"
        assert names(staged.read_for_range(ReadRange.UNPROCESSED)) == "ef"
        assert names(staged.read_for_range(ReadRange.PROCESSED)) == "ac"
        assert names(staged.read_removed()) == "bd"
        assert names(staged.read(matching=ids(2, 3, 4))) == "ce"
        assert names(staged.read()) == "acef"
        ctx.check("none", staged.read(matching=ids(9)))
        ctx.check("some", staged.read(matching=ids(5)), warn=True)

    none, some = run(store, body).checks
    assert (none.count, none.sample, some.count, some.sample) == (0, (), 1, ({"id": 5, "name": "f"},))
    assert names(store.dataset("/out").read()) == "acef"


KEYS = st.lists(st.none() | st.integers(0, 5), max_size=4)


@settings(max_examples=25)
@given(
    committed=st.lists(KEYS, max_size=3),
    writes=st.lists(st.tuples(KEYS, st.none() | KEYS), min_size=1, max_size=3),
    mode=st.sampled_from(WriteMode),
    keys=KEYS,
    partitioned=st.booleans(),
)
def test_staged_equals_what_is_then_committed(tmp_path_factory, committed, writes, mode, keys, partitioned):
    layout = DatasetFormatSettings(partition_columns=("id",) * partitioned)
    seen = {}

    def body(out, ctx):
        staged = out.staged().as_arrow()
        for number, (values, replaced) in enumerate(writes):
            # A new column, which the committed files lack.
            frame = ids(*values).append_column("write", pa.array([number] * len(values), pa.int64()))
            writer = out.get_dataframe_writer(frame).set_format_settings(layout)
            (writer if replaced is None else writer.replacing(ids(*values, *replaced))).write(mode)
            seen.update({part: staged.read_for_range(part) for part in ReadRange})
            seen.update(matching=staged.read(matching=ids(*keys)), removed=staged.read_removed())

    with Store.create(tmp_path_factory.mktemp("store")) as store:
        out = store.dataset("/out")
        for values in committed:
            run(store, lambda o, _, v=values: o.get_dataframe_writer(ids(*v)).set_format_settings(layout).write(UPDATE))
        if committed:
            out.compact()
        [written] = run(store, body).outputs
        with out.view() as view:
            assert rows(seen["matching"]) == rows(view.as_arrow().read(matching=ids(*keys)))
        whole = rows(out.read())
    assert rows(seen[ReadRange.ENTIRE_VIEW]) == whole
    assert rows(seen[ReadRange.PROCESSED]) + rows(seen[ReadRange.UNPROCESSED]) == whole
    assert (len(seen[ReadRange.UNPROCESSED]), len(seen["removed"])) == (written.rows, written.rows_removed)


def test_staged_reports_what_the_commit_would_change(store):
    def types_after(frame, mode):
        found = []

        def body(out, ctx):
            assert out.staged().modification_type().name == "UNCHANGED"
            out.get_dataframe_writer(frame).write(mode)
            found.extend([out.staged().modification_type().name, out.staged().schema_modification_type().name])

        run(store, body)
        return found

    assert types_after(ids(1), UPDATE) == ["NEW_VIEW", "NEW_SCHEMA"]
    assert types_after(ids(2), UPDATE) == ["APPENDED", "UNCHANGED"]
    assert types_after(ids(), UPDATE) == ["UNCHANGED", "UNCHANGED"]
    assert types_after(table(a=3), UPDATE) == ["APPENDED", "NEW_SCHEMA"]
    assert types_after(table(a=3), SNAPSHOT) == ["NEW_VIEW", "UNCHANGED"]


def test_a_key_may_be_a_column_that_the_job_adds(store):
    store.dataset("/out").append(ids(1))

    def body(out, ctx):
        out.get_dataframe_writer(table(a=2, b=3)).write(UPDATE)
        staged = out.staged().as_arrow()
        assert ids_in(staged.read(matching=pa.table({"name": ["a"]}))) == [2]
        assert ids_in(staged.read(matching=pa.table({"name": ["b", None]}))) == [1, 3]

    assert run(store, body).status is JobStatus.BUILT


@pytest.mark.local_disk
def test_a_check_of_new_keys_opens_no_file_that_cannot_hold_one(store, monkeypatch):
    for start in range(0, 50, 10):
        store.dataset("/out").append(ids(*range(start, start + 10)))
    opened = set()

    def body(out, ctx):
        out.get_dataframe_writer(ids(49, 50)).write(UPDATE)
        out.get_dataframe_writer(ids(70)).write(UPDATE)
        with monkeypatch.context() as patch:
            for name in ("open", "uri"):
                real = getattr(Storage, name)
                patch.setattr(Storage, name, lambda self, key, real=real: opened.add(key) or real(self, key))
            assert ids_in(out.staged().as_arrow().read(matching=ids(49, 50))) == [49, 49, 50]

    run(store, body)
    assert len(opened - {""}) == 2


def test_before_a_write_staged_cannot_bypass_the_rule_on_previous(store):
    @compute
    def merge(data: In, out: Out):
        old = out.staged().as_arrow().read(ids().schema)
        out.get_dataframe_writer(pa.concat_tables([old, data.as_arrow().read()])).write(SNAPSHOT)

    store.dataset("/in").append(ids(1))
    build(store, merge)
    with pytest.raises(ContractError, match="count old rows twice"):
        build(store, merge, snapshot=True)


def test_plain_files_are_not_a_table(store):
    def body(out, ctx):
        out.get_file_system(SNAPSHOT).write_to("a", lambda stream: stream.write(b"a"))
        out.staged().as_arrow().read()

    with pytest.raises(ContractError, match="plain files"):
        run(store, body)


def test_a_failed_check_lets_the_others_run_and_commits_no_output(store):
    @compute
    def gate(data: In, out: Out, out2: Out2, ctx: TransformContext):
        for output in (out, out2):
            output.get_dataframe_writer(data.as_arrow().read()).write(SNAPSHOT)
        assert ctx.check("first", ids(*range(31337, 31347))).failed
        assert not ctx.check("second", ids()).failed
        ctx.check("third", ids(1), warn=True)
        ctx.check("fourth", ids(1))

    store.dataset("/in").append(ids(1))
    with pytest.raises(CheckError) as raised:
        build(store, gate)
    message = "2 checks failed: 'first' (10 offending rows), 'fourth' (1 offending row). Nothing was committed."
    assert str(pickle.loads(pickle.dumps(raised.value))) == message
    [job] = BuildResult.of(raised.value)
    assert [(check.count, len(check.sample)) for check in job.checks] == [(10, 5), (0, 0), (1, 1), (1, 1)]
    assert "31337" not in repr(job.checks)
    assert store.datasets() == ["/in"]
    assert store.gc().files == 0


@pytest.mark.parametrize("ending", [lambda ctx: ctx.abort_job(), lambda ctx: None], ids=["abort", "no write"])
def test_a_failed_check_fails_a_job_that_aborts(store, ending):
    with pytest.raises(CheckError):
        run(store, lambda out, ctx: (ctx.check("bad", ids(1)), ending(ctx)))


def test_a_warning_commits_and_is_logged_and_checks_of_one_name_add_up(store, caplog):
    def body(out, ctx):
        out.get_dataframe_writer(ids(1)).write(SNAPSHOT)
        for batch in range(3):
            stream = pa.RecordBatchReader.from_batches(ids().schema, ids(batch, batch).to_batches())
            ctx.check("odd", stream, warn=True)

    with caplog.at_level(logging.WARNING):
        [check] = run(store, body).checks
    assert (check.count, [row["id"] for row in check.sample]) == (6, [0, 0, 1, 1, 2])
    assert caplog.messages == ["'job': check 'odd' warns: 6 offending rows"]
    assert ids_in(store.dataset("/out")) == [1]


def test_offenders_need_not_be_storable(store):
    def body(out, ctx):
        ctx.check("twins", ctx.duckdb().sql("SELECT 1 AS a, 2 AS a, INTERVAL 1 DAY AS span"), warn=True)
        ctx.check("far", pa.table({"day": pa.array([2**30], pa.date32())}), warn=True)
        ctx.check("grouped", table(a=1, b=1).to_pandas().groupby("id").count(), warn=True)

    twins, far, grouped = run(store, body).checks
    assert (twins.count, far.count, grouped.sample) == (1, 1, ({"id": 1, "name": 2},))


@pytest.mark.parametrize("offenders", [False, None, [], 0])
def test_a_condition_is_no_frame_of_offenders(store, offenders):
    with pytest.raises(TransformTypeError, match="frame of the rows that break it"):
        run(store, lambda out, ctx: ctx.check("true", offenders))


def test_a_spent_reader_does_not_pass_a_check(store):
    def body(out, ctx):
        out.get_dataframe_writer(ids(1)).write(SNAPSHOT)
        reader = out.staged().as_arrow().batches_for_range(ReadRange.UNPROCESSED)
        with suppress(StopIteration):
            reader.read_next_batch()
        ctx.check("empty", reader)

    with pytest.raises(ContractError, match="used up"):
        run(store, body)
