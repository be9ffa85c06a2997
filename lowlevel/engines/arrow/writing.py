"""Arrow batches to Parquet files."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lowlevel.engines import partitions
from lowlevel.engines.arrow.types import may_hold_nan
from lowlevel.engines.files import Destination, Files, Written

_ROW_GROUP_ROWS = 256 * 1024
_ROW_GROUP_BYTES = 16 * 2**20
_COLUMN_OVERHEAD_BYTES = 512
_ARRANGED_BYTES = 256 * 2**20


def write_file(files: Files, key: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Written:
    """Stream batches into one file."""
    rows = 0
    summarised = [field.name for field in schema if not may_hold_nan(field.type)]
    with (
        files.create(key) as stream,
        pq.ParquetWriter(stream, schema, store_schema=False, write_statistics=summarised) as writer,
    ):
        for group in _gather(batches, _ROW_GROUP_BYTES):
            writer.write_table(group, row_group_size=_ROW_GROUP_ROWS)
            rows += group.num_rows
    return Written(key, rows)


def write_arranged(destination: Destination, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> list[Written]:
    """Write one file for each partition and bucket."""
    settings = destination.settings
    # A bucket or an order spans the whole write, whereas a partition may well have several files.
    needs_all_rows = settings.bucket_columns or settings.sort_columns
    folder = destination.new_folder()
    written: list[Written] = []
    for table in _gather(batches, float("inf") if needs_all_rows else _ARRANGED_BYTES):
        if settings.sort_columns:
            table = table.sort_by([(pc.field(column), "ascending") for column in settings.sort_columns])
        for values, partition in _split(table, [table[name].cast(pa.string()) for name in settings.partition_columns]):
            tokens = list(map(partitions.token_for, settings.partition_columns, values))
            for bucket in _buckets(partition, settings.bucket_columns, settings.num_buckets):
                key = f"{folder}/{partitions.folders(tokens)}part-{len(written)}.parquet"
                written.append(write_file(destination.files, key, schema, bucket.to_batches()))
    return written


def _gather(batches: Iterable[pa.RecordBatch], max_bytes: float) -> Iterator[pa.Table]:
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


def _split(table: pa.Table, keys: Sequence[pa.ChunkedArray]) -> Iterator[tuple[list[str | None], pa.Table]]:
    """Each distinct combination of keys, with its rows in their order."""
    if not keys:
        yield [], table
        return
    names = [str(position) for position in range(len(keys))]
    row_numbers = pc.indices_nonzero(pa.repeat(True, table.num_rows))
    keyed = pa.table([*keys, row_numbers], names=[*names, "row"])
    groups = keyed.group_by(names, use_threads=False).aggregate([("row", "list")])
    table = table.combine_chunks()
    for index in range(groups.num_rows):
        yield [groups[name][index].as_py() for name in names], table.take(groups["row_list"][index].values)


def _buckets(table: pa.Table, columns: Sequence[str], buckets: int) -> Iterator[pa.Table]:
    if not columns:
        yield table
        return
    keys = zip(*(table[column].to_pylist() for column in columns), strict=True)
    numbers = pa.array(zlib.crc32(repr(key).encode()) % buckets for key in keys)
    for _, bucket in _split(table, [numbers]):
        yield bucket
