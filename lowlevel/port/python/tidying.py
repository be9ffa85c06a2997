"""Takes out the checks that Python makes by itself."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from lowlevel.port.python.code import dotted, is_inert, unchecked
from lowlevel.port.python.support import refuses_none
from lowlevel.port.python.tree import Block

# These raise if they are given None.
_STRICT = "abs dict float int iter len list max min next ord range set sorted sum tuple Decimal"


def drop_needless_checks(module: Block) -> None:
    """Replaces `java.require(x)` with `x` wherever a None would raise at once."""
    for node in [node for statement in module for node in ast.walk(statement)]:
        for name, position in _strict_places(node):
            if position is None:
                setattr(node, name, unchecked(getattr(node, name)))
            else:
                getattr(node, name)[position] = unchecked(getattr(node, name)[position])


def _strict_places(node: ast.AST) -> Iterator[tuple[str, int | None]]:
    """The operands that must not be None: each as a field, and a position if the field is a list."""
    match node:
        case ast.Attribute() | ast.Starred() | ast.AugAssign() | ast.Subscript():
            yield "value", None
        case ast.BinOp(right=right):
            yield from [("left", None)] * is_inert(right)
            yield "right", None
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            yield "operand", None
        case ast.For() | ast.comprehension():
            yield "iter", None
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            yield "comparators", 0
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], comparators=[right]):
            yield from [("left", None)] * is_inert(right)
            yield "comparators", 0
        case ast.Call(func=function, args=arguments):
            yield "func", None
            name = dotted(function)
            is_strict = name in _STRICT.split() or name.startswith("math.") or name == "java.require"
            for position in range(1 if name == "java.require" else len(arguments)):
                if not all(map(is_inert, arguments[position + 1 :])):
                    continue
                if is_strict or (name.startswith("java.") and refuses_none(name.removeprefix("java."), position)):
                    yield "args", position
