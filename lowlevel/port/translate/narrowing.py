"""What a condition proves about the variables in it: that one is not null, or lies within bounds."""

from __future__ import annotations

import re

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import assignments_to
from lowlevel.port.translate.context import Context, Proof
from lowlevel.port.translate.values import Value

_TRUE_FOR_NULL = ("Strings.isNullOrEmpty(", "StringUtils.isBlank(", "StringUtils.isEmpty(", "Objects.isNull(")
_TRUE_FOR_NO_NULL = ("StringUtils.isNotBlank(", "StringUtils.isNotEmpty(", "Objects.nonNull(")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_STEADY = re.compile(r"-?\d+L?|\w+(\.length|\.length\(\)|\.size\(\))?")


def assuming(ctx: Context, condition: Node, outcome: bool) -> Context:
    """The context in which the condition is known to have had this outcome."""
    return evolve(ctx, proofs=[*ctx.proofs, *proofs_of(ctx, condition, outcome)])


def proofs_of(ctx: Context, condition: Node, outcome: bool) -> list[Proof]:
    node = syntax.unwrap(condition)
    checked: list[Node] = []
    if node.type == "unary_expression":
        return proofs_of(ctx, syntax.child(node, "operand"), not outcome)
    if node.type == "binary_expression":
        left, right, symbol = (
            syntax.child(node, "left"),
            syntax.child(node, "right"),
            syntax.text(syntax.child(node, "operator")),
        )
        if symbol == ("&&" if outcome else "||"):
            return proofs_of(ctx, left, outcome) + proofs_of(ctx, right, outcome)
        symbol = symbol if outcome else _OPPOSITE.get(symbol, "")
        if symbol in _MIRRORED:
            return _compared(ctx, node, left, symbol, right) + _compared(ctx, node, right, _MIRRORED[symbol], left)
        if symbol == "!=" and "null_literal" in (left.type, right.type):
            sides = map(syntax.unwrap, (left, right))
            checked = [each.children[0] if each.type == "assignment_expression" else each for each in sides]
    elif node.type == "instanceof_expression" and outcome:
        checked = [syntax.child(node, "left")]
    elif node.type == "method_invocation" and syntax.text(node).startswith(
        _TRUE_FOR_NO_NULL if outcome else _TRUE_FOR_NULL
    ):
        checked = syntax.parts(syntax.child(node, "arguments"))
    return [Proof(name, ctx.variables[name], node) for name in map(syntax.text, checked) if name in ctx.variables]


def _compared(ctx: Context, node: Node, subject: Node, symbol: str, other: Node) -> list[Proof]:
    variable = ctx.variables.get(syntax.text(subject))
    if variable is None or not variable.value.type.is_integral or not _STEADY.fullmatch(syntax.text(other)):
        return []
    limit, (least, most) = ctx.expression(other), variable.value.span
    if not limit.type.is_integral:
        return []
    if symbol in ("<", "<="):
        return [Proof(syntax.text(subject), variable, node, (least, limit.span[1] - (symbol == "<")))]
    return [Proof(syntax.text(subject), variable, node, (limit.span[0] + (symbol == ">"), most))]


def as_proven(ctx: Context, value: Value, use: Node) -> Value:
    """A variable at one of its uses, with what the conditions before it have proved."""
    name = syntax.text(use)
    for proof in ctx.proofs:
        if proof.variable is ctx.variables[name] and _still_holds(proof, use, ctx.frame.outermost.node):
            value = evolve(value, traits=value.traits & ~Trait.NULL)
            if proof.bounds:
                least, most = max(proof.bounds[0], value.span[0]), min(proof.bounds[1], value.span[1])
                value = evolve(value, bounds=(least, max(least, most)))
    return value


def _still_holds(proof: Proof, use: Node, method: Node) -> bool:
    """Whether no assignment can run between the condition and the use."""
    since = proof.condition.end_byte
    loops = [each for each in syntax.ancestors(use) if each.type in syntax.LOOPS and each.start_byte > since]
    until = max([use.start_byte, *(each.end_byte for each in loops)])
    # The step of a `for` stands before its body, and runs after it.
    loop = proof.condition.parent
    while loop is not None and loop.type.endswith("_expression"):
        loop = loop.parent
    steps = loop.children_by_field_name("update") if loop and loop.type == "for_statement" else []
    changes = (each for each in assignments_to(proof.name, method) if each not in steps)
    return not any(since < each.end_byte <= until for each in changes)
