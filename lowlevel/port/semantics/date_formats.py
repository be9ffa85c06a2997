"""`DateTimeFormatter`, in English, and how `java.time` spells its values."""

from __future__ import annotations

import datetime
import enum
import re
from collections.abc import Callable, Iterable
from typing import Any

from lowlevel.port.semantics.dates import (
    DateTimeError,
    DateTimeParseError,
    DayOfWeek,
    Month,
    at,
    date_of,
    day_of,
    instant,
    length_of_month,
    micros,
    plus,
    time_of,
    zone,
)
from lowlevel.port.semantics.objects import Unsupported, require

_PIECES = re.compile(r"''|'(?:[^']|'')*'|([a-zA-Z])\1*|.", re.S)
_NUMBERS = {"y": "year", "u": "year", "M": "month", "L": "month", "d": "day", "H": "hour", "m": "minute", "s": "second"}
_KNOWN = re.compile(r"[yuY]{1,4}|[ML]{1,4}|[dHhkKmswQ]{1,2}|D{1,3}|E{1,4}|a|S{1,9}|[XxZ]{1,3}|VV|f")
# `f` is ours: a point and a fraction of any length, or nothing.
_ISO = {"date": "uuuu-MM-dd", "time": "HH:mm[:ssf]", "date_time": "uuuu-MM-dd'T'HH:mm[:ssf]", "basic": "uuuuMMdd[XX]"}


def pattern_pieces(pattern: str) -> list[tuple[bool, str]]:
    """Each run of a letter, and each piece of literal text, with whether it is such a run."""
    pieces = [(bool(each[1]), each[0]) for each in _PIECES.finditer(pattern)]
    return [(is_run, text if text[0] != "'" else text[1:-1].replace("''", "'") or "'") for is_run, text in pieces]


def names_of(piece: str) -> list[str]:
    """The names that a run of M or E stands for."""
    members: Iterable[enum.Enum] = DayOfWeek if piece[0] == "E" else Month
    return [each.name.title()[: 3 if len(piece) < 4 else None] for each in members]


def week_of(day: datetime.date, first: int = 7, least: int = 1) -> tuple[int, int]:
    """The year that a day's week belongs to, and its number. Weeks begin on `first`, and week 1 has `least` days."""
    deciding = day_of(day.toordinal() - (day.isoweekday() - first) % 7 + 7 - least)
    return deciding.year, (deciding.timetuple().tm_yday + 6) // 7


def field_text(value: Any, piece: str) -> str:
    """What one run of a letter stands for."""
    letter, width = piece[0], len(piece)
    if letter == "E" or (letter in "ML" and width > 2):
        return names_of(piece)[int(value.weekday() if letter == "E" else value.month - 1)]
    if letter in "XxZ":
        minutes = micros(value.utcoffset()) // 60_000_000
        hours, rest = f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}", f"{abs(minutes) % 60:02}"
        colon = ":" * (width == 3 and letter != "Z")
        return (
            "Z" if letter == "X" and not minutes else hours if piece in "X x" and rest == "00" else hours + colon + rest
        )
    if letter in "yuY":
        year = (
            week_of(value)[0] if letter == "Y" else 1 - value.year if letter == "y" and value.year < 1 else value.year
        )
        sign = "-" if year < 0 else "+" * (width == 4 and year > 9999)
        return f"{abs(year) % 100:02}" if width == 2 else f"{sign}{abs(year):0{width}}"
    texts: dict[str, Callable[[], object]] = {
        "h": lambda: value.hour % 12 or 12,
        "k": lambda: value.hour or 24,
        "K": lambda: value.hour % 12,
        "a": lambda: "AM" if value.hour < 12 else "PM",
        "S": lambda: f"{value.microsecond:06}000"[:width],
        "f": lambda: f".{value.microsecond:06}".rstrip("0").rstrip("."),
        "D": lambda: value.timetuple().tm_yday,
        "Q": lambda: (value.month + 2) // 3,
        "w": lambda: week_of(value)[1],
        "V": lambda: value.tzinfo.key,
    }
    text = str(texts[letter]() if letter in texts else getattr(value, _NUMBERS[letter]))
    return text if letter == "f" else text.zfill(width)


def _field_regex(piece: str) -> str:
    letter, width = piece[0], len(piece)
    if letter == "E" or (letter in "ML" and width > 2):
        return "|".join(names_of(piece))
    if letter in "XxZ":
        rest = r"\d\d" if letter == "Z" else (r"(?:\d\d)?", r"\d\d", r":\d\d")[width - 1]
        return "Z|" * (letter == "X") + rf"[+-]\d\d{rest}"
    if letter in "yu" and width != 2:
        return r"\d{4}|\+\d{5,9}" + r"|-\d{4,9}" * (letter == "u") if width == 4 else rf"\d{{{width},9}}"
    special = {"a": "AM|PM", "f": r"(?:\.\d{0,9})?", "V": r"[\w/+:-]+"}
    return special.get(letter) or (r"\d{1,19}" if width == 1 and letter != "S" else rf"\d{{{width}}}")


class DateTimeFormatter:
    """Formats and parses by a pattern. Unless it is strict, it reads 30 February as that month's last day."""

    def __init__(self, pattern: str, zone: datetime.tzinfo | None = None, *, is_strict: bool = False) -> None:
        self._pattern, self._zone, self._is_strict = pattern, zone, is_strict
        self._pieces = pattern_pieces(pattern)
        if odd := [text for is_run, text in self._pieces if is_run and not _KNOWN.fullmatch(text)]:
            raise Unsupported(f"The field {odd[0]} of a date pattern is not translated")

    @classmethod
    def iso(cls, kind: str, offset: str = "") -> DateTimeFormatter:
        return cls(_ISO[kind] + offset, is_strict=True)

    def with_zone(self, zone: datetime.tzinfo) -> DateTimeFormatter:
        return DateTimeFormatter(self._pattern, zone, is_strict=self._is_strict)

    def format(self, value: Any) -> str:
        value = value.astimezone(self._zone) if self._zone and getattr(value, "tzinfo", None) else value
        # The text so far of each section that is open. One in brackets is None if the value lacks a field of it.
        sections: list[str | None] = [""]
        for is_run, piece in self._pieces:
            text: str | None = piece
            if not is_run and piece in "[]":
                text = (sections.pop() or "") if piece == "]" else ""
                sections += [""] * (piece == "[")
            elif is_run:
                try:
                    text = field_text(value, piece)
                except (AttributeError, TypeError):
                    text = None
            sections[-1] = None if text is None or sections[-1] is None else sections[-1] + text
        if sections[0] is None:
            raise DateTimeError(f"{value} lacks a field of {self._pattern}")
        return sections[0]

    def format_instant(self, value: datetime.datetime) -> str:
        if self._zone is None:
            raise DateTimeError("An Instant has no fields without a zone")
        return self.format(value)

    def parse(self, text: str, kind: str) -> Any:
        """`kind` is "date", "time", "date_time", "zoned" or "month"."""
        brackets = {"[": "(?:", "]": ")?"}
        regex = "".join(
            f"({_field_regex(piece)})" if is_run else brackets.get(piece) or re.escape(piece)
            for is_run, piece in self._pieces
        )
        found = re.fullmatch(regex, text, re.ASCII | (re.IGNORECASE if self._is_strict else 0))
        runs = [piece for is_run, piece in self._pieces if is_run]
        try:
            groups = require(found).groups()
            return self._resolved({piece: each for piece, each in zip(runs, groups, strict=True) if each}, kind)
        except (KeyError, TypeError, DateTimeError) as error:
            raise DateTimeParseError(f"Text '{text}' could not be parsed") from error

    def _resolved(self, texts: dict[str, str], kind: str) -> Any:
        fields: dict[str, Any] = {}
        for piece, text in texts.items():
            letter = {"u": "y", "L": "M", "x": "X", "Z": "X", "V": "X", "f": "S"}.get(piece[0], piece[0])
            if letter == "E" or (letter == "M" and len(piece) > 2):
                fields[letter] = names_of(piece).index(text) + 1
            elif letter == "S":
                fields[letter] = int(text.lstrip(".").ljust(9, "0"))
            else:
                fields[letter] = text if letter in "aX" else int(text) + 2000 * (piece in ("yy", "uu"))
            _within(1, fields[letter] if piece[0] == "y" else 1, 10**9)
        time, days = self._time(fields)
        if kind in ("time", "month"):
            return require(time) if kind == "time" else date_of(fields["y"], fields["M"], 1)
        day = plus(self._date(fields), days=days)
        if kind != "zoned":
            return day if kind == "date" else at(day, require(time))
        return at(
            day,
            require(time),
            zone(fields["X"].upper() if len(fields["X"]) == 1 else fields["X"])
            if "X" in fields
            else require(self._zone),
        )

    def _date(self, fields: dict[str, Any]) -> datetime.date:
        first = date_of(fields["y"], 1 if "D" in fields else fields["M"], 1)
        if "D" in fields:
            day: datetime.date = plus(first, days=fields["D"] - 1)
        else:
            last = 31 if self._is_strict else length_of_month(first)
            day = date_of(first.year, first.month, min(_within(1, fields["d"], 31), last))
        if day.year != first.year or fields.get("E", day.isoweekday()) != day.isoweekday():
            raise DateTimeError("The fields contradict each other")
        return day

    def _time(self, fields: dict[str, Any]) -> tuple[datetime.time | None, int]:
        """The time, if there is one, and the days that 24:00 adds."""
        hour = _within(0, fields["k"], 24) % 24 if "k" in fields else fields.get("H")
        if "h" in fields or "K" in fields:
            of_half = _within(0, fields["h"], 12) % 12 if "h" in fields else _within(0, fields["K"], 11)
            hour = of_half + 12 * (fields["a"] == "PM") if "a" in fields else None
        rest = [fields.get(letter, 0) for letter in "msS"]
        if hour == 24 and not any(rest) and not self._is_strict:
            return datetime.time.min, 1
        time = time_of(hour or 0, *rest)
        return None if hour is None else time, 0


def _within(least: int, number: int, most: int) -> int:
    if not least <= number <= most:
        raise DateTimeError(f"{number} is out of range")
    return number


def parse_iso(text: str, kind: str) -> Any:
    """`parse` with no formatter."""
    if kind == "month":
        return DateTimeFormatter("uuuu-MM").parse(text, kind)
    if kind == "instant":
        return instant(DateTimeFormatter("uuuu-MM-dd'T'HH:mm:ssfXXX", is_strict=True).parse(text, "zoned"))
    if kind != "zoned":
        return DateTimeFormatter.iso(kind).parse(text, kind)
    start, _, region = text.removesuffix("]").partition("[")
    moment = DateTimeFormatter.iso("date_time", "XXX").parse(start, kind)
    return moment.astimezone(zone(region)) if region else moment


def iso(value: Any, *, always_seconds: bool = False) -> str:
    """A time as `toString` spells it: with no seconds if they are zero, and a fraction in groups of three."""
    if value is None:
        return "null"
    spec = "microseconds" if value.microsecond % 1000 else "milliseconds" if value.microsecond else "seconds"
    spec = "minutes" if spec == "seconds" and not (value.second or always_seconds) else spec
    return str(value.isoformat(timespec=spec)).replace("+00:00", "Z")


def iso_instant(value: datetime.datetime | None) -> str:
    return iso(value, always_seconds=True)


def iso_month(value: datetime.date | None) -> str:
    return "null" if value is None else str(value)[:-3].lstrip("+")
