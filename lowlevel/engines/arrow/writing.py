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
_SAMPLE_ROWS = 16_384


def write_file(
    files: Files, key: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], first: Sequence[str] = ()
) -> Written:
    """Stream batches into one file. The columns in `first` are sure to get bounds."""
    summarised = [field.name for field in schema if not may_hold_nan(field.type)]
    groups = gather(batches, _ROW_GROUP_BYTES)
    with files.create(key) as stream:
        group = next(groups, None)
        with pq.ParquetWriter(
            stream,
            schema,
            store_schema=False,
            write_statistics=summarised,
            use_dictionary=_repeating_columns(group),
        ) as writer:
            while group is not None:
                writer.write_table(group, row_group_size=_ROW_GROUP_ROWS)
                group = next(groups, None)
    # A metadata_collector would hide a failed write behind an error of its own.
    return footers.written(key, writer.writer.metadata, first)


def _repeating_columns(rows: pa.Table | None) -> list[str] | bool:
    """The columns worth a dictionary, or True for all. Parquet would try one anew in each row group."""
    if rows is None or rows.num_rows < 4 * _SAMPLE_ROWS or any(map(pa.types.is_nested, rows.schema.types)):
        return True
    sample = rows.slice(0, _SAMPLE_ROWS)
    return [name for name in rows.column_names if len(sample[name].unique()) < 0.95 * _SAMPLE_ROWS]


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
