"""What `verify` says, and what it lets a transform declare."""

import itertools
import random
from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    InvalidValueError,
    Output,
    ReadRange,
    TransformContext,
    WriteMode,
    compute,
    use_incremental_options,
)
from lowlevel.testing import NondeterministicError, VerificationError, verify
from tests.verifying import planted
from tests.verifying.planted import FAULTS, INCREMENT, NOTES, REBUILD, SALES, SHOPS, Notes, Out, Sales, Shops, run

INPUTS = {"/sales": SALES}


def passes(transform, inputs=INPUTS, **options):
    return verify(transform, inputs, rounds=1, **options).builds > 1


def failure(transform, inputs=INPUTS, **options):
    with pytest.raises(VerificationError) as caught:
        verify(transform, inputs, **{"shrink_seconds": 0, **options})
    return caught.value


def pasted_test(error):
    namespace = {}
    exec(str(error).split("To keep this as a test:")[1], namespace)
    return next(value for name, value in namespace.items() if name.startswith("test_"))


def test_tells_the_shortest_history_and_gives_a_test_that_fails(scenario):
    error = failure(*FAULTS["distinct_per_batch"], shrink_seconds=600)
    story = str(error).split("To keep")[0]
    assert isinstance(error, AssertionError)
    assert " 2. append to /sales" in story
    assert " 3." not in story
    assert story.count(", 1 row\n") == 2
    assert "sales APPENDED, read UNPROCESSED; wrote out as UPDATE" in story
    assert "1 extra row" in story
    with pytest.raises(AssertionError, match="1 extra row"):
        pasted_test(error)(scenario)


def test_the_pasted_test_passes_once_the_transform_is_mended(scenario):
    test = pasted_test(failure(*FAULTS["always_appends"]))
    test.__globals__["always_appends"] = planted.large_sales
    test(scenario)
    assert scenario.rows("/out")


def test_the_pasted_test_keeps_every_type(scenario):
    odd = {
        "on": date(2024, 1, 31),
        "at": datetime(2024, 1, 31, tzinfo=timezone.utc),
        "cost": Decimal("1.50"),
        "a 'b'": {"list": [float("nan")], "bytes": b"\0", "flag": True},
    }
    sales = pa.Table.from_pylist([row | odd for row in SALES.to_pylist()])
    sales = sales.append_column("map", pa.array([[("k", 1)]] * 16, pa.map_(pa.string(), pa.int8())))
    with pytest.raises(AssertionError, match="extra row"):
        pasted_test(failure(planted.always_appends, {"/sales": sales}))(scenario)
    assert scenario.content("/sales").schema == sales.schema


def test_plays_five_histories_by_default():
    assert verify(planted.large_sales, INPUTS, changes=["append"]).histories == 5


def test_the_author_picks_the_kinds_of_change():
    assert passes(planted.always_appends, changes=["append", "resend", "force"])
    assert passes(planted.watermark_drops_late_rows, changes=["append", "force"])
    assert passes(*FAULTS["overlooks_its_second_input"], fixed=["/shops"])


@pytest.mark.parametrize(
    "option", [IncrementalOptions.IGNORE_INCREMENTAL_DELETES, IncrementalOptions.ALLOW_USER_DELETES]
)
def test_a_tolerated_delete_is_no_fault(option):
    @use_incremental_options(option)
    @compute
    def archive(sales: Sales, notes: Notes, out: Out, copies: Annotated[FoundryOutput, Output("/copies")]):
        plan = INCREMENT if planted.only_adds(sales) and planted.only_adds(notes) else REBUILD
        run(sales, out, plan)
        planted.copy_notes(notes, copies, plan)

    assert passes(archive, {"/sales": SALES, "/notes": NOTES}, seed=option.name)


def test_tolerating_deletes_excuses_no_replaced_file():
    @use_incremental_options(IncrementalOptions.IGNORE_INCREMENTAL_DELETES)
    @compute
    def careless(sales: Sales, out: Out):
        run(sales, out, INCREMENT)

    assert "UPDATED" in str(failure(careless, changes=["append", "replace", "delete"]))


def test_a_snapshot_input_is_no_fault():
    @compute(snapshot_inputs=["shops"])
    def enriched(sales: Sales, shops: Shops, out: Out):
        run(sales, out, work=lambda rows: rows.join(shops.as_arrow().read(), "shop"))

    assert passes(enriched, {"/sales": SALES, "/shops": SHOPS})


def test_guards_and_limits_are_no_faults():
    @compute(require_incremental=True, strict_append=True)
    def guarded(sales: Annotated[FoundryInput, Input("/sales", transaction_limit=1)], out: Out):
        run(sales, out, INCREMENT)

    assert passes(guarded)


def test_a_job_may_wait_for_more_rows_but_not_for_ever():
    @compute
    def batched(sales: Sales, out: Out, context: TransformContext):
        if (
            context.is_incremental
            and len(sales.as_arrow().read_for_range(ReadRange.UNPROCESSED)) < context.parameters()["least"]
        ):
            context.abort_job()
        run(sales, out)

    assert passes(batched, parameters={"least": 6})
    with pytest.raises(InvalidValueError, match="aborted after every append"):
        passes(batched, parameters={"least": 99})


def stamped(stamp, plan=None):
    @compute
    def stamp_rows(sales: Sales, out: Out):
        run(sales, out, plan, lambda rows: rows.append_column("stamp", pa.array([stamp()] * len(rows), pa.float64())))

    return stamp_rows


def test_a_random_column_is_told_from_a_fault_and_can_be_ignored():
    error = failure(stamped(random.random))
    assert isinstance(error, NondeterministicError)
    assert "ignore_columns=['stamp']" in str(error)
    assert passes(stamped(random.random), ignore_columns=["stamp"])
    assert not isinstance(failure(stamped(random.random, INCREMENT), ignore_columns=["stamp"]), NondeterministicError)


def test_a_coarse_clock_is_told_from_a_fault():
    ticks = itertools.count()
    assert isinstance(failure(stamped(lambda: next(ticks) // 3)), NondeterministicError)


def test_a_result_that_depends_on_row_order_is_told_from_a_fault():
    @compute
    def any_row(sales: Sales, out: Out):
        new, old = map(sales.as_arrow().read_for_range, (ReadRange.UNPROCESSED, ReadRange.PROCESSED))
        out.get_dataframe_writer(pa.concat_tables([new, old]).slice(0, 1)).write(WriteMode.SNAPSHOT)

    error = failure(any_row)
    assert isinstance(error, NondeterministicError)
    assert "another order" in str(error)


def test_an_expected_result_catches_what_a_fresh_build_gets_wrong_too():
    def over(limit):
        return lambda inputs: inputs["/sales"].filter(pc.field("amount") > limit)

    assert passes(planted.large_sales, expected=over(10))
    assert passes(planted.large_sales, expected={"/out": over(10)(INPUTS)})
    assert "scenario.assert_holds('/out'" in str(failure(planted.large_sales, expected=over(30)))
    assert "4 extra rows" in str(failure(planted.large_sales, expected=over(23)(INPUTS)))


def test_a_build_that_fails_only_with_a_history_is_a_fault():
    error = failure(*FAULTS["leaves_the_mode_out"])
    assert "build: ContractError" in str(error)


def test_a_broken_transform_raises_its_own_error():
    @compute
    def broken(sales: Sales, out: Out):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        verify(broken, INPUTS)


def test_inputs_that_no_build_takes_are_named():
    @compute
    def unique(sales: Sales, out: Out):
        ids = sales.as_arrow().read()["id"]
        assert len(ids.unique()) == len(ids), "ids repeat"
        run(sales, out)

    with pytest.raises(InvalidValueError, match=r"(?s)even a fresh build fails.*ids repeat.*'resend'"):
        verify(unique, INPUTS, changes=["append", "resend"])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"/Sales": SALES}, "Did you mean '/sales'"),
        ({}, "no sample"),
        ({"/sales": [{"amount": 1.0}, {"amount": 2.0}]}, "proves nothing"),
    ],
)
def test_refuses_inputs_that_prove_nothing(inputs, message):
    with pytest.raises(InvalidValueError, match=message):
        passes(planted.large_sales, inputs)


@pytest.mark.slow
def test_on_spark_one_history_finds_an_average_per_batch(spark):
    def averages(plan):
        @compute
        def average(sales: Sales, out: Out):
            part, mode = plan if planted.only_adds(sales) else REBUILD
            out.get_dataframe_writer(sales.read_for_range(part).groupBy("shop").avg("amount")).write(mode)

        return average

    assert verify(averages(REBUILD), INPUTS, changes=["append"]).histories == 1
    assert "extra row" in str(failure(averages(INCREMENT)))


def test_the_words_in_a_path_do_not_change_what_is_played():
    def copier(increment):
        @compute
        def copy(
            rows: Annotated[FoundryInput, Input("/Spark/abort_job")],
            out: Annotated[FoundryOutput, Output("/Spark/out")],
            context: TransformContext,
        ):
            part, mode = increment if context.is_incremental else REBUILD
            out.get_dataframe_writer(rows.as_arrow().read_for_range(part)).write(mode)

        return copy

    inputs = {"/Spark/abort_job": SALES}
    assert verify(copier(INCREMENT), inputs, changes=["append"]).histories == 5
    doubling = copier((ReadRange.ENTIRE_VIEW, WriteMode.UPDATE))
    assert "extra row" in str(failure(doubling, inputs, changes=["append"]))


@pytest.mark.parametrize(("kind", "size"), [(pa.float64(), 1e-12), (pa.float32(), 1e-7)])
def test_tiny_floats_are_not_taken_for_rounding_noise(scenario, kind, size):
    def total(*, forgets):
        @compute
        def add_up(sales: Sales, out: Out, context: TransformContext):
            part = ReadRange.UNPROCESSED if forgets and context.is_incremental else ReadRange.ENTIRE_VIEW
            amount = pc.sum(sales.as_arrow().read_for_range(part)["x"], min_count=0)
            out.get_dataframe_writer(pa.table({"x": pa.array([amount.as_py()], kind)})).write(WriteMode.SNAPSHOT)

        return add_up

    rows = pa.table({"x": pa.array([n * size for n in range(1, 9)], kind)})
    assert passes(total(forgets=False), {"/sales": rows})
    assert "1 missing row" in str(failure(total(forgets=True), {"/sales": rows}))
    for _ in range(2):
        scenario.append("/sales", rows)
        scenario.build(total(forgets=True))
    with pytest.raises(AssertionError, match="1 missing row"):
        scenario.assert_matches_fresh_build(total(forgets=True))
    with pytest.raises(AssertionError, match="1 missing row"):
        scenario.assert_holds("/out", [{"x": 72 * size}])


@pytest.mark.parametrize("tolerance", [-1, float("nan"), float("inf")])
def test_a_tolerance_is_a_finite_number_from_zero_up(tolerance):
    with pytest.raises(InvalidValueError, match="`tolerance` must be"):
        verify(*FAULTS["distinct_per_batch"], tolerance=tolerance)
