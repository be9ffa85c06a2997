"""Keep the brown-eyed students, reading only new rows whenever that is enough."""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, ReadRange, WriteMode, compute


@compute
def brown_eyes(
    students: Annotated[FoundryInput, Input("/Raw/eyes")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_eyes")],
) -> None:
    match students.modification_type():
        case ModificationType.UNCHANGED | ModificationType.APPENDED:
            part, mode = ReadRange.UNPROCESSED, WriteMode.UPDATE
        case ModificationType.UPDATED | ModificationType.NEW_VIEW:
            part, mode = ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT
    output.get_dataframe_writer(students.read_for_range(part).filter("eye = 'Brown'")).write(mode)
