"""Arrow values as Python objects, including the dates and times outside the years 1 to 9999, which Python lacks."""

from __future__ import annotations

from datetime import date, datetime, timedelta, timezone
from typing import Any

import pyarrow as pa
from attrs import frozen

DAYS_IN_400_YEARS = 146_097
_DAY_BY_UNIT = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


@frozen(repr=False)
class FarDate:
    """Such a date or time. Its repr is the number that Arrow takes for it."""

    number: int
    text: str

    def isoformat(self) -> str:
        """ISO 8601, with a sign before the year."""
        return self.text.replace(" ", "T")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return str(self.number)


def to_pylist(values: pa.Table | pa.RecordBatch | pa.Array | pa.ChunkedArray) -> list[Any]:
    """As the method of that name, with a `FarDate` where it would raise."""
    try:
        return list(values.to_pylist())
    except (OverflowError, ValueError):
        if isinstance(values, pa.Array | pa.ChunkedArray):
            return list(map(_as_py, values))
        rows = zip(*map(to_pylist, values.columns), strict=True)
        return [dict(zip(values.schema.names, row, strict=True)) for row in rows]


def _as_py(value: pa.Scalar) -> Any:
    try:
        return value.as_py()
    except (OverflowError, ValueError):
        kind = value.type
        if pa.types.is_struct(kind):
            return {field.name: _as_py(value[position]) for position, field in enumerate(kind)}
        if pa.types.is_map(kind):
            return list(zip(*map(to_pylist, value.values.flatten()), strict=True))
        if pa.types.is_nested(kind):
            return to_pylist(value.values)
        if pa.types.is_date32(kind) or pa.types.is_timestamp(kind):
            return _far_date(value.value, kind)
        raise


def _far_date(number: int, kind: pa.DataType) -> FarDate:
    """The calendar repeats after 400 years."""
    day = _DAY_BY_UNIT[kind.unit] if pa.types.is_timestamp(kind) else 1
    cycles, rest = divmod(number, DAYS_IN_400_YEARS * day)
    start = datetime(1970, 1, 1, tzinfo=timezone.utc if kind.tz else None) if day > 1 else date(1970, 1, 1)
    near = start + timedelta(microseconds=rest * _DAY_BY_UNIT["us"] // day)
    return FarDate(number, f"{near.year + 400 * cycles:+05}{str(near)[4:]}")
