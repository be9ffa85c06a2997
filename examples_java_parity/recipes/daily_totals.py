"""Total the sales of each day and shop. A new, late, corrected or deleted sale redoes only its own day."""

from typing import Annotated

from duckdb import DuckDBPyRelation

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    Output,
    ReadRange,
    TransformContext,
    WriteMode,
    compute,
    use_incremental_options,
)


def totals(sales: DuckDBPyRelation) -> DuckDBPyRelation:
    return sales.aggregate("day, shop, count(*) AS sales, sum(amount) AS amount")


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def daily_totals(
    sales: Annotated[FoundryInput, Input("/Raw/sales")],
    output: Annotated[FoundryOutput, Output("/Clean/daily_totals")],
    context: TransformContext,
) -> None:
    rows = sales.as_duckdb()
    if context.is_incremental:
        # A sale whose day was corrected is new on one day and removed from another.
        days = rows.read_for_range(ReadRange.UNPROCESSED).union(rows.read_removed()).select("day").distinct()
        # The days themselves, and not ["day"], so that a day with no sale left loses its totals.
        output.get_dataframe_writer(totals(rows.read(matching=days))).replacing(days).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(totals(rows.read())).write(WriteMode.SNAPSHOT)
