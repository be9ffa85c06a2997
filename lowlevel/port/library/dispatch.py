"""Finds the translation of a library call: a function written for it, a row of a table, or PySpark's own signature."""

from __future__ import annotations

from collections.abc import Callable

from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import containers, pyspark_api, table
from lowlevel.port.source.types import OBJECT
from lowlevel.port.translate.context import Context, registrar
from lowlevel.port.translate.values import Call, Value

# Keyed `Type.method`, or `Type::method` for a static one. A handler gives None to leave the call to the tables.
_HANDLERS: dict[str, Callable[[Context, Call], Value | None]] = {}
handles = registrar(_HANDLERS)


def has_static(owner: str, name: str) -> bool:
    key = f"{owner}::{name}"
    return key in _HANDLERS or key in table.ROWS or pyspark_api.member(key) is not None


def call_library(ctx: Context, call: Call) -> Value:
    receiver = call.receiver
    owners = [each.name for each in (*ctx.program.lineage(receiver.type.boxed), OBJECT)]
    keys = [f"{owner}{'::' if receiver.is_class else '.'}{call.name}" for owner in owners]
    for key in keys:
        if value := (key in _HANDLERS and _HANDLERS[key](ctx, call)) or table.apply(ctx, key, call):
            return containers.checked(ctx, call, value)
    if value := pyspark_api.apply(ctx, keys[0], call):
        return value
    types = ", ".join(str(each.type) for each in call.arguments)
    callee = f"new {receiver.type.name}" if call.name == "new" else f"{receiver.type.name}.{call.name}"
    raise Untranslatable(f"{callee}({types}) is not translated")
