"""Streams as comprehensions, and `forEach` as a loop."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import atom, call, code, dotted, is_same, listed, names_in, negate
from lowlevel.port.python.tree import for_loop
from lowlevel.port.source.types import BOOLEAN, INFERRED, INT, VOID, Type
from lowlevel.port.translate.blocks import body_of
from lowlevel.port.translate.context import Context, Loop
from lowlevel.port.translate.conversions import coerce, wrapped
from lowlevel.port.translate.iteration import element_of, iterable
from lowlevel.port.translate.lambdas import function, inline, parameter_name, shape_of
from lowlevel.port.translate.values import NOTHING, Call, Value

MEMBERS = Members()
_MAPPED = {
    "map": INFERRED,
    "mapToObj": INFERRED,
    "mapToInt": INT,
    "mapToLong": Type("long"),
    "mapToDouble": Type("double"),
}


def applied(
    ctx: Context, stream: Value, source: Value, result: Type = INFERRED
) -> tuple[list[ast.comprehension], Value, Value]:
    """The `for` clauses of a comprehension over the stream, its item, and the function of that item."""
    inner = evolve(ctx.block(), frame=ctx.frame.nested(ctx.frame.node, runs_now=True), repeats=True)
    item, items = element_of(ctx, stream), stream.code
    if isinstance(items, ast.GeneratorExp) and isinstance(items.elt, ast.Name):
        clauses, item = list(items.generators), evolve(item, code=items.elt)
        inner.frame.taken.update(names_in(*(clause.target for clause in clauses)))
    else:
        item = evolve(item, code=atom(inner.fresh_name(parameter_name(ctx, source, item.type))))
        clauses = [ast.comprehension(item.code, items, [], 0)]
    value = inline(inner, source, [item], result)
    if value is None:
        made = function(evolve(ctx, calls_at_once=True), source, [item], result)
        value = evolve(made.result, code=call(made.code, item.code))
    return clauses, item, value


def _keeping(clauses: list[ast.comprehension], test: ast.expr) -> list[ast.comprehension]:
    last = clauses[-1]
    return [
        *clauses[:-1],
        ast.comprehension(
            last.target, last.iter, [ast.BoolOp(ast.And(), [*last.ifs, test])] if last.ifs else [test], 0
        ),
    ]


def _stream(items: ast.expr, item: Value, of: Value) -> Value:
    return Value(items, Type("Stream", (item.type.boxed,)), item.container_traits | of.traits & Trait.UNORDERED)


@MEMBERS.handle(*(f"Stream.{name}" for name in _MAPPED), takes=1)
def _map(ctx: Context, found: Call) -> Value:
    return mapped(ctx, found.receiver, found.arguments[0], _MAPPED[found.name])


def mapped(ctx: Context, stream: Value, source: Value, result: Type) -> Value:
    clauses, item, value = applied(ctx, stream, source, result)
    return _stream(stream.code if value.code is item.code else ast.GeneratorExp(value.code, clauses), value, stream)


@MEMBERS.handle("Stream.filter", takes=1)
def _filter(ctx: Context, found: Call) -> Value:
    clauses, item, test = applied(ctx, found.receiver, found.arguments[0], BOOLEAN)
    match test.code:
        case ast.Compare(left=left, ops=[ast.IsNot()], comparators=[ast.Constant()]) if is_same(left, item.code):
            item = evolve(item, traits=item.traits & ~(Trait.NULL | Trait.HOLDS_NULL))
    return _stream(ast.GeneratorExp(item.code, _keeping(clauses, test.code)), item, found.receiver)


@MEMBERS.handle("Stream.flatMap", takes=1)
def _flat_map(ctx: Context, found: Call) -> Value:
    clauses, _, inner = applied(ctx, found.receiver, found.arguments[0])
    item = atom(ctx.fresh_name("item"))
    return _stream(
        ast.GeneratorExp(item, [*clauses, ast.comprehension(item, inner.code, [], 0)]), element_of(ctx, inner), inner
    )


@MEMBERS.handle("Stream.anyMatch", "Stream.allMatch", "Stream.noneMatch", takes=1)
def _match(ctx: Context, found: Call) -> Value:
    clauses, _, test = applied(ctx, found.receiver, found.arguments[0], BOOLEAN)
    result = call("all" if found.name == "allMatch" else "any", ast.GeneratorExp(test.code, clauses))
    return Value(negate(result) if found.name == "noneMatch" else result, BOOLEAN)


@MEMBERS.handle("Stream.sum", takes=0)
def _sum(ctx: Context, found: Call) -> Value | None:
    return sum_of(found.receiver) if found.receiver.type.element.is_number else None


def sum_of(numbers: Value) -> Value:
    kind = Type(numbers.type.element.primitive)
    return Value(
        wrapped(call("sum", numbers.code), kind.name) if kind.is_integral else call("java.total", numbers.code), kind
    )


@MEMBERS.handle("Stream.toArray")
def _to_array(ctx: Context, found: Call) -> Value:
    return Value(listed(found.receiver.code), Type("[]", found.receiver.type.arguments), found.receiver.traits)


@MEMBERS.handle("Collection.toArray")
def _collection_to_array(ctx: Context, found: Call) -> Value | None:
    return _to_array(
        ctx, evolve(found, receiver=evolve(found.receiver, code=iterable(ctx, found.receiver, found.node)))
    )


@MEMBERS.handle(
    "Iterable.forEach", "Stream.forEach", "Stream.forEachOrdered", "Map.forEach", "Iterator.forEachRemaining", takes=1
)
def _for_each(ctx: Context, found: Call) -> Value:
    source, action = found.receiver, found.arguments[0]
    if ctx.is_a(source.type, "Map"):
        source = Value(code("a.items()", a=source.code), Type("Set", source.type.arguments), source.traits)
        items = [evolve(element_of(ctx, source), type=source.type.argument(index)) for index in range(2)]
    else:
        items = [element_of(ctx, source)]
    inner = evolve(ctx.block(), returns=None, loops=(Loop(is_lambda=True),), repeats=True, prelude=[])
    node = action.pending
    if isinstance(node, Node) and node.type == "lambda_expression":
        shape = shape_of(ctx, node)
        if len(shape.names) != len(items):
            raise Untranslatable(f"a function of {len(items)} parameters is expected here")
        names = [inner.declare(name, item.type, item.traits) for name, item in zip(shape.names, items, strict=True)]
        body = body_of(inner, shape.body)
    else:
        names = [evolve(item, code=atom(ctx.fresh_name(parameter_name(ctx, NOTHING, item.type)))) for item in items]
        done = inline(inner, action, names, VOID)
        if done is None:
            raise Untranslatable("this action is not translated")
        body = [ast.Expr(done.code)]
    target = names[0].code if len(names) == 1 else ast.Tuple([name.code for name in names])
    turns = iterable(ctx, source, found.node)
    match turns:
        case ast.GeneratorExp(elt=ast.Name(id=kept), generators=[ast.comprehension(ifs=[test]) as only]):
            if kept == dotted(target) == dotted(only.target):
                turns, body = only.iter, [ast.If(test, body, [])]
    ctx.prelude.append(for_loop(target, turns, body))
    return NOTHING


@MEMBERS.handle("Optional.orElse", takes=1)
def _or_else(ctx: Context, found: Call) -> Value | None:
    """An `OptionalDouble` widens its fallback."""
    item, fallback = found.receiver.type.element, found.arguments[0]
    if not (item.is_number and fallback.type.is_primitive):
        return None
    return Value(call("java.or_else", found.receiver.code, coerce(ctx, fallback, item).code), item)


@MEMBERS.handle("Optional.orElseThrow")
def _or_else_throw(ctx: Context, found: Call) -> Value:
    error = [function(ctx, each, []).code for each in found.arguments]
    result = call("java.or_else_throw" if error else "java.present", found.receiver.code, *error)
    return Value(result, found.receiver.type.element)


@MEMBERS.handle("Entry.getKey", "Entry.getValue", "Tuple2._1", "Tuple2._2", takes=0)
def _entry_part(ctx: Context, found: Call) -> Value:
    index, entry = int(found.name in ("getValue", "_2")), found.receiver
    part = entry.code.elts[index] if isinstance(entry.code, ast.Tuple) else code(f"a[{index}]", a=entry.code)
    return ctx.current(Value(part, entry.type.argument(index), entry.element_traits))
