"""The members of `Math`, the boxed numbers and `BigDecimal` that depend on what is known about their arguments."""

from __future__ import annotations

import ast
import re

from lowlevel.port.analysis.bounds import of_operation
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import call, code, is_literal
from lowlevel.port.semantics.strings import to_string
from lowlevel.port.source.types import LONG, STRING, Type, promoted
from lowlevel.port.translate.arithmetic import arithmetic, narrowed
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import renumber
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()


def _whole(found: Call) -> tuple[Type, list[Value]] | None:
    """The type in which the call works and its arguments in that type, if they are whole numbers."""
    if not all(each.type.is_integral for each in found.arguments):
        return None
    kind = promoted(*(each.type for each in found.arguments), *[LONG] * (found.receiver.type.name == "Long"))
    return kind, [renumber(each.required(), kind.name) for each in found.arguments]


@MEMBERS.handle("Math::abs", takes=1)
def _abs(ctx: Context, found: Call) -> Value | None:
    if not (whole := _whole(found)):
        return None
    kind, (number,) = whole
    return narrowed(call("abs", number.code), kind, (0, max(map(abs, number.span))))


@MEMBERS.handle(*(f"{owner}::{name}" for owner in ("Math", "Integer", "Long") for name in ("min", "max")), takes=2)
def _extreme(ctx: Context, found: Call) -> Value | None:
    if not (whole := _whole(found)):
        return None
    (kind, (first, second)), pick = whole, min if found.name == "min" else max
    bounds = pick(first.span[0], second.span[0]), pick(first.span[1], second.span[1])
    return Value(call(found.name, first.code, second.code), kind, bounds=bounds)


@MEMBERS.handle("Integer::sum", "Long::sum", takes=2)
def _sum(ctx: Context, found: Call) -> Value | None:
    return arithmetic("+", *whole[1]) if (whole := _whole(found)) else None


@MEMBERS.handle("Math::floorDiv", "Math::floorMod", takes=2)
def _floored(ctx: Context, found: Call) -> Value | None:
    if not (whole := _whole(found)):
        return None
    kind, (first, second) = whole
    if found.name == "floorDiv":
        bounds = None if second.span[0] > 0 else of_operation("/", first.span, second.span)
        return narrowed(code("a // b", a=first.code, b=second.code), kind, bounds)
    bounds = (0, second.span[1] - 1) if second.span[0] > 0 else None
    return Value(
        code("a % b", a=first.code, b=second.code),
        promoted(found.arguments[1].type) if kind == LONG else kind,
        bounds=bounds,
    )


@MEMBERS.handle("BigDecimal::new", "BigDecimal::valueOf", takes=1)
def _decimal(ctx: Context, found: Call) -> Value | None:
    """A literal is read now, so that the port needs no helper for it."""
    given = found.arguments[0]
    is_double = found.name == "valueOf" and given.type.name == "double" and is_literal(given.code)
    text = to_string(given.constant) if is_double else given.constant if given.type == STRING else ""
    if not re.fullmatch(r"(-(?=.*[1-9]))?\d+(\.\d+)?", text or ""):
        return None
    return Value(call("Decimal", ast.Constant(text) if is_double else given.code), found.receiver.type)
