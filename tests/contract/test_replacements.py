"""What a transform is told of replaced rows and deleted files, and what it may replace and delete."""

from datetime import timedelta
from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    ContractError,
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    ModificationType,
    Output,
    PathNotFoundError,
    ReadRange,
    TransformContext,
    WriteMode,
    build,
    compute,
    plan,
    use_incremental_options,
)
from tests.support import ENGINES, In, Out, copier, delete, ids, ids_in, put, replace, told

NOW = timedelta(0)
TRACK = IncrementalOptions.TRACK_REMOVED_ROWS
UNCHANGED, APPENDED, UPDATED, NEW_VIEW = ModificationType


def observe(store, *options, limit=None, meanwhile=lambda: None, **guards):
    """Build, and return what each job saw."""
    seen = []

    @use_incremental_options(*options)
    @compute(always_run=True, **guards)
    def look(data: Annotated[FoundryInput, Input("/in", limit)], out: Out, context: TransformContext):
        meanwhile()
        table, files = data.as_arrow(), data.as_files()
        seen.append(
            {
                "type": table.modification_type(),
                "files_type": files.modification_type(),
                "is_incremental": context.is_incremental,
                "new": ids_in(table.read_for_range(ReadRange.UNPROCESSED)),
                "old": ids_in(table.read_for_range(ReadRange.PROCESSED)),
                "removed": ids_in(table.read_removed()) if TRACK in options else None,
                "new_paths": files.get_file_system(ReadRange.UNPROCESSED).list_all_files(),
                "old_paths": files.get_file_system(ReadRange.PROCESSED).list_all_files(),
                "removed_paths": files.removed_paths(),
            }
        )
        out.get_dataframe_writer(ids()).write(WriteMode.UPDATE)

    build(store, look)
    return seen if limit else seen[0]


def has(seen, **expected):
    assert {name: seen[name] for name in expected} == expected


def remove_rows(dataset, *numbers):
    return replace(dataset, ids(), ids(*numbers))


@pytest.fixture
def raw(store):
    put(store.dataset("/in"), {"a": ids(1, 2), "b": ids(3, 4), "c": ids(5)})
    return store.dataset("/in")


def test_tables_are_exact_to_the_row_and_a_file_that_lost_rows_is_replaced(store, raw):
    has(observe(store, TRACK), type=NEW_VIEW, removed=[], removed_paths=[])
    with raw.transaction(raw.head().type) as txn:
        txn.write_table(ids(1, 6), "d", replacing=ids(1, 5, 6))
    [planned] = plan(store, copier(options=[TRACK]))
    assert (planned.inputs[0].rows_removed, planned.sizes["data"][ReadRange.PROCESSED].rows) == (2, 3)
    seen = observe(store, TRACK)
    has(seen, type=UPDATED, is_incremental=True, new=[1, 6], old=[2, 3, 4], removed=[1, 5])
    has(seen, files_type=UPDATED, new_paths=["a", "d"], old_paths=["b"], removed_paths=["c"])
    has(observe(store, TRACK), type=UNCHANGED, removed=[], new_paths=[], removed_paths=[])


def test_keys_that_match_nothing_and_rows_that_came_and_went_leave_it_appended(store, raw):
    observe(store, TRACK)
    replace(raw, ids(7, 8), ["id"])
    remove_rows(raw, 7, 99)
    has(observe(store, TRACK), type=APPENDED, files_type=APPENDED, new=[8], removed=[])


@pytest.mark.parametrize("numbers", [[1], [1, 2]])
def test_no_option_tolerates_a_replaced_row(store, raw, numbers):
    observe(store, IncrementalOptions.IGNORE_INCREMENTAL_DELETES)
    remove_rows(raw, *numbers)
    has(observe(store, IncrementalOptions.IGNORE_INCREMENTAL_DELETES), type=UPDATED, is_incremental=False)


def test_removed_rows_are_those_of_replaced_and_deleted_files_less_tolerated_deletes(store, raw):
    remove_rows(raw, 4)
    for options, removed, paths in [
        ((), [1, 2, 3, 5], ["a", "c"]),
        ([IncrementalOptions.ALLOW_USER_DELETES], [1, 3], []),
    ]:
        start = raw.head().id
        observe(store, TRACK, *options, semantic_version=len(paths))
        remove_rows(raw, 1)
        put(raw, {"b": ids(9)})
        delete(raw, "a", "c")
        has(
            observe(store, TRACK, *options, semantic_version=len(paths)),
            type=UPDATED,
            removed=removed,
            removed_paths=paths,
        )
        raw.rollback(start)


def test_a_new_view_and_a_snapshot_input_have_no_removed_rows(store, raw):
    observe(store, TRACK)
    remove_rows(raw, 1, 5)
    has(observe(store, TRACK, snapshot_inputs=["data"]), type=UPDATED, new=[2, 3, 4], removed=[], removed_paths=[])
    remove_rows(raw, 2)
    raw.append(pa.table({"id": [6], "name": ["f"]}))
    has(observe(store, TRACK), type=NEW_VIEW, removed=[], files_type=UPDATED, removed_paths=["a"])


def test_under_a_limit_the_first_job_gets_all_removals(store, raw):
    observe(store, TRACK)
    put(raw, {"d": ids(6)})
    put(raw, {"c": ids(7)})
    remove_rows(raw, 1)
    first, second = observe(store, TRACK, limit=1)
    has(first, new=[6], old=[2, 3, 4], removed=[1, 5], removed_paths=["c"])
    has(second, type=APPENDED, new=[7], removed=[], new_paths=["c"])


@pytest.mark.parametrize("compacts", [False, True])
def test_gc_spares_removed_rows_until_the_consumer_has_built_and_says_so(store, raw, compacts):
    observe(store, TRACK)
    remove_rows(raw, 1, 5)
    if compacts:
        raw.compact()
    assert "2 removed rows of /in kept until look on master has built" in str(store.gc(NOW))
    has(observe(store, TRACK), removed=[1, 5])
    freed = store.gc(NOW)
    assert freed.files and not freed.spared


def test_rows_swept_before_the_option_make_a_new_view(store, raw):
    observe(store)
    remove_rows(raw, 1)
    store.gc(NOW)
    has(observe(store, TRACK), type=NEW_VIEW, new=[2, 3, 4, 5], removed=[])


def test_the_first_job_with_the_option_keeps_its_rows_from_a_gc_meanwhile(store, raw):
    observe(store)
    remove_rows(raw, 1)
    has(observe(store, TRACK, meanwhile=lambda: store.gc(NOW)), type=UPDATED, removed=[1])


def test_retention_spares_a_file_that_has_lost_rows_since_the_last_build(store, raw):
    observe(store, IncrementalOptions.ALLOW_RETENTION)
    remove_rows(raw, 1)
    outcome = raw.retain(transactions=0)
    assert (outcome.deleted, outcome.spared) == (("b", "c"), ("a",))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_copy_follows_corrections_on_each_engine(store, raw, engine):
    @use_incremental_options(TRACK)
    @compute
    def copy(data: In, out: Out, context: TransformContext):
        rows = getattr(data, f"as_{engine}")()
        mode = WriteMode.UPDATE if context.is_incremental else WriteMode.SNAPSHOT
        out.get_dataframe_writer(rows.read_for_range(ReadRange.UNPROCESSED)).replacing(["id"]).write(mode)
        gone = rows.read_removed()
        out.get_dataframe_writer(rows.read_for_range(ReadRange.PROCESSED, matching=gone)).replacing(gone).write(mode)

    build(store, copy)
    replace(raw, ids(1, 6), ids(1, 3, 6))
    [job] = build(store, copy)
    assert ids_in(store.dataset("/out")) == [1, 2, 4, 5, 6]
    assert (job.outputs[0].mode, job.outputs[0].rows, job.outputs[0].rows_removed) == (WriteMode.UPDATE, 2, 2)
    assert (job.inputs[0].rows_read, job.inputs[0].rows_removed, job.inputs[0].read_removed) == (2, 2, True)


def writer_of(write, **guards):
    @compute(always_run=True, **guards)
    def job(data: In, out: Out):
        write(data, out)

    return job


def swallowing(write):
    def attempt(data, out):
        with pytest.raises(ContractError):
            write(data, out)

    return attempt


@pytest.mark.parametrize(
    ("write", "guards", "words"),
    [
        (lambda _, out: out.get_dataframe_writer(ids(1)).replacing(["id"]).write(), {}, "has no mode"),
        (lambda _, out: out.get_dataframe_writer(ids(1)).replacing(ids(2)).write(WriteMode.UPDATE), {}, "match none"),
        (lambda _, out: out.get_dataframe_writer(ids(1)).replacing(ids(1)).replacing(ids(2)), {}, "once"),
        (
            lambda _, out: out.get_dataframe_writer(ids(1)).replacing(["id"]).write(WriteMode.UPDATE),
            {"strict_append": True},
            "strict_append",
        ),
    ],
)
def test_a_refused_replacement_fails_the_job_even_if_it_is_swallowed(store, raw, write, guards, words):
    build(store, copier())
    with pytest.raises(ContractError, match=words):
        build(store, writer_of(swallowing(write), **guards))
    assert len(store.dataset("/out").log()) == 1


def test_read_removed_needs_its_option_from_the_first_build(store, raw):
    with pytest.raises(ContractError, match="TRACK_REMOVED_ROWS"):
        build(store, writer_of(lambda data, _: data.as_arrow().read_removed()))


def test_reading_by_key_does_not_excuse_a_missing_mode(store, raw):
    def forgetful(data, out):
        keys = data.as_arrow().read_for_range(ReadRange.UNPROCESSED)
        out.previous().as_arrow().read(matching=ids(1))
        out.get_dataframe_writer(data.as_arrow().read(matching=keys)).write()

    build(store, copier())
    raw.append(ids(6))
    with pytest.raises(ContractError, match="no mode"):
        build(store, writer_of(forgetful))


def test_previous_can_be_read_by_key_before_the_first_build(store, raw):
    def look(_, out):
        assert out.previous().as_arrow().read(ids().schema, matching=ids(1)).num_rows == 0
        out.get_dataframe_writer(ids(1)).replacing(["id"]).write(WriteMode.UPDATE)

    build(store, writer_of(look))
    assert ids_in(store.dataset("/out")) == [1]


def test_a_deleted_plain_file_is_a_users_delete_for_the_next_consumer(store, raw):
    def files(*written, deleted=(), mode=WriteMode.UPDATE, **guards):
        def write(_, out):
            system = out.get_file_system(mode)
            for path in deleted:
                system.delete(path)
            for path in written:
                system.write_to(path, lambda stream: stream.write(b"text"))

        return build(store, writer_of(write, **guards))

    def consumer(*options):
        @use_incremental_options(*options)
        @compute
        def follow(
            data: Annotated[FoundryInput, Input("/out")], out: Annotated[FoundryOutput, Output(f"/{len(options)}")]
        ):
            out.get_file_system(WriteMode.UPDATE)

        return told(build(store, follow))

    files("a", "b", "c")
    consumer(), consumer(IncrementalOptions.ALLOW_USER_DELETES)
    assert files("d", deleted=["a"]).jobs[0].outputs[0].files_deleted == 1
    assert (consumer(), consumer(IncrementalOptions.ALLOW_USER_DELETES)) == (UPDATED, APPENDED)
    with pytest.raises(PathNotFoundError):
        files(deleted=["a"])
    for choices in ({"mode": None}, {"strict_append": True}):
        with pytest.raises(ContractError):
            files(deleted=["b"], **choices)
    files("b", deleted=["b", "c"])
    assert store.dataset("/out").files() == ["b", "d"]
