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
    if not is_iterable(ctx, value) or ctx.program.class_of(value.type):
        raise Untranslatable(f"going through {value.type} is not translated")
    if (
        Trait.UNORDERED not in value.traits
        or value.type.name in ("[]", "Stream", "Iterator")
        or ctx.is_a(value.type, "List")
    ):
        return value.code
    ctx.note(
        node, "Java leaves the order of a hash map or set open, and Python's is another; check that none is relied on"
    )
    is_view = isinstance(value.code, ast.Call) and getattr(value.code.func, "attr", "") in ("keys", "values", "items")
    return value.code if is_view else call("java.in_order", value.code)


def element_of(ctx: Context, collection: Value) -> Value:
    traits = collection.element_traits
    if collection.type.element.name == "Entry":
        traits &= ~Trait.NULL
    return ctx.current(Value(Unfinished(), collection.type.element, traits))
