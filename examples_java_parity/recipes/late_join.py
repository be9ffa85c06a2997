"""An inner join in which either row of a pair may arrive first."""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, ReadRange, WriteMode, compute

from .ranges import only_added


@compute
def late_join(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    grades: Annotated[FoundryInput, Input("/Raw/grades")],
    output: Annotated[FoundryOutput, Output("/Clean/late_join")],
) -> None:
    if only_added(students.modification_type()) and only_added(grades.modification_type()):
        new_students = students.read_for_range(ReadRange.UNPROCESSED)
        # PROCESSED and not ENTIRE_VIEW, or a pair that is new on both sides would come twice.
        old_students = students.read_for_range(ReadRange.PROCESSED)
        new_grades = grades.read_for_range(ReadRange.UNPROCESSED)
        pairs = new_students.join(grades.read(), "id").unionByName(old_students.join(new_grades, "id"))
        output.get_dataframe_writer(pairs).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(students.read().join(grades.read(), "id")).write(WriteMode.SNAPSHOT)
