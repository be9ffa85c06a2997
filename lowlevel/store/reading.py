"""From logical files to the bytes and rows behind them."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Sequence
from typing import BinaryIO, cast

from lowlevel.contract.errors import SweptError
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.engines import row_sets
from lowlevel.engines.files import FileSlice, Scan
from lowlevel.store.extents import DataFile, Part, by_blob
from lowlevel.store.records import Transaction
from lowlevel.store.storage import Storage


def check_unswept(view: Transaction, files: list[DataFile]) -> list[DataFile]:
    """Return the files, or raise `SweptError` if `gc` has freed one, or some of its rows."""
    for file in files:
        if file.is_swept:
            freed = f"rows of {file.path!r}" if file.extents else repr(file.path)
            raise SweptError(f"The view of {view.dataset} at transaction {view.id} is gone: gc has freed {freed}.")
    return files


def key_of(file: DataFile) -> str:
    """The blob of a file that is stored as it is."""
    return file.extents[0].key


def slice_of(parts: Sequence[Part]) -> FileSlice:
    """The physical read for some parts of one blob."""
    extent, table = parts[0].extent, cast(TableSpec, parts[0].file.table)
    is_whole = sum(part.count for part in parts) == extent.blob_rows
    rows = None if is_whole else row_sets.union(part.positions() for part in parts)
    return FileSlice(extent.key, table.schema.on_disk(), extent.blob_rows or 0, table.settings.partition_columns, rows)


def scan(storage: Storage, files: Iterable[DataFile], schema: Schema) -> Scan:
    """What an engine needs to read these table files under a schema: one slice for each blob."""
    return Scan(storage, list(map(slice_of, by_blob(files).values())), schema)


def is_stored_as_is(file: DataFile) -> bool:
    """Whether its blob has exactly its bytes, so that nothing needs rendering."""
    if file.table is None:
        return True
    [extent, *others] = file.extents
    return file.table.settings.format == "parquet" and not others and file.rows == extent.blob_rows


def open_file(storage: Storage, file: DataFile) -> BinaryIO:
    """A logical file's bytes: the blob itself, or else a temporary file that it is rendered to."""
    if is_stored_as_is(file):
        return storage.open(key_of(file))
    stream = tempfile.TemporaryFile()  # noqa: SIM115
    render(storage, file, stream)
    stream.seek(0)
    return stream


def render(storage: Storage, file: DataFile, stream: BinaryIO) -> None:
    """Write a table file's rows to `stream`, in the table's declared format."""
    from lowlevel.engines.arrow import rendering

    table = cast(TableSpec, file.table)
    rendering.render(scan(storage, [file], table.schema.on_disk()), table.settings.format, stream)
