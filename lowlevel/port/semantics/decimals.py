"""`BigDecimal`."""

from __future__ import annotations

import decimal
import math
import re
from decimal import Context, Decimal
from fractions import Fraction

from lowlevel.port.semantics.numbers import EXACT, NumberFormatError


def parse_decimal(text: str) -> Decimal:
    """`new BigDecimal(text)`, which takes no spaces, underscores or NaN."""
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text):
        raise NumberFormatError(f'For input string: "{text}"')
    return Decimal(text) or Decimal(text).copy_abs()


def multiply(first: Decimal, second: Decimal) -> Decimal:
    """The exact product. BigDecimal has no negative zero."""
    return EXACT.plus(EXACT.multiply(first, second))


def set_scale(number: Decimal | Fraction, scale: int, rounding: str) -> Decimal:
    """The number rounded to so many decimal places."""
    tenths, rest = divmod(abs(Fraction(number)) * Fraction(10) ** (scale + 1), 1)
    # One more digit stands for all that follow, so that the number is rounded only once.
    digits = Decimal(f"{'-' * (number < 0)}{tenths}{int(rest > 0)}E{-scale - 2}")
    return EXACT.plus(digits.quantize(Decimal(1).scaleb(-scale), rounding, EXACT))


def divide_decimals(dividend: Decimal, divisor: Decimal, scale: int, rounding: str) -> Decimal:
    """The quotient rounded to so many decimal places."""
    return set_scale(Fraction(dividend) / Fraction(divisor), scale, rounding)


def divide_exactly(dividend: Decimal, divisor: Decimal) -> Decimal:
    """`divide` with no rounding mode, which throws if the quotient does not end."""
    context = Context(
        prec=len(str(dividend)) + 4 * len(str(divisor)),
        traps=[decimal.Inexact, decimal.DivisionByZero, decimal.InvalidOperation],
    )
    return EXACT.plus(context.divide(dividend, divisor))


def scale_of(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def move_point(number: Decimal, places: int) -> Decimal:
    """`movePointRight`, whose result never has an exponent."""
    moved = EXACT.scaleb(number, places)
    return moved if scale_of(moved) >= 0 else EXACT.quantize(moved, 1)


def divide_to_scale(dividend: Decimal, divisor: Decimal, rounding: str) -> Decimal:
    """The quotient rounded to as many places as the dividend has."""
    return divide_decimals(dividend, divisor, scale_of(dividend), rounding)


def decimal_of(number: float) -> Decimal:
    """`new BigDecimal(double)`, which takes no NaN or infinity."""
    if not math.isfinite(number):
        raise NumberFormatError("Infinite or NaN")
    return Decimal(number or 0)
