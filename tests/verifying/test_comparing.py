import math

import pyarrow as pa
import pytest

from lowlevel.testing.comparing import difference

MAP = pa.map_(pa.string(), pa.int64())


def table(*values, kind=None):
    return pa.table({"x": pa.array(values, kind)})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (pa.table({"a": [1, 2], "b": ["x", "y"]}), pa.table({"b": ["y", "x"], "a": [2, 1]})),
        (table(0.1 + 0.2, 5.0, 0.1 + 0.2 - 0.3), table(0.0, 5.000000000001, 0.3)),
        (table(math.nan, math.inf, None), table(None, math.inf, math.nan)),
        (table({"mean": [0.1 + 0.2]}), table({"mean": [0.3]})),
        (table(1.0000001, kind=pa.float32()), table(1.0, kind=pa.float32())),
        (table([("a", 1), ("b", 2)], kind=MAP), table([("b", 2), ("a", 1)], kind=MAP)),
        (table(), None),
        ({"a": b"1"}, {"a": b"1"}),
    ],
)
def test_agree(one, other):
    assert difference(one, other) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (table(1, 1), table(1)),
        (table(0.3, 0.1 + 0.2), table(0.3)),
        (table(1.0000001), table(1.0)),
        (table(2**60), table(2**60 + 1)),
        (table(math.nan), table(None, kind=pa.float64())),
        (table([1, 2]), table([2, 1])),
        (table(1), pa.table({"y": [1]})),
        (pa.table({"k": ["a", "b"], "x": [1.0, 2.0]}), pa.table({"k": ["a", "b"], "x": [2.0, 1.0]})),
        ({"a": b"1"}, {"a": b"2"}),
        ({"a": b"1"}, None),
    ],
)
def test_differ(one, other):
    assert difference(one, other)
    assert difference(other, one)


def test_shows_missing_and_extra_rows_as_plain_text():
    found = difference(table("a", "a", "\x1b[2J"), table("a", "b"))
    assert str(found) == "1 missing row:\n  x='b'\n2 extra rows:\n  x='a'\n  x='\\x1b[2J'"


def test_names_the_columns_that_differ():
    one, other = pa.table({"id": [1, 2], "at": [5, 6]}), pa.table({"id": [1, 2], "at": [7, 8]})
    assert difference(one, other).columns() == ["at"]
    assert difference(one, other, ignore_columns=["at"]) is None
