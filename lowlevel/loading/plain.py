"""Finds the values that are spelled as Arrow parses them, without a pattern for each; and looks into nested types."""

from __future__ import annotations

import struct
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading.options import ReadOptions
from lowlevel.loading.values import DATETIME, NUMBER, POINT, ValueFormat, family_of

VALUE, LIST, OBJECT = "a single value", "a list", "an object"


def cast_plain(
    values: pa.Array, kind: pa.DataType, formats: Sequence[ValueFormat], options: ReadOptions
) -> tuple[pa.Array, pa.Array] | None:
    """Text as `kind`, and a mask of the values that were left null for our own rules. None if those must take all.

    The values that are cast mean the same in each of the `formats`.
    """
    if family_of(kind) == NUMBER:
        has_point = not pa.types.is_integer(kind) and [format.option for format in formats] == [POINT]
        leftover = pc.ascii_ltrim(values, "-0123456789." if has_point else "-0123456789")
        is_odd = pc.or_(pc.greater(pc.binary_length(leftover), 0), _has_leading_zero(values))
    elif family_of(kind) == DATETIME:
        is_odd = pc.less(pc.binary_length(values), len("2025-03-14" if pa.types.is_date(kind) else "2025-03-14 09:30"))
    else:
        return None
    if options.nulls:
        is_odd = pc.or_(is_odd, pc.is_in(values, pa.array(options.nulls)))
    plain = pc.if_else(is_odd, None, values) if is_odd.true_count else values
    try:
        plain.slice(0, 8).cast(kind)  # Arrow is slow to fail on many values.
        return plain.cast(kind), is_odd
    except pa.ArrowInvalid:
        return None


def _has_leading_zero(values: pa.Array) -> pa.Array:
    """By sort order, which is several times faster than a pattern: only a sign, a point or a zero is below "1"."""
    is_low = pc.less(values, "1")
    if not is_low.true_count:
        return is_low
    is_negative = pc.and_(pc.greater_equal(values, "-00"), pc.less(values, "-1"))
    return pc.or_(pc.and_(pc.greater_equal(values, "00"), is_low), is_negative)


def one_value(data: bytes, kind: pa.DataType | None = None) -> pa.Array:
    """An array of just this value, binary by default, without a copy."""
    offsets = pa.py_buffer(struct.pack("=2i", 0, len(data)))
    return pa.Array.from_buffers(kind or pa.binary(), 1, [None, offsets, pa.py_buffer(data)])


def shape_of(kind: pa.DataType) -> str:
    """Whether a type is an object, a list or a single value."""
    return OBJECT if pa.types.is_struct(kind) else LIST if pa.types.is_nested(kind) else VALUE


def parts_of(kind: pa.DataType) -> dict[str, pa.DataType]:
    """The types of an object's fields, or of a list's "item". A map is a list of keys with values."""
    if pa.types.is_map(kind):
        return {"item": pa.struct({"key": kind.key_type, "value": kind.item_type})}
    return {"item": kind.value_type} if shape_of(kind) == LIST else {field.name: field.type for field in kind}


def is_text(kind: pa.DataType) -> bool:
    """Whether a type takes any text as it is."""
    return bool(kind in (pa.string(), pa.binary()))
