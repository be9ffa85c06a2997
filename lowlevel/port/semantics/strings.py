"""Java's strings, which count UTF-16 units and spell other values in their own way."""

from __future__ import annotations

import datetime
import enum
import math
import re
from collections.abc import Iterable, Mapping, Set, ValuesView
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from lowlevel.port.semantics.decimals import parse_decimal
from lowlevel.port.semantics.numbers import EXACT, float32, int32
from lowlevel.port.semantics.objects import index

_WHITESPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2028\u2029\u205f\u3000" + "".join(
    chr(point) for point in range(0x2000, 0x200B) if point != 0x2007
)
_SPECIFIER = re.compile(r"%(?:(\d+)\$)?([-+0,]*)(\d*)(?:\.(\d+))?(.?)")


def to_string(value: object) -> str:
    """The value as Java's `+` spells it: `null`, `true`, `1.0E7`, `[a, b]`."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return _double_to_string(value)
    if isinstance(value, enum.Enum) and type(value).__str__ is enum.Enum.__str__:
        return value.name
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_string(key)}={to_string(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | Set | ValuesView):
        return "[" + ", ".join(map(to_string, value)) + "]"
    if isinstance(value, tuple):
        return "[" + ",".join(map(to_string, value)) + "]"
    if isinstance(value, datetime.datetime):
        return f"{value.date()} {value:%H:%M:%S}.{f'{value.microsecond:06}'.rstrip('0') or '0'}"
    return str(value)


def _double_to_string(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, exponent = f"{Decimal(repr(number)).normalize():E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


def float_text(number: float | None) -> str:
    """A `float` with the fewest digits that tell it from its neighbours."""
    if number is None or not math.isfinite(number):
        return to_string(number)
    shortened = (float(f"{number:.{places}e}") for places in range(1, 9))
    return to_string(next((each for each in shortened if float32(each) == number), number))


def to_decimal(number: float) -> Decimal:
    """`BigDecimal.valueOf`, which takes the digits that Java prints."""
    return parse_decimal(_double_to_string(number))


def fixed(number: float | Decimal | None, places: int) -> str:
    """`%.2f`, which rounds a half away from zero where Python's format goes by the binary value."""
    if number is None:
        return "null"[:places]
    if not math.isfinite(number):
        return to_string(number)
    return f"{Decimal(str(number)).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, EXACT):f}"


def format_string(template: str, *values: Any) -> str:
    """`String.format` in an English locale, for `%s`, `%d`, `%f`, `%x`, `%b`, `%n` and `%%`."""
    remaining = iter(values)

    def fill(specifier: re.Match[str]) -> str:
        position, flags, width, precision, kind = specifier.groups()
        if kind in ("n", "%"):
            return "\n" if kind == "n" else "%"
        value = values[int(position) - 1] if position else next(remaining)
        if kind == "b":
            text = to_string(value is not None and value is not False)
        elif kind not in ("s", "c", "d", "f", "x", "X"):
            raise NotImplementedError(f"The format {specifier[0]} is not translated")
        elif kind == "c" and isinstance(value, int):
            text = chr(value)
        elif kind in "sc" or value is None:
            text = to_string(value)[: int(precision) if precision else None]
        elif kind in "xX":
            text = format(value, kind).zfill(int(width) if "0" in flags else 0)
        elif not math.isfinite(value):
            text = "+" * ("+" in flags and value > 0) + to_string(value)
        else:
            number = Decimal(fixed(value, int(precision or 6)) if kind == "f" else value)
            text = format(number, "+" * ("+" in flags) + "," * ("," in flags) + "f")
            text = text.zfill(int(width)) if "0" in flags else text
        padding = " " * (int(width or 0) - length(text))
        return text + padding if "-" in flags else padding + text

    return _SPECIFIER.sub(fill, template)


def chars(text: str) -> str:
    """The text as Java's chars, of which an emoji takes two."""
    if text.isascii():
        return text
    units = text.encode("utf-16-be", "surrogatepass")
    return "".join(chr(high << 8 | low) for high, low in zip(units[::2], units[1::2], strict=True))


def from_chars(units: Iterable[str]) -> str:
    """The text that Java's chars spell."""
    return "".join(units).encode("utf-16-be", "surrogatepass").decode("utf-16-be", "surrogatepass")


def length(text: str) -> int:
    """The number of Java chars."""
    return len(chars(text))


def substring(text: str, start: int, end: int | None = None) -> str:
    """`substring`, which counts Java chars and raises where a slice would be cut short."""
    units = chars(text)
    end = len(units) if end is None else end
    if not 0 <= start <= end <= len(units):
        raise IndexError(f"begin {start}, end {end}, length {len(units)}")
    return from_chars(units[start:end])


def char_at(text: str, index: int) -> str:
    """`charAt`, which raises for a negative index."""
    return substring(text, index, index + 1)


def index_of(text: str, part: str, start: int = 0) -> int:
    """`indexOf`, counted in Java chars."""
    return chars(text).find(chars(part), min(max(start, 0), length(text)))


def last_index_of(text: str, part: str) -> int:
    """`lastIndexOf`, counted in Java chars."""
    return chars(text).rfind(chars(part))


def pad_start(text: Any, size: int, filler: str) -> Any:
    """The text, filled up on the left to so many Java chars. Null stays null."""
    return None if text is None else (filler * size)[: max(size - length(text), 0)] + text


def pad_end(text: Any, size: int, filler: str) -> Any:
    """The text, filled up on the right to so many Java chars. Null stays null."""
    return None if text is None else text + filler * (size - length(text))


def trim(text: str) -> str:
    """`trim`, which takes off control characters but not a no-break space."""
    return text.strip("".join(map(chr, range(0x21))))


def strip(text: str) -> str:
    """`strip`, which leaves a no-break space on."""
    return text.strip(_WHITESPACE)


def is_blank(text: str | None) -> bool:
    """Whether there is nothing but what Java counts as white space."""
    return not text or not strip(text)


def upper_char(char: str) -> str:
    """`Character.toUpperCase`, which never makes two letters of one."""
    return next((upper for upper in (char.upper(), char.title()) if len(upper) == 1), char)


def capitalize(text: str | None) -> str | None:
    """`StringUtils.capitalize`, which leaves all but the first letter as they are."""
    return text[0].title() + text[1:] if text and len(text[0].title()) == 1 else text


def lower_char(char: str) -> str:
    """`Character.toLowerCase`, which never makes two letters of one."""
    return char.lower()[0]


def is_letter_or_digit(char: str) -> bool:
    return char.isalpha() or char.isdecimal()


def digit_value(char: str, radix: int = 36) -> int:
    """`Character.digit`, which gives -1 for anything else."""
    value = int(char, 36) if char.isdecimal() or (char.isascii() and char.isalpha()) else radix
    return value if value < radix else -1


def part_of(text: str | None, separator: str, which: str) -> str | None:
    """`StringUtils.substringBefore`, `substringAfter`, and their forms for the last separator."""
    if not text or separator not in text:
        return text if not text or which.startswith("before") else ""
    at = text.rindex(separator) if which.endswith("last") else text.index(separator)
    return text[:at] if which.startswith("before") else text[at + len(separator) :]


def equals_ignore_case(text: str, other: str | None) -> bool:
    """`equalsIgnoreCase`, which goes letter by letter."""
    folded = [*map(lower_char, map(upper_char, text))]
    return other is not None and folded == [*map(lower_char, map(upper_char, other))]


def compare_strings(text: str, other: str) -> int:
    """`compareTo`: the difference of the first unequal chars, or else of the lengths."""
    differences = (ord(mine) - ord(its) for mine, its in zip(chars(text), chars(other), strict=False) if mine != its)
    return next(differences, length(text) - length(other))


def hash_code(text: str) -> int:
    """`String.hashCode`, which is the same in every process."""
    result = 0
    for char in chars(text):
        result = int32(31 * result + ord(char))
    return result


class StringBuilder:
    """A text that grows in place."""

    def __init__(self, text: str = "") -> None:
        self._chars = list(chars(text))

    def append(self, text: str) -> StringBuilder:
        self._chars += chars(text)
        return self

    def reverse(self) -> StringBuilder:
        self._chars = list(chars(str(self)[::-1]))
        return self

    def delete_char_at(self, index: int) -> StringBuilder:
        if not 0 <= index < len(self):
            raise IndexError(f"index {index}, length {len(self)}")
        del self._chars[index]
        return self

    def insert(self, offset: int, text: str) -> StringBuilder:
        if not 0 <= offset <= len(self):
            raise IndexError(f"offset {offset}, length {len(self)}")
        self._chars[offset:offset] = chars(text)
        return self

    def replace(self, start: int, end: int, text: str) -> StringBuilder:
        if not 0 <= start <= min(end, len(self)):
            raise IndexError(f"start {start}, end {end}, length {len(self)}")
        self._chars[start:end] = chars(text)
        return self

    def set_length(self, size: int) -> None:
        self._chars = self._chars[: index(size)] + ["\0"] * (size - len(self))

    def __len__(self) -> int:
        return len(self._chars)

    def __str__(self) -> str:
        return from_chars(self._chars)


class Splitter:
    """Guava's, which splits at plain text and keeps empty strings unless told otherwise."""

    def __init__(self, separator: str, trims: bool = False, omits: bool = False) -> None:
        self._separator, self._trims, self._omits = separator, trims, omits

    def trim_results(self) -> Splitter:
        return Splitter(self._separator, True, self._omits)

    def omit_empty_strings(self) -> Splitter:
        return Splitter(self._separator, self._trims, True)

    def split(self, text: str) -> list[str]:
        spaces = re.sub("[\x1c-\x1f]", "", _WHITESPACE) + "\x85\xa0\u2007\u202f" if self._trims else ""
        parts = (part.strip(spaces) for part in text.split(self._separator))
        return [part for part in parts if part or not self._omits]


class StringJoiner:
    def __init__(self, separator: str, prefix: str = "", suffix: str = "") -> None:
        self._separator, self._prefix, self._suffix = separator, prefix, suffix
        self._parts: list[str] = []

    def add(self, part: str) -> StringJoiner:
        self._parts.append(part)
        return self

    def __str__(self) -> str:
        return self._prefix + self._separator.join(self._parts) + self._suffix
