"""Copy the files that are new. After a file was replaced or deleted, copy all of them afresh."""

import shutil
from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, compute

from .ranges import range_and_mode


@compute
def copy_files(
    exports: Annotated[FoundryInput, Input("/Raw/exports")],
    output: Annotated[FoundryOutput, Output("/Clean/copied_files")],
) -> None:
    part, mode = range_and_mode(exports.as_files().modification_type())
    source = exports.as_files().get_file_system(part)
    target = output.get_file_system(mode)
    for path in source.list_all_files():
        with source.open(path) as original, target.open(path) as copy:
            shutil.copyfileobj(original, copy)
