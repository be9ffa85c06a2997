"""Streams as comprehensions, and `forEach` as a loop."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import Unfinished, atom, call, code, dotted, is_same, listed, names_in, negate
from lowlevel.port.python.tree import for_loop
from lowlevel.port.source.types import BOOLEAN, INFERRED, INT, STRING, VOID, Type
from lowlevel.port.translate.blocks import body_of
from lowlevel.port.translate.context import Context, Loop
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.iteration import element_of, iterable
from lowlevel.port.translate.lambdas import Function, function, inline, parameter_name, shape_of
from lowlevel.port.translate.values import NOTHING, Call, Value

MEMBERS = Members()
_MAPPED = {
    "map": INFERRED,
    "mapToObj": INFERRED,
    "mapToInt": INT,
    "mapToLong": Type("long"),
    "mapToDouble": Type("double"),
}


def _applied(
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
    clauses, item, value = _applied(ctx, found.receiver, found.arguments[0], _MAPPED[found.name])
    is_same = value.code is item.code
    return _stream(found.receiver.code if is_same else ast.GeneratorExp(value.code, clauses), value, found.receiver)


@MEMBERS.handle("Stream.filter", takes=1)
def _filter(ctx: Context, found: Call) -> Value:
    clauses, item, test = _applied(ctx, found.receiver, found.arguments[0], BOOLEAN)
    match test.code:
        case ast.Compare(left=left, ops=[ast.IsNot()], comparators=[ast.Constant()]) if is_same(left, item.code):
            item = evolve(item, traits=item.traits & ~(Trait.NULL | Trait.HOLDS_NULL))
    return _stream(ast.GeneratorExp(item.code, _keeping(clauses, test.code)), item, found.receiver)


@MEMBERS.handle("Stream.flatMap", takes=1)
def _flat_map(ctx: Context, found: Call) -> Value:
    clauses, _, inner = _applied(ctx, found.receiver, found.arguments[0])
    item = atom(ctx.fresh_name("item"))
    return _stream(
        ast.GeneratorExp(item, [*clauses, ast.comprehension(item, inner.code, [], 0)]), element_of(ctx, inner), inner
    )


@MEMBERS.handle("Stream.anyMatch", "Stream.allMatch", "Stream.noneMatch", takes=1)
def _match(ctx: Context, found: Call) -> Value:
    clauses, _, test = _applied(ctx, found.receiver, found.arguments[0], BOOLEAN)
    result = call("all" if found.name == "allMatch" else "any", ast.GeneratorExp(test.code, clauses))
    return Value(negate(result) if found.name == "noneMatch" else result, BOOLEAN)


@MEMBERS.handle("Stream.sum")
def _sum(ctx: Context, found: Call) -> Value | None:
    item = Type(found.receiver.type.element.primitive)
    # Java compensates for rounding as it adds doubles.
    return (
        Value(call("sum" if item.is_integral else "math.fsum", found.receiver.code), item) if item.is_number else None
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
    *(f"Collectors::{name}" for name in ("toList", "toUnmodifiableList", "toSet", "toUnmodifiableSet")),
    *(f"Collectors::{name}" for name in ("joining", "toMap", "groupingBy", "toCollection")),
    *("ImmutableList::toImmutableList", "ImmutableSet::toImmutableSet", "ImmutableMap::toImmutableMap"),
    *(f"Comparator::{name}" for name in ("comparing", "comparingInt", "comparingLong", "comparingDouble")),
    *(
        "Comparator::naturalOrder",
        "Comparator::reverseOrder",
        "Collections::reverseOrder",
        "Ordering.reversed",
        "Entry::comparingByKey",
        "Entry::comparingByValue",
    ),
)
def _later(ctx: Context, found: Call) -> Value:
    """A collector or an ordering, whose lambdas get their types only from the stream that it is given to."""
    return Value(
        Unfinished(), Type("Collector" if found.name.startswith(("to", "join", "group")) else "Ordering"), pending=found
    )


@MEMBERS.handle("Stream.collect", takes=1)
def _collect(ctx: Context, found: Call) -> Value | None:
    stream, collector = found.receiver, found.arguments[0].pending
    if not isinstance(collector, Call):
        return None
    name, given, kinds = collector.name, collector.arguments, stream.type.arguments
    if name.endswith("List"):
        return Value(listed(stream.code), Type("List", kinds), stream.traits)
    if name == "toImmutableSet":
        return Value(call("java.OrderedSet", stream.code), Type("Set", kinds), stream.traits)
    if name.endswith("Set"):
        return Value(call("set", stream.code), Type("Set", kinds), stream.traits | Trait.UNORDERED)
    if name == "toCollection" and (empty := inline(ctx, given[0], [])) and isinstance(empty.code, ast.Call | ast.List):
        filled = listed(stream.code) if isinstance(empty.code, ast.List) else call(empty.code.func, stream.code)
        return Value(filled, Type(empty.type.name, kinds), empty.traits | stream.traits & Trait.HOLDS_NULL)
    if name == "joining":
        items = code("map(java.to_string, a)", a=stream.code) if Trait.HOLDS_NULL in stream.traits else stream.code
        joined = code("a.join(b)", a=given[0].code if given else ast.Constant(""), b=items)
        return Value(code("a + b + c", a=given[1].code, b=joined, c=given[2].code) if given[1:] else joined, STRING)
    if name == "groupingBy" and len(given) == 1:
        key = function(evolve(ctx, calls_at_once=True), given[0], [element_of(ctx, stream)])
        kind = Type("Map", (key.result.type.boxed, Type("List", kinds)))
        return Value(call("java.group_by", stream.code, key.code), kind, stream.traits | Trait.UNORDERED)
    return _to_map(ctx, stream, collector) if name.endswith("Map") else None


def _to_map(ctx: Context, stream: Value, collector: Call) -> Value | None:
    key_of, value_of, *more = collector.arguments
    clauses, item, key = _applied(ctx, stream, key_of)
    _, _, value = _applied(ctx, evolve(stream, code=ast.GeneratorExp(item.code, clauses)), value_of)
    order = Trait.UNORDERED if collector.name == "toMap" else Trait.NONE
    kind = Type("Map", (key.type.boxed, value.type.boxed))
    entries = ast.GeneratorExp(ast.Tuple([key.code, value.code]), clauses)
    if not more:
        error = [] if collector.name == "toMap" else [code("ValueError")]
        return Value(call("java.to_map", entries, *error), kind, value.container_traits | order)
    combine = function(evolve(ctx, calls_at_once=True), more[0], [value, value], value.type).code
    empty = inline(ctx, more[1], []) if more[1:] else Value(code("{}"), kind, order)
    if empty is None:
        return None
    return Value(call("java.merge_all", empty.code, entries, combine), kind, value.container_traits | empty.traits)


@MEMBERS.handle("Stream.sorted", "List.sort", "Collections::sort", "Arrays::sort", "Stream.min", "Stream.max")
def _sort(ctx: Context, found: Call) -> Value | None:
    items, *order = found.arguments if found.receiver.is_class else (found.receiver, *found.arguments)
    if len(order) > 1:
        return None
    if found.name in ("min", "max") and not order and items.type.element.name == "Double":
        best = call("java.reduce", atom(f"java.f{found.name}"), items.code)
        return Value(best, Type("Optional", items.type.arguments))
    keywords = _ordering(evolve(ctx, calls_at_once=True), element_of(ctx, items), order[0] if order else None)
    if found.name == "sort":
        return Value(ast.Call(ast.Attribute(items.code, "sort"), [], keywords), VOID)
    if found.name == "sorted":
        return Value(ast.Call(atom("sorted"), [items.code], keywords), items.type, items.traits & ~Trait.UNORDERED)
    if any(each.arg == "reverse" for each in keywords):
        return None
    best = ast.Call(atom(found.name), [items.code], [*keywords, ast.keyword("default", ast.Constant(None))])
    return Value(best, Type("Optional", items.type.arguments))


def _ordering(ctx: Context, item: Value, order: Value | None) -> list[ast.keyword]:
    spec = order.pending if order else None
    if order is not None and not isinstance(spec, Call):
        compare = function(ctx, order, [item, item], INT).code
        return [ast.keyword("key", call("functools.cmp_to_key", compare))]
    assert spec is None or isinstance(spec, Call)
    reverse = [ast.keyword("reverse", ast.Constant(True))]
    if spec and spec.name == "reversed":
        inner = _ordering(ctx, item, spec.receiver)
        return inner[:-1] if inner and inner[-1].arg == "reverse" else inner + reverse
    if spec and len(spec.arguments) > (spec.receiver.type.name == "Comparator" and spec.name.startswith("comparing")):
        raise Untranslatable("this comparator is not translated")
    key = function(ctx, spec.arguments[0], [item]) if spec and spec.arguments else None
    if spec and spec.receiver.type.name == "Entry":
        index = int(spec.name == "comparingByValue")
        key = Function(code(f"lambda entry: entry[{index}]"), evolve(item, type=item.type.argument(index)))
    kind = key.result.type if key else item.type
    is_plain = kind.is_integral or kind.boxed.name in ("LocalDate", "Date", "Timestamp", "BigDecimal", "Boolean")
    if not is_plain and not kind.is_number and not ctx.is_a(kind, "String", "Path", "Enum"):
        raise Untranslatable(f"the natural order of {kind} is not translated")
    by = key and key.code
    if not is_plain:
        by = call("java.by", by) if by else atom("java.natural_order")
    return ([ast.keyword("key", by)] if by else []) + reverse * bool(spec and spec.name == "reverseOrder")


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
    result = call("java.or_else_throw" if error else "java.require", found.receiver.code, *error)
    return Value(result, found.receiver.type.element)


@MEMBERS.handle("Entry.getKey", "Entry.getValue")
def _entry_part(ctx: Context, found: Call) -> Value:
    index, entry = int(found.name == "getValue"), found.receiver
    part = entry.code.elts[index] if isinstance(entry.code, ast.Tuple) else code(f"a[{index}]", a=entry.code)
    return ctx.current(Value(part, entry.type.argument(index), entry.element_traits))
