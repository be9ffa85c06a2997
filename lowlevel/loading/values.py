"""Parses numbers, dates and booleans in the formats that people write them in.

Every function takes a whole array of text without nulls, and raises `ValueError` unless all of it fits. A
`ValueFormat` rewrites values in the form that Arrow parses, and `parse` converts that form without changing a value.
"""

from __future__ import annotations

import base64
import functools
from collections.abc import Callable
from decimal import Decimal

import attrs
import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.engines.arrow.far_dates import DAYS_IN_400_YEARS
from lowlevel.loading.options import ReadOptions

NULL_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N")
BOOLEAN, NUMBER, DATETIME, OTHER = "boolean", "number", "date", "other"
INFERRED = (pa.bool_(), pa.int64(), pa.float64(), pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"))
POINT = "--decimal '.'"
BASE64 = r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$"
SURE_DIGITS = 15
"""A double keeps any number of this many digits."""

_TRUE, _FALSE = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
_GROUP_MARKS = " '\u2019\u00a0\u202f\u2009"
_LEADING_ZERO = r"^[-+(]?0\d"
# Telephone numbers, footnotes, part numbers such as 12E3, and IP addresses.
_CODE = r"^(\+\d{7,}|\(\d+\)|\d+-|\d+[eE]\d+|\d+( \d+){2,}|\d+(\.[12]\d\d){3})$"
_FAR_YEAR = r"^[-+]\d{4,5}-\d\d-\d\d"
_MONTHS = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)?"
_MONTHS += " nov(?:ember)? dec(?:ember)?"
_DATETIME = (
    r"(?i)^(?P<a>\d{1,4})(?:[-/.] ?|[년年] ?)(?P<b>\d\d?)(?:[-/.] ?|[월月] ?)(?P<c>\d{1,4})[.일日]?"
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)


class ConversionError(ValueError):
    """A value does not fit, for a reason that the user can act on."""


@attrs.frozen(eq=False)
class ValueFormat:
    """One way to write a family of values, such as dates with the day first, and the option that selects it."""

    family: str
    option: str
    rewrite: Callable[[pa.Array], pa.Array]


def family_of(kind: pa.DataType) -> str:
    """Whether `kind` is a boolean, a number, a date or time, or something else."""
    if pa.types.is_boolean(kind):
        return BOOLEAN
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return NUMBER
    return DATETIME if pa.types.is_date(kind) or pa.types.is_timestamp(kind) else OTHER


def value_formats(options: ReadOptions) -> list[ValueFormat]:
    """The formats that the options allow. The first of a family is the one that programs usually write."""
    marks = options.decimal or ".,"
    orders = [options.date_order] if options.date_order else ["dmy", "mdy"]
    return [
        ValueFormat(BOOLEAN, "", pc.ascii_lower),
        *(ValueFormat(NUMBER, f"--decimal '{mark}'", functools.partial(_number, mark)) for mark in marks),
        *(
            ValueFormat(DATETIME, f"--date-order {order}", functools.partial(_datetime, order, options))
            for order in orders
        ),
        ValueFormat(OTHER, "", lambda values: values),
    ]


def refuse_codes(values: pa.Array, *, inferring: bool) -> None:
    """Refuse text that would lose something as a number."""
    if _matches(values, f"{_LEADING_ZERO}|{_CODE}" if inferring else _LEADING_ZERO).true_count:
        raise ConversionError(
            "as a number it would lose its leading zero; --type with the column's own type allows that"
        )


def refuse_cut_integers(values: pa.Array) -> None:
    """Refuse a long whole number that is written as `1.23457E+15`."""
    if _matches(values, r"[eE]\+?(1[1-9]|[2-9]\d)").true_count:
        raise ConversionError("a spreadsheet has probably cut off its last digits")


def refuse_versions(values: pa.Array) -> None:
    """Refuse text such as `2024.1.5`, which a program that writes JSON does not mean as a date."""
    _require(pc.invert(_matches(values, r"^\d{4}\.\d+\.\d+$")))


def from_base64(values: pa.Array) -> pa.Array:
    """The bytes. Unlike the other functions, it takes nulls."""
    _require(_matches(values, BASE64))
    return pa.array([None if text is None else base64.b64decode(text) for text in values.to_pylist()], pa.binary())


def parse(values: pa.Array, kind: pa.DataType, options: ReadOptions, *, inferring: bool) -> pa.Array:
    """Rewritten values as `kind`. When `inferring`, only values that clearly have this type pass."""
    if pa.types.is_boolean(kind):
        count = 1 if inferring else None
        _require(pc.is_in(values, pa.array(_TRUE[:count] + _FALSE[:count])))
        return pc.is_in(values, pa.array(_TRUE))
    if pa.types.is_floating(kind):
        return exact_floats(values, kind, inferring=inferring)
    if pa.types.is_integer(kind) and not inferring and _matches(values, "[.eE]").true_count:
        refuse_cut_integers(values)
        return values.cast(pa.decimal128(38, 0)).cast(kind)
    if family_of(kind) == DATETIME and _has_far_years(values):
        near, cycles = _in_near_years(values)
        is_date = pa.types.is_date(kind)
        shift = pc.multiply(cycles, DAYS_IN_400_YEARS * (1 if is_date else 86_400_000_000))
        number = parse(near, kind, options, inferring=inferring).view(pa.int32() if is_date else pa.int64())
        return pc.add(number, shift).cast(number.type).view(kind)
    if pa.types.is_date(kind) and not inferring:
        return _replace(values, r"[T ]00:00(:00(\.0*)?)?$", "").cast(kind)
    if pa.types.is_timestamp(kind):
        return _timestamps(values, kind, options, inferring)
    return values.cast(kind)


def _number(mark: str, values: pa.Array) -> pa.Array:
    if not _matches(values, r"^-?\d+(\.\d+)?$" if mark == "." else r"^-?\d+$").false_count:
        return values
    group = f"[{',' if mark == '.' else '.'}{_GROUP_MARKS}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    digits = rf"(({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,3}})?|NaN|nan|[Ii]nf(inity)?)"
    values = _replace(values, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")  # Negative numbers in accounting format.
    _require(_matches(values, f"^[-+\u2212]?{digits}$"))
    values = pc.replace_substring(_replace(values, rf"^\+|{group}", ""), "\u2212", "-")
    return pc.replace_substring(values, mark, ".")


def exact_floats(values: pa.Array, kind: pa.DataType, *, inferring: bool) -> pa.Array:
    """Rewritten values as floats, unless one is out of range or loses digits."""
    floats = values.cast(kind)
    vanished = pc.and_(pc.equal(floats, 0), pc.match_substring(values, "e-", ignore_case=True))
    if _matches(values.filter(pc.or_(pc.is_inf(floats), vanished)), r"^-?[0.]*[1-9]").true_count:
        raise ConversionError("it is out of range")
    check_digits(values, floats, inferring=inferring)
    return floats


def check_digits(values: pa.Array, floats: pa.Array, *, inferring: bool) -> None:
    """A column that is known to hold floats may round a long fraction, but nothing may change a whole number."""
    sure_digits = SURE_DIGITS if floats.type == pa.float64() else 6
    suspects = pc.greater(pc.binary_length(values), sure_digits)
    if not suspects.true_count:
        return
    if not inferring:
        suspects = pc.and_(suspects, pc.greater(pc.abs(floats), 10.0**sure_digits))
    written, held = values.filter(suspects), floats.filter(suspects)
    differs = pc.not_equal(written, held.cast(pa.string()))
    for text, value in zip(written.filter(differs).to_pylist(), held.filter(differs).to_pylist(), strict=True):
        digits = len(Decimal(text).as_tuple().digits)
        if Decimal(text) not in (Decimal(repr(value)), Decimal(f"{value:.{digits - 1}e}")):
            raise ConversionError("it has more digits than a float holds")


def _has_far_years(values: pa.Array) -> bool:
    """Whether a year has a sign, as ISO 8601 writes those outside 0 to 9999. A sign sorts before any digit."""
    return bool(pc.less(values, "0").true_count and _matches(values, _FAR_YEAR).true_count)


def _in_near_years(values: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Arrow parses only years of four digits. The calendar repeats, so give those, and the cycles to add."""
    years = pc.extract_regex(values, r"^\+?(?P<year>-?\d+)").field("year").cast(pa.int64())
    cycles = pc.subtract(pc.divide(years, 400), 5)
    near = pc.subtract(years, pc.multiply(cycles, 400)).cast(pa.string())
    return _join("", near, _replace(values, r"^[-+]?\d+", "")), cycles


def _datetime(order: str, options: ReadOptions, values: pa.Array) -> pa.Array:
    if _has_far_years(values):
        is_far = _matches(values, _FAR_YEAR)
        return pc.if_else(is_far, values, _datetime(order, options, pc.if_else(is_far, "2000-01-01", values)))
    if not _matches(values, r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[-+]\d\d:\d\d)?)?$").false_count:
        pc.utf8_slice_codeunits(values, 0, 10).cast(pa.date32())  # As below, so that a value fails alone too.
        return values
    _require(_matches(values, r"\d.*\d\d"))
    # A month's name leaves no doubt, so such a date moves into the order that is being tried.
    layout = {"dmy": "{day}-{month}-{year}", "mdy": "{month}-{day}-{year}", "ymd": "{year}-{month}-{day}"}[order]
    if _matches(values, "[A-Za-z]{3}").true_count:
        for number, month in enumerate(_MONTHS.split(), 1):
            for pattern in (rf"(\d\d?)\.?[ /-]?{month}\.?,?[ /-]?", rf"{month}\.? (\d\d?)(?:st|nd|rd|th)?,? "):
                numeric = layout.format(day=r"\1", month=number, year=r"\2")
                values = _replace(values, rf"(?i)^{pattern}(\d{{4}}|\d\d)\b", numeric)
    parts = pc.extract_regex(values, _DATETIME)
    _require(parts.is_valid())
    part = parts.field
    year_first = pc.greater(pc.binary_length(part("a")), 2)
    year, month, day = (
        pc.if_else(year_first, part(usual), part("abc"[order.index(unit)]))
        for usual, unit in zip("abc", "ymd", strict=True)
    )
    date = _join("-", _full_year(year, options), pc.ascii_lpad(month, 2, "0"), pc.ascii_lpad(day, 2, "0"))
    date.cast(pa.date32())  # A thirteenth month rules this order out.

    hour, half = pc.ascii_lpad(part("hour"), 2, "0").cast(pa.int32()), pc.ascii_upper(part("half"))
    on_clock = pc.add(pc.if_else(pc.equal(hour, 12), 0, hour), pc.if_else(pc.equal(half, "PM"), 12, 0))
    hour = pc.ascii_lpad(pc.if_else(pc.equal(half, ""), hour, on_clock).cast(pa.string()), 2, "0")
    second = _replace(
        _join(".", pc.ascii_lpad(part("second"), 2, "0"), part("fraction")), r"\.0*$|(\.\d*[1-9])0*$", r"\1"
    )
    time = _join("", _join(":", hour, part("minute"), second), _replace(part("zone"), "(?i)UTC|GMT|z", "Z"))
    return pc.if_else(pc.equal(part("hour"), ""), date, _join(" ", date, time))


def _full_year(year: pa.Array, options: ReadOptions) -> pa.Array:
    short = pc.equal(pc.binary_length(year), 2)
    if not short.true_count:
        return year
    if options.earliest_year is None:
        raise ConversionError(
            "its year has two digits; set the earliest year that it can mean, as in --earliest-year 1950"
        )
    full = pc.add(year.cast(pa.int32()), options.earliest_year // 100 * 100)
    full = pc.if_else(pc.less(full, options.earliest_year), pc.add(full, 100), full)
    return pc.if_else(short, full.cast(pa.string()), year)


def _timestamps(values: pa.Array, kind: pa.DataType, options: ReadOptions, inferring: bool) -> pa.Array:
    zoned = _matches(values, r":\d\d(\.\d+)?[-+Z]")
    if kind.tz is None:
        if zoned.true_count or (inferring and options.timezone):
            raise ConversionError("it has a time zone, and the column has none")
        return values.cast(kind)
    if not zoned.false_count:
        return values.cast(kind)
    if options.timezone is None:
        raise ConversionError("it has no time zone; give one, as in --timezone UTC")
    local = pc.if_else(zoned, None, values).cast(pa.timestamp(kind.unit))
    try:
        placed = pc.assume_timezone(local, options.timezone)
    except pa.ArrowInvalid as error:
        raise ConversionError(f"the clock change in {options.timezone} repeats or skips that time") from error
    return pc.coalesce(placed.cast(kind), pc.if_else(zoned, values, None).cast(kind))


def _matches(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, pattern)


def _replace(values: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(values, pattern, replacement)


def _join(separator: str, *parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)


def _require(fits: pa.Array) -> None:
    if fits.false_count:
        raise ValueError
