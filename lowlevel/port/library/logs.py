"""SLF4J logging, and Guava's preconditions."""

from __future__ import annotations

import ast

from attrs import evolve

from lowlevel.port.library.dispatch import handles
from lowlevel.port.python.code import call, code, negate, render_test
from lowlevel.port.source.types import VOID
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import is_literal
from lowlevel.port.translate.texts import interpolate
from lowlevel.port.translate.values import NOTHING, Call, Trait, Value

_LEVELS = {"trace": "debug", "debug": "debug", "info": "info", "warn": "warning", "error": "error"}


@handles(*(f"Logger.{level}" for level in _LEVELS))
def _log(ctx: Context, found: Call) -> Value:
    message, *values = found.arguments
    keywords = []
    if values and ctx.is_a(values[-1].type, "Throwable"):
        keywords = [ast.keyword("exc_info", values.pop().code)]
    arguments = [message.code, *(each.code for each in values)]
    if values and message.constant is not None and message.constant.count("{}") == len(values):
        arguments[0] = ast.Constant(message.constant.replace("%", "%%").replace("{}", "%s"))
    elif values:
        arguments.insert(0, ast.Constant(" ".join(["%s"] * len(arguments))))
    return Value(ast.Call(ast.Attribute(found.receiver.code, _LEVELS[found.name]), arguments, keywords), VOID)


@handles("Preconditions::checkArgument", "Preconditions::checkState", "Verify::verify", "Validate::isTrue")
def _check(ctx: Context, found: Call) -> Value:
    test, *message = found.arguments
    error = "ValueError" if found.name in ("checkArgument", "isTrue") else "RuntimeError"
    arguments = [each.code for each in message]
    if len(message) > 1 and is_literal(message[0].code) and message[0].constant.count("%s") == len(message) - 1:
        head, *tails = message[0].constant.split("%s")
        filled = [
            piece
            for value, tail in zip(arguments[1:], tails, strict=True)
            for piece in ((call("str", value), ""), tail)
        ]
        arguments = [interpolate([head, *filled])]
    ctx.prelude.extend([f"if {render_test(negate(test.code))}:", f"    raise {ctx.show(call(error, *arguments))}"])
    return NOTHING


@handles("Preconditions::checkNotNull", "Objects::requireNonNull")
def _not_null(ctx: Context, found: Call) -> Value:
    value = found.arguments[0]
    result = code("java.require(*a)", a=[each.code for each in found.arguments[:2]])
    return evolve(value, code=result, traits=value.traits & ~Trait.NULL, slot=None)
