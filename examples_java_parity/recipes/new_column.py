"""Give an output a new column, `is_brown`. Python only.

Adding it to the code keeps the build incremental, and leaves it null in the rows that are already there. Raising
`semantic_version`, here from 1 to 2, makes the input NEW_VIEW once, and that rebuild fills it in.
"""

from typing import Annotated

from pyspark.sql import functions as F

from lowlevel import FoundryInput, FoundryOutput, Input, Output, compute

from .ranges import range_and_mode


@compute(semantic_version=2)
def new_column(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/new_column")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.read_for_range(part).withColumn("is_brown", F.col("hair") == "Brown")
    output.get_dataframe_writer(rows).write(mode)
