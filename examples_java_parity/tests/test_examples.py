"""The five examples of the Java model itself."""

import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException

from examples_java_parity.recipes.brown_eyes import brown_eyes
from examples_java_parity.recipes.copy_files import copy_files
from examples_java_parity.recipes.ignored_deletes import ignored_deletes
from examples_java_parity.recipes.schema_option import all_columns, chosen_columns
from examples_java_parity.recipes.trigger import triggered_rebuild
from lowlevel import ModificationType, ReadRange, SchemaMismatchError, WriteMode

EYES = "/Raw/eyes"
FIRST = [{"id": n, "hair": "Black", "eye": eye} for n, eye in enumerate(["Green", "Brown", "Brown", "Brown"], 16)]
SECOND = [{"id": 20, "hair": "Red", "eye": "Brown"}, {"id": 21, "hair": "Blond", "eye": "Blue"}]


def ids(scenario, dataset):
    return sorted(row["id"] for row in scenario.rows(dataset))


def without(column, rows):
    return [{name: value for name, value in row.items() if name != column} for row in rows]


def drop_column(scenario, column):
    eyes = scenario.store.dataset(EYES)
    eyes.set_schema(pa.schema(field for field in eyes.schema() if field.name != column))


def test_brown_eyes_adds_new_rows_and_rebuilds_after_a_correction(scenario):
    scenario.snapshot(EYES, {"first.parquet": FIRST})
    assert scenario.build(brown_eyes).types == {"students": ModificationType.NEW_VIEW}
    assert ids(scenario, "/Clean/brown_eyes") == [17, 18, 19]

    scenario.append(EYES, SECOND)
    assert str(scenario.build(brown_eyes)) == "students APPENDED, read UNPROCESSED; wrote output as UPDATE"
    assert ids(scenario, "/Clean/brown_eyes") == [17, 18, 19, 20]

    scenario.update(EYES, {"first.parquet": FIRST[:-1]})
    assert str(scenario.build(brown_eyes)) == "students UPDATED, read ENTIRE_VIEW; wrote output as SNAPSHOT"
    assert ids(scenario, "/Clean/brown_eyes") == [17, 18, 20]


def test_copy_files_follows_added_replaced_and_deleted_files(scenario):
    scenario.snapshot("/Raw/exports", {"a.txt": b"one"})
    scenario.build(copy_files)

    scenario.append("/Raw/exports", {"more/b.bin": b"\x00\xff"})
    assert scenario.build(copy_files).modes == {"output": WriteMode.UPDATE}
    scenario.assert_holds("/Clean/copied_files", {"a.txt": b"one", "more/b.bin": b"\x00\xff"})

    scenario.update("/Raw/exports", {"a.txt": b"two"})
    scenario.delete("/Raw/exports", "more/b.bin")
    assert scenario.build(copy_files).modes == {"output": WriteMode.SNAPSHOT}
    scenario.assert_holds("/Clean/copied_files", {"a.txt": b"two"})


def test_a_trigger_switches_the_other_input_to_its_entire_view(scenario):
    scenario.snapshot(EYES, FIRST)
    scenario.snapshot("/Raw/trigger", [{"week": 1}])
    scenario.build(triggered_rebuild)

    scenario.append(EYES, SECOND)
    assert scenario.build(triggered_rebuild).modes == {"output": WriteMode.UPDATE}

    scenario.append("/Raw/trigger", [{"week": 2}])
    built = scenario.build(triggered_rebuild)
    assert built.types["students"] is ModificationType.UNCHANGED
    assert built.ranges["students"] == {ReadRange.ENTIRE_VIEW}
    assert built.modes == {"output": WriteMode.SNAPSHOT}
    assert ids(scenario, "/Clean/triggered_rebuild") == [17, 18, 19, 20]


def test_ignored_deletes_keep_their_rows_until_a_rebuild(scenario):
    scenario.snapshot(EYES, {"first.parquet": FIRST})
    scenario.build(ignored_deletes)

    scenario.delete(EYES, "first.parquet")
    scenario.append(EYES, SECOND)
    assert scenario.build(ignored_deletes).types == {"students": ModificationType.APPENDED}
    assert ids(scenario, "/Clean/ignored_deletes") == [17, 18, 19, 20]

    scenario.build(ignored_deletes, snapshot=True)
    assert ids(scenario, "/Clean/ignored_deletes") == [20]


@pytest.mark.parametrize(("column", "error"), [("hair", SchemaMismatchError), ("eye", AnalysisException)])
def test_dropping_a_column_that_is_used_fails_and_commits_nothing(scenario, column, error):
    scenario.snapshot(EYES, FIRST)
    scenario.build(all_columns)
    log = scenario.store.dataset("/Clean/all_columns").log()

    drop_column(scenario, column)
    scenario.append(EYES, without(column, SECOND))
    with pytest.raises(error, match=column):
        scenario.build(all_columns)
    assert scenario.store.dataset("/Clean/all_columns").log() == log


def test_chosen_columns_carry_on_without_hair(scenario):
    scenario.snapshot(EYES, FIRST)
    scenario.build(chosen_columns)

    drop_column(scenario, "hair")
    scenario.append(EYES, without("hair", SECOND))
    assert scenario.build(chosen_columns).modes == {"output": WriteMode.UPDATE}
    scenario.assert_holds("/Clean/chosen_columns", [{"id": n, "eye": "Brown"} for n in (17, 18, 19, 20)])

    scenario.snapshot(EYES, SECOND)
    scenario.build(chosen_columns)
    scenario.assert_holds("/Clean/chosen_columns", [{"id": 20, "eye": "Brown"}])


def test_an_added_column_is_harmless(scenario):
    scenario.snapshot(EYES, FIRST)
    scenario.build(all_columns)

    scenario.append(EYES, [{**row, "age": 9} for row in SECOND])
    assert scenario.build(all_columns).modes == {"output": WriteMode.UPDATE}
    expected = [{**row, "age": None} for row in FIRST[1:]] + [{**SECOND[0], "age": 9}]
    scenario.assert_holds("/Clean/all_columns", expected)

    scenario.build(all_columns, snapshot=True)
    scenario.assert_holds("/Clean/all_columns", expected)
