"""`if`, `elif` and `else`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from tree_sitter import Node

from lowlevel.port.python.tree import Block
from lowlevel.port.source.types import BOOLEAN
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import convert
from lowlevel.port.translate.narrowing import assuming

Branch = Callable[[Context], Block]


def test_of(ctx: Context, condition: Node) -> ast.expr:
    return convert(ctx, condition, BOOLEAN).code


def if_else(ctx: Context, condition: Node, then: Branch, otherwise: Branch) -> Block:
    test = test_of(ctx, condition)
    return [ast.If(test, then(assuming(ctx, condition, True)), otherwise(assuming(ctx, condition, False)))]
