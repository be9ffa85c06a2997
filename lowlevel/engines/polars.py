"""Polars frames, scanned lazily and written by streaming."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import polars as pl
import pyarrow as pa

from lowlevel.contract.schema import Schema, unstorable
from lowlevel.engines.arrow.frames import ArrowRows, adopt
from lowlevel.engines.arrow.types import from_arrow, may_hold_nan, to_arrow
from lowlevel.engines.files import Destination, Files, FileSlice, Scan, Written, group_alike
from lowlevel.engines.protocol import Engine
from lowlevel.engines.sessions import EngineSessions

_AnyFrame = TypeVar("_AnyFrame", pl.LazyFrame, pl.DataFrame)


class _PolarsEngine(Engine[pl.LazyFrame]):
    def read(self, sessions: EngineSessions, scan: Scan) -> pl.LazyFrame:
        parts = [_scan(scan.files, group, scan.schema) for group in group_alike(scan.slices)]
        return pl.concat(parts) if parts else pl.LazyFrame(schema=_polars_schema(scan.schema))

    def read_as(self, sessions: EngineSessions, scan: Scan, frame_class: str) -> object:
        frame = self.read(sessions, scan)
        return frame.collect() if frame_class == "DataFrame" else frame

    def rows_of(self, frame: pl.LazyFrame | pl.DataFrame) -> ArrowRows:
        return _PolarsRows(frame.lazy())

    def column_names(self, frame: pl.LazyFrame | pl.DataFrame) -> list[str]:
        return frame.collect_schema().names()

    def rename(self, frame: _AnyFrame, names: list[str]) -> _AnyFrame:
        return frame.rename(dict(zip(self.column_names(frame), names, strict=True)))

    def stored_schema(self, schema: pl.Schema) -> Schema:
        return from_arrow(_arrow_schema(schema))


ENGINE: Engine[pl.LazyFrame] = _PolarsEngine()


def _scan(files: Files, group: Sequence[FileSlice], schema: Schema) -> pl.LazyFrame:
    first = group[0]
    # Polars has a client of its own for S3, but knows neither fsspec nor its options.
    locate: Callable[[str], Any] = files.uri if files.is_local or files.bucket else files.open
    access = files.bucket.for_polars() if files.bucket else {}
    sources = [locate(file.key) for file in group]
    frame = pl.scan_parquet(sources, schema=_polars_schema(first.schema), glob=False, hive_partitioning=False, **access)
    if first.ranges is not None:
        start, stop = first.ranges[0][0], first.ranges[-1][1]
        frame = frame.slice(start, stop - start)
        if len(first.ranges) > 1:
            # A row is wanted if an odd number of range ends lie at or before it.
            ends = pl.Series([end - start for span in first.ranges for end in span], dtype=pl.Int64)
            row_number = pl.int_range(pl.len(), dtype=pl.Int64)
            frame = frame.filter(pl.lit(ends).search_sorted(row_number, side="right") % 2 == 1)
    if first.schema == schema:
        return frame
    # By position, since pl.col takes some names for patterns.
    held = {name: pl.nth(position) for position, name in enumerate(first.schema.names)}
    nulls = pl.repeat(None, pl.len())
    return frame.select(held.get(name, nulls).cast(kind).alias(name) for name, kind in _polars_schema(schema).items())


def _polars_schema(schema: Schema) -> pl.Schema:
    return pl.Schema(to_arrow(schema))


class _PolarsRows(ArrowRows):
    def __init__(self, frame: pl.LazyFrame) -> None:
        super().__init__(_arrow_schema(frame.collect_schema()), _stream(frame))
        self._frame = frame

    def write(self, destination: Destination) -> list[Written]:
        if not self.can_write_as_is(destination):
            return super().write(destination)
        key = destination.new_file()
        self._frame.sink_parquet(
            destination.files.uri(key), statistics=not any(map(may_hold_nan, self._arrow_schema.types))
        )
        return adopt(destination, key)


def _arrow_schema(schema: pl.Schema) -> pa.Schema:
    for name, kind in schema.items():
        _check_exportable(name, kind)
    return pa.schema(schema)


def _check_exportable(column: str, kind: Any) -> None:
    """Arrow has no 128-bit integers, and would get the addresses of Python objects."""
    if kind in (pl.Object, pl.Int128, pl.UInt128):
        raise unstorable(column, kind)
    inner = [field.dtype for field in getattr(kind, "fields", ())]
    for part in inner + [getattr(kind, name) for name in ("inner", "key", "value") if hasattr(kind, name)]:
        _check_exportable(column, part)


def _stream(frame: pl.LazyFrame) -> Iterator[pa.RecordBatch]:
    for chunk in frame.collect_batches():
        yield from chunk.to_arrow().to_batches()
