"""SLF4J logging, and Guava's preconditions."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.library.members import ANY, Members
from lowlevel.port.python.code import arguments_of, call, code, is_literal, negate
from lowlevel.port.source import syntax
from lowlevel.port.source.types import VOID
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.texts import interpolate, text_of
from lowlevel.port.translate.values import NOTHING, Call, Value

MEMBERS = Members()
_LEVELS = {"trace": "debug", "debug": "debug", "info": "info", "warn": "warning", "error": "error"}
_LEVELS |= {"fine": "debug", "warning": "warning", "severe": "error"}


@MEMBERS.handle(*(f"Logger.{level}" for level in _LEVELS), takes=(1, ANY))
def _log(ctx: Context, found: Call) -> Value:
    message, *values = found.arguments
    keywords = []
    if values and ctx.is_a(values[-1].type, "Throwable"):
        keywords = [ast.keyword("exc_info", values.pop().code)]
    arguments = [message.code, *(_spelled(ctx, each, found.node) for each in values)]
    if values and message.constant is not None and message.constant.count("{}") == len(values):
        arguments[0] = ast.Constant(message.constant.replace("%", "%%").replace("{}", "%s"))
    elif values:
        arguments.insert(0, ast.Constant(" ".join(["%s"] * len(arguments))))
    return Value(ast.Call(ast.Attribute(found.receiver.code, _LEVELS[found.name]), arguments, keywords), VOID)


def _spelled(ctx: Context, value: Value, node: Node) -> ast.expr:
    """An argument of a log, which calls `str` by itself."""
    text = text_of(ctx, value, syntax.child(node, "arguments") if node.type == "method_invocation" else node)
    return (arguments_of(text, "str") or [text])[0]


@MEMBERS.handle(
    "Preconditions::checkArgument", "Preconditions::checkState", "Verify::verify", "Validate::isTrue", takes=(1, ANY)
)
def _check(ctx: Context, found: Call) -> Value:
    test, *message = found.arguments
    error = "ValueError" if found.name in ("checkArgument", "isTrue") else "RuntimeError"
    arguments = [each.code for each in message]
    if len(message) > 1 and is_literal(message[0].code) and message[0].constant.count("%s") == len(message) - 1:
        head, *tails = message[0].constant.split("%s")
        filled = [
            piece
            for value, tail in zip(message[1:], tails, strict=True)
            for piece in ((text_of(ctx, value, syntax.child(found.node, "arguments")), ""), tail)
        ]
        arguments = [interpolate([head, *filled])]
    ctx.prelude.append(ast.If(negate(test.required().code), [ast.Raise(call(error, *arguments))], []))
    return NOTHING


@MEMBERS.handle("Preconditions::checkNotNull", "Objects::requireNonNull", takes=(1, ANY))
def _not_null(ctx: Context, found: Call) -> Value:
    value = found.arguments[0]
    result = code("java.require(*a)", a=[each.code for each in found.arguments[:2]])
    return evolve(value, code=result, traits=value.traits & ~Trait.NULL, slot=None)
