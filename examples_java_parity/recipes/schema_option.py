"""Stay incremental when the input's columns change.

An added column is harmless. A dropped one fails the build, with nothing committed, if the transform outputs it or
filters on it. To accept the loss of an output column, build once with --snapshot.
"""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, IncrementalOptions, Input, Output, compute, use_incremental_options

from .ranges import range_and_mode


@use_incremental_options(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE)
@compute
def all_columns(
    students: Annotated[FoundryInput, Input("/Raw/eyes")],
    output: Annotated[FoundryOutput, Output("/Clean/all_columns")],
) -> None:
    """Outputs every column, so it can spare none."""
    part, mode = range_and_mode(students.modification_type())
    output.get_dataframe_writer(students.read_for_range(part).filter("eye = 'Brown'")).write(mode)


@use_incremental_options(IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE)
@compute
def chosen_columns(
    students: Annotated[FoundryInput, Input("/Raw/eyes")],
    output: Annotated[FoundryOutput, Output("/Clean/chosen_columns")],
) -> None:
    """Names its columns, so the others may come and go."""
    part, mode = range_and_mode(students.modification_type())
    output.get_dataframe_writer(students.read_for_range(part).select("id", "eye").filter("eye = 'Brown'")).write(mode)
