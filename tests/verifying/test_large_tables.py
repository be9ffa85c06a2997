"""Arrow's pairing of rows agrees with the comparison that works row by row."""

import random
from collections import Counter

import pyarrow as pa
import pytest

from lowlevel.testing import large_tables
from lowlevel.testing.comparing import as_key, difference
from tests.verifying.test_corrections import ODD

NAN, INF = float("nan"), float("inf")


def compare(actual, expected, ignore_columns=()):
    return large_tables.table_difference(actual, expected, ignore_columns=ignore_columns, tolerance=1e-9, unit=1)


def counts(found):
    return found and (len(found.missing) + found.unlisted[0], len(found.extra) + found.unlisted[1])


@pytest.mark.parametrize("seed", range(10))
def test_random_tables_of_every_type(seed):
    chance = random.Random(seed)
    actual, expected = (ODD.take(chance.choices(range(len(ODD)), k=chance.randrange(1, 60))) for _ in range(2))
    found, wanted = compare(actual, expected), difference(actual, expected)
    assert Counter(map(as_key, found.missing)) == Counter(map(as_key, wanted.missing))
    assert Counter(map(as_key, found.extra)) == Counter(map(as_key, wanted.extra))
    assert compare(actual, actual[::-1]) is None


@pytest.mark.parametrize("keys", [1, 7, 5000])
def test_rounding_is_no_difference_however_many_rows_it_touches(keys):
    def table(factor):
        odd = [None, NAN, INF, -INF, 0.0] * 1000
        return pa.table({"key": [n % keys for n in range(5000)], "x": [n * factor for n in range(5000)], "odd": odd})

    assert compare(table(1.0), table(1 + 1e-12)[::-1]) is None
    assert counts(compare(table(1.0), table(1 + 1e-12)[:-1])) == (0, 1)
    assert counts(compare(table(1.0), table(1 + 1e-6))) == (4999, 4999)
    assert compare(table(1.0), table(2.0), ["x"]) is None


def test_infinity_is_close_to_no_number():
    assert counts(compare(pa.table({"x": [INF]}), pa.table({"x": [1.0]}))) == (1, 1)


def test_floats_in_lists_may_be_rounded_too():
    exact, rounded = (
        pa.table({"x": [[n * factor] for n in range(3000)], "n": range(3000)}) for factor in (1.0, 1 + 1e-12)
    )
    assert compare(exact, rounded) is None


def test_a_large_difference_is_counted_in_full():
    found = compare(pa.table({"n": range(50_000)}), pa.table({"n": range(30_000, 60_000)}))
    assert "10,000 missing rows" in str(found)
    assert "30,000 extra rows" in str(found)


def test_columns_may_differ():
    narrow = pa.table({"n": pa.array([1, 2], pa.int32())})
    assert compare(narrow, pa.table({"n": [2, 1]})) is None
    assert counts(compare(narrow, pa.table({"n": ["1", "2"]}))) == (2, 2)
    assert compare(narrow, pa.table({"n": [1, 2], "new": [None, "b"]})).missing == [{"n": 2, "new": "b"}]
    assert counts(compare(narrow, pa.table({}))) == (0, 2)
    assert compare(narrow, narrow, ["n"]) is None
    assert counts(compare(narrow, narrow[:1], ["n"])) == (0, 1)
