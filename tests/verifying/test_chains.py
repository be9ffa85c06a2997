"""`verify` on transforms that feed each other."""

import random
from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    Input,
    InvalidValueError,
    Output,
    ReadRange,
    TransformContext,
    compute,
    use_incremental_options,
)
from lowlevel.testing import NondeterministicError
from tests.verifying import planted
from tests.verifying.planted import INCREMENT, SALES, SHOPS, Out, Sales, Shops, run, totals
from tests.verifying.planted_corrections import TRACK, changed, filter_ignores_removed_rows, large_by_id, redo
from tests.verifying.test_verify import failure, passes, pasted_test, stamped

Large = Annotated[FoundryInput, Input("/out")]
Last = Annotated[FoundryOutput, Output("/last")]
FEW = ["append", "remove"]


@use_incremental_options(TRACK)
@compute
def right_totals(large: Large, last: Last):
    redo(large, last, totals, changed(large).select(["shop"]))


@use_incremental_options(TRACK)
@compute
def wrong_totals(large: Large, last: Last):
    redo(large, last, totals, changed(large).select(["shop"]), ["shop"])


def test_a_right_chain_passes_in_any_order():
    assert passes([right_totals, large_by_id])


def test_the_first_wrong_transform_is_blamed():
    story = str(failure([filter_ignores_removed_rows, right_totals], changes=FEW))
    assert story.startswith("After this history, filter_ignores_removed_rows differs")
    assert "/last has" not in story


def test_a_fault_downstream_is_told_with_every_job_and_gives_a_test_that_fails(scenario):
    error = failure([large_by_id, wrong_totals], changes=FEW)
    assert str(error).startswith("After this history, wrong_totals differs")
    assert "build of large_by_id: sales UPDATED" in str(error)
    assert "build of wrong_totals: large UPDATED" in str(error)
    assert "has no rows left" in str(error)
    with pytest.raises(AssertionError, match="/last has"):
        pasted_test(error)(scenario)


def test_a_chain_finds_what_each_transform_alone_passes():
    @compute
    def appends(large: Large, last: Last):
        run(large, last, INCREMENT)

    assert passes(planted.merged_totals, changes=["append"])
    assert passes(appends, {"/out": SALES}, changes=["append"])
    assert "large was NEW_VIEW" in str(failure([planted.merged_totals, appends], changes=["append"]))


def test_a_guard_that_the_chain_itself_trips_is_a_fault():
    @compute(require_incremental=True)
    def guarded(large: Large, last: Last):
        run(large, last)

    assert passes([planted.large_sales, guarded])
    story = str(failure([planted.merged_totals, guarded]))
    assert story.startswith("guarded fails after this history")
    assert "build of guarded: ContractError" in story


def test_what_a_snapshot_input_comes_from_stays_fixed():
    @compute
    def cities(shops: Shops, out: Out):
        run(shops, out, work=lambda rows: rows)

    @compute(snapshot_inputs=["large"])
    def located(sales: Sales, large: Large, last: Last):
        run(sales, last, work=lambda rows: rows.join(large.as_arrow().read(), "shop"))

    assert passes([cities, located], {"/sales": SALES, "/shops": SHOPS}, changes=["append", "correct"])


def test_what_follows_a_job_that_waits_waits_too():
    @compute
    def batched(sales: Sales, out: Out, context: TransformContext):
        if context.is_incremental and len(sales.as_arrow().read_for_range(ReadRange.UNPROCESSED)) < 6:
            context.abort_job()
        run(sales, out)

    assert passes([batched, right_totals], changes=["append", "resend", "empty"])


def test_nondeterminism_is_blamed_on_its_source():
    error = failure([stamped(random.random), right_totals], changes=FEW)
    assert isinstance(error, NondeterministicError)
    assert str(error).startswith("stamp_rows is not deterministic")


def test_a_transform_that_no_row_reaches_proves_nothing():
    @compute
    def nothing(large: Large, last: Last):
        run(large, last, work=lambda rows: rows[:0])

    with pytest.raises(InvalidValueError, match="nothing wrote no row"):
        passes([large_by_id, nothing], changes=["append"])


def test_samples_are_for_the_inputs_from_outside():
    with pytest.raises(InvalidValueError, match=r"large_by_id writes '/out'.* /sales"):
        passes([large_by_id, right_totals], {"/sales": SALES, "/out": pa.table({"n": [1]})})
