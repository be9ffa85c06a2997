"""Both forms of `switch`. Python's `match` does not fall through and has no `break`, so both are written out."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import pairwise

from attrs import define, evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import union
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, code, is_literal
from lowlevel.port.python.tree import Block, assign, function_def
from lowlevel.port.source import syntax
from lowlevel.port.source.types import INFERRED, VOID, Type, promoted
from lowlevel.port.translate.blocks import body_of, sequence, statements_in, with_globals
from lowlevel.port.translate.branches import if_else
from lowlevel.port.translate.context import Context, Rules, Sink
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.names import read_field
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.values import Value

RULES = Rules()


@define
class _Case:
    labels: list[Node]
    is_default: bool
    comments: list[Node]
    body: list[Node]


def deliver(ctx: Context, node: Node, sink: Sink) -> Block:
    """Sends the value of an expression to the sink. Each case of a `switch` sends its own."""
    node = syntax.unwrap(node)
    if node.type == "switch_expression":
        return _switch(evolve(ctx, yields=sink), node, sink)
    return sink.take(ctx, convert(ctx, node, sink.type))


@RULES.statement("switch_expression")
def _switch_statement(ctx: Context, node: Node) -> Block:
    return _switch(ctx, node, None)


@RULES.expression("switch_expression")
def _switch_value(ctx: Context, node: Node, expected: Type | None) -> Value:
    """In the middle of an expression, a `switch` becomes a function, so that it still runs in its turn."""
    results: list[Value] = []

    def take(at: Context, value: Value) -> Block:
        results.append(value)
        return [ast.Return(value.code)]

    name = ctx.fresh_name("choose")
    inner = evolve(ctx.block(), frame=ctx.frame.nested(node, runs_now=True), prelude=[], loops=())
    lines = with_globals(inner, deliver(inner, node, Sink(expected or INFERRED, take, leaves=True)))
    kind, traits = common_type(ctx, [each.type for each in results], expected), union(each.traits for each in results)
    if len({each.type.primitive for each in results if each.type.is_number}) > 1:
        return _switch_value(ctx, node, promoted(*(each.type for each in results)))
    ctx.prelude.append(function_def(name, [], hint(ctx, kind, traits), [*inner.prelude, *lines]))
    return Value(call(name), kind, traits)


@RULES.statement("yield_statement")
def _yield(ctx: Context, node: Node) -> Block:
    if ctx.yields is None:
        raise Untranslatable("this `yield` is not translated")
    return deliver(ctx, syntax.parts(node)[0], ctx.yields)


def _switch(ctx: Context, node: Node, sink: Sink | None) -> Block:
    subject = ctx.expression(syntax.child(node, "condition")).required()
    shared = ctx.block()
    arms = []
    for case in sorted(_cases(syntax.child(node, "body")), key=lambda each: each.is_default):
        labels = [] if case.is_default else [_label(ctx, each, subject.type) for each in case.labels]
        arms.append((labels, ctx.unit.comments.take(*case.comments) + _arm(shared, case.body, sink)))
    arms = [(labels, body) for labels, body in arms if labels or body]
    if arms and all(is_literal(each) or isinstance(each, ast.Attribute) for labels, _ in arms for each in labels):
        return [ast.Match(subject.code, [ast.match_case(_pattern(labels), None, body) for labels, body in arms])]
    # A bare name in a `case` would capture the subject instead of being compared with it.
    name = subject.code if isinstance(subject.code, ast.Name) else atom(ctx.fresh_name("selector"))
    chain: Block = []
    for labels, body in reversed(arms):
        test = code("a == b", a=name, b=labels[0]) if len(labels) == 1 else code("a in b", a=name, b=ast.Tuple(labels))
        chain = [ast.If(test, body, chain)] if labels else body
    return [assign(name, subject.code)] * (name is not subject.code) + chain


def _pattern(labels: list[ast.expr]) -> ast.pattern:
    return ast.MatchOr([ast.MatchValue(each) for each in labels]) if labels else ast.MatchAs()


def _cases(body: Node) -> list[_Case]:
    """Each run of labels with all the statements that it may run, those it falls into included."""
    cases: list[_Case] = []
    for node in body.named_children:
        if not cases or (node.type not in syntax.COMMENTS and _has_code(cases[-1].body)):
            cases.append(_Case([], False, [], []))
        case = cases[-1]
        for part in [node] if node.type in syntax.COMMENTS else node.named_children:
            if part.type == "switch_label":
                case.labels += syntax.parts(part)
                case.is_default |= "default" in (syntax.text(word) for word in part.children)
            elif part.type in syntax.COMMENTS and not _has_code(case.body):
                case.comments.append(part)
            else:
                case.body.append(part)
    if not syntax.parts(body, "switch_rule"):
        for case, following in reversed(list(pairwise(cases))):
            if not any(map(syntax.always_jumps, case.body)):
                case.body = case.body + following.body
    return [case for case in cases if case.labels or case.is_default]


def _has_code(nodes: list[Node]) -> bool:
    return any(node.type not in syntax.COMMENTS for node in nodes)


def _label(ctx: Context, node: Node, subject: Type) -> ast.expr:
    if node.type in ("pattern", "guard"):
        raise Untranslatable("a `switch` on patterns is not translated")
    if ctx.is_a(subject, "Enum") and node.type == "identifier":
        cls, name = ctx.program.class_of(subject), syntax.text(node)
        value = (
            read_field(ctx, cls.fields[name], None)
            if cls and name in cls.fields
            else ctx.unit.library.constant(subject, name)
        )
        if value is None:
            raise Untranslatable(f"{subject} has no {name}")
        return value.code
    value = coerce(ctx, ctx.expression(node), subject)
    if value.constant is not None and not isinstance(value.code, ast.Name | ast.Attribute):
        return ast.Constant(value.constant)
    return value.code


def _arm(ctx: Context, body: list[Node], sink: Sink | None) -> Block:
    code = [node for node in body if node.type not in syntax.COMMENTS]
    is_rule = bool(code) and code[0].parent is not None and code[0].parent.type == "switch_rule"
    if sink is not None and sink.type != VOID and is_rule and code[0].type == "expression_statement":
        return sequence(ctx, body, lambda at, node: body_of(evolve(at, returns=sink), syntax.parts(node)[0]))
    return _until_exit(evolve(ctx, proofs=list(ctx.proofs)), body, sink)


def _until_exit(ctx: Context, nodes: Sequence[Node], sink: Sink | None) -> Block:
    """The statements up to the `break` or `yield`. One inside an `if` turns all that follows into its `else`."""
    index = next((index for index, node in enumerate(nodes) if _exits(node, sink)), len(nodes))
    lines, rest = sequence(ctx, nodes[:index]), nodes[index + 1 :]
    if index == len(nodes):
        return lines
    node = nodes[index]
    if node.type in ("break_statement", "yield_statement"):
        comments = [each for each in rest if each.type in syntax.COMMENTS and each.start_byte > node.start_byte][:1]
        return lines + sequence(ctx, [node] * (node.type == "yield_statement") + comments)
    if node.type == "block":
        return lines + _until_exit(ctx, _followed(node, rest), sink)
    if node.type != "if_statement":
        raise Untranslatable(f"leaving a `switch` from inside a {node.type.replace('_', ' ')} is not translated")
    then, otherwise = (_followed(node.child_by_field_name(field), rest) for field in ("consequence", "alternative"))
    return lines + if_else(
        ctx,
        syntax.child(node, "condition"),
        lambda at: _until_exit(at.block(), then, sink),
        lambda at: _until_exit(at.block(), otherwise, sink),
    )


def _followed(branch: Node | None, rest: Sequence[Node]) -> list[Node]:
    if branch is None:
        return list(rest)
    return [*statements_in(branch), *([] if syntax.always_jumps(branch) else rest)]


def _exits(node: Node, sink: Sink | None) -> bool:
    """Whether the statement may leave the `switch` in a way that Python has no statement for."""
    if sink is None:
        found = syntax.walk(node, skip=(*syntax.LOOPS, *syntax.FUNCTIONS, "switch_expression"))
        return any(each.type == "break_statement" and not syntax.parts(each) for each in found)
    found = syntax.walk(
        node, skip=(*syntax.FUNCTIONS, "yield_statement", "variable_declarator", "assignment_expression")
    )
    return not sink.leaves and any(each.type == "yield_statement" for each in found)
