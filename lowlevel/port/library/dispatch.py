"""Finds the translation of a library call: a function written for it, a row of a table, or PySpark's own signature."""

from __future__ import annotations

from attrs import evolve

from lowlevel.port.analysis.bounds import of_library
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import (
    assertions,
    collecting,
    comparators,
    containers,
    dates,
    foundry,
    hashing,
    immutables,
    iterators,
    logs,
    numbers,
    objects,
    pyspark_api,
    spark,
    streams,
    table,
    typed,
    udfs,
)
from lowlevel.port.library.members import Handler
from lowlevel.port.source.types import OBJECT, ROW, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call, Value

_MODULES = (
    *(objects, numbers, dates, logs, assertions),
    *(immutables, hashing, iterators, streams, collecting, comparators),
    *(spark, typed, udfs, foundry),
)
# Python's None stands for an empty or a meaningless one of these, or else a null one is sure to fail soon.
_UNCHECKED = ("Optional", "Column", "Dataset", "Locale")
_INDEXING = (
    "get",
    "set",
    "add",
    "remove",
    "subList",
    "substring",
    "charAt",
    "deleteCharAt",
    "insert",
    "group",
    "apply",
)


class KnownLibrary:
    def __init__(self) -> None:
        self._handlers: dict[str, list[tuple[range, Handler]]] = {}
        for module in _MODULES:
            for key, counts, handler in module.MEMBERS.handlers:
                self._handlers.setdefault(key, []).append((counts, handler))

    def constant(self, owner: Type, name: str) -> Value | None:
        return table.constant(owner, name)

    def has_static(self, owner: str, name: str) -> bool:
        key = f"{owner}::{name}"
        return key in self._handlers or key in table.ROWS or pyspark_api.member(key) is not None

    def call(self, ctx: Context, call: Call) -> Value:
        if not ctx.is_a(call.receiver.type, *_UNCHECKED):
            call = evolve(call, receiver=call.receiver.required())
        result = containers.checked(ctx, call, self._translated(ctx, containers.prepared(ctx, call)))
        _record_effects(ctx, call)
        if result.type.is_integral and result.bounds is None:
            result = evolve(result, bounds=of_library(result.code))
        return udfs.followed(ctx, call, result)

    def _translated(self, ctx: Context, call: Call) -> Value:
        receiver = call.receiver
        owners = [each.name for each in (*ctx.program.lineage(receiver.type.boxed), OBJECT)]
        keys = [f"{owner}{'::' if receiver.is_class else '.'}{call.name}" for owner in owners]
        for key in keys:
            if value := self._handled(ctx, key, call) or table.apply(ctx, key, call):
                return value
        if value := pyspark_api.apply(ctx, keys[0], call):
            return value
        types = ", ".join(str(each.type) for each in call.arguments)
        callee = f"new {receiver.type.name}" if call.name == "new" else f"{receiver.type.name}.{call.name}"
        raise Untranslatable(f"{callee}({types}) is not translated")

    def _handled(self, ctx: Context, key: str, call: Call) -> Value | None:
        fitting = (handler for counts, handler in self._handlers.get(key, []) if len(call.arguments) in counts)
        return next(filter(None, (handler(ctx, call) for handler in fitting)), None)


def _record_effects(ctx: Context, call: Call) -> None:
    kind = call.receiver.type
    if call.name in _INDEXING and ctx.is_a(kind, "CharSequence"):
        ctx.may(Trait.INDEXES_NO_ARRAY)
    elif call.name in _INDEXING and ctx.is_a(kind, "List", "Seq", "Matcher"):
        ctx.may(Trait.INDEXES_NO_ARRAY | Trait.INDEXES_NO_STRING)
    elif kind == ROW and call.name.startswith("get") and call.name != "get":
        ctx.may(Trait.TRUSTS_CLASS)
