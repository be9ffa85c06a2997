"""`if`, `elif` and `else`."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from lowlevel.port.python.code import Lines, indent, render_test
from lowlevel.port.source.types import BOOLEAN
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import convert
from lowlevel.port.translate.operators import assuming

Branch = Callable[[Context], Lines]


def test_of(ctx: Context, condition: Node) -> str:
    return ctx.unit.comments.place(render_test(convert(ctx, condition, BOOLEAN).code))


def if_else(ctx: Context, condition: Node, then: Branch, otherwise: Branch) -> Lines:
    head = f"if {test_of(ctx, condition)}:"
    return [
        head,
        *indent(then(assuming(ctx, condition, True))),
        *else_clause(otherwise(assuming(ctx, condition, False))),
    ]


def else_clause(body: Lines) -> Lines:
    if not body:
        return []
    is_one_if = all(not line or line.startswith((" ", "elif ", "else:")) for line in body[1:])
    return [f"el{body[0]}", *body[1:]] if body[0].startswith("if ") and is_one_if else ["else:", *indent(body)]
