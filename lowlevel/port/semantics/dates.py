"""Java's dates."""

from __future__ import annotations

import calendar
import datetime
import re


def parse_date(text: str) -> datetime.date:
    """`LocalDate.parse`, which takes only the form 2024-03-01."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise ValueError(f"Text '{text}' could not be parsed")
    return datetime.date.fromisoformat(text)


def plus_months(day: datetime.date, months: int) -> datetime.date:
    """`LocalDate.plusMonths`, which stops at the end of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
