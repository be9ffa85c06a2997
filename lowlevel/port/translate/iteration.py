"""Going through collections."""

from __future__ import annotations

import ast

from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Unfinished, call
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Value


def is_iterable(ctx: Context, value: Value) -> bool:
    return ctx.is_a(value.type, "[]", "Iterable", "Iterator", "Stream")


def iterable(ctx: Context, value: Value, node: Node) -> ast.expr:
    """The collection, for a use in which its order shows."""
    if not is_iterable(ctx, value):
        raise Untranslatable(f"going through {value.type} is not translated")
    if (
        Trait.UNORDERED not in value.traits
        or value.type.name in ("[]", "Stream", "Iterator")
        or ctx.is_a(value.type, "List")
    ):
        return value.code
    ctx.note(
        node,
        "Java's order of a hash map or set like this may differ from run to run; check that none is relied on",
    )
    is_view = isinstance(value.code, ast.Call) and getattr(value.code.func, "attr", "") in ("keys", "values", "items")
    return value.code if is_view else call("java.in_order", value.code)


def element_of(ctx: Context, collection: Value) -> Value:
    traits = collection.element_traits
    generic = next((each for each in ctx.program.lineage(collection.type) if each.arguments), collection.type)
    if generic.element.name == "Entry":
        traits &= ~Trait.NULL
    if ctx.program.class_of(collection.type):
        traits |= Trait.NULL
    return ctx.current(Value(Unfinished(), generic.element, traits))
