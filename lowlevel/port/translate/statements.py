"""The simple statements, and `if`."""

from __future__ import annotations

import ast

from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.comments import original_text
from lowlevel.port.python.tree import Block
from lowlevel.port.source import syntax
from lowlevel.port.translate.assignments import assignment
from lowlevel.port.translate.blocks import block, effect
from lowlevel.port.translate.branches import if_else
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.narrowing import proofs_of
from lowlevel.port.translate.switches import deliver

RULES = Rules()


@RULES.statement("expression_statement")
def _expression_statement(ctx: Context, node: Node) -> Block:
    inner = syntax.parts(node)[0]
    if inner.type == "switch_expression":
        return ctx.statement(inner)
    return (
        assignment(ctx, inner) if inner.type in ("assignment_expression", "update_expression") else effect(ctx, inner)
    )


@RULES.statement("return_statement")
def _return(ctx: Context, node: Node) -> Block:
    if ctx.returns is None:
        if not ctx.loops or not ctx.loops[-1].is_lambda:
            raise Untranslatable(
                "a `return` from a second constructor, or from a loop inside `forEach`, is not translated"
            )
        return [ast.Continue()]
    value = syntax.parts(node)
    return deliver(ctx, value[0], ctx.returns) if value else [ast.Return()]


@RULES.statement("if_statement")
def _if(ctx: Context, node: Node) -> Block:
    condition, consequence = syntax.child(node, "condition"), syntax.child(node, "consequence")
    alternative = node.child_by_field_name("alternative")
    lines = if_else(
        ctx, condition, lambda at: block(at, consequence), lambda at: block(at, alternative) if alternative else []
    )
    if syntax.always_jumps(consequence):
        ctx.proofs.extend(proofs_of(ctx, condition, False))
    return lines


@RULES.statement("assert_statement")
def _assert(ctx: Context, node: Node) -> Block:
    ctx.note(node, "Java skips an `assert` unless it is started with -ea, so this one is now a comment")
    ctx.unit.comments.within(node)
    return [original_text(node)]
