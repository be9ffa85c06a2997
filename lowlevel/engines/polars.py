"""Polars frames, scanned lazily and written by streaming."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import polars as pl
import pyarrow as pa

from lowlevel.contract.schema import Schema, unstorable
from lowlevel.engines.arrow.adopting import adopt
from lowlevel.engines.arrow.frames import ArrowRows
from lowlevel.engines.arrow.masks import mask_of, numbers_of
from lowlevel.engines.arrow.types import from_arrow, may_hold_nan, to_arrow
from lowlevel.engines.arrow.values import holds_nan
from lowlevel.engines.files import Destination, Files, Scan, Written
from lowlevel.engines.protocol import Counted, Engine
from lowlevel.engines.row_sets import RowSet, row_range
from lowlevel.engines.scans import FileGroup, file_groups
from lowlevel.engines.sessions import EngineSessions

# Beyond this, a call into Python for each batch costs less than the set of rows.
_MOST_LISTED_ROWS = 2**19
_AnyFrame = TypeVar("_AnyFrame", pl.LazyFrame, pl.DataFrame)


class _PolarsEngine(Engine[pl.LazyFrame]):
    def read(self, sessions: EngineSessions, scan: Scan) -> pl.LazyFrame:
        parts = [_scan(scan.files, group, scan.schema) for group in file_groups(scan.slices)]
        return pl.concat(parts) if parts else pl.LazyFrame(schema=_polars_schema(scan.schema))

    def read_as(self, sessions: EngineSessions, scan: Scan, frame_class: str) -> object:
        frame = self.read(sessions, scan)
        return frame.collect() if frame_class == "DataFrame" else frame

    def rows_of(self, frame: pl.LazyFrame | pl.DataFrame) -> ArrowRows:
        return _PolarsRows(frame.lazy())

    def collect_keys(self, frame: pl.LazyFrame | pl.DataFrame) -> pa.Table:
        _arrow_schema(frame.collect_schema())
        return (frame if isinstance(frame, pl.DataFrame) else frame.unique().collect()).to_arrow()

    def count_rows(self, frame: pl.LazyFrame | pl.DataFrame, first: int) -> Counted:
        rows = frame.lazy()
        return rows.select(pl.len()).collect().item(), lambda: rows.head(first).collect().to_dicts()

    def column_names(self, frame: pl.LazyFrame | pl.DataFrame) -> list[str]:
        return frame.collect_schema().names()

    def rename(self, frame: _AnyFrame, names: list[str]) -> _AnyFrame:
        return frame.rename(dict(zip(self.column_names(frame), names, strict=True)))

    def stored_schema(self, schema: pl.Schema) -> Schema:
        return from_arrow(_arrow_schema(schema))


ENGINE: Engine[pl.LazyFrame] = _PolarsEngine()


def _scan(files: Files, group: FileGroup, schema: Schema) -> pl.LazyFrame:
    first = group.slices[0]
    # Polars has a client of its own for S3, but knows neither fsspec nor its options.
    locate: Callable[[str], Any] = files.uri if files.is_local or files.bucket else files.open
    access = files.bucket.for_polars() if files.bucket else {}
    sources = [locate(file.key) for file in group.slices]
    frame = pl.scan_parquet(sources, schema=_polars_schema(first.schema), glob=False, hive_partitioning=False, **access)
    if (rows := group.selection()) is not None:
        frame = _selected(frame, rows, unused_name="#" * (1 + max(map(len, first.schema.names))))
    if first.schema == schema:
        return frame
    # By position, since pl.col takes some names for patterns.
    held = {name: pl.nth(position) for position, name in enumerate(first.schema.names)}
    nulls = pl.repeat(None, pl.len())
    return frame.select(_cast(held.get(name, nulls), kind).alias(name) for name, kind in _polars_schema(schema).items())


def _cast(column: pl.Expr, kind: Any) -> pl.Expr:
    """A strict cast adds no struct field. No value can fail, as they were checked when the column was widened."""
    if (step := _without_maps(kind)) != kind:
        column = column.cast(step, strict=False)
    return column.cast(kind, strict=False)


def _without_maps(kind: Any) -> Any:
    """Polars casts a map's keys only while it is a list of entries."""
    if hasattr(kind, "key"):
        return pl.List(pl.Struct({"key": _without_maps(kind.key), "value": _without_maps(kind.value)}))
    if isinstance(kind, pl.Struct):
        return pl.Struct({field.name: _without_maps(field.dtype) for field in kind.fields})
    return pl.List(_without_maps(kind.inner)) if isinstance(kind, pl.List) else kind


def _selected(frame: pl.LazyFrame, rows: RowSet, unused_name: str) -> pl.LazyFrame:
    first, last, number = rows.min(), rows.max(), pl.col(unused_name)
    frame = frame.with_row_index(unused_name).filter(number.is_between(first, last))
    gaps = row_range(first, last) - rows
    if len(fewer := min(rows, gaps, key=len)) > _MOST_LISTED_ROWS:
        mask = pl.Series(mask_of(rows, last + 1))
        # Polars may test a row here before it tests its range.
        frame = frame.filter(number.clip(upper_bound=last).map_batches(mask.gather, pl.Boolean, is_elementwise=True))
    elif gaps:
        is_listed = number.is_in(pl.Series(numbers_of(fewer)).cast(pl.get_index_type()).implode())
        frame = frame.filter(is_listed if fewer is rows else ~is_listed)
    return frame.drop(unused_name)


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
        floats = [position for position, kind in enumerate(self._arrow_schema.types) if may_hold_nan(kind)]
        has_nan: list[bool] = []

        def watch(rows: pl.DataFrame) -> pl.DataFrame:
            if not has_nan and any(_has_nan(rows.to_series(position)) for position in floats):
                has_nan.append(True)
            return rows

        frame = self._frame.map_batches(watch, streamable=True) if floats else self._frame
        frame.sink_parquet(destination.files.uri(key))
        # Polars' statistics leave out NaN, so that a filter would skip its rows. Ours leave out such columns.
        return adopt(destination, key, rewrite=bool(has_nan))


def _has_nan(column: pl.Series) -> bool:
    if column.dtype.is_float():
        # A sum is far quicker, but is also NaN for two opposite infinities.
        return math.isnan(column.sum()) and bool(column.is_nan().any())
    return column.dtype.is_nested() and holds_nan(column.to_arrow())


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
