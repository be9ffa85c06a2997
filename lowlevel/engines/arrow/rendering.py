"""A table file's rows as bytes in its declared format.

Rows are always kept as Parquet, so that every engine reads the same values. CSV, JSON and ORC are made for the reader
that opens the file itself, and so is the Parquet of a file that has been compacted into another.
"""

from __future__ import annotations

import base64
import importlib
import json
import math
from functools import lru_cache
from typing import BinaryIO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from attrs import evolve

from lowlevel.contract.schema import DataType, List, Map, Struct
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.engines.arrow.reading import read_batches
from lowlevel.engines.arrow.sizes import BATCH_BYTES, BATCH_ROWS, size_of
from lowlevel.engines.files import Files, FileSlice, Scan
from lowlevel.engines.row_sets import row_range

_BLOCK_BYTES = 8 * BATCH_BYTES


def render(scan: Scan, file_format: str, stream: BinaryIO) -> None:
    """Write the rows to `stream` as CSV, JSON Lines, ORC or Parquet."""
    batches = _from_block(scan) or read_batches(scan)
    if file_format == "json":
        for batch in batches:
            for row in to_pylist(batch):
                stream.write(json.dumps(json_value(row, scan.schema), ensure_ascii=False).encode() + b"\n")
    elif file_format == "orc":
        # Not every build of pyarrow has ORC.
        with importlib.import_module("pyarrow.orc").ORCWriter(stream) as writer:
            writer.write(batches.schema.empty_table())
            for batch in batches:
                writer.write(pa.Table.from_batches([batch]))
    else:
        make_writer = pyarrow.csv.CSVWriter if file_format == "csv" else pq.ParquetWriter
        with make_writer(stream, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)


def _from_block(scan: Scan) -> pa.RecordBatchReader | None:
    """One logical file of a compacted one. Its neighbours tend to be opened next, so they are decoded only once."""
    if len(scan.slices) != 1 or (rows := scan.slices[0].rows) is None:
        return None
    [file], start = scan.slices, rows.min()
    first = start - start % BATCH_ROWS
    if rows.max() != start + len(rows) - 1 or rows.max() >= first + BATCH_ROWS:
        return None
    block = _block(scan.files, evolve(file, rows=row_range(first, min(first + BATCH_ROWS, file.total_rows))))
    return None if block is None else block.slice(start - first, len(rows)).to_reader()


@lru_cache(maxsize=1)
def _block(files: Files, file: FileSlice) -> pa.Table | None:
    """None if it is too large to keep."""
    reader = read_batches(Scan(files, [file], file.schema))
    batches, size = [], 0
    for batch in reader:
        batches.append(batch)
        size += size_of(batch)
        if size > _BLOCK_BYTES:
            return None
    return pa.Table.from_batches(batches, reader.schema)


def json_value(value: object, kind: DataType) -> object:
    """A value of `to_pylist` as strict JSON. What JSON has no exact form for becomes a string."""
    match value, kind:
        case dict(), Struct():
            return {name: json_value(value[name], field) for name, field in kind}
        case list(), Map():
            return {_json_key(json_value(key, kind.key)): json_value(item, kind.value) for key, item in value}
        case list(), List():
            return [json_value(item, kind.element) for item in value]
        case float(), _ if not math.isfinite(value):
            return json.dumps(value)
        case bytes(), _:
            return base64.b64encode(value).decode()
        case None | bool() | int() | float() | str(), _:
            return value
    return value.isoformat() if hasattr(value, "isoformat") else format(value, "f")


def _json_key(key: object) -> str:
    return key if isinstance(key, str) else json.dumps(key)
