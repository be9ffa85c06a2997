"""Anonymous classes. An iterator's fields become the variables of a function, and its methods that one's closures."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call
from lowlevel.port.python.naming import snake
from lowlevel.port.python.tree import Block, assign, function_def
from lowlevel.port.source import syntax
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import Type
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import convert
from lowlevel.port.translate.creation import default_value
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.lambdas import bound_early, define_function, enter_function, function_value
from lowlevel.port.translate.values import Value

RULES = Rules()
_SHAPES = {("computeNext",): "java.computing", ("hasNext", "next"): "java.stepping"}


def _iterator(ctx: Context, body: Node, kind: Type) -> Value:
    methods = sorted(syntax.parts(body, "method_declaration"), key=syntax.name_of)
    fields = syntax.parts(body, "field_declaration")
    helper = _SHAPES.get(tuple(map(syntax.name_of, methods)))
    if helper is None or len(methods) + len(fields) < len(syntax.parts(body)):
        raise Untranslatable(
            "an anonymous iterator is translated only with fields, and `computeNext` or `hasNext` and `next`"
        )
    name, inner = ctx.fresh_name("iterate"), enter_function(ctx, body)
    made: Block = []
    for field in fields:
        for declarator in syntax.parts(field, "variable_declarator"):
            declared = with_dimensions(ctx.type_at(syntax.child(field, "type")), declarator)
            initializer = declarator.child_by_field_name("value")
            value = convert(inner, initializer, declared) if initializer else default_value(declared)
            variable = inner.declare(syntax.child(declarator, "name"), declared, value.traits)
            made += [*inner.prelude, assign(variable.code, value.code)]
            inner.prelude.clear()
    names = [inner.fresh_name(snake(syntax.name_of(each))) for each in methods]
    for method, function in zip(methods, names, strict=True):
        # A method may call the other.
        inner.bind(f"{syntax.name_of(method)}()", Value(atom(function), ctx.type_at(syntax.child(method, "type"))))
    for method, function in zip(methods, names, strict=True):
        define_function(inner, method, [], ctx.type_at(syntax.child(method, "type")), function)
    made += [*inner.prelude, ast.Return(call(helper, *map(atom, names)))]
    # They are passed in, so that a later turn of a loop does not rebind them.
    bound = bound_early(evolve(ctx, calls_at_once=False), inner)
    result = Type("Iterator", kind.arguments)
    ctx.prelude.append(function_def(name, [ast.arg(each, atom("Any")) for each in bound], hint(ctx, result), made))
    return Value(call(name, *map(atom, bound)), result, Trait.HOLDS_NULL)


@RULES.expression("class_body")
def _anonymous(ctx: Context, node: Node, expected: Type | None) -> Value:
    if expected is not None and ctx.is_a(expected, "Iterator") and not ctx.program.class_of(expected):
        return _iterator(ctx, node, expected)
    if expected is None or not ctx.program.functional(expected):
        raise Untranslatable(f"an anonymous class of {expected} is not translated")
    return function_value(ctx, node, expected)
