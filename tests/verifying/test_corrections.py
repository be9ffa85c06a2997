"""The histories of replaced rows and new columns: what they hold, and whom they spare."""

from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from lowlevel import FoundryInput, Input, WriteMode, compute, use_incremental_options
from lowlevel.testing import CHANGES, verify
from lowlevel.testing.corrections import generate_corrections
from lowlevel.testing.histories import content_of, views
from tests.verifying import planted
from tests.verifying.planted import SALES, SHOPS, Out, Sales, run
from tests.verifying.planted_corrections import FAULTS, KEEP_ON, TRACK, changed, large, large_by_id, redo
from tests.verifying.test_verify import failure, passes, pasted_test

ODD = pa.Table.from_pylist(
    [
        {
            **row,
            "on": date(2024, 1, 1 + row["id"] % 3),
            "at": datetime(2024, 1, 31, row["id"], tzinfo=timezone.utc),
            "cost": Decimal(row["id"] % 4),
            "ratio": [float("nan"), -0.0, 0.0, None][row["id"] % 4],
            "a 'b'": {"list": [float("nan")] * (row["id"] % 2), "bytes": b"\0"},
            "nothing": None,
        }
        for row in SALES.to_pylist() * 2
    ]
).append_column("map", pa.array([[("k", 1), ("a", 2)]] * 32, pa.map_(pa.string(), pa.int8())))


def states(sample, seed):
    history = generate_corrections({"/in": sample}, seed=seed, changes=CHANGES, turn=seed)
    return history, [content_of(views(history[: n + 1])["/in"]) for n in range(len(history))]


@pytest.mark.parametrize("size", [2, 3, 32])
def test_the_store_holds_what_a_history_says_it_does(scenario, size):
    for seed in range(3):
        for step, state in zip(*states(ODD[:size], seed), strict=True):
            scenario.apply(step)
            scenario.assert_holds("/in", state)


def test_a_move_invents_no_value_and_keeps_keys_unique_and_columns_dependent():
    sample = SALES.join(SHOPS, "shop").append_column("line", [[n // 2 for n in range(16)]]).sort_by("id")
    moved = set()
    for seed in range(20):
        history, tables = states(sample, seed)
        moved |= {change.moved for step in history for change in step.changes}
        for table in tables:
            assert len(table["id"].unique()) == len(table)
            assert len(table.group_by(["shop", "city"]).aggregate([])) == len(table["shop"].unique())
            assert all({*table[name].to_pylist()} <= {*sample[name].to_pylist()} for name in sample.column_names)
    assert moved == {None, "id", "shop", "city", "line"}


def test_a_right_transform_passes_on_every_type():
    assert passes(large_by_id, {"/sales": ODD}, changes=["correct", "remove", "move", "schema"])


def test_a_moved_key_is_told_in_two_rows_and_gives_a_test_that_fails(scenario):
    transform, inputs, words = FAULTS["totals_forget_where_a_key_was"]
    error = failure(transform, inputs, changes=["move"], shrink_seconds=600)
    story = str(error).split("To keep")[0]
    assert " 2. take out of /sales: 1 row" in story
    assert story.count(" 1 row\n") == 3
    assert "1 removed row; wrote out as UPDATE" in story
    assert words in story
    with pytest.raises(AssertionError, match="1 extra row"):
        pasted_test(error)(scenario)


def test_a_transform_whose_keys_cannot_move_leaves_that_kind_out():
    assert passes(*FAULTS["totals_forget_where_a_key_was"][:2], changes=set(CHANGES) - {"move"})


def test_inputs_that_only_a_correction_makes_may_be_refused():
    @compute
    def picky(sales: Sales, out: Out):
        rows = sales.as_arrow().read()
        assert len(rows) > 1
        assert rows.column_names == SALES.column_names
        run(sales, out)

    assert passes(picky)
    assert passes(picky, expected=lambda inputs: inputs["/sales"].filter(pc.field("amount") > 10))


def test_a_copy_of_a_tables_files_passes():
    assert passes(planted.copied_notes, {"/notes": SALES}, changes=["correct", "remove", "schema"])


def test_an_expected_result_need_not_know_of_the_new_column():
    def expected(inputs):
        return inputs["/sales"].select(SALES.column_names).filter(pc.field("amount") > 10)

    assert passes(planted.large_sales, expected=expected, changes=["schema"])


def test_a_new_column_that_no_row_of_the_output_has_is_no_fault():
    @use_incremental_options(KEEP_ON)
    @compute
    def first_sales(sales: Sales, out: Out):
        run(sales, out, work=lambda rows: rows.filter(pc.field("id") < 5))

    assert passes(first_sales, changes=["schema"])


def test_a_guarded_transform_that_tracks_removed_rows_gets_corrections_but_no_new_view():
    def guarded(keys):
        @use_incremental_options(TRACK)
        @compute(require_incremental=True)
        def follow(sales: Annotated[FoundryInput, Input("/sales", transaction_limit=1)], out: Out):
            redo(sales, out, large, changed(sales).select(["id"]), keys)

        return follow

    assert passes(guarded(None))
    assert "has no rows left" in str(failure(guarded(["id"]), changes=["remove"]))


def test_each_new_kind_adds_builds_unless_the_input_is_fixed():
    def builds(*kinds, **options):
        return verify(large_by_id, {"/sales": SALES}, rounds=1, changes=kinds, **options).builds

    assert all(builds(kind) > builds() for kind in ("correct", "remove", "move", "schema"))
    assert builds("correct", "remove", "move", "schema", fixed=["/sales"]) == builds()


def test_rows_are_replaced_by_hand(scenario):
    scenario.snapshot("/sales", [{"id": n, "amount": 30.0} for n in range(3)])
    scenario.build(large_by_id)
    scenario.replace_rows("/sales", [{"id": 0, "amount": 40.0}], keys=["id"])
    scenario.replace_rows("/sales", [], keys=[{"id": 1}])
    scenario.replace_rows("/sales", [], keys=[])
    built = scenario.build(large_by_id)
    assert built.modes == {"out": WriteMode.UPDATE}
    assert str(built).endswith("2 removed rows; wrote out as UPDATE, replacing 2 rows")
    scenario.assert_holds("/out", [{"id": 0, "amount": 40.0}, {"id": 2, "amount": 30.0}])
