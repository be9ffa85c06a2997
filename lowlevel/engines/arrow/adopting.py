"""Holds a local file from another engine's own writer to the rules of ours."""

from __future__ import annotations

from collections.abc import Collection

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.contract.schema import Map, Schema, parts_of
from lowlevel.engines.arrow import footers
from lowlevel.engines.arrow.frames import ArrowRows
from lowlevel.engines.arrow.reading import stream
from lowlevel.engines.arrow.sizes import rows_that_fit
from lowlevel.engines.arrow.types import to_arrow
from lowlevel.engines.arrow.values import check_values
from lowlevel.engines.files import Destination, FileSlice, Scan, Written, on_cores

# Spark holds a row group in memory, and cannot read 4,096 rows of one if they pass 2 GiB.
_LARGEST_ROW_GROUP_BYTES = 512 * 2**20


def adopt(destination: Destination, key: str, *, rewrite: bool = False) -> list[Written]:
    """Check the file's values. It is written again if its row groups are too large, or if asked to."""
    files, schema = destination.files, destination.schema
    with footers.opened(files, key) as (parquet, _):
        footer, paths = parquet.metadata, parquet.reader.column_paths
    slices = [FileSlice(key, schema, footer.num_rows)]
    sizes = (footer.row_group(number).total_byte_size for number in range(footer.num_row_groups))
    if rewrite or max(sizes, default=0) > _LARGEST_ROW_GROUP_BYTES:
        # That write checks the values as it goes.
        return ArrowRows(to_arrow(schema), stream(Scan(files, slices, schema))).write(destination)
    with_maps = {name: kind for name, kind in schema if any(isinstance(part, Map) for part in parts_of(kind))}
    _check_leaves(files.uri(key), footer, [leaf for leaf, path in enumerate(paths) if path[0] not in with_maps])
    for batch in stream(Scan(files, slices, Schema(tuple(with_maps.items())))) if with_maps else ():
        check_values(batch)
    return [footers.written(key, footer)]


def _check_leaves(path: str, footer: pq.FileMetaData, leaves: Collection[int]) -> None:
    """Read only the strings and decimals, and of strings in a dictionary only the distinct ones."""
    kinds = {leaf: footer.schema.column(leaf).logical_type.type for leaf in leaves}
    wanted = [leaf for leaf, kind in kinds.items() if kind in ("STRING", "DECIMAL")]
    strings = [leaf for leaf in wanted if kinds[leaf] == "STRING"]

    def check(numbers: range) -> None:
        with pa.OSFile(path) as source:
            for number in numbers:
                group = footer.row_group(number)
                encoded = [leaf for leaf in strings if group.column(leaf).has_dictionary_page]
                reader = pq.ParquetFile(source, metadata=footer, read_dictionary=encoded, pre_buffer=False).reader
                rows = rows_that_fit(group.num_rows, group.total_byte_size)
                for batch in reader.iter_batches(rows, [number], wanted, use_threads=False):
                    check_values(batch)

    threads = min(footer.num_row_groups, pa.cpu_count()) if wanted else 0
    on_cores(check, [range(first, footer.num_row_groups, threads) for first in range(threads)])
