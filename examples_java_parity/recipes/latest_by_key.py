"""Keep each customer's latest version from a feed of changes, in which a row with `deleted` ends a customer.

Changes may come in any order, come twice, or be taken back. A customer has at most one change at any one time.
"""

from typing import Annotated

import polars as pl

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


def latest(changes: pl.LazyFrame) -> pl.LazyFrame:
    return changes.sort("changed_on").unique("id", keep="last").filter(~pl.col("deleted")).drop("deleted")


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def latest_by_key(
    feed: Annotated[FoundryInput, Input("/Raw/customer_changes")],
    output: Annotated[FoundryOutput, Output("/Clean/latest_by_key")],
    context: TransformContext,
) -> None:
    changes = feed.as_polars()
    if context.is_incremental:
        ids = pl.concat([changes.read_for_range(ReadRange.UNPROCESSED), changes.read_removed()]).select("id")
        # A deleted customer is among the ids and not among the rows, which takes it out.
        output.get_dataframe_writer(latest(changes.read(matching=ids))).replacing(ids).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(latest(changes.read())).write(WriteMode.SNAPSHOT)
