"""Arithmetic. Python's operator is used where it is sure to agree, and a helper from `java` elsewhere."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, call, code, mask
from lowlevel.port.semantics import numbers
from lowlevel.port.source.types import Type, promoted
from lowlevel.port.translate.conversions import BITS, renumber, wrapped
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


def arithmetic(symbol: str, left: Value, right: Value, *, accumulates: bool = False) -> Value:
    """`accumulates` says that the result is assigned to one of its own operands, as a hash is."""
    if not (left.type.is_number and right.type.is_number):
        raise Untranslatable(f"`{symbol}` between {left.type} and {right.type} is not translated")
    if symbol in ("<<", ">>", ">>>"):
        return _shift(symbol, renumber(left, promoted(left.type).name), renumber(right, promoted(right.type).name))
    kind = promoted(left.type, right.type)
    if kind.is_integral:
        return _integral(symbol, renumber(left, kind.name), renumber(right, kind.name), kind, accumulates)
    if kind.name == "float":
        left, right = renumber(left, "float"), renumber(right, "float")
    return renumber(_floating(symbol, as_number(left), as_number(right)), kind.name)


def as_number(value: Value) -> Value:
    return renumber(value, "int") if value.type.primitive == "char" else value


def _floating(symbol: str, left: Value, right: Value) -> Value:
    is_known = left.constant is not None and right.constant is not None
    known = _FLOATING[symbol](float(left.constant), float(right.constant)) if is_known else None
    if symbol == "%":
        result = call("java.fmod", left.code, right.code)
    elif symbol == "/":
        # Python's `/` gives a float as it is, so a cast that was there for that purpose can go.
        a, b = ((arguments_of(side.code, "float") or [side.code])[0] for side in (left, right))
        result = code("a / b", a=a, b=b) if right.constant else call("java.divide", a, b)
    else:
        result = code(f"a {symbol} b", a=left.code, b=right.code)
    return Value(result, Type("double"), constant=known)


def _integral(symbol: str, left: Value, right: Value, kind: Type, accumulates: bool) -> Value:
    is_known = left.constant is not None and right.constant is not None and (symbol not in "/%" or right.constant)
    exact = _EXACT[symbol](left.constant, right.constant) if is_known else None
    if symbol in "/%":
        agrees = _is_natural(left) and _is_natural(right)
        helper = call("java.div" if symbol == "/" else "java.rem", left.code, right.code)
        plain = code("a // b" if symbol == "/" else "a % b", a=left.code, b=right.code)
        return Value(plain if agrees else helper, kind, constant=exact)
    bits = BITS[kind.name]
    a, b = (arguments_of(side.code, f"java.int{bits}") for side in (left, right))
    result = code(f"a {symbol} b", a=a[0] if a else left.code, b=b[0] if b else right.code)
    if exact is not None and not (a or b):
        overflows = numbers.wrap(exact, bits) != exact
    else:
        is_large = any(abs(side.constant or 0) >= 1 << (bits - 2 if symbol != "*" else 31) for side in (left, right))
        grows = symbol == "*" and (bits == 32 or accumulates)
        overflows = bool(a or b or grows or (is_large and symbol in "+-*"))
    known = exact and numbers.wrap(exact, bits)
    return Value(wrapped(result, kind.name) if overflows else result, kind, constant=known)


def _shift(symbol: str, left: Value, right: Value) -> Value:
    bits = BITS[left.type.primitive]
    kind, steps = Type(left.type.primitive), right.constant
    is_small = steps is not None and 0 <= steps < bits
    count = right.code if is_small else code(f"a & {bits - 1}", a=right.code)
    if symbol == ">>>":
        result = code("(a & mask) >> b", a=left.code, mask=mask(bits), b=count)
        return Value(result if is_small and steps else wrapped(result, kind.name), kind)
    result = code(f"a {symbol} b", a=left.code, b=count)
    exact = _EXACT[symbol](left.constant, steps) if is_small and left.constant is not None else None
    fits = symbol == ">>" or (exact is not None and numbers.wrap(exact, bits) == exact)
    return Value(result if fits else wrapped(result, kind.name), kind, constant=exact and numbers.wrap(exact, bits))


def _is_natural(value: Value) -> bool:
    if value.constant is not None:
        return bool(value.constant >= 0)
    is_count = isinstance(value.code, ast.Call) and getattr(value.code.func, "attr", "") == "count"
    return is_count or arguments_of(value.code, "len", "java.length", "ord") is not None
