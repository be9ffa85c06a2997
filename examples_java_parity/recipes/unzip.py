"""Unzip new archives in parallel, on Spark's executors."""

import shutil
import zipfile
from typing import Annotated, BinaryIO

from lowlevel import FoundryInput, FoundryOutput, Input, Output, PortableFile, WriteOnlyLogicalFileSystem, compute

from .ranges import range_and_mode


@compute
def unzip(
    archives: Annotated[FoundryInput, Input("/Raw/archives")],
    output: Annotated[FoundryOutput, Output("/Clean/unzipped")],
) -> None:
    part, mode = range_and_mode(archives.as_files().modification_type())
    target = output.get_file_system(mode)

    def unzip_one(file: PortableFile) -> None:
        # A folder for each archive, since two may hold an entry of one name.
        file.process_with_then_close(lambda stream: extract(stream, file.get_logical_path(), target))

    archives.as_files().get_file_system(part).files_as_dataset().foreach(unzip_one)


def extract(stream: BinaryIO, folder: str, target: WriteOnlyLogicalFileSystem) -> None:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                with archive.open(entry) as packed, target.open(f"{folder}/{entry.filename}") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
