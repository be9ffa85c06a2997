"""What an input reports."""

from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    DataFrameModificationType,
    FilesModificationType,
    FoundryInput,
    IncrementalOptions,
    Input,
    ModificationType,
    PathNotFoundError,
    ReadRange,
    SchemaModificationType,
    TransactionType,
    TransformTypeError,
    WriteMode,
    build,
    compute,
    use_incremental_options,
)
from tests.support import In, Other, Out, Out2, copier, delete, ids, ids_in, put, told

UNCHANGED, APPENDED, UPDATED, NEW_VIEW = ModificationType
IGNORE_DELETES = IncrementalOptions.IGNORE_INCREMENTAL_DELETES

CHANGES = {
    "nothing": (lambda raw: None, UNCHANGED, UNCHANGED, []),
    "append": (lambda raw: put(raw, {"c": b"3"}, TransactionType.APPEND), APPENDED, APPENDED, ["c"]),
    "update that only adds": (lambda raw: put(raw, {"c": b"3"}), APPENDED, APPENDED, ["c"]),
    "replace with the same bytes": (lambda raw: put(raw, {"a": b"1"}), UPDATED, UPDATED, ["a"]),
    "delete": (lambda raw: delete(raw, "a"), UPDATED, UNCHANGED, []),
    "delete and add": (lambda raw: (delete(raw, "a"), put(raw, {"c": b""})), UPDATED, APPENDED, ["c"]),
    "delete and put back": (lambda raw: (delete(raw, "a"), put(raw, {"a": b"1"})), UPDATED, UPDATED, ["a"]),
    "replace and delete": (lambda raw: (put(raw, {"a": b"9"}), delete(raw, "a")), UPDATED, UNCHANGED, []),
    "come and go": (lambda raw: (put(raw, {"c": b"3"}), delete(raw, "c")), UNCHANGED, UNCHANGED, []),
    "new and replaced": (lambda raw: (put(raw, {"c": b"3"}), put(raw, {"c": b"4"})), APPENDED, APPENDED, ["c"]),
    "snapshot": (lambda raw: put(raw, {"a": b"1"}, TransactionType.SNAPSHOT), NEW_VIEW, NEW_VIEW, ["a"]),
}


@pytest.mark.parametrize("ignores_deletes", [False, True])
@pytest.mark.parametrize("name", CHANGES)
def test_the_net_effect_on_files_decides(store, name, ignores_deletes):
    change, strict_type, tolerant_type, unprocessed = CHANGES[name]
    seen = {}

    @compute
    @use_incremental_options(*[IGNORE_DELETES] * ignores_deletes)
    def look(data: In, out: Out):
        files = data.as_files()
        assert data.modification_type() is files.modification_type()
        seen.update({part: files.get_file_system(part).list_all_files() for part in ReadRange})
        out.get_file_system(WriteMode.UPDATE)

    raw = store.dataset("/in")
    put(raw, {"a": b"1", "b": b"2"})
    assert told(build(store, look)) is NEW_VIEW
    change(raw)

    assert told(build(store, look, force=True)) is (tolerant_type if ignores_deletes else strict_type)
    assert seen[ReadRange.UNPROCESSED] == unprocessed
    assert sorted(unprocessed + seen[ReadRange.PROCESSED]) == seen[ReadRange.ENTIRE_VIEW] == raw.files()


def test_the_two_java_enums_are_one():
    assert DataFrameModificationType is FilesModificationType is ModificationType


@pytest.mark.parametrize(
    ("uses_option", "appends", "expected"), [(0, 0, NEW_VIEW), (1, 0, UNCHANGED), (1, 1, APPENDED)]
)
def test_a_schema_change_concerns_table_handles_alone(store, uses_option, appends, expected):
    seen = []

    @use_incremental_options(*[IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE] * uses_option)
    @compute
    def look(data: In, out: Out):
        table = data.as_arrow()
        names = {tuple(table.read_for_range(part).column_names) for part in ReadRange}
        seen[:] = [
            table.modification_type(),
            table.schema_modification_type(),
            data.as_files().modification_type(),
            names,
        ]
        out.get_file_system(WriteMode.UPDATE)

    raw = store.dataset("/in")
    raw.append(pa.table({"id": [1], "hair": ["Red"]}))
    build(store, look)
    raw.set_schema(ids().schema)
    if appends:
        raw.append(ids(2))
    build(store, look)

    assert seen == [expected, SchemaModificationType.NEW_SCHEMA, APPENDED if appends else UNCHANGED, {("id",)}]


def test_order_nullability_and_metadata_are_no_schema_change(store):
    raw = store.dataset("/in")
    raw.append(pa.table({"id": [1], "hair": ["Red"]}))
    build(store, copier())
    raw.set_schema(pa.schema([("hair", pa.string()), pa.field("id", pa.int64(), nullable=False)], {"by": "me"}))
    assert build(store, copier()).skipped


@pytest.mark.parametrize(
    "upset",
    [
        lambda store: build(store, copier(semantic_version=2)),
        lambda store: store.dataset("/out").append(ids()),
        lambda store: store.dataset("/out").set_schema(ids().schema),
        lambda store: delete(store.dataset("/out"), *store.dataset("/out").files()),
    ],
    ids=["semantic version", "empty append", "set_schema", "delete"],
)
def test_what_costs_the_baseline(store, upset):
    store.dataset("/in").append(ids(1))
    build(store, copier())
    upset(store)
    assert told(build(store, copier())) is NEW_VIEW
    assert ids_in(store.dataset("/out")) == [1]


def test_an_added_output_or_one_from_another_build_costs_the_baseline(store):
    @compute
    def both(data: In, out: Out, out2: Out2):
        for output in (out, out2):
            output.get_dataframe_writer(data.as_arrow().read()).write()

    store.dataset("/in").append(ids(1))
    build(store, copier())
    assert "never built" in build(store, both).jobs[0].inputs[0].reason
    assert told(build(store, copier())) is UNCHANGED
    assert "different builds" in build(store, both).jobs[0].inputs[0].reason


def test_inputs_keep_their_baselines_one_by_one(store):
    @compute
    def first(left: In, out: Out):
        out.get_file_system(WriteMode.UPDATE)

    @compute
    def renamed_and_joined(old: In, new: Other, out: Out):
        out.get_file_system(WriteMode.UPDATE)

    @compute
    def swapped(old: Other, new: In, out: Out):
        out.get_file_system(WriteMode.UPDATE)

    store.dataset("/in").append(ids(1))
    store.dataset("/other").append(ids(1))
    build(store, first)
    assert [read.type for read in build(store, renamed_and_joined).jobs[0].inputs] == [UNCHANGED, NEW_VIEW]
    assert [read.type for read in build(store, swapped).jobs[0].inputs] == [NEW_VIEW, NEW_VIEW]


@pytest.mark.parametrize("engine", ["arrow", "polars", "duckdb", "dataframe"])
def test_a_commit_during_a_build_belongs_to_the_next(store, engine):
    raw = store.dataset("/in")

    @compute
    def racing(data: In, out: Out):
        frame = getattr(data, f"as_{engine}")().read_for_range(ReadRange.UNPROCESSED)
        raw.append(ids(len(raw.log()) + 1))
        assert ids_in(data.as_arrow().read()) == list(range(1, len(raw.log())))
        out.get_dataframe_writer(frame).write(WriteMode.UPDATE)

    raw.append(ids(1))
    build(store, racing)
    assert ids_in(store.dataset("/out")) == [1]
    build(store, racing)
    assert ids_in(store.dataset("/out")) == [1, 2]


def test_a_path_outside_the_range_is_not_found(store):
    @compute
    def peek(data: Annotated[FoundryInput, Input("/in")], out: Out):
        data.as_files().get_file_system(ReadRange.PROCESSED).open("a")

    put(store.dataset("/in"), {"a": b"1"})
    with pytest.raises(PathNotFoundError, match="'a' in the PROCESSED range of /in"):
        build(store, peek)


def test_a_string_is_no_range(store):
    @compute
    def sloppy(data: In, out: Out):
        data.as_arrow().read_for_range("UNPROCESSED")

    store.dataset("/in").append(ids(1))
    with pytest.raises(TransformTypeError, match=r"ReadRange\.UNPROCESSED"):
        build(store, sloppy)


def test_a_snapshot_may_leave_out_a_path_that_was_replaced_since_the_baseline(store):
    data, tolerant = store.dataset("/in"), copier(options=[IncrementalOptions.ALLOW_USER_DELETES])
    put(data, {"a": ids(1)})
    build(store, tolerant)
    put(data, {"a": ids(2)})
    data.snapshot(ids(3))
    assert told(build(store, tolerant)).name == "NEW_VIEW"
    assert ids_in(store.dataset("/out")) == [3]
