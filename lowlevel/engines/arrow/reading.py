"""Parquet files to Arrow batches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby, pairwise

import pyarrow as pa
import pyarrow.parquet as pq
from attrs import evolve

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow import footers
from lowlevel.engines.arrow.masks import mask_of
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.sizes import BATCH_ROWS, read_without_overflow, rows_that_fit, size_of
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import FileBounds, Files, FileSlice, Scan, local_workers
from lowlevel.engines.row_sets import RowSet, row_range

_SAMPLE_ROWS = 1024
_SHARE_ROWS = 2**20
_SMALL_GROUP_BYTES = 2**18


def read_table(scan: Scan) -> pa.Table:
    """The rows of a scan, in memory."""
    parts = local_workers(scan.files)(lambda share: list(stream(evolve(scan, slices=share))), list(_shares(scan)))
    return pa.Table.from_batches(chain.from_iterable(parts), to_arrow(scan.schema))


def _shares(scan: Scan) -> Iterator[list[FileSlice]]:
    """The slices in order, for one thread each. Threads would only get in each other's way over small local files."""
    for are_small, alike in groupby(scan.slices, lambda file: scan.files.is_local and file.total_rows < BATCH_ROWS):
        run = list(alike)
        yield from [run] if are_small else ([piece] for file in run for piece in _pieces(scan.files, file))


def _pieces(files: Files, file: FileSlice) -> list[FileSlice]:
    """A large file in runs of whole row groups."""
    if file.total_rows < 2 * _SHARE_ROWS:
        return [file]
    with footers.opened(files, file.key) as (_, footer):
        starts = {start // _SHARE_ROWS: start for start in reversed(footer.starts[:-1])}
    runs = (file.row_set & row_range(*ends) for ends in pairwise([*sorted(starts.values()), file.total_rows]))
    return [evolve(file, rows=rows) for rows in runs if rows]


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


def bounds_of(scan: Scan, first: Sequence[str]) -> FileBounds:
    """The bounds of a scan's rows, as a file of just those rows would have them."""
    if len(scan.slices) == 1 and scan.slices[0].rows is None:
        return footers.read_written(scan.files, scan.slices[0].key, first).bounds
    collected: list[pq.FileMetaData] = []
    schema = to_arrow(scan.schema)
    with pq.ParquetWriter(
        pa.MockOutputStream(), schema, compression="none", use_dictionary=False, metadata_collector=collected
    ) as writer:
        for batch in stream(scan):
            writer.write_batch(batch)
    return footers.Footer(collected[0]).file_bounds(first)


def has_valid_page_checksums(files: Files, key: str) -> bool:
    """Read a whole file, and tell whether each page matches the CRC that its writer gave it."""
    try:
        with files.open(key) as source:
            parquet = pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True)
            for _ in _read_rows(parquet, footers.Footer(parquet.metadata), None, None):
                pass
    except StoreError:
        raise
    except (OSError, pa.ArrowException):
        return False
    return True


def _read_slice(files: Files, file: FileSlice, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    held = set(file.schema.names)
    names = [name for name in columns if name in held]
    with footers.opened(files, file.key) as (parquet, footer):
        yield from _read_rows(parquet, footer, file.rows, names)


def _read_rows(
    parquet: pq.ParquetFile, footer: footers.Footer, rows: RowSet | None, columns: list[str] | None
) -> Iterator[pa.RecordBatch]:
    for group, (start, stop) in enumerate(pairwise(footer.starts)):
        wanted = stop - start if rows is None else rows.range_cardinality(start, stop)
        if not wanted:
            continue
        batches = read_without_overflow(partial(_read_group, parquet, group, columns), BATCH_ROWS)
        if rows is None or wanted == stop - start:
            yield from batches
        else:
            yield from _selected(batches, (rows & row_range(start, stop)).shift(-start))


def _selected(batches: Iterable[pa.RecordBatch], rows: RowSet) -> Iterator[pa.RecordBatch]:
    first, stop = rows.min(), rows.max() + 1
    mask = cache(partial(mask_of, rows, stop))
    offset = 0
    for batch in batches:
        start, end = max(first, offset), min(stop, offset + batch.num_rows)
        if start < end and (kept := rows.range_cardinality(start, end)):
            within = batch.slice(start - offset, end - start)
            yield within if kept == end - start else within.filter(mask()[start:end])
        offset += batch.num_rows
        if offset >= stop:
            return


def _read_group(
    parquet: pq.ParquetFile, group: int, columns: list[str] | None, most_rows: int
) -> Iterator[pa.RecordBatch]:
    """The footer has the size of encoded values, which may be far less. So each batch sets the size of the next."""
    footer = parquet.metadata.row_group(group)
    rows = min(most_rows, _SAMPLE_ROWS, rows_that_fit(footer.num_rows, footer.total_byte_size))
    # Handing a small group to other threads takes longer than decoding it.
    is_large = footer.total_byte_size > _SMALL_GROUP_BYTES or footer.num_rows > BATCH_ROWS
    for batch in parquet.iter_batches(rows, row_groups=[group], columns=columns, use_threads=is_large):
        if batch.num_rows < footer.num_rows:
            parquet.reader.set_batch_size(min(most_rows, rows_that_fit(batch.num_rows, size_of(batch))))
        yield batch
