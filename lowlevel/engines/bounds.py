"""The least and the greatest value of a column in a file, as bytes that sort as the values do.

Numbers, dates and times become doubles, and text is cut short. Both steps keep the order, so a key between two values
stays between their bounds. It also stays so when a column is widened, as from an integer to a decimal. For one
that is widened to text, keys that spell an integer are looked for as that too.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import NamedTuple, SupportsFloat

MAX_BYTES = 48
MAX_COLUMNS = 32
"""A file gets bounds for this many columns, those that its rows are arranged by first."""

_SIGN = 1 << 63
_DOUBLE, _WORD = struct.Struct(">d"), struct.Struct(">Q")


class Bounds(NamedTuple):
    """No value of the column, encoded, is below `low` or above `high`."""

    low: bytes
    high: bytes
    has_nulls: bool


UNKNOWN = Bounds(b"", b"\xff" * MAX_BYTES, has_nulls=True)
ONLY_NULLS = Bounds(UNKNOWN.high, UNKNOWN.low, has_nulls=True)


def encode(value: bytes | str | SupportsFloat) -> bytes:
    """A value that is neither null nor NaN. A date or a time is given as its number of days or microseconds."""
    if isinstance(value, bytes | str):
        return (value.encode() if isinstance(value, str) else value)[:MAX_BYTES]
    [bits] = _WORD.unpack(_DOUBLE.pack(float(value) + 0.0))
    return _WORD.pack(bits ^ (2 * _SIGN - 1 if bits & _SIGN else _SIGN))


def widest(parts: Iterable[Bounds]) -> Bounds:
    """The bounds of all these parts together. There must be one."""
    lows, highs, nulls = zip(*parts, strict=True)
    return Bounds(min(lows), max(highs), any(nulls))
