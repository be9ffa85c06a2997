"""Arrow batches to Parquet files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.engines.arrow import compute as pc
from lowlevel.engines.arrow import footers
from lowlevel.engines.arrow.types import may_hold_nan
from lowlevel.engines.files import Files, Written

_ROW_GROUP_ROWS = 256 * 1024
_ROW_GROUP_BYTES = 16 * 2**20
_COLUMN_OVERHEAD_BYTES = 512
_SAMPLE_ROWS = 16_384
_FEWEST_TESTED_ROWS, _FEWEST_TESTED_BYTES = 1024, 4 * 2**20


def write_file(
    files: Files,
    key: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    first: Sequence[str] = (),
    *,
    for_any_reader: bool = False,
    group_rows: int = _ROW_GROUP_ROWS,
) -> Written:
    """Stream batches into one file. The columns in `first` are sure to get bounds.

    With `for_any_reader`, it has only Parquet's oldest encodings.
    """
    summarised = [field.name for field in schema if not may_hold_nan(field.type)]
    groups = gather(batches, _ROW_GROUP_BYTES)
    with files.create(key) as stream:
        group = next(groups, None)
        encodings = _encodings(group, for_any_reader=for_any_reader)
        with pq.ParquetWriter(stream, schema, store_schema=False, write_statistics=summarised, **encodings) as writer:
            while group is not None:
                writer.write_table(group, row_group_size=min(group_rows, _ROW_GROUP_ROWS))
                group = next(groups, None)
    # A metadata_collector would hide a failed write behind an error of its own.
    return footers.written(key, writer.writer.metadata, first)


def _encodings(rows: pa.Table | None, *, for_any_reader: bool) -> dict[str, Any]:
    """Parquet would try a dictionary anew in each row group, also for a column that repeats nothing."""
    if rows is None or any(map(pa.types.is_nested, rows.schema.types)):
        return {}
    is_long = rows.num_rows >= _SAMPLE_ROWS
    is_heavy = rows.num_rows >= _FEWEST_TESTED_ROWS and rows.get_total_buffer_size() >= _FEWEST_TESTED_BYTES
    if not (is_long or is_heavy):
        return {}
    size = min(_SAMPLE_ROWS, rows.num_rows // 4)
    sample = dict(zip(rows.column_names, rows.slice(0, size).columns, strict=True))
    # Ids and times that rise are read ten times as fast as differences.
    rising = [name for name, values in sample.items() if _rises(values)] if is_long and not for_any_reader else []
    tested = sample.keys() - rising if is_heavy or size == _SAMPLE_ROWS else ()
    distinct = {*rising, *(name for name in tested if len(sample[name].unique()) >= 0.95 * size)}
    return {
        "use_dictionary": [name for name in sample if name not in distinct],
        "column_encoding": dict.fromkeys(rising, "DELTA_BINARY_PACKED") or None,
    }


def _rises(values: pa.ChunkedArray) -> bool:
    if not (pa.types.is_integer(values.type) or pa.types.is_timestamp(values.type)):
        return False
    steps = pc.less(values[:-1], values[1:])
    return bool((pc.sum(steps).as_py() or 0) >= 0.95 * len(values))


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
