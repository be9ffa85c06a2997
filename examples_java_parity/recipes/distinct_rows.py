"""Keep each whole row once, however often it is sent. Python only."""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute

from .ranges import range_and_mode


@compute
def distinct_rows(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/distinct_rows")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.read_for_range(part).distinct()
    if mode is WriteMode.UPDATE:
        # subtract takes null to equal null, as an anti-join would not. It pairs columns by position, hence the schema.
        rows = rows.subtract(output.previous().read(rows.schema))
    output.get_dataframe_writer(rows).write(mode)
