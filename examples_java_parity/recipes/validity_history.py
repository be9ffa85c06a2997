"""Keep every version of each customer with the dates between which it held: a slowly changing dimension of type 2.

A version holds from `valid_from` up to the day before `valid_to`, which is null while it is current. A change that
comes late splits the version that it falls in, and one that is taken back joins the two around it.
"""

from typing import Annotated

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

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


def versions(changes: DataFrame) -> DataFrame:
    next_change = F.lead("valid_from").over(Window.partitionBy("id").orderBy("valid_from"))
    dated = changes.distinct().withColumnRenamed("changed_on", "valid_from").withColumn("valid_to", next_change)
    # A delete ends the version before it, and starts none.
    return dated.filter("NOT deleted").drop("deleted")


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def validity_history(
    changes: Annotated[FoundryInput, Input("/Raw/customer_changes")],
    output: Annotated[FoundryOutput, Output("/Clean/validity_history")],
    context: TransformContext,
) -> None:
    if context.is_incremental:
        ids = changes.read_for_range(ReadRange.UNPROCESSED).union(changes.read_removed()).select("id")
        output.get_dataframe_writer(versions(changes.read(matching=ids))).replacing(ids).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(versions(changes.read())).write(WriteMode.SNAPSHOT)
