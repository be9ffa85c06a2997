"""`new`, for objects and arrays."""

from __future__ import annotations

import ast

from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import dispatch
from lowlevel.port.python.code import atom, call, code
from lowlevel.port.source import syntax
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import INT, STRING, Type, array_of
from lowlevel.port.translate.calls import constructor_of, gathered, items, passed
from lowlevel.port.translate.context import Context, expression
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.hints import own_class, runtime_class
from lowlevel.port.translate.names import BYTES
from lowlevel.port.translate.values import Call, Trait, Value, class_name

_ZEROS: dict[str, bool | float | str] = {"boolean": False, "char": "\0", "float": 0.0, "double": 0.0}


def default_value(type_: Type) -> Value:
    """What a field or an array element holds before it is assigned."""
    if type_.is_primitive:
        return Value(ast.Constant(_ZEROS.get(type_.name, 0)), type_)
    return Value(ast.Constant(None), type_, Trait.NULL)


@expression("object_creation_expression")
def _new(ctx: Context, node: Node, expected: Type | None) -> Value:
    kind = ctx.type_at(syntax.child(node, "type"))
    if body := syntax.parts(node, "class_body"):
        return ctx.expression(body[0], kind if kind.arguments or expected is None else expected)
    hinted = kind if kind.arguments else expected
    return construct(ctx, Call(node, class_name(kind), "new", items(ctx, syntax.child(node, "arguments")), hinted))


def construct(ctx: Context, found: Call) -> Value:
    kind = found.receiver.type
    cls = ctx.program.class_of(kind)
    if cls is None and ctx.is_a(kind, "Throwable"):
        return Value(call(runtime_class(ctx, kind), *exception_arguments(found.arguments)), kind)
    if cls is None:
        return dispatch.call_library(ctx, found)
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


@expression("array_creation_expression")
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
            "[]" if size.constant == 0 and "item" in template else template, item=filling.code, size=size.code
        )
        filling = Value(result, array_of(filling.type), filling.container_traits)
    return filling


@expression("array_initializer", "element_value_array_initializer")
def _array(ctx: Context, node: Node, expected: Type | None) -> Value:
    if expected is None or expected.name != "[]":
        raise Untranslatable("an array is not expected here")
    values = [coerce(ctx, value, expected.element) for value in items(ctx, node, expected.element)]
    if expected == BYTES:
        if any(value.constant is None for value in values):
            raise Untranslatable("a byte array of values that are not constants is not translated")
        return Value(atom(repr(bytes(value.constant & 0xFF for value in values))), expected)
    return Value(ast.List([value.code for value in values]), expected, gathered(values))
