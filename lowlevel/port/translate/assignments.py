"""Local variables, assignments and `++`."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, call, is_empty, is_plain, is_same
from lowlevel.port.python.printing import can_augment
from lowlevel.port.python.tree import Block, assign
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import INT, STRING, Type
from lowlevel.port.translate.blocks import store
from lowlevel.port.translate.context import Context, Rules, Sink
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.lambdas import as_definition
from lowlevel.port.translate.names import BYTES, element
from lowlevel.port.translate.operators import combine, symbol_of
from lowlevel.port.translate.switches import deliver
from lowlevel.port.translate.texts import concatenate, paired, text_of
from lowlevel.port.translate.values import Value, fill

RULES = Rules()


@RULES.statement("local_variable_declaration")
def _declaration(ctx: Context, node: Node) -> Block:
    declared = ctx.type_at(syntax.child(node, "type"))
    declarators = syntax.parts(node, "variable_declarator")
    # Declared first, so that the statements after one that is refused can still be translated.
    for each in declarators:
        ctx.declare(syntax.child(each, "name"), with_dimensions(declared, each))
    return [line for each in declarators for line in _initialize(ctx, each, with_dimensions(declared, each))]


def _initialize(ctx: Context, declarator: Node, declared: Type) -> Block:
    name, initializer = syntax.child(declarator, "name"), declarator.child_by_field_name("value")
    if initializer is None:
        return []
    is_steady = syntax.text(name) not in syntax.assigned_names(ctx.frame.node)

    def take(_: Context, value: Value) -> Block:
        is_known = is_steady and syntax.unwrap(initializer).type != "switch_expression"
        if (
            value.type.name == "Iterator"
            and is_steady
            and f"{syntax.text(name)}.hasNext" in syntax.text(ctx.frame.node)
        ):
            value = evolve(value, code=call("java.Lookahead", value.code), type=Type("Lookahead", value.type.arguments))
        variable = ctx.declare(name, value.type, value.traits, value.constant if is_known else None)
        if is_steady and initializer.type.endswith(("creation_expression", "array_initializer")):
            ctx.facts.owners.add(variable.slot)
        return [definition(ctx, variable.code, variable, value)]

    if declared.name == "var":
        return take(ctx, ctx.expression(initializer))
    python_name = ctx.frame.names[syntax.text(name)]
    return as_definition(ctx, initializer, declared, python_name) or deliver(ctx, initializer, Sink(declared, take))


def definition(ctx: Context, target: ast.expr, variable: Value, value: Value) -> ast.stmt:
    """The first assignment, annotated where the value alone does not show the type."""
    match value.code:
        case ast.Constant(value=None) | ast.BinOp(left=ast.List(elts=[ast.Constant(value=None)])):
            is_bare = True
        case _:
            is_bare = is_empty(value.code)
    if is_bare and isinstance(target, ast.Name | ast.Attribute):
        return ast.AnnAssign(target, hint(ctx, variable.type, variable.traits), value.code, 1)
    return assign(target, value.code)


def _target(ctx: Context, node: Node) -> tuple[Value, Value | None]:
    """What is assigned to, and the array that holds it if there is one."""
    node = syntax.unwrap(node)
    if node.type == "array_access":
        array, item = element(ctx, node)
        if array.type == BYTES:
            raise Untranslatable("writing single bytes is not translated")
        return item, array
    target = ctx.expression(node)
    if isinstance(target.code, ast.Call):
        raise Untranslatable(f"{syntax.text(node)} is not translated")
    variable = ctx.variables.get(syntax.text(node))
    if variable is not None and variable.frame is not ctx.frame:
        raise Untranslatable("an assignment inside this `switch` expression is not translated")
    if isinstance(target.slot, Field) and isinstance(target.code, ast.Name):
        ctx.frame.globals.add(target.code.id)
    return target, None


def _learn(ctx: Context, target: Value, array: Value | None, value: Value) -> None:
    if array is not None:
        fill(ctx.facts, array, value.container_traits)
    else:
        # After `items = items.subList(...)`, the name no longer stands for the whole list.
        is_own_part = any(is_same(each, target.code) for each in arguments_of(value.code, "java.sub_list") or [])
        traits = value.traits & ~Trait.VIEW if is_own_part else value.traits
        ctx.facts.learn(target.slot, traits | traits.implying(Trait.NULL, Trait.NULL_LATER))


@RULES.statement("assignment_expression", "update_expression")
def assignment(ctx: Context, node: Node) -> Block:
    """An assignment or a step as a statement."""
    target, array = _target(ctx, syntax.parts(node)[0])

    def take(_: Context, value: Value) -> Block:
        _learn(ctx, target, array, value)
        if isinstance(target.code, ast.Subscript):
            return store(ctx, target.code.value, target.code.slice, value.code)
        return [assign(target.code, value.code)]

    if node.type == "assignment_expression" and symbol_of(node) == "=":
        return deliver(ctx, syntax.child(node, "right"), Sink(target.type, take))
    value = _updated(ctx, node, target)
    result = value.code
    if isinstance(result, ast.BinOp) and result.left is target.code and can_augment(result.op):
        assert isinstance(result.left, ast.Name | ast.Attribute | ast.Subscript)
        return [ast.AugAssign(result.left, result.op, result.right)]
    if not is_plain(target.code):
        raise Untranslatable("the target of this assignment would be evaluated twice")
    return take(ctx, value)


def _updated(ctx: Context, node: Node, target: Value) -> Value:
    """The new value under `+=`, `++` and their like, which cast it back to the target's type."""
    if node.type == "update_expression":
        symbol, operand = "+" if "++" in syntax.text(node) else "-", Value(ast.Constant(1), INT, constant=1)
    else:
        symbol, operand = symbol_of(node)[:-1], ctx.expression(syntax.child(node, "right"))
    if target.type == STRING:
        if target.may_be_null:
            return concatenate(ctx, [(node, target), (node, operand)])
        return Value(paired(ast.BinOp(target.code, ast.Add(), text_of(ctx, operand, node)), [target, operand]), STRING)
    return coerce(ctx, combine(symbol, evolve(target, constant=None), operand, accumulates=True), target.type)


@RULES.expression("assignment_expression", "update_expression")
def _inline(ctx: Context, node: Node, expected: Type | None) -> Value:
    target, array = _target(ctx, syntax.parts(node)[0])
    if not isinstance(target.code, ast.Name):
        raise Untranslatable("an assignment to an attribute or an element inside an expression is not translated")
    if node.type == "assignment_expression" and symbol_of(node) == "=":
        value = convert(ctx, syntax.child(node, "right"), target.type)
    else:
        value = _updated(ctx, node, target)
    _learn(ctx, target, array, value)
    result: ast.expr = ast.NamedExpr(target.code, value.code)
    if node.type == "update_expression" and node.children[0].is_named:
        if target.type.primitive not in ("int", "long"):
            raise Untranslatable(f"`{syntax.text(node)}` inside an expression is not translated")
        result = ast.BinOp(result, ast.Sub() if "++" in syntax.text(node) else ast.Add(), ast.Constant(1))
    return Value(result, target.type, value.traits)
