"""Stores a large Parquet file as it is, if every engine reads it as it would read one of ours.

Encoding it again would take several times longer than checking it.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.engines.arrow import footers
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.sizes import rows_that_fit
from lowlevel.engines.arrow.types import from_arrow, needs_no_cast
from lowlevel.engines.arrow.values import check_values, holds_nan
from lowlevel.engines.files import Destination, Written, on_cores

SMALLEST_BYTES = 4 * 2**20
_ROW_GROUP_BYTES = range(256 * 2**10, 512 * 2**20)
# Those whose statistics are right. DuckDB 1 pads pages further than some releases of Spark will read.
_WRITERS = re.compile(r"parquet-cpp-arrow |Polars|parquet-mr version 1\.[1-9]\d|DuckDB version v[2-9]")
_FOOTER_KEYS = (b"ARROW:schema", b"pandas", b"org.apache.spark.")
_CODECS = {"SNAPPY", "ZSTD", "GZIP"}
_ENCODINGS = {"PLAIN", "RLE", "BIT_PACKED", "PLAIN_DICTIONARY", "RLE_DICTIONARY"}
_LOGICAL_TYPES = {
    "BOOLEAN": {"NONE"},
    "INT32": {"NONE", "INT", "DATE", "DECIMAL"},
    "INT64": {"NONE", "INT", "TIMESTAMP", "DECIMAL"},
    "FLOAT": {"NONE"},
    "DOUBLE": {"NONE"},
    "BYTE_ARRAY": {"NONE", "STRING"},
    "FIXED_LEN_BYTE_ARRAY": {"DECIMAL"},
}


class FileReader(BatchReader):
    """The rows of a Parquet file. If that has the table's very columns, its bytes may be stored in their place."""

    def __init__(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch], path: Path) -> None:
        super().__init__(schema, batches)
        self.path = path


def copy_file(path: Path, destination: Destination) -> Written | None:
    """Copy the file into a local store. None if it has to be encoded again, or is damaged."""
    if path.stat().st_size < SMALLEST_BYTES:
        return None
    with pq.ParquetFile(path) as file:
        footer, schema = file.metadata, file.schema_arrow
    if not _is_like_ours(footer, schema) or from_arrow(schema) != destination.schema:
        return None
    key = destination.new_file()
    tasks: list[Callable[[], bool]] = [partial(_copy, path, destination.files.uri(key))]
    tasks += [partial(_is_readable, path, footer, group) for group in range(footer.num_row_groups)]
    return footers.written(key, footer) if all(on_cores(lambda task: task(), tasks)) else None


def _copy(path: Path, target: str) -> bool:
    shutil.copyfile(path, target)
    with Path(target).open("r+b") as file:
        os.fsync(file.fileno())  # The store does this too, but here the disk works while the rows are checked.
    return True


def _is_like_ours(footer: pq.FileMetaData, schema: pa.Schema) -> bool:
    groups = [footer.row_group(number) for number in range(footer.num_row_groups)]
    leaves = [footer.schema.column(leaf) for leaf in range(footer.num_columns)]
    chunks = (group.column(leaf) for group in groups for leaf in range(footer.num_columns))
    return (
        bool(_WRITERS.match(footer.created_by or ""))
        and all(key.startswith(_FOOTER_KEYS) for key in footer.metadata or ())
        and all(needs_no_cast(kind) and not pa.types.is_nested(kind) for kind in schema.types)
        and all(set(field.metadata or ()) <= {b"PARQUET:field_id"} for field in schema)
        and all(leaf.logical_type.type in _LOGICAL_TYPES.get(leaf.physical_type, ()) for leaf in leaves)
        and all(group.total_byte_size < _ROW_GROUP_BYTES.stop for group in groups)
        and sum(group.total_byte_size for group in groups) >= len(groups) * _ROW_GROUP_BYTES.start
        and all(chunk.compression in _CODECS and _ENCODINGS.issuperset(chunk.encodings) for chunk in chunks)
    )


def _is_readable(path: Path, footer: pq.FileMetaData, number: int) -> bool:
    """Whether a row group decodes, and holds no NaN, which its statistics would leave out."""
    group = footer.row_group(number)
    chunks = map(group.column, range(footer.num_columns))
    # Outside a dictionary, a string takes four bytes for its length alone. Inside one, it is checked only once.
    repeating = [
        leaf
        for leaf, chunk in enumerate(chunks)
        if chunk.physical_type == "BYTE_ARRAY" and chunk.total_uncompressed_size < 4 * group.num_rows
    ]
    options = {"pre_buffer": False, "buffer_size": 2**20, "page_checksum_verification": True}
    rows = 0
    try:
        with pq.ParquetFile(path, metadata=footer, read_dictionary=repeating, **options) as file:
            size = rows_that_fit(group.num_rows, group.total_byte_size)
            for batch in file.iter_batches(size, row_groups=[number], use_threads=False):
                check_values(batch)
                rows += 0 if any(map(holds_nan, batch.columns)) else batch.num_rows
    except (OSError, pa.ArrowException):
        return False
    return bool(rows == group.num_rows)
