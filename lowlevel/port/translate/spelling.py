"""The types whose values Python can spell as Java does."""

from __future__ import annotations

from lowlevel.port.source.types import Type
from lowlevel.port.translate.context import Context

STRINGS = ("String", "char", "Path", "Pattern")
SAME_IN_PYTHON = (
    "byte",
    "short",
    "int",
    "long",
    "StringBuilder",
    "StringBuffer",
    "BigDecimal",
    "LocalDate",
    "Date",
    "UUID",
)
# Python holds these in classes that do not show how Java spells them.
BY_OWN_HELPER = {
    **dict.fromkeys(("LocalDateTime", "LocalTime", "OffsetDateTime"), "java.iso"),
    "Instant": "java.iso_instant",
    "YearMonth": "java.iso_month",
    "DataType": "java.type_text",
    "float": "java.float_text",
}
# These do not tell what a value is, or what it holds.
_OPAQUE = ("Object", "?", "Number", "CharSequence", "Row")
_BY_HELPER = ("double", "boolean", "null", "Timestamp", *_OPAQUE)


def spells_itself(ctx: Context, type_: Type) -> bool:
    cls = ctx.program.class_of(type_)
    return cls is not None and bool(ctx.program.methods(cls, "toString"))


def is_spellable(ctx: Context, type_: Type) -> bool:
    if ctx.is_a(type_, "Collection", "Map"):
        return all(is_spellable(ctx, each) for each in type_.arguments)
    is_known = type_.primitive in (*STRINGS, *SAME_IN_PYTHON, *_BY_HELPER)
    return is_known or ctx.is_a(type_, "Enum") or spells_itself(ctx, type_)


def is_opaque(type_: Type) -> bool:
    return type_.name in _OPAQUE or any(map(is_opaque, type_.arguments))
