"""Comparing two versions of a dataset."""

import math
import random
from datetime import timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from lowlevel import ArgumentError, ColumnChange, InvalidValueError, NotFoundError, SweptError, TransactionType
from tests.support import delete, ids, ids_in, put, replace, rows


@pytest.fixture
def data(store):
    return store.dataset("/in")


def between(data, before, after, **choices):
    return data.diff(data.snapshot(pa.table(before)).id, data.snapshot(pa.table(after)).id, **choices)


def test_rows_count_as_often_as_they_occur_in_any_order(data):
    found = between(data, {"id": [1, 1, 1, 2, 3]}, {"id": [4, 3, 3, 2, 1]})
    assert (ids_in(found.removed), ids_in(found.added)) == ([1, 1], [3, 4])
    assert found and str(found) == "2 rows added, 2 rows removed."


def test_a_key_pairs_the_changed_rows(data):
    before = {"id": [1, 2, 3, None, 5], "v": ["a", "b", "c", "d", "e"]}
    found = between(data, before, {"v": ["D", "c", "B", "f", None], "id": [None, 3, 2, 6, 5]}, key="id")
    assert (ids_in(found.removed), ids_in(found.added)) == ([1], [6])
    assert found.changed_from.to_pydict() == {"id": [None, 2, 5], "v": ["d", "b", "e"]}
    assert found.changed_to.to_pydict() == {"id": [None, 2, 5], "v": ["D", "B", None]}


def test_a_key_that_repeats_or_is_missing_is_refused(data):
    before, after = {"id": [1, 1], "part": [1, 2], "v": [0, 0]}, {"id": [1, 1], "part": [1, 2], "v": [5, 6]}
    with pytest.raises(InvalidValueError, match="have the same 'id'"):
        between(data, before, after, key="id")
    with pytest.raises(InvalidValueError, match="Did you mean 'id'"):
        between(data, before, after, key="ID")
    assert between(data, before, after, key=["id", "part"]).changed_to["v"].to_pylist() == [5, 6]


def test_values_of_every_kind_equal_themselves(data):
    table = pa.table(
        {
            "float": [math.nan, -0.0, None],
            "flag": [True, None, False],
            "bytes": [b"\xff", b"", None],
            "money": [Decimal("1.50"), None, Decimal("2.00")],
            "time": pa.array([1, None, 2], pa.timestamp("us", "UTC")),
            "list": [[math.nan], [], None],
            "struct": [{"a": 1}, {"a": None}, None],
            "map": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int64())),
            "untyped": [None, None, None],
        }
    )
    same = between(data, table, table.take([2, 0, 1]), key="list")
    assert not same and str(same) == "No difference."
    for position, name in enumerate(table.column_names[:-1]):
        found = between(data, table, table.set_column(position, name, table[name].take([0, 2, 2])))
        assert (found.removed.num_rows, found.added.num_rows) == (1, 1), name


def test_rows_are_compared_on_the_columns_that_both_sides_have(data):
    before = {"id": pa.array([1, 2], pa.int32()), "n": [7, 8], "old": [0, 0]}
    found = between(data, before, {"id": [1, 2], "n": ["7", "9"], "new": [True, True]}, key="id")
    assert found.columns == (
        ColumnChange("id", "int32", "int64"),
        ColumnChange("n", "int64", "string"),
        ColumnChange("old", "int64", None),
        ColumnChange("new", None, "bool"),
    )
    assert found.changed_to.to_pylist() == [{"id": 2, "n": "9", "new": True}]
    assert str(between(data, {"a": [1]}, {"b": [1]})) == "2 columns changed, 1 row added, 1 row removed."


@pytest.mark.local_disk
def test_files_that_both_sides_share_are_not_read(store, data):
    data.append(ids(1, 2))
    replace(data, ids(), ids(1))
    for key in store.storage.list("data"):
        store.storage.delete(key)
    data.create_branch("dev").append(ids(3))
    data.append(ids(4))
    found = data.diff("master", "dev")
    assert (ids_in(found.removed), ids_in(found.added)) == ([4], [3])


@pytest.mark.parametrize("seed", range(3))
def test_it_equals_a_comparison_of_whole_views_whatever_rows_each_side_replaced(store, data, seed):
    chance = random.Random(seed)

    def some_rows():
        numbers = chance.sample(range(12), 4)
        return pa.table({"id": numbers, "v": [chance.randrange(2) for _ in numbers]})

    versions = [data.append(pa.table({"id": range(12), "v": [0] * 12})).id]
    sides = [data, data.create_branch("dev")]
    for _ in range(10):
        side, table = chance.choice(sides), some_rows()
        versions.append(replace(side, table.slice(1), table.select(["id"])).id)
        if chance.random() < 0.3:
            side.compact()
    for _ in range(12):
        one, other = chance.sample(versions, 2)
        old, new, found = rows(data.read(one)), rows(data.read(other)), data.diff(one, other, key="id")
        assert rows(found.removed) + rows(found.changed_from) == old - new
        assert rows(found.added) + rows(found.changed_to) == new - old
        assert found.changed_from["id"] == found.changed_to["id"]
        assert not set(ids_in(found.added)) & set(ids_in(found.removed))


def test_plain_files_are_compared_by_path_and_bytes(data):
    first = put(data, {"kept": b"1", "same": b"2", "edited": b"3", "longer": b"4", "gone": b"5"})
    put(data, {"same": b"2", "edited": b"x", "longer": b"44", "new": b"6"})
    delete(data, "gone")
    found = data.diff(first.id, "master")
    assert (found.files_added, found.files_removed, found.files_changed) == (("new",), ("gone",), ("edited", "longer"))
    table = put(data, {"t": ids(1)}, TransactionType.SNAPSHOT)
    assert str(data.diff(first.id, table.id)) == "1 column changed, 1 row added, 5 files removed."


def test_a_version_that_is_not_there_is_an_error(store, data):
    first = data.append(ids(1))
    data.snapshot(ids(2))
    store.gc(timedelta(0))
    for version, error in ((first.id, SweptError), (99, NotFoundError), ("dev", NotFoundError), (None, ArgumentError)):
        with pytest.raises(error):
            data.diff(version, "master")
