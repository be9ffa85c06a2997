"""Python statements as `ast` trees, with nodes of our own for what `ast` leaves out: comments and blank lines."""

from __future__ import annotations

import ast
from collections.abc import Sequence

Block = list[ast.stmt]


class Comment(ast.stmt):
    lines: list[str]
    # True if it goes at the end of the line before.
    trails: bool = False
    # Where the Java has it. If an expression carries the same comment and has room for it, it is printed only there.
    place: int | None = None


class Blank(ast.stmt):
    """An empty line."""


class Docstring(ast.stmt):
    text: str


def comment(text: str, *, trails: bool = False, place: int | None = None) -> Comment:
    made = Comment()
    made.lines = [f"# {line}".rstrip() for line in text.replace("\0", "").split("\n")]
    made.trails, made.place = trails, place
    return made


def docstring(text: str) -> Docstring:
    made = Docstring()
    made.text = text
    return made


def assign(target: ast.expr | str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(target) if isinstance(target, str) else target], value, lineno=0)


def for_loop(target: ast.expr, items: ast.expr, body: Block) -> ast.stmt:
    return ast.For(target, items, body, [], lineno=0)


def parameters_of(
    plain: Sequence[ast.arg], defaults: Sequence[ast.expr] = (), rest: ast.arg | None = None
) -> ast.arguments:
    return ast.arguments([], list(plain), rest, [], [], None, list(defaults))


def function_def(
    name: str,
    parameters: ast.arguments | Sequence[ast.arg],
    result: ast.expr | None,
    body: Block,
    decorators: Sequence[ast.expr] = (),
) -> ast.stmt:
    arguments = parameters if isinstance(parameters, ast.arguments) else parameters_of(parameters)
    return ast.FunctionDef(name, arguments, body, list(decorators), result, lineno=0)


def raising(name: str, body: Block, *parameters: str) -> ast.stmt:
    """A function that stands in for something that was refused."""
    return function_def(name, [ast.arg(each) for each in parameters], ast.Name("NoReturn"), body)


def has_code(block: Block) -> bool:
    return any(not isinstance(each, Comment | Blank) for each in block)
