"""The options of `put`, and the checks on them."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, get_args

import attrs

from lowlevel.contract.errors import ArgumentError

PutMode: TypeAlias = Literal["append", "snapshot", "update"]
FileFormat: TypeAlias = Literal["csv", "jsonl", "parquet"]
DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]

_MAX_COUNT = 10**18  # Fits the 64 bits of Arrow and `islice`.


def invalid(option: str, problem: str) -> ArgumentError:
    """The error for a wrong value of one option."""
    return ArgumentError(f"Invalid value for {option!r}: {problem}")


def check_choice(option: str, value: object, literal: object) -> None:
    """Refuse a value that the `Literal` type does not list."""
    if value not in get_args(literal):
        raise invalid(option, f"{value!r} is not one of {', '.join(map(repr, get_args(literal)))}.")


def _expand_tab(mark: str) -> str:
    return "\t" if mark in ("tab", "\\t") else mark


def strings(option: str, values: Sequence[str]) -> tuple[str, ...]:
    """A keyword's list of strings."""
    if isinstance(values, str):
        raise invalid(option, f"pass a list, such as {[values]!r}, and not one string.")
    if not isinstance(values, Sequence) or not all(isinstance(value, str) for value in values):
        raise invalid(option, f"{values!r} is not a list of strings.")
    return tuple(values)


def _column_names(values: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for name in strings("--columns", values))
    if not all(names):
        raise invalid("--columns", "a name is empty.")
    return names


def _null_words(values: Sequence[str]) -> tuple[str, ...]:
    return strings("--null", values)


def _type_names(types: Mapping[str, str] | None) -> dict[str, str]:
    return text_pairs("--type", types, "from column names to type names, such as {'postcode': 'string'}")


def _new_names(names: Mapping[str, str] | None) -> dict[str, str]:
    pairs = text_pairs("--rename", names, "from old to new names, such as {'Qty': 'quantity'}")
    if not all(name.strip() for pair in pairs.items() for name in pair):
        raise invalid("--rename", "a name is empty.")
    return pairs


def text_pairs(option: str, pairs: Mapping[str, str] | None, example: str) -> dict[str, str]:
    """A keyword's dict of strings."""
    if pairs is None:
        return {}
    if not isinstance(pairs, Mapping) or not all(isinstance(text, str) for pair in pairs.items() for text in pair):
        raise invalid(option, f"pass a dict {example}.")
    return dict(pairs)


@attrs.frozen(kw_only=True)
class ReadOptions:
    """How to read the files. Each field is the `put` keyword of that name, and a wrong one is an `ArgumentError`."""

    format: FileFormat | None = None
    encoding: str = "utf-8"
    separator: str | None = attrs.field(default=None, converter=attrs.converters.optional(_expand_tab))
    quote: str = attrs.field(default='"', converter=_expand_tab)
    escape: str | None = attrs.field(default=None, converter=attrs.converters.optional(_expand_tab))
    header_line: int | None = None
    columns: tuple[str, ...] = attrs.field(default=(), converter=_column_names)
    skip_footer: int | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    earliest_year: int | None = None
    timezone: str | None = None
    nulls: tuple[str, ...] = attrs.field(default=(), converter=_null_words)
    types: Mapping[str, str] = attrs.field(default=None, converter=_type_names)
    rename: Mapping[str, str] = attrs.field(default=None, converter=_new_names)
    fill_missing: bool = attrs.field(default=False, converter=bool)

    def __attrs_post_init__(self) -> None:
        if self.format is not None:
            check_choice("--as", self.format, FileFormat)
        if self.decimal is not None:
            check_choice("--decimal", self.decimal, DecimalMark)
        if self.date_order is not None:
            check_choice("--date-order", self.date_order, DateOrder)
        _check_range("--header-line", self.header_line, 1, _MAX_COUNT)
        _check_range("--skip-footer", self.skip_footer, 0, _MAX_COUNT)
        _check_range("--earliest-year", self.earliest_year, 1000, 9900)
        _check_encoding(self.encoding)
        _check_timezone(self.timezone)
        _check_marks(self.separator, self.quote, self.escape)


def _check_range(option: str, number: object, lowest: int, highest: int) -> None:
    if number is None:
        return
    if isinstance(number, bool) or not isinstance(number, int):
        raise invalid(option, f"{number!r} is not an integer.")
    if number < lowest:
        raise invalid(option, f"{number} is too small. The minimum is {lowest}.")
    if number > highest:
        limit = "10**18" if highest == _MAX_COUNT else highest
        raise invalid(option, f"{number} is too large. The limit is {limit}.")


def _check_encoding(encoding: object) -> None:
    if isinstance(encoding, str):
        # Unlike `codecs.lookup`, this also refuses codecs that do not decode bytes to text, such as rot13.
        with contextlib.suppress(LookupError, ValueError):
            io.TextIOWrapper(io.BytesIO(), encoding)
            return
    raise invalid("--encoding", f"{encoding!r} is not a text encoding. Try windows-1252, utf-16 or cp949.")


def _check_timezone(zone: object) -> None:
    if zone is None or zone == "UTC":
        return
    import zoneinfo

    if not isinstance(zone, str) or zone not in zoneinfo.available_timezones():
        raise invalid("--timezone", f"{zone!r} is not a time zone name. Try UTC or Europe/Berlin.")


def _check_marks(separator: str | None, quote: str, escape: str | None) -> None:
    marks: dict[str, object] = {}
    if separator is not None:
        marks["--separator"] = separator
    if quote != "":
        marks["--quote"] = quote
    if escape is not None:
        marks["--escape"] = escape
    for option, mark in marks.items():
        if not isinstance(mark, str) or len(mark) != 1 or mark in "\r\n":
            raise invalid(option, "it must be one character.")
    if len(set(marks.values())) < len(marks):
        raise ArgumentError("--separator, --quote and --escape must differ.")
