"""Parquet files to Arrow batches."""

from __future__ import annotations

import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import Files, Piece, RowRanges

BATCH_ROWS = 65_536

spent_readers: weakref.WeakSet[pa.RecordBatchReader] = weakref.WeakSet()
"""A reader that is read a second time yields nothing, which would pass for a write of no rows."""


def read_table(files: Files, pieces: Sequence[Piece], schema: Schema) -> pa.Table:
    return read_batches(files, pieces, schema).read_all()


def read_batches(
    files: Files, pieces: Sequence[Piece], schema: Schema, columns: Sequence[str] | None = None
) -> pa.RecordBatchReader:
    wanted = to_arrow(select(schema, columns))
    batches = (conform(batch, wanted) for piece in pieces for batch in _read_piece(files, piece, wanted.names))
    return reader_of(wanted, batches)


def reader_of(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pa.RecordBatchReader:
    def until_spent() -> Iterator[pa.RecordBatch]:
        yield from batches
        if (spent := reference()) is not None:
            spent_readers.add(spent)

    reader = pa.RecordBatchReader.from_batches(schema, until_spent())
    reference = weakref.ref(reader)
    return reader


def select(schema: Schema, columns: Sequence[str] | None) -> Schema:
    if columns is None:
        return schema
    columns = [columns] if isinstance(columns, str) else columns
    types = dict(schema)
    for column in columns:
        if column not in types:
            raise InvalidValueError(f"There is no column {column!r}.{did_you_mean(column, types)}")
    return Schema(tuple((column, types[column]) for column in columns))


def count_rows(files: Files, key: str) -> int:
    with files.open(key) as stream:
        return int(pq.read_metadata(stream).num_rows)


def has_sound_pages(files: Files, key: str) -> bool:
    """Read a whole file, and tell whether each page matches the CRC that its writer gave it."""
    try:
        with files.open(key) as stream:
            for _ in pq.ParquetFile(stream, pre_buffer=False, page_checksum_verification=True).iter_batches():
                pass
    except StoreError:
        raise
    except (OSError, pa.ArrowException):
        return False
    return True


def _read_piece(files: Files, piece: Piece, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    held = set(piece.schema.names)
    names = [name for name in columns if name in held]
    try:
        with pa.OSFile(files.uri(piece.key)) if files.is_local else files.open(piece.key) as source:
            # Reading ahead would hold the whole file in memory.
            parquet = pq.ParquetFile(source, pre_buffer=False)
            if piece.ranges is None:
                yield from parquet.iter_batches(BATCH_ROWS, columns=names)
            else:
                yield from _read_ranges(parquet, piece.ranges, names)
    except StoreError:
        raise
    except (OSError, pa.ArrowInvalid) as error:
        raise StoreError(f"Cannot read the data file {piece.key}: {error}. Run `lowlevel check`.") from error


def _read_ranges(parquet: pq.ParquetFile, ranges: RowRanges, columns: list[str]) -> Iterator[pa.RecordBatch]:
    sizes = [parquet.metadata.row_group(group).num_rows for group in range(parquet.num_row_groups)]
    stops = [stop for _, stop in ranges]

    def overlaps(first: int, last: int) -> Iterator[tuple[int, int]]:
        for index in range(bisect_right(stops, first), len(ranges)):
            start, stop = ranges[index]
            if start >= last:
                return
            yield max(start, first), min(stop, last)

    for group, end in enumerate(accumulate(sizes)):
        offset = end - sizes[group]
        if next(overlaps(offset, end), None) is None:
            continue
        for batch in parquet.iter_batches(BATCH_ROWS, row_groups=[group], columns=columns):
            for start, stop in overlaps(offset, offset + batch.num_rows):
                yield batch.slice(start - offset, stop - start)
            offset += batch.num_rows
