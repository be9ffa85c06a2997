"""Iterators. They are Python's own, unless the sources ask one whether there is more."""

from __future__ import annotations

import ast

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import call, code
from lowlevel.port.python.naming import snake
from lowlevel.port.source.types import BOOLEAN, INFERRED, VOID, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.iteration import element_of, iterable
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
# An iterator may travel through lambdas and libraries, so one such question settles it for all.
_EVERY_ITERATOR = "iterators"


def new_iterator(ctx: Context, items: ast.expr) -> ast.expr:
    is_peeked = ctx.facts.is_demanded(_EVERY_ITERATOR, Trait.PEEKED)
    return call("java.Lookahead", items) if is_peeked else code("iter(a)", a=items)


@MEMBERS.handle("Iterable.iterator", "Stream.iterator", "StructType.iterator", takes=0)
def _iterator(ctx: Context, found: Call) -> Value:
    source = found.receiver
    if source.type.name == "StructType":
        source = Value(source.code, Type.parse("List<StructField>"))
    kind = Type("Iterator", (element_of(ctx, source).type,))
    return Value(new_iterator(ctx, iterable(ctx, source, found.node)), kind, source.traits & ~Trait.UNORDERED)


@MEMBERS.handle("Collections::emptyIterator", takes=0)
def _empty(ctx: Context, found: Call) -> Value:
    return Value(new_iterator(ctx, code("()")), Type("Iterator", (INFERRED,)))


@MEMBERS.handle("Iterator.hasNext", "Iterator.remove", takes=0)
def _look_ahead(ctx: Context, found: Call) -> Value:
    ctx.facts.demand(ctx.facts.origin(_EVERY_ITERATOR, Trait.PEEKED), Trait.PEEKED)
    return Value(code(f"a.{snake(found.name)}()", a=found.receiver.code), BOOLEAN if found.name == "hasNext" else VOID)
