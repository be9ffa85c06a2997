"""Which type may take the place of which. Files keep the types that they were written with, and are cast when read."""

from __future__ import annotations

from collections.abc import Iterator

from lowlevel.contract.schema import INTEGER_DIGITS, DataType, Decimal, List, Map, Scalar, Struct

EXACT_IN_A_DOUBLE = 2**53
"""A double holds every integer up to this size."""

# Any integer of this many digits has an exact float or double.
_EXACT_DIGITS = {Scalar.FLOAT: 7, Scalar.DOUBLE: 15}


def widens(source: DataType, target: DataType) -> bool:
    """Whether `target` can hold every value of `source` without loss. Struct fields match by name."""
    return all(_holds_all(old, new) for old, new in _pairs(source, target))


def accepts(stored: DataType, offered: DataType) -> bool:
    """Whether a column takes rows of the `offered` type, provided that each of their values fits."""
    return all(old is Scalar.NULL or _holds_some(old, new) for old, new in _pairs(offered, stored, strict=True))


def can_become(stored: DataType, wanted: DataType) -> bool:
    """Whether a column may get the `wanted` type, provided that each of its values fits."""
    return all(
        _holds_all(old, new) or (old in INTEGER_DIGITS and (new is Scalar.STRING or _holds_some(old, new)))
        for old, new in _pairs(stored, wanted)
    )


def depends_on_values(source: DataType, target: DataType) -> bool:
    """Whether only some values of `source` fit `target`, as with an int64 and a double."""
    return any(_holds_some(old, new) and not _holds_all(old, new) for old, new in _pairs(source, target))


def merged(stored: DataType, offered: DataType) -> DataType:
    """The stored type with the struct fields that `offered` adds, and its types for parts that had none yet."""
    match stored, offered:
        case Scalar.NULL, _:
            return offered
        case List(), List():
            return List(merged(stored.element, offered.element))
        case Map(), Map():
            return Map(merged(stored.key, offered.key), merged(stored.value, offered.value))
        case Struct(), Struct():
            fields = dict(stored)
            for name, kind in offered:
                fields[name] = merged(fields.get(name, Scalar.NULL), kind)
            return Struct(tuple(fields.items()))
    return stored


def _pairs(source: DataType, target: DataType, *, strict: bool = False) -> Iterator[tuple[DataType, DataType]]:
    """The innermost parts that correspond. If `strict`, two structs correspond only if they have the same fields."""
    match source, target:
        case List(), List():
            yield from _pairs(source.element, target.element, strict=strict)
        case Map(), Map():
            yield from _pairs(source.key, target.key, strict=strict)
            yield from _pairs(source.value, target.value, strict=strict)
        case Struct(), Struct() if _has_fields(target, source) and (not strict or _has_fields(source, target)):
            fields = dict(target)
            for name, kind in source:
                yield from _pairs(kind, fields[name], strict=strict)
        case _:
            yield source, target


def _has_fields(struct: Struct, other: Struct) -> bool:
    return set(other.names) <= set(struct.names)


def _holds_all(source: DataType, target: DataType) -> bool:
    match source, target:
        case Scalar.FLOAT, Scalar.DOUBLE:
            return True
        case Scalar(), Scalar() if source in INTEGER_DIGITS:
            return INTEGER_DIGITS[source] <= (INTEGER_DIGITS | _EXACT_DIGITS).get(target, 0)
        case Scalar(), Decimal() if source in INTEGER_DIGITS:
            return INTEGER_DIGITS[source] <= target.precision - target.scale
        case Decimal(), Decimal():
            return source.scale <= target.scale and source.precision - source.scale <= target.precision - target.scale
    return source == target or source is Scalar.NULL


def _holds_some(source: DataType, target: DataType) -> bool:
    if isinstance(target, Decimal) and (source in INTEGER_DIGITS or isinstance(source, Decimal)):
        return True
    return (source, target) == (Scalar.INT64, Scalar.DOUBLE) or _holds_all(source, target)
