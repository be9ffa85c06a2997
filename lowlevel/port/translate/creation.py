"""`new`, for objects and arrays."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import call, code, is_empty
from lowlevel.port.source import syntax
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import INT, STRING, Type, array_of
from lowlevel.port.translate.calls import constructor_of, gathered, items, passed
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.hints import own_class, runtime_class
from lowlevel.port.translate.names import BYTES
from lowlevel.port.translate.values import Call, Value, class_name

RULES = Rules()
_ZEROS: dict[str, bool | float | str] = {"boolean": False, "char": "\0", "float": 0.0, "double": 0.0}


def default_value(type_: Type) -> Value:
    """What a field or an array element holds before it is assigned."""
    if type_.is_primitive:
        return Value(ast.Constant(_ZEROS.get(type_.name, 0)), type_)
    return Value(ast.Constant(None), type_, Trait.NULL)


@RULES.expression("object_creation_expression")
def _new(ctx: Context, node: Node, expected: Type | None) -> Value:
    kind = ctx.type_at(syntax.child(node, "type"))
    body = syntax.parts(node, "class_body")
    if body and not ctx.is_a(kind, "Collection", "Map"):
        return ctx.expression(
            body[0], kind if kind.arguments or expected is None or not expected.arguments else expected
        )
    hinted = kind if kind.arguments else expected
    made = construct(ctx, Call(node, class_name(kind), "new", items(ctx, syntax.child(node, "arguments")), hinted))
    return _double_braced(ctx, made, body[0]) if body else made


def _double_braced(ctx: Context, empty: Value, body: Node) -> Value:
    """`new HashMap<>() {{ put(key, value); }}` as a literal."""
    kinds, rows = empty.type.arguments, []
    blocks = syntax.parts(body)
    for each in syntax.parts(blocks[0]) if [block.type for block in blocks] == ["block"] else [body]:
        is_filling = re.match(r"(put|add)\s*\(", syntax.text(each)) and not syntax.parts(each)[0].child_by_field_name(
            "object"
        )
        given = items(ctx, syntax.child(syntax.parts(each)[0], "arguments")) if is_filling else []
        if len(given) != len(kinds) or not is_empty(empty.code):
            raise Untranslatable("an anonymous collection is translated only if it does nothing but `put` or `add`")
        rows.append([coerce(ctx, value, kind) for value, kind in zip(given, kinds, strict=True)])
    firsts, lasts = [row[0].code for row in rows], [row[-1].code for row in rows]
    literal = ast.Dict([*firsts], lasts) if len(kinds) == 2 else ast.List(firsts)
    result = call(empty.code.func, literal) if isinstance(empty.code, ast.Call) else literal
    return Value(result, empty.type, empty.traits | gathered([value for row in rows for value in row]))


def construct(ctx: Context, found: Call) -> Value:
    kind = found.receiver.type
    cls = ctx.program.class_of(kind)
    if cls is None and ctx.is_a(kind, "Throwable"):
        return Value(call(runtime_class(ctx, kind), *exception_arguments(found.arguments)), kind)
    if cls is None:
        return ctx.unit.library.call(ctx, found)
    if not cls.has_instances:
        return class_name(kind)
    function = own_class(ctx, cls, on_import=ctx.frame.runs_on_import)
    constructor = constructor_of(ctx, cls, found.arguments)
    if constructor is None:
        return Value(call(function), kind)
    if constructor.python_name != "__init__":
        function = ast.Attribute(function, constructor.python_name)
    return Value(call(function, *passed(ctx, constructor, found.arguments)), kind)


def exception_arguments(arguments: list[Value]) -> list[ast.expr]:
    """The message alone, if there is one. The cause goes into `raise ... from`."""
    return [value.code for value in (arguments[:1] if arguments and arguments[0].type == STRING else arguments)]


@RULES.expression("array_creation_expression")
def _new_array(ctx: Context, node: Node, expected: Type | None) -> Value:
    item = with_dimensions(ctx.type_at(syntax.child(node, "type")), node)
    if initializer := node.child_by_field_name("value"):
        return ctx.expression(initializer, item)
    filling = default_value(item)
    for depth, dimension in enumerate(reversed(syntax.parts(node, "dimensions_expr"))):
        size = convert(ctx, syntax.parts(dimension)[0], INT)
        template = "[item for _ in range(size)]" if depth else "[item] * size"
        if array_of(filling.type) == BYTES:
            template = "bytearray(size)"
        result = code(
            "[]" if size.constant == 0 and "item" in template else template,
            item=filling.code,
            size=size.code if size.span[0] >= 0 else call("java.size", size.code),
        )
        filling = Value(result, array_of(filling.type), filling.container_traits)
    return filling


@RULES.expression("array_initializer", "element_value_array_initializer")
def _array(ctx: Context, node: Node, expected: Type | None) -> Value:
    if expected is None or expected.name != "[]":
        raise Untranslatable("an array is not expected here")
    values = [coerce(ctx, value, expected.element) for value in items(ctx, node, expected.element)]
    if expected == BYTES:
        if any(value.constant is None for value in values):
            raise Untranslatable("a byte array of values that are not constants is not translated")
        return Value(ast.Constant(bytes(value.constant & 0xFF for value in values)), expected)
    return Value(ast.List([value.code for value in values]), expected, gathered(values))
