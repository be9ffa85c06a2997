"""The recipes that read tables."""

from typing import Annotated

import pytest

from examples_java_parity.recipes import brown_hair, phone_countries, self_compaction
from examples_java_parity.recipes.change_history import change_history
from examples_java_parity.recipes.distinct_rows import distinct_rows
from examples_java_parity.recipes.late_join import late_join
from examples_java_parity.recipes.new_column import new_column
from examples_java_parity.recipes.running_counts import running_counts
from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, WriteMode, compute

HAIR = "/Raw/hair"
FIRST = [(1, "Brown"), (2, "Red"), (3, "Blond")]
SECOND = [(4, "Brown"), (5, "Brown"), (6, "Blond")]
ADDS, REPLACES = {"output": WriteMode.UPDATE}, {"output": WriteMode.SNAPSHOT}
FOUR_ENGINES = ["spark", "polars", "pandas", "duckdb"]


def table(columns, rows):
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]


def students(rows):
    return table("id hair", rows)


@pytest.mark.parametrize("engine", [*FOUR_ENGINES, "arrow"])
def test_brown_hair(scenario, engine):
    transform, output = getattr(brown_hair, f"brown_hair_{engine}"), f"/Clean/brown_hair_{engine}"
    scenario.snapshot(HAIR, {"first.parquet": students(FIRST)})
    scenario.build(transform)
    scenario.assert_holds(output, students([(1, "Brown")]))

    scenario.append(HAIR, students(SECOND))
    assert scenario.build(transform).modes == ADDS
    scenario.assert_holds(output, students([(1, "Brown"), (4, "Brown"), (5, "Brown")]))

    scenario.update(HAIR, {"first.parquet": students([(1, None), (2, "Brown")])})
    assert scenario.build(transform).modes == REPLACES
    scenario.assert_holds(output, students([(2, "Brown"), (4, "Brown"), (5, "Brown")]))


def test_distinct_rows(scenario):
    scenario.snapshot(HAIR, students([*FIRST, (1, "Brown"), (7, None)]))
    scenario.build(distinct_rows)

    scenario.append(HAIR, students([*SECOND, (4, "Brown"), (2, "Red"), (2, "Grey"), (7, None)]))
    assert scenario.build(distinct_rows).modes == ADDS
    scenario.assert_holds("/Clean/distinct_rows", students([*FIRST, *SECOND, (2, "Grey"), (7, None)]))

    scenario.snapshot(HAIR, students(SECOND * 2))
    scenario.build(distinct_rows)
    scenario.assert_holds("/Clean/distinct_rows", students(SECOND))


def test_running_counts(scenario):
    scenario.snapshot(HAIR, {"first.parquet": students(FIRST)})
    scenario.build(running_counts)

    scenario.append(HAIR, students(SECOND))
    assert str(scenario.build(running_counts)) == "students APPENDED, read UNPROCESSED; wrote output as SNAPSHOT"
    scenario.build(running_counts, force=True)
    scenario.assert_holds("/Clean/running_counts", table("hair count", [("Brown", 3), ("Red", 1), ("Blond", 2)]))

    scenario.delete(HAIR, "first.parquet")
    scenario.build(running_counts)
    scenario.assert_holds("/Clean/running_counts", table("hair count", [("Brown", 2), ("Blond", 1)]))


@pytest.mark.parametrize("engine", FOUR_ENGINES)
def test_phone_countries(scenario, engine):
    transform, output = getattr(phone_countries, f"phone_countries_{engine}"), f"/Clean/phone_countries_{engine}"
    scenario.snapshot("/Raw/phones", table("code number", [(90, "a"), (None, "b")]))
    scenario.snapshot("/Raw/countries", table("code country", [(90, "Turkey"), (None, "Unassigned")]))
    scenario.build(transform)

    scenario.snapshot("/Raw/countries", table("code country", [(90, "Türkiye"), (33, "France")]))
    scenario.append("/Raw/phones", table("code number", [(90, "c"), (33, "d")]))
    assert scenario.build(transform).modes == ADDS
    others = [(None, "b", None), (90, "c", "Türkiye"), (33, "d", "France")]
    scenario.assert_holds(output, table("code number country", [(90, "a", "Turkey"), *others]))

    scenario.build(transform, snapshot=True)
    scenario.assert_holds(output, table("code number country", [(90, "a", "Türkiye"), *others]))


@pytest.mark.parametrize(("engine", "limit"), [*((engine, 2) for engine in FOUR_ENGINES), ("polars", None)])
def test_self_compaction(scenario, engine, limit):
    transform, output = getattr(self_compaction, f"self_compaction_{engine}"), f"/Clean/self_compaction_{engine}"
    scenario.parameters = {"max_files": limit} if limit else {}
    growing = list(range(1, (limit or 100) + 2))
    rows = students((n, "Brown") for n in range(len(growing) + 2))
    file_counts = []
    for row in rows:
        scenario.append(HAIR, [row])
        scenario.build(transform)
        file_counts.append(len(scenario.store.dataset(output).files()))
    assert file_counts == [*growing, 1, 2]
    scenario.assert_holds(output, rows)

    scenario.snapshot(HAIR, students(SECOND))
    scenario.build(transform)
    scenario.assert_holds(output, students(SECOND))


def test_counting_the_files_reads_no_data(scenario):
    scenario.snapshot(HAIR, students(FIRST))
    scenario.build(self_compaction.self_compaction_polars)
    data = scenario.store.storage.list("data")
    assert len(data) == 2
    for key in data:
        scenario.store.storage.delete(key)

    scenario.append(HAIR, students(SECOND))
    assert scenario.build(self_compaction.self_compaction_polars).modes == ADDS


def test_new_column(scenario):
    @compute
    def before_the_column(
        students: Annotated[FoundryInput, Input(HAIR)],
        output: Annotated[FoundryOutput, Output("/Clean/new_column")],
    ):
        output.get_dataframe_writer(students.as_arrow().read()).write(WriteMode.SNAPSHOT)

    scenario.snapshot(HAIR, students(FIRST))
    scenario.build(before_the_column)

    scenario.append(HAIR, students(SECOND))
    assert scenario.build(compute(semantic_version=1)(new_column)).modes == ADDS
    filled = [(*row, row[1] == "Brown") for row in FIRST + SECOND]
    scenario.assert_holds("/Clean/new_column", table("id hair is_brown", [(*row, None) for row in FIRST] + filled[3:]))

    assert scenario.build(new_column).modes == REPLACES
    scenario.assert_holds("/Clean/new_column", table("id hair is_brown", filled))


def test_change_history(scenario):
    @compute
    def consumer(
        history: Annotated[FoundryInput, Input("/Clean/change_history")],
        output: Annotated[FoundryOutput, Output("/Clean/consumer")],
    ):
        output.get_file_system(WriteMode.UPDATE)

    def build(dump=None, **options):
        if dump:
            scenario.snapshot("/Raw/dump", students(dump))
        scenario.build(change_history, **options)
        return scenario.build(consumer, force=True).types["history"]

    build([(1, "Brown"), (2, "Red"), (3, None)])
    assert build([(1, "Grey"), (3, None), (4, "Blond"), (4, "Blond")]) is ModificationType.APPENDED
    assert build(force=True) is ModificationType.UNCHANGED
    assert build([(1, "Brown"), (3, None), (4, "Blond")], snapshot=True) is ModificationType.APPENDED
    history = [
        *[(1, "added", 1, "Brown"), (1, "added", 2, "Red"), (1, "added", 3, None)],
        *[(2, "removed", 1, "Brown"), (2, "removed", 2, "Red"), (2, "added", 1, "Grey"), (2, "added", 4, "Blond")],
        *[(3, "removed", 1, "Grey"), (3, "added", 1, "Brown")],
    ]
    scenario.assert_holds("/Clean/change_history", table("version change id hair", history))


def test_late_join(scenario):
    scenario.snapshot(HAIR, students(FIRST))
    scenario.snapshot("/Raw/grades", {"first.parquet": table("id grade", [(1, "A"), (4, "B")])})
    scenario.build(late_join)

    scenario.append(HAIR, students(SECOND))
    scenario.append("/Raw/grades", table("id grade", [(2, "C"), (5, "D"), (9, "E")]))
    assert scenario.build(late_join).modes == ADDS
    pairs = [(1, "Brown", "A"), (4, "Brown", "B"), (2, "Red", "C"), (5, "Brown", "D")]
    scenario.assert_holds("/Clean/late_join", table("id hair grade", pairs))

    scenario.delete("/Raw/grades", "first.parquet")
    assert scenario.build(late_join).modes == REPLACES
    scenario.assert_holds("/Clean/late_join", table("id hair grade", pairs[2:]))
