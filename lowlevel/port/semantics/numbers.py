"""Java's arithmetic."""

from __future__ import annotations

import contextlib
import math
import re
import struct
from collections.abc import Callable
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from typing import Any

INT_MIN = -(2**31)
INT_MAX = 2**31 - 1
LONG_MIN = -(2**63)
LONG_MAX = 2**63 - 1
# BigDecimal never rounds a sum or a product, where Python's default context keeps 28 digits.
EXACT = Context(prec=MAX_PREC)


class NumberFormatError(ValueError):
    """The text is not a number."""


class _OfNumbers(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


class Number(metaclass=_OfNumbers):
    """For `instanceof Number`, which a boolean is not."""


def div(dividend: int, divisor: int) -> int:
    """Integer `/`, which rounds towards zero where `//` rounds down."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def rem(dividend: int, divisor: int) -> int:
    """Integer `%`, which takes the sign of the dividend."""
    return dividend - divisor * div(dividend, divisor)


def divide(dividend: float, divisor: float) -> float:
    """Floating-point `/`, which gives infinity or NaN for a zero divisor."""
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


def fmod(dividend: float, divisor: float) -> float:
    """Floating-point `%`."""
    return math.fmod(dividend, divisor) if math.isfinite(dividend) & (abs(divisor) > 0) else math.nan


def wrap(number: int, bits: int) -> int:
    """The number as a signed integer of so many bits holds it."""
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def int32(number: int) -> int:
    """The number after an `int` has overflowed."""
    return wrap(number, 32)


def int64(number: int) -> int:
    """The number after a `long` has overflowed."""
    return wrap(number, 64)


def float32(number: float) -> float:
    """The nearest number that a `float` holds."""
    if isinstance(number, int) and abs(number) > 2**53:
        # One bit stands for all that a double would lose, so that the number is rounded only once.
        number = math.copysign(abs(number) >> 12 << 12 | 2048 * (number % 4096 > 0), number)
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def to_int(number: float) -> int:
    """The cast `(int)`, which stops at the type's limits and makes NaN zero."""
    return 0 if math.isnan(number) else int(max(INT_MIN, min(INT_MAX, number)))


def to_long(number: float) -> int:
    """The cast `(long)`, which stops at the type's limits and makes NaN zero."""
    return 0 if math.isnan(number) else int(max(LONG_MIN, min(LONG_MAX, number)))


def whole(number: float | Decimal, bits: int) -> int:
    """`Number.intValue` and `longValue`: a double stops at the type's limits, and any other number wraps."""
    if isinstance(number, float):
        return to_int(number) if bits == 32 else to_long(number)
    return wrap(int(number), bits)


def round_half_up(number: float) -> int:
    """`Math.round`, which takes a half upwards where `round` takes it to the even neighbour."""
    return to_long(math.floor(Fraction(number) + Fraction(1, 2)) if math.isfinite(number) else number)


def floor(number: float) -> float:
    """`Math.floor`, which gives a double."""
    return math.copysign(math.floor(number), number) if math.isfinite(number) else number


def ceil(number: float) -> float:
    """`Math.ceil`, which gives a double."""
    return -floor(-number)


def sqrt(number: float) -> float:
    """`Math.sqrt`, which gives NaN for a negative number."""
    return math.sqrt(number) if number >= 0 else math.nan


def log(number: float) -> float:
    """`Math.log`, which gives minus infinity for zero and NaN below it."""
    return math.log(number) if number > 0 else -math.inf if number == 0 else math.nan


def log10(number: float) -> float:
    """`Math.log10`, which gives minus infinity for zero and NaN below it."""
    return math.log10(number) if number > 0 else log(number)


def asin(number: float) -> float:
    """`Math.asin`, which gives NaN outside -1 to 1."""
    return math.asin(number) if abs(number) <= 1 else math.nan


def acos(number: float) -> float:
    """`Math.acos`, which gives NaN outside -1 to 1."""
    return math.acos(number) if abs(number) <= 1 else math.nan


def of_angle(function: Callable[[float], float], angle: float) -> float:
    """`Math.sin`, `cos` or `tan`, which give NaN for infinity."""
    return function(angle) if math.isfinite(angle) else math.nan


def signum(number: float) -> float:
    return math.copysign(1.0, number) if abs(number) > 0 else float(number)


def rint(number: float) -> float:
    """`Math.rint`, which gives a double."""
    return math.copysign(round(number), number) if math.isfinite(number) else number


def exp(number: float) -> float:
    """`Math.exp`, which overflows to infinity."""
    try:
        return math.exp(number)
    except OverflowError:
        return math.inf


def power(base: float, exponent: float) -> float:
    """`Math.pow`, which gives infinity or NaN where `math.pow` raises."""
    if (abs(base) == 1 and math.isinf(exponent)) or math.isnan(exponent):
        return math.nan
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base if exponent % 2 == 1 else 1)


def fmax(first: float, second: float) -> float:
    """`Math.max` of doubles, which is NaN if either is."""
    if math.isnan(first) | math.isnan(second):
        return math.nan
    return max(first, second, key=lambda each: (each, math.copysign(1, each)))


def fmin(first: float, second: float) -> float:
    """`Math.min` of doubles, which is NaN if either is."""
    return -fmax(-first, -second)


def compare(first: float | Decimal, second: float | Decimal) -> int:
    """-1, 0 or 1."""
    return (first > second) - (first < second)


def parse_int(text: str | None, bits: int = 32, radix: int = 10) -> int:
    """`Integer.parseInt`, which takes no spaces or underscores and nothing out of range."""
    digit = rf"[\d{'abcdefghijklmnopqrstuvwxyz'[: max(radix - 10, 0)]}]"
    if text is not None and re.fullmatch(rf"(?i)[+-]?{digit}+", text):
        with contextlib.suppress(ValueError):
            if wrap(number := int(text, radix), bits) == number:
                return number
    raise NumberFormatError(f'For input string: "{text}"')


def parse_double(text: str) -> float:
    """`Double.parseDouble`, which takes `1.5f` but not `nan` or `1_0`."""
    decimal, hexadecimal = (
        r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?",
        r"0[xX](?=\.?\w)[\da-fA-F]*\.?[\da-fA-F]*[pP][+-]?\d+",
    )
    found = re.fullmatch(rf"[\0- ]*([+-]?)(?:(NaN|Infinity)|(?:({decimal})|({hexadecimal}))[fFdD]?)[\0- ]*", text, re.A)
    if found is None:
        raise NumberFormatError(f'For input string: "{text}"')
    return float.fromhex(found[1] + found[4]) if found[4] else float(found[1] + (found[2] or found[3]))


def compare_doubles(first: float, second: float) -> int:
    """`Double.compare`, in which -0.0 is below 0.0 and NaN is above all."""
    mine, its = (
        (True, 0.0, 0.0) if math.isnan(each) else (False, each, math.copysign(1, each)) for each in (first, second)
    )
    return (mine > its) - (mine < its)


def same_number(first: Any, second: Any) -> bool:
    """`equals`, to which NaN is itself, and 0.0 and -0.0 differ, as do 1.0 and 1.00."""
    return repr(first) == repr(second)


def exact(number: int, bits: int) -> int:
    """`Math.addExact` and its like, which throw where the plain operator overflows."""
    if wrap(number, bits) != number:
        raise OverflowError("integer overflow")
    return number


class Counter:
    """An `AtomicInteger` or `AtomicLong`, as a number that a lambda can change."""

    def __init__(self, value: int = 0, *, bits: int = 32) -> None:
        self.value, self._bits = value, bits

    def set(self, value: int) -> None:
        self.value = value

    def add(self, amount: int) -> int:
        self.value = wrap(self.value + amount, self._bits)
        return self.value

    def step(self, amount: int) -> int:
        """Adds, and gives the value from before."""
        before = self.value
        self.add(amount)
        return before
