"""Python objects as Arrow values. pyarrow cuts off a fraction, a time, a zone or a field silently."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any

import pyarrow as pa

from lowlevel.contract.errors import SchemaMismatchError

# pyarrow refuses by itself what these cannot hold.
_STRICT = {pa.bool_(), pa.string(), pa.binary()}
_EXACT_CLASSES: dict[pa.DataType, set[type]] = {
    **{kind: {int, NoneType} for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64())},
    pa.float64(): {float, int, NoneType},
}


def check_unchanged(column: str, given: Sequence[object], converted: pa.Array | pa.ChunkedArray) -> None:
    """Refuse a conversion that changed a value. Whatever pyarrow took for a missing value stays one."""
    kind = converted.type
    if kind in _STRICT or pa.types.is_decimal(kind) or set(map(type, given)) <= _EXACT_CLASSES.get(kind, set()):
        return
    for before, after in zip(given, converted.to_pylist(), strict=True):
        if not _is_same(before, after, kind):
            raise SchemaMismatchError(
                f"Column {column!r} would not keep its values as {kind}: {before!r:.200} would become {after!r:.200}."
            )


def _is_same(before: Any, after: Any, kind: pa.DataType) -> bool:
    if after is None:
        return True
    if pa.types.is_struct(kind):
        return _is_same_struct(before, after, kind)
    if pa.types.is_map(kind):
        return all(
            _is_same(key, new_key, kind.key_type) and _is_same(item, new_item, kind.item_type)
            for (key, item), (new_key, new_item) in zip(_entries(before), after, strict=True)
        )
    if pa.types.is_nested(kind):
        return not isinstance(before, str | bytes) and all(
            _is_same(old, new, kind.value_type) for old, new in zip(before, after, strict=True)
        )
    if pa.types.is_floating(kind):
        # Rounding is in the nature of a float, but becoming infinite is not.
        return math.isinf(before) == math.isinf(after)
    if pa.types.is_timestamp(kind) and kind.tz and hasattr(before, "tzinfo"):
        # One without a zone is taken to be in UTC. Equality would not hold in the hour that a clock repeats.
        return not (before - (after if before.tzinfo else after.replace(tzinfo=None)))
    return kind in _STRICT or bool(before == after)


def _is_same_struct(before: Any, after: dict[str, Any], kind: pa.StructType) -> bool:
    if not isinstance(before, Mapping):
        before = dict(zip(after, before, strict=True)) if isinstance(before, tuple) else dict(before)
    return before.keys() <= after.keys() and all(
        _is_same(before.get(field.name), after[field.name], field.type) for field in kind
    )


def _entries(pairs: Any) -> list[tuple[Any, Any]]:
    if isinstance(pairs, Mapping):
        return list(pairs.items())
    return [(pair["key"], pair["value"]) if isinstance(pair, Mapping) else pair for pair in pairs]
