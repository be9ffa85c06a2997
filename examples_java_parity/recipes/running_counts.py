"""Count students by hair: add the new rows' counts to the previous ones, and replace the output. Python only."""

from typing import Annotated

from pyspark.sql import functions as F

from lowlevel import FoundryInput, FoundryOutput, Input, Output, ReadRange, WriteMode, compute

from .ranges import only_added


@compute
def running_counts(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/running_counts")],
) -> None:
    if only_added(students.modification_type()):
        new = students.read_for_range(ReadRange.UNPROCESSED).groupBy("hair").count()
        counts = new.unionByName(output.previous().read()).groupBy("hair").agg(F.sum("count").alias("count"))
    else:
        counts = students.read_for_range(ReadRange.ENTIRE_VIEW).groupBy("hair").count()
    output.get_dataframe_writer(counts).write(WriteMode.SNAPSHOT)
