"""From logical files to the bytes and rows behind them."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from typing import BinaryIO, cast

from lowlevel.contract.errors import SweptError
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.engines.files import FileSlice, Scan
from lowlevel.store.records import DataFile, Transaction
from lowlevel.store.storage import Storage


def check_unswept(view: Transaction, files: list[DataFile]) -> list[DataFile]:
    """Return the files, or raise `SweptError` if `gc` has freed one."""
    for file in files:
        if file.key is None:
            raise SweptError(
                f"The view of {view.dataset} at transaction {view.id} is gone: gc has freed {file.path!r}."
            )
    return files


def key_of(file: DataFile) -> str:
    """The key of a file that is known not to be swept."""
    return cast(str, file.key)


def slices(files: Iterable[DataFile]) -> list[FileSlice]:
    """The physical reads for these table files. Neighbours in one compacted file become one range."""
    by_key: dict[str, list[DataFile]] = {}
    for file in files:
        if file.rows:
            by_key.setdefault(key_of(file), []).append(file)
    return [_slice(members) for members in by_key.values()]


def scan(storage: Storage, files: Iterable[DataFile], schema: Schema) -> Scan:
    """What an engine needs to read these table files under a schema."""
    return Scan(storage, slices(files), schema)


def is_stored_as_is(file: DataFile) -> bool:
    """Whether its physical file has exactly its bytes, so that nothing needs rendering."""
    return file.table is None or (file.table.settings.format == "parquet" and file.rows == file.blob_rows)


def open_file(storage: Storage, file: DataFile) -> BinaryIO:
    """A logical file's bytes: the physical file itself, or else a temporary file that it is rendered to."""
    if is_stored_as_is(file):
        return storage.open(key_of(file))
    stream = tempfile.TemporaryFile()  # noqa: SIM115
    render(storage, file, stream)
    stream.seek(0)
    return stream


def render(storage: Storage, file: DataFile, stream: BinaryIO) -> None:
    """Write a table file's rows to `stream`, in the table's declared format."""
    from lowlevel.engines.arrow import rendering

    file_format = cast(TableSpec, file.table).settings.format
    rendering.render(storage, _slice([file]), file_format, stream)


def _slice(members: list[DataFile]) -> FileSlice:
    ranges: list[tuple[int, int]] = []
    for start, rows in sorted((file.row_start, file.rows or 0) for file in members):
        first = ranges.pop()[0] if ranges and ranges[-1][1] == start else start
        ranges.append((first, start + rows))
    file = members[0]
    table = cast(TableSpec, file.table)
    is_whole = ranges == [(0, file.blob_rows)]
    return FileSlice(
        key_of(file), table.schema.on_disk(), table.settings.partition_columns, None if is_whole else (*ranges,)
    )
