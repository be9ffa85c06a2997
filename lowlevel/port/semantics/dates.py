"""Java's dates."""

from __future__ import annotations

import calendar
import datetime
import enum
import re

_DATE_FIELDS = re.compile("yyyy|uuuu|MM|dd")


class DateTimeParseError(RuntimeError):
    """The text is not a date."""


class DayOfWeek(enum.Enum):
    MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(1, 8)


def parse_date(text: str) -> datetime.date:
    """`LocalDate.parse`, which takes only the form 2024-03-01."""
    day = parse_date_as(text, "uuuu-MM-dd")
    if day.isoformat() != text:
        raise DateTimeParseError(f"Text '{text}' could not be parsed")
    return day


def parse_date_as(text: str, pattern: str) -> datetime.date:
    """`LocalDate.parse` with a pattern of yyyy, MM and dd. It reads 30 February as that month's last day."""
    digits = _DATE_FIELDS.sub(
        lambda field: f"(?P<{field[0][0].replace('u', 'y')}>[0-9]{{{len(field[0])}}})", re.escape(pattern)
    )
    found = re.fullmatch(digits, text)
    year, month, day = (int(found[name]) for name in "yMd") if found else (0, 0, 0)
    if not (year and 1 <= month <= 12 and 1 <= day <= 31):
        raise DateTimeParseError(f"Text '{text}' could not be parsed")
    return datetime.date(year, month, min(day, calendar.monthrange(year, month)[1]))


def format_date(day: datetime.date, pattern: str) -> str:
    """`LocalDate.format` with a pattern of yyyy, MM and dd."""
    numbers = {"yyyy": day.year, "uuuu": day.year, "MM": day.month, "dd": day.day}
    return _DATE_FIELDS.sub(lambda field: str(numbers[field[0]]).zfill(len(field[0])), pattern)


def plus_months(day: datetime.date, months: int) -> datetime.date:
    """`LocalDate.plusMonths`, which stops at the end of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def length_of_month(day: datetime.date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def months_between(start: datetime.date, end: datetime.date) -> int:
    """The number of whole months, which is negative if `end` is earlier."""
    return int((((end.year - start.year) * 12 + end.month - start.month) * 32 + end.day - start.day) / 32)


def sql_date(text: str) -> datetime.date:
    """`Date.valueOf`, which takes 2024-3-1 too, and reads 30 February as a day in March."""
    found = re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])", text)
    if found is None:
        raise ValueError(f"{text} is not a date")
    return datetime.date(int(found[1]), int(found[2]), 1) + datetime.timedelta(int(found[3]) - 1)
