"""What a Parquet file's footer tells: its row groups, and the bounds of their columns."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.contract.errors import StoreError
from lowlevel.engines import bounds
from lowlevel.engines.bounds import Bounds
from lowlevel.engines.files import FileBounds, Files, Written

# A long footer takes as long to parse as a row group to read. A file never changes, so the last few are kept.
_LONG_FOOTER_BYTES = 8192
_KEPT_FOOTERS = 32
_footers: dict[tuple[str, str], Footer] = {}
_lock = threading.Lock()


class Footer:
    """A file's metadata."""

    def __init__(self, metadata: pq.FileMetaData) -> None:
        self.metadata = metadata
        self._bounds: dict[str, list[Bounds]] = {}

    @cached_property
    def starts(self) -> list[int]:
        """The first row of each row group, and then the number of rows."""
        return list(accumulate((group.num_rows for group in self._groups), initial=0))

    def bounds(self, column: str) -> list[Bounds]:
        """A column's bounds in each row group. They are unknown for floats, whose statistics leave out NaN."""
        if column not in self._bounds:
            leaf = self._leaves.get(column)
            scale = None if leaf is None else _decimal_scale(self.metadata.schema.column(leaf))
            self._bounds[column] = [
                bounds.UNKNOWN if leaf is None else _bounds_of(group.column(leaf).statistics, group.num_rows, scale)
                for group in self._groups
            ]
        return self._bounds[column]

    def file_bounds(self, first: Sequence[str] = ()) -> FileBounds:
        """The bounds of the whole file, for the columns in `first` and as many others as the limit allows."""
        names = [name for name in dict.fromkeys([*first, *self._leaves]) if name in self._leaves]
        columns = {
            name: bounds.widest(self.bounds(name) or [bounds.ONLY_NULLS]) for name in names[: bounds.MAX_COLUMNS]
        }
        return FileBounds(columns, is_complete=len(columns) == len(names))

    @cached_property
    def _groups(self) -> list[pq.RowGroupMetaData]:
        return [self.metadata.row_group(number) for number in range(self.metadata.num_row_groups)]

    @cached_property
    def _leaves(self) -> dict[str, int]:
        """The position of each column that can have bounds: all but floats and nested ones."""
        schema = self.metadata.schema
        return {
            column.name: leaf
            for leaf, column in enumerate(map(schema.column, range(len(schema))))
            if column.path == column.name and column.physical_type not in ("FLOAT", "DOUBLE")
        }


@contextmanager
def opened(files: Files, key: str) -> Iterator[tuple[pq.ParquetFile, Footer]]:
    """A data file, for a block in which a failure to read it becomes a `StoreError`."""
    name = (files.uri(""), key)
    footer = _footers.get(name)
    try:
        with pa.OSFile(files.uri(key)) if files.is_local else files.open(key) as source:
            # Reading ahead would hold the whole file in memory.
            parquet = pq.ParquetFile(source, metadata=footer and footer.metadata, pre_buffer=False)
            yield parquet, footer or _kept(name, Footer(parquet.metadata))
    except StoreError:
        raise
    except (OSError, pa.ArrowInvalid) as error:
        raise StoreError(f"Cannot read the data file {key}: {error}. Run `lowlevel check`.") from error


def written(key: str, metadata: pq.FileMetaData, first: Sequence[str] = ()) -> Written:
    """What the store needs to know of a new file."""
    return Written(key, metadata.num_rows, Footer(metadata).file_bounds(first))


def read_written(files: Files, key: str, first: Sequence[str] = ()) -> Written:
    """The same, for a file that another engine wrote."""
    with files.open(key) as source:
        return written(key, pq.read_metadata(source), first)


def _kept(name: tuple[str, str], footer: Footer) -> Footer:
    if footer.metadata.serialized_size >= _LONG_FOOTER_BYTES:
        with _lock:
            _footers[name] = footer
            if len(_footers) > _KEPT_FOOTERS:
                del _footers[next(iter(_footers))]
    return footer


def _decimal_scale(column: Any) -> int | None:
    return int(column.scale) if column.converted_type == "DECIMAL" else None


def _bounds_of(statistics: Any, rows: int, scale: int | None) -> Bounds:
    if statistics is None:
        return bounds.UNKNOWN
    nulls = statistics.null_count if statistics.has_null_count else None
    if not statistics.has_min_max:
        return bounds.ONLY_NULLS if nulls == rows else bounds.UNKNOWN
    low, high = (_value(raw, scale) for raw in (statistics.min_raw, statistics.max_raw))
    return Bounds(bounds.encode(low), bounds.encode(high), has_nulls=nulls != 0)


def _value(raw: int | bytes, scale: int | None) -> bytes | float:
    if scale is None:
        return raw
    return float((int.from_bytes(raw, "big", signed=True) if isinstance(raw, bytes) else raw) / 10**scale)
