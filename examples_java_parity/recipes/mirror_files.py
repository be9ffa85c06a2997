"""Mirror a dataset of files: copy those that are new or replaced, delete those that are gone, and touch no other."""

import shutil
from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, ReadRange, WriteMode, compute


@compute
def mirror_files(
    exports: Annotated[FoundryInput, Input("/Raw/exports")],
    output: Annotated[FoundryOutput, Output("/Clean/mirror_files")],
) -> None:
    files = exports.as_files()
    # In a NEW_VIEW, every file is UNPROCESSED and none is removed.
    mode = WriteMode.SNAPSHOT if files.modification_type() is ModificationType.NEW_VIEW else WriteMode.UPDATE
    source, target = files.get_file_system(ReadRange.UNPROCESSED), output.get_file_system(mode)
    for path in files.removed_paths():
        target.delete(path)
    for path in source.list_all_files():
        with source.open(path) as original, target.open(path) as copy:
            shutil.copyfileobj(original, copy)
