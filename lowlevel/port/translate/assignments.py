"""Local variables, assignments and `++`."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import fits, of_counter
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, call, dotted, is_empty, is_plain, is_same
from lowlevel.port.python.printing import can_augment
from lowlevel.port.python.tree import Block, assign
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import assignments_to
from lowlevel.port.source.model import Field, Parameter
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import INT, LONG, STRING, Type
from lowlevel.port.translate.arithmetic import arithmetic
from lowlevel.port.translate.blocks import store
from lowlevel.port.translate.context import Context, Rules, Sink
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.lambdas import as_definition
from lowlevel.port.translate.names import BYTES, element
from lowlevel.port.translate.operators import combine, symbol_of
from lowlevel.port.translate.switches import deliver
from lowlevel.port.translate.texts import concatenate, paired, text_of
from lowlevel.port.translate.values import Value, class_name, fill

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
    scope = next(
        each
        for each in syntax.ancestors(declarator)
        if each.type not in ("local_variable_declaration", "switch_block_statement_group")
    )
    later = assignments_to(syntax.text(name), scope)

    def take(_: Context, value: Value) -> Block:
        is_only = syntax.unwrap(initializer).type != "switch_expression"
        is_whole = is_only and value.type.is_integral
        bounds = of_counter(value.span, later, value.type.primitive) if is_whole else None
        constant = value.constant if is_only and not later else None
        variable = ctx.declare(name, value.type, value.traits, constant=constant, bounds=bounds)
        if not later and initializer.type.endswith(("creation_expression", "array_initializer")):
            ctx.facts.owners.add(variable.slot)
        if is_whole and len(later) == 1 and value.type == LONG and fits(value.span, "int"):
            ctx.frame.totals.add(variable.slot)
        return [definition(ctx, variable.code, variable, value)]

    if (cls := ctx.program.class_of(declared)) and not cls.has_instances:
        ctx.bind(syntax.text(name), class_name(declared))
        return []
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
        if isinstance(array.slot, Parameter) and array.slot.node.type == "spread_parameter":
            ctx.note(node, "this changes a copy of the varargs, so a caller that passed an array does not see it")
        if array.type == BYTES:
            raise Untranslatable("writing single bytes is not translated")
        return item, array
    target = ctx.expression(node)
    if isinstance(target.code, ast.Call):
        raise Untranslatable(f"{syntax.text(node)} is not translated")
    variable = ctx.variables.get(syntax.text(node))
    if variable is not None and variable.frame is not ctx.frame:
        if variable.frame.runs_on_import and variable.frame.parent is None:
            raise Untranslatable("an assignment inside this `switch` expression is not translated")
        ctx.frame.nonlocals.add(dotted(target.code))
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
        ctx.facts.learn(target.slot, traits)


@RULES.statement("assignment_expression", "update_expression")
def assignment(ctx: Context, node: Node) -> Block:
    """An assignment or a step as a statement."""
    if node.children[-1].type == "object_creation_expression" and ctx.expression(node.children[0]).is_class:
        return []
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
    if symbol in "+-" and target.slot in ctx.frame.totals and operand.type.is_integral and fits(operand.span, "int"):
        target = evolve(target, bounds=(-(2**62), 2**62))
    return coerce(ctx, combine(symbol, evolve(target, constant=None), operand), target.type)


@RULES.expression("assignment_expression", "update_expression")
def _inline(ctx: Context, node: Node, expected: Type | None) -> Value:
    target, array = _target(ctx, syntax.parts(node)[0])
    if node.type == "assignment_expression" and symbol_of(node) == "=":
        value = convert(ctx, syntax.child(node, "right"), target.type)
    elif is_plain(target.code):
        value = _updated(ctx, node, target)
    else:
        raise Untranslatable("the target of this assignment would be evaluated twice")
    _learn(ctx, target, array, value)
    gives_old = node.type == "update_expression" and node.children[0].is_named
    helper = "java.exchange" if gives_old else "java.assign"
    match target.code:
        case ast.Name() as name:
            stored: ast.expr = ast.NamedExpr(name, value.code)
        case ast.Attribute(value=owner, attr=field):
            stored = call(helper, owner, ast.Constant(field), value.code)
        case ast.Subscript(value=items, slice=position):
            stored = call(helper, items, position, value.code)
        case _:
            raise Untranslatable("this assignment is not translated inside an expression")
    result = Value(
        stored, target.type, value.traits, bounds=value.bounds if isinstance(stored, ast.NamedExpr) else None
    )
    if gives_old and isinstance(stored, ast.NamedExpr):
        if not target.type.is_integral:
            raise Untranslatable(f"`{syntax.text(node)}` inside an expression is not translated")
        before = arithmetic("-" if "++" in syntax.text(node) else "+", result, Value(ast.Constant(1), INT, constant=1))
        return evolve(coerce(ctx, before, target.type), bounds=target.bounds)
    return result
