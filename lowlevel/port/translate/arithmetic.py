"""Arithmetic. Python's operator is used where it is sure to agree, and a helper from `java` elsewhere."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from lowlevel.port.analysis.bounds import BITS, Bounds, fits, of_operation
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, call, code, is_inert, mask
from lowlevel.port.semantics import numbers
from lowlevel.port.source.types import Type, promoted
from lowlevel.port.translate.conversions import renumber, wrapped
from lowlevel.port.translate.values import Value

_EXACT: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": numbers.div,
    "%": numbers.rem,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_FLOATING = {**_EXACT, "/": numbers.divide, "%": numbers.fmod}


def arithmetic(symbol: str, left: Value, right: Value) -> Value:
    if not (left.type.is_number and right.type.is_number):
        raise Untranslatable(f"`{symbol}` between {left.type} and {right.type} is not translated")
    left = unboxed_first(left, right)
    if symbol in ("<<", ">>", ">>>"):
        return _shift(symbol, renumber(left, promoted(left.type).name), renumber(right, promoted(right.type).name))
    kind = promoted(left.type, right.type)
    if kind.is_integral:
        return _integral(symbol, renumber(left, kind.name), renumber(right, kind.name), kind)
    if kind.name == "float":
        left, right = renumber(left, "float"), renumber(right, "float")
    return renumber(_floating(symbol, as_number(left), as_number(right)), kind.name)


def unboxed_first(left: Value, right: Value) -> Value:
    """The left operand. Java fails on a null there before it works out the right one, and Python afterwards."""
    return left if is_inert(right.code) else left.required()


def as_number(value: Value) -> Value:
    return renumber(value, "int") if value.type.primitive == "char" else value


def _is_exact_as_double(value: Value) -> bool:
    return max(map(abs, value.span)) <= 2**53


def as_double(value: Value) -> Value:
    """A number beside a double. Python would compare a large long exactly, where Java rounds it first."""
    return renumber(value, "double") if value.type.is_integral and not _is_exact_as_double(value) else value


def narrowed(exact: ast.expr, kind: Type, bounds: Bounds | None, known: int | None = None) -> Value:
    """The exact result of an operation, wrapped if its type may not hold it."""
    bounds = bounds if known is None else (known, known)
    if bounds is None or fits(bounds, kind.name):
        return Value(exact, kind, constant=known, bounds=bounds)
    return Value(wrapped(exact, kind.name), kind, constant=known and numbers.wrap(known, BITS[kind.name]))


def _floating(symbol: str, left: Value, right: Value) -> Value:
    is_known = left.constant is not None and right.constant is not None
    known = _FLOATING[symbol](float(left.constant), float(right.constant)) if is_known else None
    if symbol == "%":
        result = call("java.fmod", left.code, right.code)
    elif symbol == "/":
        # Python's `/` gives a float as it is, so a cast that was there for that purpose can go.
        a, b = (_without_cast(side) for side in (left, right))
        result = code("a / b", a=a, b=b) if right.constant else call("java.divide", a, b)
    else:
        result = code(f"a {symbol} b", a=left.code, b=right.code)
    return Value(result, Type("double"), constant=known)


def _without_cast(value: Value) -> ast.expr:
    """`bounds` on a double says that it was cast from a whole number."""
    is_small = value.bounds is not None and max(map(abs, value.bounds)) <= 2**53
    return (arguments_of(value.code, "float") or [value.code])[0] if is_small else as_double(value).code


def _integral(symbol: str, left: Value, right: Value, kind: Type) -> Value:
    is_known = left.constant is not None and right.constant is not None and (symbol not in "/%" or right.constant)
    exact = _EXACT[symbol](left.constant, right.constant) if is_known else None
    bounds = of_operation(symbol, left.span, right.span)
    if symbol in "/%":
        agrees = left.span[0] >= 0 and right.span[0] >= 0
        helper = call("java.div" if symbol == "/" else "java.rem", left.code, right.code)
        plain = code("a // b" if symbol == "/" else "a % b", a=left.code, b=right.code)
        if symbol == "/" and not right.span[0] <= -1 <= right.span[1] and bounds and not fits(bounds, kind.name):
            # Only the smallest number, divided by -1, overflows.
            bounds = None
        return narrowed(plain if agrees else helper, kind, bounds, exact)
    a, b = left.code, right.code
    if exact is None and bounds and not fits(bounds, kind.name):
        # Wrapping once, at the end, gives the same.
        a, b = ((arguments_of(side, f"java.int{BITS[kind.name]}") or [side])[0] for side in (a, b))
    return narrowed(code(f"a {symbol} b", a=a, b=b), kind, bounds, exact)


def _shift(symbol: str, left: Value, right: Value) -> Value:
    kind, bits = Type(left.type.primitive), BITS[left.type.primitive]
    is_small = right.span[0] >= 0 and right.span[1] < bits
    count = right.code if is_small else code(f"a & {bits - 1}", a=right.code)
    fewest, most = right.span if is_small else (0, bits - 1)
    number, (least, greatest), known = left.code, left.span, left.constant
    if symbol == ">>>" and least < 0:
        number, least, greatest = code("a & mask", a=number, mask=mask(bits)), 0, (1 << bits) - 1
        known = known and known & greatest
    shift = _EXACT[symbol[:2]]
    ends = [shift(end, steps) for end in (least, greatest) for steps in (fewest, most)]
    exact = None if known is None or right.constant is None else shift(known, right.constant & (bits - 1))
    return narrowed(code(f"a {symbol[:2]} b", a=number, b=count), kind, (min(ends), max(ends)), exact)
