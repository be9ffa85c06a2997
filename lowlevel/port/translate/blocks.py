"""Runs of statements, with the comments and the blank lines between them."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from lowlevel.port.python.code import arguments_of, atom, call, dotted
from lowlevel.port.python.comments import follows_code
from lowlevel.port.python.tree import Blank, Block, assign
from lowlevel.port.source import syntax
from lowlevel.port.source.types import VOID
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import convert

RULES = Rules()
_STEPPING = re.compile(r"next|java\.(read_line|poll_\w+|remove_\w+)|.*\.(pop|add|next_entry|read|find)")
_STEPPING_OR_OWN = re.compile(_STEPPING.pattern + r"|(?!(len|str|ord|chr|min|max|abs)$)\w+|self\..*")


def sequence(
    ctx: Context, nodes: Sequence[Node], translate: Callable[[Context, Node], Block] = Context.statement
) -> Block:
    body: Block = []
    previous: Node | None = None
    for node in nodes:
        if node.type in syntax.COMMENTS:
            added = ctx.unit.comments.take(node, trails=bool(body) and follows_code(node))
        else:
            added = [] if node in ctx.unit.moved else translate(ctx, node)
        is_next = previous is not None and previous == node.prev_named_sibling
        if added and body and is_next and previous and syntax.line(node) > syntax.last_line(previous) + 1:
            body.append(Blank())
        body += added
        previous = node
    return body


def statements_in(node: Node) -> list[Node]:
    return node.named_children if node.type in ("block", "constructor_body") else [node] * (node.type != ";")


@RULES.statement("block")
def block(ctx: Context, node: Node) -> Block:
    """The body of a compound statement, which has braces or is a single statement."""
    return sequence(ctx.block(), statements_in(node))


def body_of(ctx: Context, body: Node) -> Block:
    """The statements of a lambda, whose body may be one expression."""
    if body.type == "block":
        return block(ctx, body)
    sink = ctx.returns
    if sink is None or sink.type == VOID:
        return ctx.guarded(body, lambda at: effect(at, body))
    return ctx.guarded(body, lambda at: sink.take(at, convert(at, body, sink.type)))


def effect(ctx: Context, node: Node) -> Block:
    """An expression whose value is thrown away."""
    if node.type in ("assignment_expression", "update_expression"):
        return ctx.statement(node)
    value = ctx.expression(node, VOID)
    match value.code:
        case ast.Constant():
            return []
        case ast.Call(func=ast.Attribute(value=container, attr="__setitem__"), args=[key, item]):
            return store(ctx, container, key, item)
        case ast.Call(func=ast.Name(id="setattr"), args=[owner, ast.Constant(value=str(name)), item]):
            return [assign(ast.Attribute(owner, name), item)]
    return [ast.Expr(value.code)]


def store(ctx: Context, container: ast.expr, key: ast.expr, item: ast.expr) -> Block:
    """`container[key] = item`. Java works out the key first, and Python the item."""
    key_first = _has_effect(key, _STEPPING_OR_OWN) or (
        _has_effect(item, _STEPPING) and not isinstance(key, ast.Constant)
    )
    if key_first and not isinstance(item, ast.Constant):
        name = ctx.fresh_name("position")
        # Java checks the position only once it has the item.
        checked = arguments_of(key, "java.index")
        place = call("java.index", atom(name)) if checked else atom(name)
        return [assign(name, checked[0] if checked else key), assign(ast.Subscript(container, place), item)]
    return [assign(ast.Subscript(container, key), item)]


def _has_effect(expression: ast.expr, callees: re.Pattern[str]) -> bool:
    nodes = list(ast.walk(expression))
    called = (dotted(node.func) for node in nodes if isinstance(node, ast.Call))
    return any(isinstance(node, ast.NamedExpr) for node in nodes) or any(map(callees.fullmatch, called))


def with_globals(ctx: Context, body: Block) -> Block:
    scopes = ((ast.Global, ctx.frame.globals), (ast.Nonlocal, ctx.frame.nonlocals))
    return [*(kind(sorted(names)) for kind, names in scopes if names), *body]
