"""What a write does, and which writes are refused."""

import sys
from contextlib import suppress

import pyarrow as pa
import pytest

from lowlevel import (
    ConflictError,
    ContractError,
    JobStatus,
    ModificationType,
    ReadRange,
    SchemaMismatchError,
    TransactionType,
    TransformContext,
    TransformTypeError,
    WriteMode,
    build,
    compute,
)
from tests.support import In, Out, Out2, copier, ids, ids_in, told

SNAPSHOT, UPDATE = WriteMode


def running(body, **guards):
    @compute(**guards)
    def job(data: In, out: Out, out2: Out2, ctx: TransformContext):
        body(data.as_arrow(), out, out2, ctx)

    return job


def write(output, *values, mode=UPDATE):
    output.get_dataframe_writer(ids(*values)).write(mode)


def state(store):
    return [store.dataset(path).log() for path in store.datasets()], store.storage.list("data")


@pytest.fixture
def built(store):
    """Both outputs hold row 1, and row 2 of the input is new."""
    store.dataset("/in").append(ids(1))
    build(store, running(lambda data, out, out2, ctx: (write(out, 1), write(out2, 1))))
    store.dataset("/in").append(ids(2))
    return store


def two_modes(data, out, out2, ctx):
    write(out, 2)
    with suppress(ContractError):
        write(out, 3, mode=SNAPSHOT)


def no_mode(data, out, out2, ctx):
    out.get_dataframe_writer(data.read_for_range(ReadRange.UNPROCESSED)).write()


def no_mode_for_files(data, out, out2, ctx):
    data.read_for_range(ReadRange.UNPROCESSED)
    out.get_file_system()


def no_mode_after_counting(data, out, out2, ctx):
    out.previous().as_files().get_file_system().list_all_files()
    no_mode(data, out, out2, ctx)


def reader_twice(data, out, out2, ctx):
    reader = ids(2).to_reader()
    for output in (out, out2):
        output.get_dataframe_writer(reader).write(UPDATE)


def reader_counted_first(data, out, out2, ctx):
    reader = data.batches_for_range(ReadRange.UNPROCESSED)
    assert reader.read_all().num_rows
    out.get_dataframe_writer(reader).write(UPDATE)


def data_returned(data, out, out2, ctx):
    out.get_file_system(SNAPSHOT).write_to("a", lambda stream: b"data")


def path_twice(data, out, out2, ctx):
    files = out.get_file_system(SNAPSHOT)
    for _ in range(2):
        files.write_to("a", lambda stream: stream.write(b"x"))


def idle_writer(data, out, out2, ctx):
    write(out2, 2)
    out.get_dataframe_writer(ids(2))


@pytest.mark.parametrize(
    ("body", "error", "advice"),
    [
        (no_mode, ContractError, r"earlier rows would be lost.*WriteMode\.UPDATE"),
        (no_mode_for_files, ContractError, "earlier rows would be lost"),
        (no_mode_after_counting, ContractError, "earlier rows would be lost"),
        (reader_twice, ContractError, "used up"),
        (reader_counted_first, ContractError, "used up"),
        (data_returned, TransformTypeError, "must write it"),
        (lambda *_: sys.exit(), ContractError, "abort_job"),
        (two_modes, ContractError, "both UPDATE and SNAPSHOT"),
        (path_twice, ContractError, "'a' of /out was written twice"),
        (idle_writer, ContractError, "never told to write"),
        (lambda data, out, out2, ctx: out.get_file_system(UPDATE), SchemaMismatchError, "Only a SNAPSHOT"),
        (lambda data, out, out2, ctx: out.get_dataframe_writer([1]), TransformTypeError, "but got list"),
        (lambda data, out, out2, ctx: write(out, 2, mode="UPDATE"), TransformTypeError, r"WriteMode\.UPDATE"),
        (lambda data, out, out2, ctx: (write(out, 2), write(out2, 2), 1 / 0), ZeroDivisionError, None),
    ],
)
def test_a_refused_or_failed_job_leaves_no_trace(built, body, error, advice):
    before = state(built)
    with pytest.raises(error, match=advice):
        build(built, running(body))
    assert state(built) == before


@pytest.mark.parametrize(
    "also_reads",
    [lambda data, out: data.read_for_range(ReadRange.PROCESSED), lambda data, out: out.previous().as_arrow().read()],
)
def test_no_mode_means_snapshot_once_the_job_has_seen_earlier_rows(built, also_reads):
    build(built, running(lambda data, out, out2, ctx: (also_reads(data, out), no_mode(data, out, out2, ctx))))
    assert ids_in(built.dataset("/out")) == [2]


def test_no_mode_is_fine_while_nothing_is_processed(store):
    store.dataset("/in").append(ids(1))
    build(store, running(no_mode))
    assert store.dataset("/out").head().type is TransactionType.SNAPSHOT


def test_a_stated_mode_is_obeyed_even_where_it_is_unwise(built):
    build(built, running(lambda data, out, out2, ctx: (write(out, 1), write(out2, mode=SNAPSHOT))), snapshot=True)
    assert (ids_in(built.dataset("/out")), ids_in(built.dataset("/out2"))) == ([1, 1], [])


def test_an_untouched_output_moves_on_only_in_an_incremental_job(built):
    only_first = running(lambda data, out, out2, ctx: write(out, 2))
    build(built, only_first)
    assert ids_in(built.dataset("/out2")) == [1]
    assert len(built.dataset("/out2").log()) == 2
    assert build(built, only_first).skipped
    with pytest.raises(ContractError, match="left /out2 untouched"):
        build(built, only_first, snapshot=True)


def swallowed_abort(data, out, out2, ctx):
    write(out, 2)
    with suppress(BaseException):
        ctx.abort_job()


@pytest.mark.parametrize("body", [lambda *_: None, lambda data, out, out2, ctx: ctx.abort_job(), swallowed_abort])
def test_an_abort_commits_nothing_and_keeps_the_input_for_the_next_build(built, body):
    before = state(built)
    for _ in range(2):
        [job] = build(built, running(body))
        assert (job.status, job.inputs[0].type) == (JobStatus.ABORTED, ModificationType.APPENDED)
    assert state(built) == before


def test_a_write_that_fails_and_is_swallowed_does_not_empty_the_output(built):
    def body(data, out, out2, ctx):
        write(out2, 2)
        with suppress(SchemaMismatchError):
            out.get_dataframe_writer(pa.table({"id": pa.array([1], pa.duration("s"))})).write(SNAPSHOT)

    build(built, running(body))
    assert ids_in(built.dataset("/out")) == [1]


def test_what_a_consumer_sees_of_each_write(built):
    def after(body):
        build(built, running(lambda data, out, out2, ctx: body(out)), force=True)
        return told(build(built, copier("/out", "/next"), force=True))

    build(built, copier("/out", "/next"))
    assert after(lambda out: write(out, 2)) is ModificationType.APPENDED
    assert after(lambda out: write(out)) is ModificationType.UNCHANGED
    empty_but_wider = pa.table({"id": [1], "more": [1]}).slice(0, 0)
    assert after(lambda out: out.get_dataframe_writer(empty_but_wider).write(UPDATE)) is ModificationType.UNCHANGED
    assert after(lambda out: write(out, 3, mode=SNAPSHOT)) is ModificationType.NEW_VIEW


@pytest.mark.parametrize("strict", [False, True])
def test_replacing_a_path_is_an_update_unless_appends_are_strict(store, strict):
    @compute(strict_append=strict)
    def stamp(out: Out):
        with out.get_file_system(UPDATE).open("stamp.txt", "w") as stream:
            stream.write("é\n")

    build(store, stamp)
    if strict:
        with pytest.raises(ContractError, match=r"already has 'stamp\.txt'"):
            build(store, stamp, force=True)
    else:
        build(store, stamp, force=True)
    assert [txn.type.name for txn in store.dataset("/out").log()] == (["APPEND"] if strict else ["UPDATE"] * 2)
    assert store.dataset("/out").read_file("stamp.txt") == "é\n".encode()


def test_unclosed_files_are_kept_and_failed_ones_dropped(store):
    @compute
    def careless(out: Out):
        files = out.get_file_system(SNAPSHOT)
        files.open("bytes").write(b"kept")
        text = files.open("text", "w")
        text.write("kept")
        with suppress(ZeroDivisionError):
            files.write_to("half", lambda stream: (stream.write(b"half"), 1 / 0))

    build(store, careless)
    out = store.dataset("/out")
    assert {path: out.read_file(path) for path in out.files()} == {"bytes": b"kept", "text": b"kept"}


def test_no_output_lands_if_one_was_written_meanwhile(built):
    def body(data, out, out2, ctx):
        write(out, 2)
        write(out2, 2)
        built.dataset("/out2").append(ids(9))

    with pytest.raises(ConflictError, match="/out2"):
        build(built, running(body))
    assert (ids_in(built.dataset("/out")), ids_in(built.dataset("/out2"))) == ([1], [1, 9])


def test_an_output_cannot_be_written_after_its_job(built):
    leaked = []
    build(built, running(lambda data, out, out2, ctx: leaked.append(out)))
    with pytest.raises(ContractError, match="job has ended"):
        write(leaked[0], 2)
