"""`Stream.collect` and its collectors."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.comparators import extreme
from lowlevel.port.library.hashing import empty_table
from lowlevel.port.library.members import Members
from lowlevel.port.library.streams import applied, mapped, sum_of
from lowlevel.port.python.code import Unfinished, atom, call, code, is_empty, listed
from lowlevel.port.python.tree import parameters_of
from lowlevel.port.source.types import DOUBLE, INFERRED, INT, LONG, STRING, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.iteration import element_of
from lowlevel.port.translate.lambdas import function, inline
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_WIDTHS = {"Int": INT, "Long": LONG, "Double": DOUBLE}


@MEMBERS.handle(*(f"Collectors::to{kind}" for kind in ("List", "UnmodifiableList", "Set", "UnmodifiableSet")), takes=0)
@MEMBERS.handle("Collectors::counting", "ImmutableList::toImmutableList", "ImmutableSet::toImmutableSet", takes=0)
@MEMBERS.handle(*(f"Collectors::{verb}{kind}" for verb in ("summing", "averaging") for kind in _WIDTHS), takes=1)
@MEMBERS.handle("Collectors::toCollection", "Collectors::minBy", "Collectors::maxBy", takes=1)
@MEMBERS.handle("Collectors::mapping", "Collectors::collectingAndThen", takes=2)
@MEMBERS.handle("Collectors::toMap", "ImmutableMap::toImmutableMap", takes=(2, 4))
@MEMBERS.handle("Collectors::groupingBy", "Collectors::partitioningBy", takes=(1, 3))
@MEMBERS.handle("Collectors::joining", takes=(0, 3))
def _later(ctx: Context, found: Call) -> Value:
    """A collector, whose lambdas get their types only from the stream that it is given to."""
    return Value(Unfinished(), Type("Collector"), pending=found)


@MEMBERS.handle("Stream.collect", takes=1)
def _collect(ctx: Context, found: Call) -> Value:
    return _collected(evolve(ctx, calls_at_once=True), found.receiver, found.arguments[0], found.node)


def _collected(ctx: Context, stream: Value, source: Value, node: Node) -> Value:
    collector = source.pending
    if not isinstance(collector, Call):
        raise Untranslatable("a collector is translated only where it is written out in `collect`")
    name, given, kinds = collector.name, collector.arguments, stream.type.arguments
    if name.endswith("List"):
        return Value(listed(stream.code), Type("List", kinds), stream.traits)
    if name == "toImmutableSet":
        return Value(call("java.OrderedSet", stream.code), Type("Set", kinds), stream.traits)
    if name == "toUnmodifiableSet":
        return Value(call("set", stream.code), Type("Set", kinds), stream.traits | Trait.UNORDERED)
    if name in ("toSet", "toCollection"):
        empty = _made(ctx, given[0], kinds) if given else empty_table(ctx, node, Type("HashSet", kinds))
        filled = call(empty.code.func, stream.code) if isinstance(empty.code, ast.Call) else listed(stream.code)
        return Value(filled, Type(empty.type.name, kinds), empty.traits | stream.traits & ~Trait.UNORDERED)
    if name == "joining":
        items = code("map(java.to_string, a)", a=stream.code) if Trait.HOLDS_NULL in stream.traits else stream.code
        joined = code("a.join(b)", a=given[0].code if given else ast.Constant(""), b=items)
        return Value(code("a + b + c", a=given[1].code, b=joined, c=given[2].code) if given[2:] else joined, STRING)
    if name == "counting":
        return Value(code("len(list(a))", a=stream.code), LONG.boxed)
    if name in ("minBy", "maxBy"):
        return extreme(ctx, name[:3], stream, given[0])
    if name == "mapping":
        return _collected(ctx, mapped(ctx, stream, given[0], INFERRED), given[1], node)
    if name == "collectingAndThen":
        inner = _collected(ctx, stream, given[0], collector.node)
        finish = function(ctx, given[1], [inner])
        return evolve(finish.result, code=call(finish.code, inner.code))
    if name.startswith(("summing", "averaging")):
        numbers = mapped(ctx, stream, given[0], next(kind for word, kind in _WIDTHS.items() if name.endswith(word)))
        average = Value(code("java.or_else(java.average(a), 0.0)", a=numbers.code), DOUBLE)
        return sum_of(numbers) if name.startswith("summing") else average
    return _to_map(ctx, stream, collector, node) if name.endswith("Map") else _groups(ctx, stream, collector, node)


def _made(ctx: Context, supplier: Value, kinds: tuple[Type, ...]) -> Value:
    """The empty collection that a supplier such as `TreeMap::new` makes."""
    empty = inline(ctx, supplier, [], Type("Map" if len(kinds) == 2 else "Collection", kinds))
    if empty is None or not is_empty(empty.code):
        raise Untranslatable("only a supplier of an empty collection is translated")
    owner = (
        supplier.pending.children[0]
        if isinstance(supplier.pending, Node) and supplier.pending.type == "method_reference"
        else None
    )
    return evolve(empty, type=Type(ctx.expression(owner).type.name, kinds)) if owner else empty


def _groups(ctx: Context, stream: Value, collector: Call, node: Node) -> Value:
    first, *more = collector.arguments
    key = function(ctx, first, [element_of(ctx, stream)])
    group = Value(Unfinished(), Type("List", stream.type.arguments), stream.traits)
    then: list[ast.expr] = []
    if more:
        name = ctx.fresh_name("group")
        group = _collected(ctx, evolve(stream, code=atom(name)), more[-1], collector.node)
        then = [ast.Lambda(parameters_of([ast.arg(name)]), group.code)]
    kinds = (key.result.type.boxed, group.type.boxed)
    if collector.name == "partitioningBy":
        empty = Value(code("{False: [], True: []}"), Type("Map", kinds))
    else:
        empty = _made(ctx, more[0], kinds) if more[1:] else empty_table(ctx, node, Type("HashMap", kinds))
    result = call("java.group_by", stream.code, key.code, empty.code, *then)
    return Value(result, empty.type, group.container_traits | empty.traits)


def _to_map(ctx: Context, stream: Value, collector: Call, node: Node) -> Value:
    key_of, value_of, *more = collector.arguments
    clauses, item, key = applied(ctx, stream, key_of)
    _, _, value = applied(ctx, evolve(stream, code=ast.GeneratorExp(item.code, clauses)), value_of)
    kinds, entries = (key.type.boxed, value.type.boxed), ast.GeneratorExp(ast.Tuple([key.code, value.code]), clauses)
    if collector.name == "toMap":
        empty = _made(ctx, more[1], kinds) if more[1:] else empty_table(ctx, node, Type("HashMap", kinds))
    else:
        empty = Value(code("{}"), Type("Map", kinds))
    if more:
        result = call(
            "java.merge_all", empty.code, entries, function(ctx, more[0], [value.required()] * 2, value.type).code
        )
    else:
        result = call("java.to_map", entries, empty.code, *[atom("ValueError")] * (collector.name != "toMap"))
    return Value(result, empty.type, value.required().container_traits | empty.traits)
