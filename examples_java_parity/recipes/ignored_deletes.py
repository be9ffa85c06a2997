"""Stay incremental while old files are deleted from the input.

The output keeps the rows of deleted files. A rebuild could read only what is left, so it is refused unless asked for.
"""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, IncrementalOptions, Input, Output, compute, use_incremental_options

from .ranges import range_and_mode


@use_incremental_options(IncrementalOptions.IGNORE_INCREMENTAL_DELETES)
@compute
def ignored_deletes(
    students: Annotated[FoundryInput, Input("/Raw/eyes")],
    output: Annotated[FoundryOutput, Output("/Clean/ignored_deletes")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    output.get_dataframe_writer(students.read_for_range(part).filter("eye = 'Brown'")).write(mode)
