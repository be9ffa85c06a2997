"""The recipes that follow corrections. After its first build, none of them writes a SNAPSHOT."""

from datetime import date

import pytest

from examples_java_parity.recipes.corrected_filter import corrected_filter
from examples_java_parity.recipes.corrected_lookup import corrected_lookup
from examples_java_parity.recipes.daily_totals import daily_totals
from examples_java_parity.recipes.latest_by_key import latest_by_key
from examples_java_parity.recipes.mirror_files import mirror_files
from examples_java_parity.recipes.validity_history import validity_history
from lowlevel import WriteMode

CHANGES, SALES, SHOPS = "/Raw/customer_changes", "/Raw/sales", "/Raw/shops"
MON, TUE, WED, THU = (date(2025, 3, day) for day in range(3, 7))


def table(columns, *rows):
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]


def changes(*rows):
    return table("id changed_on city deleted", *((*row, row[2] is None) for row in rows))


def sales(*rows):
    return table("id day shop amount", *rows)


@pytest.fixture
def update(scenario):
    """Build incrementally, and give the numbers of rows that were written and that were taken out."""

    def run(transform, output):
        assert scenario.build(transform).modes == {"output": WriteMode.UPDATE}
        head = scenario.store.dataset(output).head()
        return head.rows_added, head.rows_removed

    return run


def test_latest_by_key(scenario, update):
    output = "/Clean/latest_by_key"
    scenario.snapshot(CHANGES, changes((1, TUE, "Oslo"), (2, TUE, "Lima"), (3, TUE, "Pune"), (4, TUE, "Kyiv")))
    scenario.build(latest_by_key)

    scenario.append(CHANGES, changes((1, WED, "Rome"), (2, MON, "Late"), (3, WED, None)))
    assert update(latest_by_key, output) == (2, 3)
    others = [(2, TUE, "Lima"), (4, TUE, "Kyiv")]
    scenario.assert_holds(output, table("id changed_on city", (1, WED, "Rome"), *others))

    scenario.replace_rows(CHANGES, [], keys=[{"changed_on": WED}])
    assert update(latest_by_key, output) == (2, 1)
    scenario.assert_holds(output, table("id changed_on city", (1, TUE, "Oslo"), (3, TUE, "Pune"), *others))


def test_daily_totals(scenario, update):
    output = "/Clean/daily_totals"
    scenario.snapshot(SALES, sales((1, MON, "a", 5.0), (2, TUE, "a", 7.0), (3, WED, "b", 1.0), (4, THU, "b", 2.0)))
    scenario.build(daily_totals)

    scenario.append(SALES, sales((5, MON, "a", 1.0)))
    assert update(daily_totals, output) == (1, 1)

    scenario.replace_rows(SALES, sales((2, MON, "b", 7.5)), keys=[{"id": 2}, {"id": 3}])
    assert update(daily_totals, output) == (2, 3)
    expected = table("day shop sales amount", (MON, "a", 2, 6.0), (MON, "b", 1, 7.5), (THU, "b", 1, 2.0))
    scenario.assert_holds(output, expected)


def test_validity_history(scenario, update):
    output, columns = "/Clean/validity_history", "id city valid_from valid_to"
    scenario.snapshot(CHANGES, changes((1, MON, "Oslo"), (1, WED, "Rome"), (2, MON, "Lima")))
    scenario.build(validity_history)

    scenario.append(CHANGES, changes((1, TUE, "Pune"), (1, THU, None), (1, MON, "Oslo")))
    assert update(validity_history, output) == (3, 2)
    others = [(1, "Oslo", MON, TUE), (2, "Lima", MON, None)]
    scenario.assert_holds(output, table(columns, (1, "Pune", TUE, WED), (1, "Rome", WED, THU), *others))

    scenario.replace_rows(CHANGES, [], keys=[{"id": 1, "changed_on": WED}])
    assert update(validity_history, output) == (2, 3)
    scenario.assert_holds(output, table(columns, (1, "Pune", TUE, THU), *others))


def test_corrected_filter(scenario, update):
    output = "/Clean/corrected_filter"
    scenario.snapshot(SALES, sales((1, MON, "a", 50.0), (2, MON, "a", 5.0), (3, MON, "a", 30.0), (4, MON, "a", 40.0)))
    scenario.build(corrected_filter)

    scenario.replace_rows(SALES, sales((1, MON, "a", 5.0), (2, MON, "a", 50.0)), keys=table("id", [1], [2], [3]))
    assert update(corrected_filter, output) == (1, 2)
    scenario.assert_holds(output, sales((2, MON, "a", 50.0), (4, MON, "a", 40.0)))


def test_corrected_lookup(scenario, update):
    output, columns = "/Clean/corrected_lookup", "id day shop amount city"
    scenario.snapshot(SALES, sales((1, MON, "a", 1.0), (2, MON, "b", 2.0), (3, MON, "c", 3.0), (4, MON, None, 4.0)))
    scenario.snapshot(SHOPS, table("shop city", ("a", "Olso"), ("b", "Lima"), (None, "Nowhere")))
    scenario.build(corrected_lookup)

    scenario.replace_rows(SHOPS, table("shop city", ("a", "Oslo"), ("c", "Pune")), keys=["shop"])
    scenario.append(SALES, sales((5, TUE, "a", 5.0)))
    assert update(corrected_lookup, output) == (3, 2)

    scenario.replace_rows(SHOPS, [], keys=[{"shop": "b"}])
    assert update(corrected_lookup, output) == (1, 1)
    known = [(1, MON, "a", 1.0, "Oslo"), (3, MON, "c", 3.0, "Pune"), (5, TUE, "a", 5.0, "Oslo")]
    scenario.assert_holds(output, table(columns, *known, (2, MON, "b", 2.0, None), (4, MON, None, 4.0, None)))


def test_mirror_files(scenario):
    scenario.snapshot("/Raw/exports", {"a.txt": b"one", "b.txt": b"two", "more/c.txt": b"three"})
    scenario.build(mirror_files)

    scenario.update("/Raw/exports", {"a.txt": b"1", "d.txt": b"four"})
    scenario.delete("/Raw/exports", "more/c.txt")
    assert scenario.build(mirror_files).modes == {"output": WriteMode.UPDATE}
    assert scenario.store.dataset("/Clean/mirror_files").head().files_added == 2
    scenario.assert_holds("/Clean/mirror_files", {"a.txt": b"1", "b.txt": b"two", "d.txt": b"four"})
