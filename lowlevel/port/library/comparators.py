"""Comparators, as sort keys."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import Unfinished, arguments_of, atom, call, code, dotted
from lowlevel.port.python.naming import snake
from lowlevel.port.source.types import DOUBLE, INFERRED, INT, LONG, NULL, VOID, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.iteration import element_of
from lowlevel.port.translate.lambdas import Function, function, placeholder, shape_of
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_BY_KEY = {"": INFERRED, "Int": INT, "Long": LONG, "Double": DOUBLE}
_STEPS = ("reversed", *(f"thenComparing{kind}" for kind in _BY_KEY))
_NATURAL = "java.natural_order"


@MEMBERS.handle(*(f"Comparator::comparing{kind}" for kind in _BY_KEY), takes=(1, 2))
@MEMBERS.handle(*(f"{owner}.{step}" for owner in ("Ordering", "Comparator") for step in _STEPS[1:]), takes=(1, 2))
@MEMBERS.handle("Comparator::nullsFirst", "Comparator::nullsLast", takes=1)
@MEMBERS.handle("Comparator::naturalOrder", "Ordering.reversed", "Comparator.reversed", takes=0)
@MEMBERS.handle("Comparator::reverseOrder", "Collections::reverseOrder", takes=(0, 1))
@MEMBERS.handle("Entry::comparingByKey", "Entry::comparingByValue", takes=(0, 1))
def _later(ctx: Context, found: Call) -> Value:
    """An ordering, whose lambdas get their types only from what it is used to compare."""
    waiting = Value(Unfinished(), Type("Ordering"), pending=found)
    if found.expected is None or found.expected.name != "Comparator":
        return waiting
    key = sort_key(ctx, placeholder(found.expected.element), waiting)
    return Value(call("java.comparator", key or atom(_NATURAL)), found.expected)


@MEMBERS.handle("Stream.sorted", "List.sort", "Stream.min", "Stream.max", takes=(0, 1))
@MEMBERS.handle("Collections::sort", "Arrays::sort", "Collections::min", "Collections::max", takes=(1, 2))
def _sort(ctx: Context, found: Call) -> Value | None:
    items, *order = found.arguments if found.receiver.is_class else (found.receiver, *found.arguments)
    if found.name in ("min", "max"):
        best = extreme(ctx, found.name, items, order[0] if order else None)
        return Value(call("java.present", best.code), items.type.element) if found.receiver.is_class else best
    key = sort_key(evolve(ctx, calls_at_once=True), element_of(ctx, items), order[0] if order else None)
    ascending = arguments_of(key, "java.descending") if key else None
    keywords = [ast.keyword("key", each) for each in ascending or filter(None, [key])]
    keywords += [ast.keyword("reverse", ast.Constant(True))] * bool(ascending)
    if found.name == "sort":
        return Value(ast.Call(ast.Attribute(items.code, "sort"), [], keywords), VOID)
    return Value(ast.Call(atom("sorted"), [items.code], keywords), items.type, items.traits & ~Trait.UNORDERED)


def extreme(ctx: Context, which: str, items: Value, order: Value | None) -> Value:
    """The least or the greatest item, as an Optional."""
    kind = Type("Optional", items.type.arguments)
    if order is None and items.type.name == "Stream" and items.type.element.name == "Double":
        return Value(call("java.reduce", atom(f"java.f{which}"), items.code), kind)
    key = sort_key(evolve(ctx, calls_at_once=True), element_of(ctx, items), order)
    keywords = [*([ast.keyword("key", key)] if key else []), ast.keyword("default", ast.Constant(None))]
    return Value(ast.Call(atom(which), [items.code], keywords), kind, items.traits & ~Trait.UNORDERED)


def sort_key(ctx: Context, item: Value, order: Value | None) -> ast.expr | None:
    """A function that gives an item's key, or None if Python's own order of the items is right."""
    spec = order.pending if order else None
    if order is None or order.type == NULL:
        return _natural(ctx, item.type)
    if not isinstance(spec, Call):
        return call("functools.cmp_to_key", function(ctx, order, [item, item], INT).code)

    def key_for(inner: Value | None) -> ast.expr:
        return sort_key(ctx, item, inner) or atom(_NATURAL)

    first = next(iter(spec.arguments), None)
    match spec.name:
        case "naturalOrder":
            return _natural(ctx, item.type)
        case "reverseOrder" | "reversed":
            return call("java.descending", key_for(spec.receiver if spec.name == "reversed" else first))
        case "nullsFirst" | "nullsLast":
            return call(f"java.{snake(spec.name)}", key_for(first))
        case "comparingByKey" | "comparingByValue":
            index = int(spec.name == "comparingByValue")
            part = evolve(item, type=item.type.argument(index))
            return _by(ctx, Function(code(f"lambda entry: entry[{index}]"), part), first)
    assert first is not None
    if spec.name.startswith("then"):
        earlier = key_for(spec.receiver)
        latest = key_for(first) if _is_comparator(ctx, first) else _by_function(ctx, item, spec)
        return call("java.in_turn", *(arguments_of(earlier, "java.in_turn") or [earlier]), latest)
    return _by_function(ctx, item, spec)


def _is_comparator(ctx: Context, value: Value) -> bool:
    node = value.pending
    is_pairwise = isinstance(node, Node) and node.type == "lambda_expression" and len(shape_of(ctx, node).names) == 2
    return is_pairwise or ctx.is_a(value.type, "Ordering", "Comparator")


def _by_function(ctx: Context, item: Value, spec: Call) -> ast.expr:
    source, *order = spec.arguments
    key = function(ctx, source, [item], _BY_KEY[spec.name.partition("omparing")[2]])
    return _by(ctx, key, order[0] if order else None)


def _by(ctx: Context, key: Function, order: Value | None) -> ast.expr:
    inner = sort_key(ctx, key.result, order)
    if inner is None:
        return key.code
    return call("java.by", key.code, *[inner] * (dotted(inner) != _NATURAL))


def _natural(ctx: Context, kind: Type) -> ast.expr | None:
    if kind.is_integral or ctx.is_a(kind.boxed, "Temporal", "Date", "Timestamp", "BigDecimal", "Boolean", "Duration"):
        return None
    if not kind.is_number and not ctx.is_a(kind, "String", "Path", "Enum", "Comparable"):
        raise Untranslatable(f"the natural order of {kind} is not translated")
    return atom(_NATURAL)
