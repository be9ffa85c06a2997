"""Adding rows to a table, and `set_schema`."""

from datetime import datetime, timezone
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pytest

from lowlevel import LowLevelError, SchemaMismatchError
from tests.support import ids

NOON = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)
INSTANT = pa.timestamp("us", "UTC")


def column(values, kind=None):
    return pa.table({"x": pa.array(values, kind)})


@pytest.mark.parametrize(
    ("stored", "offered"),
    [
        (pa.string(), column(["a"], pa.large_string())),
        (pa.string(), column(["a"], pa.string_view())),
        (pa.string(), column(["a", None], pa.dictionary(pa.int8(), pa.string()))),
        (pa.string(), column([None])),
        (pa.string(), column([None], pa.float64())),
        (pa.int64(), column([7], pa.int32())),
        (pa.int64(), column([2**32 - 1], pa.uint32())),
        (pa.float64(), column([0.5], pa.float32())),
        (pa.decimal128(10, 2), column([Decimal("1.5")])),
        (INSTANT, column([NOON], pa.timestamp("ns", "Asia/Seoul"))),
        (pa.list_(pa.int64()), column([[], None])),
        (pa.list_(pa.string()), column([["a"]], pa.large_list(pa.string_view()))),
        (pa.struct({"a": pa.int64()}), column([{"a": 1}], pa.struct([pa.field("a", pa.int8(), nullable=False)]))),
    ],
    ids=str,
)
def test_a_type_that_widens_without_loss_is_cast(store, stored, offered):
    raw = store.dataset("/raw")
    raw.append(column([], stored))
    raw.append(offered)
    assert raw.read().schema == pa.schema({"x": stored})
    assert raw.read().to_pylist() == offered.to_pylist()


@pytest.mark.parametrize(
    ("stored", "offered", "message"),
    [
        (pa.int32(), column([1]), "'x' is int32, but the new rows have int64"),
        (pa.float64(), column([2**53 + 1]), "'x' is double, but the new rows have int64"),
        (pa.int64(), column(["1"]), "'x' is int64, but the new rows have string"),
        (pa.decimal128(10, 2), column([Decimal("1.234")]), r"decimal\(10, 2\), but the new rows have decimal\(4, 3\)"),
        (INSTANT, column([datetime(2024, 3, 1)]), r"tz=UTC\], but the new rows have timestamp\[us\]"),
        (INSTANT, column([1001], pa.timestamp("ns", "UTC")), r"'x' is timestamp\[us.*timestamp\[ns"),
        (pa.int64(), ids(1), "lack the column 'x'"),
        (pa.int64(), pa.table({"X": [1]}), "'x' and 'X'"),
        (pa.int64(), pa.table([[1], [2]], ["x", "x"]), "'x' and 'x'"),
        (pa.int64(), pa.table({"x": [1], "y": pa.array([1], pa.time32("s"))}), r"'y' has the type time32"),
        (pa.int64(), pa.table({"x": [1], "y": pa.array([1], pa.duration("s"))}), r"'y' has the type duration"),
        (pa.int64(), pa.table({"x": [1], "y": [{}]}), "part of column 'y' has no type"),
    ],
)
def test_anything_else_is_refused_by_name(store, stored, offered, message):
    raw = store.dataset("/raw")
    raw.append(column([], stored))
    with pytest.raises(SchemaMismatchError, match=message):
        raw.append(offered)
    assert len(raw.log()) == 1


def test_columns_match_by_name_and_new_ones_are_null_in_older_rows(store):
    raw = store.dataset("/raw")
    raw.append(pa.table({"a": [1], "b": [None]}))
    raw.append(pa.table({"c": [True], "b": ["now typed"], "a": [2]}))
    assert raw.read().to_pydict() == {"a": [1, 2], "b": [None, "now typed"], "c": [None, True]}


def test_uint64_is_kept_whole(store):
    store.dataset("/raw").append(column([2**64 - 1], pa.uint64()))
    assert store.dataset("/raw").read().to_pylist() == [{"x": Decimal(2**64 - 1)}]


def test_a_dropped_column_cannot_come_back_before_a_snapshot(store):
    raw, wide = store.dataset("/raw"), pa.table({"id": [1], "secret": ["old"]})
    first = raw.append(wide)
    raw.set_schema(ids().schema)
    for change in (lambda: raw.append(wide), lambda: raw.set_schema(pa.schema({"Secret": pa.int8()}))):
        with pytest.raises(SchemaMismatchError, match="was dropped"):
            change()
    assert (raw.read(), raw.read(at=first.id)) == (ids(1), wide)
    raw.snapshot(wide)
    assert raw.read() == wide


def test_set_schema_widens_but_never_narrows(store):
    raw = store.dataset("/raw")
    raw.append(column([1], pa.int32()))
    raw.set_schema(pa.schema({"x": pa.int64()}))
    assert raw.read() == column([1])
    with pytest.raises(SchemaMismatchError, match="cannot become int32"):
        raw.set_schema(pa.schema({"x": pa.int32()}))


def nested(depth):
    return reduce(lambda inner, _: pa.list_(inner), range(depth), pa.int8())


@pytest.mark.parametrize(
    "fields",
    [{"x": nested(25)}, {f"c{number}": pa.int8() for number in range(10_001)}, {"x" * 1025: pa.int8()}],
    ids=["nesting", "columns", "name"],
)
def test_schemas_past_a_limit_are_refused(store, fields):
    with pytest.raises(LowLevelError, match="limit of"):
        store.dataset("/raw").set_schema(pa.schema(fields))
