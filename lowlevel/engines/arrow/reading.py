"""Parquet files to Arrow batches."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq
from attrs import evolve

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.sizes import BATCH_ROWS, read_without_overflow, rows_that_fit, size_of
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import Files, FileSlice, RowRanges, Scan

_SAMPLE_ROWS = 1024


def read_table(scan: Scan) -> pa.Table:
    """The rows of a scan, in memory."""
    return pa.Table.from_batches(stream(scan), to_arrow(scan.schema))


def read_batches(scan: Scan, columns: Sequence[str] | None = None) -> pa.RecordBatchReader:
    """The rows of a scan, or these columns of them, as a reader."""
    wanted = select(scan.schema, columns)
    return BatchReader(to_arrow(wanted), stream(evolve(scan, schema=wanted)))


def stream(scan: Scan) -> Iterator[pa.RecordBatch]:
    """The rows of a scan, in batches of bounded size."""
    wanted = to_arrow(scan.schema)
    return (conform(batch, wanted) for file in scan.slices for batch in _read_slice(scan.files, file, wanted.names))


def select(schema: Schema, columns: Sequence[str] | None) -> Schema:
    """The schema of these columns, in this order; None means all. An unknown name is an error."""
    if columns is None:
        return schema
    columns = [columns] if isinstance(columns, str) else columns
    types = dict(schema)
    for column in columns:
        if column not in types:
            raise InvalidValueError(f"There is no column {column!r}.{did_you_mean(column, types)}")
    return Schema(tuple((column, types[column]) for column in columns))


def count_rows(files: Files, key: str) -> int:
    """From a Parquet file's footer alone."""
    with files.open(key) as source:
        return int(pq.read_metadata(source).num_rows)


def has_valid_page_checksums(files: Files, key: str) -> bool:
    """Read a whole file, and tell whether each page matches the CRC that its writer gave it."""
    try:
        with files.open(key) as source:
            parquet = pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True)
            for _ in _read_ranges(parquet, None, None):
                pass
    except StoreError:
        raise
    except (OSError, pa.ArrowException):
        return False
    return True


def _read_slice(files: Files, file: FileSlice, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    held = set(file.schema.names)
    names = [name for name in columns if name in held]
    try:
        with pa.OSFile(files.uri(file.key)) if files.is_local else files.open(file.key) as source:
            # Reading ahead would hold the whole file in memory.
            yield from _read_ranges(pq.ParquetFile(source, pre_buffer=False), file.ranges, names)
    except StoreError:
        raise
    except (OSError, pa.ArrowInvalid) as error:
        raise StoreError(f"Cannot read the data file {file.key}: {error}. Run `lowlevel check`.") from error


def _read_ranges(
    parquet: pq.ParquetFile, ranges: RowRanges | None, columns: list[str] | None
) -> Iterator[pa.RecordBatch]:
    sizes = [parquet.metadata.row_group(group).num_rows for group in range(parquet.num_row_groups)]
    ranges = ranges or ((0, sum(sizes)),)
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
        for batch in read_without_overflow(partial(_read_group, parquet, group, columns), BATCH_ROWS):
            for start, stop in overlaps(offset, offset + batch.num_rows):
                yield batch.slice(start - offset, stop - start)
            offset += batch.num_rows


def _read_group(
    parquet: pq.ParquetFile, group: int, columns: list[str] | None, most_rows: int
) -> Iterator[pa.RecordBatch]:
    """The footer has the size of encoded values, which may be far less. So each batch sets the size of the next."""
    footer = parquet.metadata.row_group(group)
    rows = min(most_rows, _SAMPLE_ROWS, rows_that_fit(footer.num_rows, footer.total_byte_size))
    for batch in parquet.iter_batches(rows, row_groups=[group], columns=columns):
        if batch.num_rows < footer.num_rows:
            parquet.reader.set_batch_size(min(most_rows, rows_that_fit(batch.num_rows, size_of(batch))))
        yield batch
