"""`java.util.Date`, `Calendar` and `SimpleDateFormat`, in English. A `Date` is a naive time in this machine's zone."""

from __future__ import annotations

import contextlib
import copy
import datetime
import re
from typing import Any

from lowlevel.port.semantics.date_formats import field_text, names_of, pattern_pieces, week_of
from lowlevel.port.semantics.dates import (
    _EPOCH,
    DateTimeError,
    at,
    date_of,
    instant_of,
    length_of_month,
    micros,
    plus,
    zone,
)
from lowlevel.port.semantics.objects import Unsupported, require

_LEGACY_FIELDS = re.compile(r"[yYMLdHhkKmsSEaDwuZ]+|X{1,3}")


class ParseError(Exception):
    """`ParseException`."""


class _SqlDate(datetime.date):
    """A `java.sql.Date`, which keeps the time of day that it was made from."""

    time: datetime.time


def moment(value: datetime.date | None) -> Any:
    """Any kind of `Date` as a time."""
    is_day = value is not None and not isinstance(value, datetime.datetime)
    return at(require(value), getattr(value, "time", datetime.time.min)) if is_day else value


def millis_of(value: datetime.date) -> int:
    """`Date.getTime`."""
    time = moment(require(value))
    return micros(time - _EPOCH.replace(tzinfo=None) - _offset(time)) // 1000


def _offset(value: datetime.datetime) -> datetime.timedelta:
    # Python cannot look a zone up in the first and the last of its years.
    near = value.replace(year=min(max(value.year, 4), 9996))
    return require(near.astimezone().utcoffset())


def _in_zone(value: datetime.datetime, place: datetime.tzinfo | None) -> datetime.datetime:
    return value if place is None else value.astimezone(place)


def local(value: datetime.datetime) -> datetime.datetime:
    """An `Instant` or a time in some zone as a `Date`."""
    return value.astimezone(zone()).replace(tzinfo=None) if value.tzinfo else value


def date_at(millis: int) -> datetime.datetime:
    """`new Date(millis)` and `new Timestamp(millis)`."""
    utc = instant_of(millis)
    return local(utc) if 1 < utc.year < 9999 else utc.replace(tzinfo=None) + _offset(utc.replace(tzinfo=None))


def sql_date_at(millis: int) -> datetime.date:
    """`new java.sql.Date(millis)`."""
    whole = date_at(millis)
    made = _SqlDate(whole.year, whole.month, whole.day)
    made.time = whole.time()
    return made


def _rolled(year: int, month: int, day: int, *time: int) -> datetime.datetime:
    """A time whose fields may be out of range: 30 February is a day in March."""
    start = at(plus(date_of(year, 1, 1), months=month - 1))
    seconds = sum(count * unit for count, unit in zip((day - 1, *time), (86400, 3600, 60, 1), strict=False))
    made: datetime.datetime = plus(start, millis=seconds * 1000 + sum(time[3:]))
    return made


def sql_date(text: str | None) -> datetime.date:
    """`Date.valueOf`, which takes 2024-3-1 too."""
    found = re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])", text or "")
    if found is None:
        raise ValueError(f"{text} is not a date")
    return _rolled(*map(int, found.groups())).date()


def sql_timestamp(text: str | None) -> datetime.datetime:
    """`Timestamp.valueOf`."""
    found = re.fullmatch(r"(\S+) (\d+):(\d+):(\d+)(?:\.(\d{1,9}))?", (text or "").strip())
    if found is None:
        raise ValueError("Timestamp format must be yyyy-mm-dd hh:mm:ss[.fffffffff]")
    day = sql_date(found[1])
    whole = _rolled(day.year, day.month, day.day, *map(int, found.groups()[1:4]))
    return whole.replace(microsecond=int((found[5] or "").ljust(6, "0")[:6]))


def time_zone(name: str) -> datetime.tzinfo:
    """`TimeZone.getTimeZone`, which takes a name that it does not know for UTC."""
    if len(name) == 3 and name not in ("UTC", "GMT", "CET", "EET", "WET", "MET", "EST", "MST", "HST"):
        raise Unsupported(f"The abbreviation {name} is not translated. Name the zone's region")
    with contextlib.suppress(DateTimeError):
        if not re.match("[+-]|UTC?[+-]", name):
            return zone(name)
    return datetime.timezone.utc


class Calendar:
    """A `GregorianCalendar`. Fields that are set may be out of range until the time is next needed."""

    YEAR, MONTH, WEEK_OF_YEAR, WEEK_OF_MONTH, DAY_OF_MONTH, DAY_OF_YEAR, DAY_OF_WEEK = range(1, 8)
    AM_PM, HOUR, HOUR_OF_DAY, MINUTE, SECOND, MILLISECOND = range(9, 15)
    JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER = range(12)
    SUNDAY, MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY = range(1, 8)
    DATE, AM, PM = DAY_OF_MONTH, 0, 1
    _STORED = (YEAR, MONTH, DAY_OF_MONTH, HOUR_OF_DAY, MINUTE, SECOND, MILLISECOND)

    def __init__(self, place: datetime.tzinfo | None = None) -> None:
        self._zone, self.first_day_of_week, self.minimal_days = place, Calendar.SUNDAY, 1
        self.set_time(datetime.datetime.now())

    @classmethod
    def of(cls, *fields: int) -> Calendar:
        made = cls()
        made.clear()
        made.set_fields(*fields)
        return made

    def set_time(self, value: datetime.date) -> None:
        self._keep(_in_zone(moment(require(value)), self._zone))

    def get_time(self) -> datetime.datetime:
        return local(self._time())

    def clone(self) -> Calendar:
        return copy.deepcopy(self)

    def clear(self) -> None:
        self._keep(_EPOCH)
        self._fold = 0

    def set_fields(self, *values: int) -> None:
        self._fields.update(zip(self._STORED, values, strict=False))

    def set(self, field: int, value: int) -> None:
        if field in self._STORED:
            self._fields[field] = value
        elif field == self.DAY_OF_YEAR:
            self._fields |= {self.MONTH: 0, self.DAY_OF_MONTH: value}
        elif field == self.HOUR:
            self._fields[self.HOUR_OF_DAY] = self._fields[self.HOUR_OF_DAY] // 12 * 12 + value
        elif field == self.DAY_OF_WEEK:
            first = self.first_day_of_week
            self.add(field, (value - first) % 7 - (self.get(field) - first) % 7)
        else:
            raise Unsupported(f"Setting field {field} of a Calendar is not translated")

    def get(self, field: int) -> int:
        time = self._time()
        derived = {
            self.DAY_OF_WEEK: time.isoweekday() % 7 + 1,
            self.DAY_OF_YEAR: time.timetuple().tm_yday,
            self.WEEK_OF_YEAR: week_of(time, self.first_day_of_week - 1, self.minimal_days)[1],
            self.HOUR: time.hour % 12,
            self.AM_PM: time.hour // 12,
        }
        if field not in self._fields | derived:
            raise Unsupported(f"Field {field} of a Calendar is not translated")
        return (self._fields | derived)[field]

    def add(self, field: int, amount: int) -> None:
        units = ["years", "months", "weeks", "weeks", "days", "days", "days", "weeks", "", "hours", "hours", "minutes"]
        unit, time = [*units, "seconds", "millis"][field - 1], self._time()
        is_elapsed = field >= self.HOUR and self._zone is None
        self._keep(plus(time.replace(tzinfo=zone()) if is_elapsed else time, **{unit: amount}))

    def days_in_month(self) -> int:
        return length_of_month(_rolled(self._fields[self.YEAR], self._fields[self.MONTH] + 1, self._fields[self.DATE]))

    def _keep(self, time: datetime.datetime) -> None:
        values = (time.year, time.month - 1, time.day, time.hour, time.minute, time.second, time.microsecond // 1000)
        self._fields, self._fold = dict(zip(self._STORED, values, strict=True)), time.fold

    def _time(self) -> datetime.datetime:
        year, month, *rest = self._fields.values()
        naive = _rolled(year, month + 1, *rest).replace(fold=self._fold)
        self._keep(time := at(naive.date(), naive.time(), self._zone))
        return time


class SimpleDateFormat:
    """Unless it is made strict, it rolls fields over. It always ignores what follows the date."""

    def __init__(self, pattern: str) -> None:
        self._pieces = pattern_pieces(pattern)
        self.zone: datetime.tzinfo | None = None
        self.is_lenient = True
        if odd := [text for is_run, text in self._pieces if is_run and not _LEGACY_FIELDS.fullmatch(text)]:
            raise Unsupported(f"The field {odd[0]} of a date pattern is not translated")

    def format(self, value: datetime.date) -> str:
        time = _in_zone(moment(require(value)), self.zone)
        return "".join(self._text(time, piece) if is_run else piece for is_run, piece in self._pieces)

    def _text(self, time: datetime.datetime, piece: str) -> str:
        if piece[0] in "Su":
            return str(time.microsecond // 1000 if piece[0] == "S" else time.isoweekday()).zfill(len(piece))
        return field_text(time.astimezone() if piece[0] in "XZ" and not time.tzinfo else time, piece)

    def parse(self, text: str) -> datetime.datetime:
        fields: dict[str, Any] = {"y": 1970, "M": 1, "d": 1, "H": 0, "m": 0, "s": 0, "S": 0}
        position = 0
        for (is_run, piece), (abuts, after) in zip(self._pieces, [*self._pieces[1:], (False, "")], strict=True):
            regex = self._regex(piece, abuts and _is_number(after)) if is_run else f"({re.escape(piece)})"
            found = re.compile(regex).match(text, position)
            if found is None:
                raise ParseError(f'Unparseable date: "{text}"')
            position = found.end()
            if is_run:
                fields[piece[0].replace("L", "M").replace("Z", "X")] = self._value(piece, found[1])
        return self._resolved(fields, text)

    def _regex(self, piece: str, abuts: bool) -> str:
        if _is_number(piece):
            return rf"[ \t]*(-\d{{1,{max(len(piece) - 1, 1)}}}|\d{{1,{len(piece)}}})" if abuts else r"[ \t]*(-?\d+)"
        offsets = {
            "Z": r"GMT[+-]\d\d?:\d\d|[+-]\d{4}|UTC|GMT",
            "X": "Z|[+-]" + ("", r"\d\d", r"\d{4}", r"\d\d:\d\d")[len(piece) % 4],
        }
        names = "AM|PM" if piece[0] == "a" else "|".join(names_of(piece[0] * 4) + names_of(piece[0] * 3))
        return rf"[ \t]*({offsets.get(piece[0]) or f'(?i:{names})'})"

    def _value(self, piece: str, text: str) -> Any:
        if piece[0] in "YwDu":
            raise Unsupported(f"Parsing the field {piece} of a date pattern is not translated")
        if not _is_number(piece):
            return names_of(piece[0]).index(text[:3].title()) + 1 if piece[0] in "MLE" else text.upper()
        if piece in ("y", "yy") and len(text) == 2 and text.isdecimal():
            earliest = datetime.date.today().year - 80
            return earliest + (int(text) - earliest) % 100
        return int(text)

    def _resolved(self, fields: dict[str, Any], text: str) -> datetime.datetime:
        if of_half := [fields[letter] for letter in "hK" if letter in fields]:
            fields["H"] = (0 if fields.get("h") == 12 else of_half[0]) + 12 * (fields.get("a") == "PM")
        elif "k" in fields:
            fields["H"] = 0 if fields["k"] == 24 else fields["k"]
        given = [fields[letter] for letter in "yMdHmsS"]
        if not self.is_lenient:
            try:
                whole = [*given[:6], given[6] * 1000]
                exact = datetime.datetime(*whole)
            except (ValueError, OverflowError) as error:
                raise ParseError(f'Unparseable date: "{text}"') from error
            if fields.get("E", exact.isoweekday()) != exact.isoweekday() or not 1 <= fields.get("h", 1) <= 12:
                raise ParseError(f'Unparseable date: "{text}"')
        time = _rolled(*given)
        return local(at(time.date(), time.time(), zone(fields["X"]) if "X" in fields else self.zone))


def _is_number(piece: str) -> bool:
    return piece[0] not in "EaXZ" and not (piece[0] in "ML" and len(piece) > 2)
