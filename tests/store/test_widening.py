"""A column gets a wider type and keeps its files. Every engine reads it alike, and keys still find the older rows."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from lowlevel import (
    ConflictError,
    DatasetFormatSettings,
    ModificationType,
    SchemaMismatchError,
    TransactionType,
    build,
)
from tests.support import ENGINES, copier, delete, put, replace, rows, told

MONEY, WIDE = pa.decimal128(6, 2), pa.decimal128(24, 4)
NOTHING = pa.null()
TYPED_LATER = {
    "flag": True,
    "n": 1.5,
    "text": "a",
    "bytes": b"a",
    "day": date(2025, 1, 1),
    "time": datetime(2025, 1, 1),
    "exact": Decimal("1.5"),
    "list": [1],
    "struct": {"a": 1},
}
UNTYPED = dict.fromkeys(TYPED_LATER)
# The stored type and values, the wider type, those values in it, and one that only the wider type holds.
WIDENINGS = {
    "to int64": (pa.int16(), [-7, 900], pa.int64(), [-7, 900], 2**40),
    "to double": (pa.int64(), [-7, 2**53], pa.float64(), [-7.0, 2.0**53], 3.75),
    "to decimal": (pa.int64(), [-7, 9999], MONEY, [Decimal("-7.00"), Decimal("9999.00")], Decimal("0.25")),
    "to text": (pa.int64(), [-7, 2**63 - 1], pa.string(), ["-7", "9223372036854775807"], "A-1"),
    "wider decimal": (MONEY, [Decimal("-0.07"), Decimal(9)], WIDE, [Decimal("-0.07"), Decimal(9)], Decimal("1e-4")),
    "struct field": (
        pa.struct({"os": pa.string(), "cores": pa.int64()}),
        [{"os": "bsd", "cores": 8}, {"os": None, "cores": None}],
        pa.struct({"cores": pa.float64(), "a.b": pa.date32(), "os": pa.string()}),
        [{"os": "bsd", "cores": 8}, {}],
        {"cores": 0.5, "a.b": date(2025, 1, 1)},
    ),
    "in a list": (
        pa.list_(pa.struct({"n": pa.int32()})),
        [[{"n": 1}, None], []],
        pa.list_(pa.struct({"new": pa.bool_(), "n": pa.string()})),
        [[{"n": "1"}, None], []],
        [{"new": True}],
    ),
    "in a map": (
        pa.map_(pa.int32(), pa.struct({"n": pa.int64()})),
        [[(1, {"n": 2}), (2, None)], []],
        pa.map_(pa.string(), pa.struct({"new": pa.int8(), "n": MONEY})),
        [[("1", {"n": Decimal(2)}), ("2", None)], []],
        [("k", {"new": 1})],
    ),
    "untyped fields": (pa.array([UNTYPED]).type, [UNTYPED], pa.array([TYPED_LATER]).type, [UNTYPED], TYPED_LATER),
    "untyped elements": (pa.list_(NOTHING), [[], [None]], pa.list_(pa.struct({"a": pa.int8()})), [[], [None]], [{}]),
}


def column(values, kind=None):
    return pa.table({"x": pa.array(values, kind)})


def read_by(dataset, engine, **choices):
    result = dataset.store.dataset("/result")
    with dataset.view() as view:
        result.snapshot(getattr(view, f"as_{engine}")().read(**choices))
    return result.read()


def padded(values, kind):
    return pa.array([*values, *[None] * (4 - len(values))], kind)


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_reads_old_and_new_files_alike(store, engine):
    before = pa.table({name: padded(old, stored) for name, (stored, old, *_) in WIDENINGS.items()})
    after = pa.table({name: padded(same, wider) for name, (_, _, wider, same, _) in WIDENINGS.items()})
    added = pa.table({name: pa.array([new], wider) for name, (_, _, wider, _, new) in WIDENINGS.items()})
    table = store.dataset("/t")
    first = table.append(before)
    assert rows(read_by(table, engine)) == rows(before)
    assert table.set_schema(after.schema).files_added == 0
    table.append(added)
    read = read_by(table, engine)
    assert read.schema == after.schema
    assert rows(read) == rows(pa.concat_tables([after, added]))
    assert table.read(at=first.id) == before


@pytest.mark.parametrize("upkeep", ["none", "compact", "gc"])
@pytest.mark.parametrize("widening", WIDENINGS)
def test_keys_find_the_rows_of_older_files(store, widening, upkeep):
    stored, old, wider, same, new = WIDENINGS[widening]
    table = store.dataset("/t")
    for value in old:
        table.append(pa.table({"x": pa.array([value, None], stored), "version": [0, -1]}))
    table.set_schema(pa.schema({"x": wider, "version": pa.int64()}))
    table.append(pa.table({"x": pa.array([new], wider), "version": [0]}))
    if upkeep == "compact":
        table.compact()
    elif upkeep == "gc":  # Erasing rows makes a file's bounds anew.
        replace(table, table.schema().empty_table(), pa.table({"version": [-1]}))
        store.gc(timedelta(0))
    for value in [*same, new]:
        key = column([value], wider)
        assert read_by(table, "arrow", matching=key).select(["x"]) == key
        assert replace(table, key.append_column("version", pa.array([1])), ["x"]).rows_removed == 1
    assert 0 not in table.read()["version"].to_pylist()


def test_text_keys_match_only_their_own_spelling_and_still_skip_files(store):
    table = store.dataset("/t")
    for start in (0, 100, 200):
        table.append(column(range(start, start + 100)))
    table.set_schema(pa.schema({"x": pa.string()}))
    head = table.head()
    with store.reader() as reader:
        first, _, last = reader.files(head)
    for file in (first, last):
        store.storage.delete(file.extents[0].key)
    assert read_by(table, "arrow", matching=column(["150", "0151", "152.0", "a"])) == column(["150"])


@pytest.mark.parametrize("engine", ["arrow", "dataframe"])
def test_a_partition_column_becomes_text(store, engine):
    store.dataset("/in").append(pa.table({"x": [7, 10], "y": [1, 2]}))
    build(store, copier(settings=DatasetFormatSettings(partition_columns=["x"])))
    table = store.dataset("/out")
    table.set_schema(pa.schema({"x": pa.string(), "y": pa.int64()}))
    assert read_by(table, engine, matching=column(["10"])).to_pylist() == [{"x": "10", "y": 2}]


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        (column([1, 2**53 + 1]), pa.float64()),
        (column([-(2**53) - 1]), pa.float64()),
        (column([[2**53 + 1]]), pa.list_(pa.float64())),
        (column([10_000]), MONEY),
        (column([Decimal("1.5")], WIDE), MONEY),
        (column([1.0]), pa.string()),
        (column([{"a": 1, "b": 2}]), pa.struct({"a": pa.int64()})),
    ],
    ids=str,
)
def test_a_type_that_could_change_a_value_is_refused(store, stored, wanted):
    table = store.dataset("/t")
    table.append(stored)
    with pytest.raises(SchemaMismatchError, match=r"'x'.*cannot become"):
        table.set_schema(pa.schema({"x": wanted}))
    assert table.read() == stored


def test_removed_rows_count_until_they_are_freed(store):
    table = store.dataset("/t")
    put(table, {"a": column([1]), "b": column([2**53 + 1])})
    delete(table, "b")
    with pytest.raises(SchemaMismatchError, match="until gc has freed it"):
        table.set_schema(pa.schema({"x": pa.float64()}))
    store.gc(timedelta(0))
    table.set_schema(pa.schema({"x": pa.float64()}))
    assert table.read() == column([1.0])


def test_values_that_land_after_the_check_stop_the_change(store):
    table = store.dataset("/t")
    table.append(column([1]))
    with pytest.raises(ConflictError), table.transaction(TransactionType.UPDATE) as txn:
        txn.stage.change_schema(lambda _: store.dataset("/other").append(column([0.5])).schema, on_this_head=False)
        table.append(column([2**53 + 1]))
    assert table.read() == column([1, 2**53 + 1])


def test_a_consumer_sees_a_schema_change(store):
    table = store.dataset("/in")
    table.append(column([1]))
    build(store, copier())
    table.set_schema(pa.schema({"x": pa.float64()}))
    assert told(build(store, copier())) is ModificationType.NEW_VIEW
    assert store.dataset("/out").read() == column([1.0])


@pytest.mark.parametrize("engine", ENGINES)
def test_written_values_go_by_their_size_and_struct_fields_by_name(store, engine):
    table, source = store.dataset("/t"), store.dataset("/source")
    point = pa.struct({"a": pa.int64(), "b": pa.string()})
    table.append(pa.schema({"exact": MONEY, "whole": MONEY, "float": pa.float64(), "point": point}).empty_table())
    fitting = {
        "exact": pa.array([Decimal("-9999.99")], pa.decimal128(38, 18)),
        "whole": [9999],
        "float": [2**53],
        "point": [{"c": 0.5, "b": "x", "a": 1}],
    }

    def append(**changes):
        source.snapshot(pa.table(fitting | changes))
        with source.view() as view:
            table.append(getattr(view, f"as_{engine}")().read())

    append()
    for name, value in [
        ("exact", pa.array([Decimal("0.001")], pa.decimal128(38, 18))),
        ("exact", pa.array([Decimal(10_000)], pa.decimal128(38, 18))),
        ("whole", [-10_000]),
        ("float", [2**53 + 1]),
        ("point", [{"a": 1}]),
    ]:
        with pytest.raises(SchemaMismatchError, match=f"'{name}' is .*, but the new rows have"):
            append(**{name: value})
    assert table.read().to_pylist() == pa.table(fitting).to_pylist()
    assert [field.name for field in table.schema().field("point").type] == ["a", "b", "c"]
