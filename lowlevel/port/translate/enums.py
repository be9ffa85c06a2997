"""Enums. A member's arguments are its value, and its fields are properties of that.

Attributes that an `__init__` set would be lost when Spark sends the enum to a worker.
"""

from __future__ import annotations

import ast
import re

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, code, finished
from lowlevel.port.python.tree import Block, assign, function_def
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, Method
from lowlevel.port.translate import fields
from lowlevel.port.translate.calls import items, passed
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.hints import hint


def members(ctx: Context, constants: list[Node]) -> tuple[list[Block], Block]:
    """The statement for each constant, and the properties."""
    names = [ctx.cls.fields[syntax.name_of(node)].python_name for node in constants]
    numbered = [[assign(name, call("enum.auto"))] for name in names]
    try:
        positions = _positions(ctx)
        rows = [_arguments(ctx, node) for node in constants]
    except Untranslatable as error:
        return numbered, [_refusing(ctx, error)]
    if not positions:
        return numbered, []
    literals = [{each.value for each in column if isinstance(each, ast.Constant)} for column in zip(*rows, strict=True)]
    if all(len(distinct) < len(rows) for distinct in literals):
        # Python would make aliases of members with equal values.
        rows = [[*row, ast.Constant(name)] for row, name in zip(rows, names, strict=True)]
    is_single = all(len(row) == 1 for row in rows)
    values = [[assign(name, row[0] if is_single else ast.Tuple(row))] for name, row in zip(names, rows, strict=True)]
    properties: Block = []
    for field, position in positions.items():
        ctx.facts.learn(field, ctx.facts.of(ctx.cls.constructors[0].parameters[position]))
        read = ast.Return(code("self.value" if is_single else f"self.value[{position}]"))
        typed = hint(ctx, field.type, ctx.facts.of(field))
        properties += fields.comments_before(ctx, field)
        properties.append(function_def(field.python_name, [ast.arg("self")], typed, [read], [atom("property")]))
    return values, properties


def _refusing(ctx: Context, error: Untranslatable) -> ast.stmt:
    """A method that makes every field and method of the members raise."""
    state: list[Field | Method] = [*ctx.cls.fields.values(), *ctx.cls.methods]
    own = [ast.Constant(each.python_name) for each in state if not each.is_static]
    others = ast.If(code("name not in [*a]", a=own), [ast.Return(code("super().__getattribute__(name)"))], [])
    parameters = [ast.arg("self"), ast.arg("name", atom("str"))]
    return function_def("__getattribute__", parameters, atom("Any"), [others, *ctx.refuse(ctx.cls.node, error)])


def _positions(ctx: Context) -> dict[Field, int]:
    """Which of the constructor's parameters each field keeps."""
    state = {name: field for name, field in ctx.cls.fields.items() if not field.is_static}
    constructors, positions = ctx.cls.constructors, {}
    is_plain = len(constructors) <= 1 and not any(each.is_varargs for each in constructors)
    for constructor in constructors[:1]:
        parameters = {each.name: (index, each.type) for index, each in enumerate(constructor.parameters)}
        for statement in syntax.parts(constructor.body):
            kept = re.fullmatch(r"(?:this\.)?(\w+)\s*=\s*(\w+);", syntax.text(statement))
            if kept and kept[1] in state and kept[2] in parameters and state[kept[1]].type == parameters[kept[2]][1]:
                positions[state[kept[1]]] = parameters[kept[2]][0]
            else:
                is_plain = False
    if not is_plain or len(positions) < len(state):
        raise Untranslatable("an enum is translated only if its one constructor does nothing but keep its arguments")
    return positions


def _arguments(ctx: Context, node: Node) -> list[ast.expr]:
    given, inner = node.child_by_field_name("arguments"), evolve(ctx, prelude=[])
    values = passed(inner, ctx.cls.constructors[0], items(inner, given)) if given and ctx.cls.constructors else []
    if node.child_by_field_name("body") or inner.prelude:
        raise Untranslatable("an enum constant with a body is not translated")
    finished(*values)
    return values
