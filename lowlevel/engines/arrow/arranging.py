"""Arrow batches to one Parquet file for each partition and bucket, sorted."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.engines import partitions
from lowlevel.engines.arrow import compute as pc
from lowlevel.engines.arrow.keys import distinct
from lowlevel.engines.arrow.sizes import bounded, rows_that_fit
from lowlevel.engines.arrow.types import conform, large_type
from lowlevel.engines.arrow.writing import gather, write_file
from lowlevel.engines.files import Destination, Written

_HELD_BYTES = 256 * 2**20


def write_arranged(destination: Destination, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> list[Written]:
    """Write one file for each partition and bucket."""
    settings = destination.settings
    # A bucket or an order spans the whole write, whereas a partition may well have several files.
    needs_all_rows = settings.bucket_columns or settings.sort_columns
    # Rows are picked from one array for each column, which may pass 2 GiB.
    wide = pa.schema([(field.name, large_type(field.type)) for field in schema])
    widened = (conform(batch, wide) for batch in _counted(batches, settings.partition_columns))
    folder = destination.new_folder()
    written: list[Written] = []
    for table in gather(widened, float("inf") if needs_all_rows else _HELD_BYTES):
        for values, rows in _arranged(table, settings):
            tokens = list(map(partitions.token_for, settings.partition_columns, values))
            key = f"{folder}/{partitions.folders(tokens)}part-{len(written)}.parquet"
            parts = (part for batch in rows for part in bounded(batch))
            written.append(write_file(destination.files, key, wide, parts, settings.arranging_columns))
    return written


def _arranged(
    table: pa.Table, settings: DatasetFormatSettings
) -> Iterator[tuple[list[str | None], Iterable[pa.RecordBatch]]]:
    """Each partition and bucket's values, with its rows in their order."""
    partition = table.select(list(settings.partition_columns))
    if not (settings.bucket_columns or settings.sort_columns) and len(only := distinct([partition])) == 1:
        yield [_as_text(name, only[name])[0].as_py() for name in only.column_names], table.to_batches()
        return
    keys = [_as_text(name, partition[name]) for name in partition.column_names]
    if settings.bucket_columns:
        keys.append(_buckets(table.select(list(settings.bucket_columns)), settings.num_buckets))
    table = table.combine_chunks()
    step = rows_that_fit(table.num_rows, table.nbytes)
    for values, rows in _groups(keys, _order(table, settings.sort_columns)):
        yield values, _taken(table, rows, step)


def _counted(batches: Iterable[pa.RecordBatch], columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The batches, until they have too many partitions."""
    seen: set[tuple[object, ...]] = set()
    for batch in batches:
        if columns:
            keys = distinct([pa.Table.from_batches([batch.select(list(columns))])])
            seen.update(zip(*(key.cast(pa.string()).to_pylist() for key in keys.columns), strict=True))
            partitions.check_count(columns, len(seen))
        yield batch


def _as_text(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    text = column.cast(pa.large_string())
    if pa.types.is_date(column.type) and pc.any(pc.match_substring(text, "out of range")).as_py():
        raise InvalidValueError(f"The partition column {name!r} has a date that is infinite, or past the year 32767.")
    return text


def _buckets(keys: pa.Table, buckets: int) -> pa.ChunkedArray:
    numbers = []
    for batch in keys.to_batches():
        rows = zip(*(_comparable(column).to_pylist() for column in batch.columns), strict=True)
        numbers.append(pa.array((zlib.crc32(repr(row).encode()) % buckets for row in rows), pa.int32()))
    return pa.chunked_array(numbers)


def _comparable(column: pa.Array) -> pa.Array:
    """Equal values must print alike, and Python has no date past the year 9999."""
    if pa.types.is_temporal(column.type):
        return column.view(pa.int32() if pa.types.is_date(column.type) else pa.int64())
    return pc.add(column, 0.0) if pa.types.is_floating(column.type) else column


def _order(table: pa.Table, columns: Sequence[str]) -> pa.Array:
    """The row numbers, in the order that files get their rows."""
    if not columns:
        return pc.indices_nonzero(pa.repeat(True, table.num_rows))
    return pc.sort_indices(table, [(pc.field(column), "ascending") for column in columns])


def _groups(keys: Sequence[pa.ChunkedArray], order: pa.Array) -> Iterator[tuple[list[str | None], pa.Array]]:
    """Each distinct combination of keys, with its row numbers in their order."""
    if not keys:
        yield [], order
        return
    names = [str(position) for position in range(len(keys))]
    keyed = pa.table([*(key.take(order) for key in keys), order], names=[*names, "row"])
    groups = keyed.group_by(names, use_threads=False).aggregate([("row", "list")])
    for index in range(groups.num_rows):
        yield [groups[name][index].as_py() for name in names], groups["row_list"][index].values


def _taken(table: pa.Table, rows: pa.Array, step: int) -> Iterator[pa.RecordBatch]:
    for start in range(0, len(rows), step):
        yield from table.take(rows.slice(start, step)).to_batches()
