"""Start over whenever a trigger dataset changes, so that a schedule can ask for a rebuild by adding a row to it."""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, ReadRange, WriteMode, compute

from .ranges import only_added


@compute
def triggered_rebuild(
    students: Annotated[FoundryInput, Input("/Raw/eyes")],
    trigger: Annotated[FoundryInput, Input("/Raw/trigger")],
    output: Annotated[FoundryOutput, Output("/Clean/triggered_rebuild")],
) -> None:
    if trigger.modification_type() is ModificationType.UNCHANGED and only_added(students.modification_type()):
        part, mode = ReadRange.UNPROCESSED, WriteMode.UPDATE
    else:
        part, mode = ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT
    output.get_dataframe_writer(students.read_for_range(part).filter("eye = 'Brown'")).write(mode)
