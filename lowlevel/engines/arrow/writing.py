"""Arrow batches to Parquet files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.engines.arrow import footers
from lowlevel.engines.arrow.types import may_hold_nan
from lowlevel.engines.files import Files, Written

_ROW_GROUP_ROWS = 256 * 1024
_ROW_GROUP_BYTES = 16 * 2**20
_COLUMN_OVERHEAD_BYTES = 512


def write_file(
    files: Files, key: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], first: Sequence[str] = ()
) -> Written:
    """Stream batches into one file. The columns in `first` are sure to get bounds."""
    summarised = [field.name for field in schema if not may_hold_nan(field.type)]
    with (
        files.create(key) as stream,
        pq.ParquetWriter(stream, schema, store_schema=False, write_statistics=summarised) as writer,
    ):
        for group in gather(batches, _ROW_GROUP_BYTES):
            writer.write_table(group, row_group_size=_ROW_GROUP_ROWS)
    # A metadata_collector would hide a failed write behind an error of its own.
    return footers.written(key, writer.writer.metadata, first)


def gather(batches: Iterable[pa.RecordBatch], max_bytes: float) -> Iterator[pa.Table]:
    """Join small batches into tables that take about `max_bytes` of memory."""
    held: list[pa.RecordBatch] = []
    held_bytes = 0
    for batch in batches:
        if batch.num_rows:
            held.append(batch)
            held_bytes += batch.nbytes + _COLUMN_OVERHEAD_BYTES * batch.num_columns
        if held_bytes >= max_bytes:
            yield pa.Table.from_batches(held)
            held, held_bytes = [], 0
    if held:
        yield pa.Table.from_batches(held)
