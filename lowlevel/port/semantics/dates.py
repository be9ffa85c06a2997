"""`java.time`. A date or time with no zone is a naive one, and an `Instant` is a `datetime` in UTC."""

from __future__ import annotations

import calendar
import datetime
import enum
import re
import zoneinfo
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lowlevel.port.semantics.numbers import compare, div, rem
from lowlevel.port.semantics.objects import Unsupported, or_else, size

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
# The calendar repeats itself every 400 years, which are so many days.
_CYCLE = 146097
_MICROS = {"micros": 1, "millis": 10**3, "seconds": 10**6, "minutes": 60 * 10**6, "hours": 3600 * 10**6}
_DAYS = {"days": 1, "weeks": 7}
_MONTHS = {"months": 1, "years": 12}


class DateTimeError(RuntimeError):
    """There is no such date or time."""


class DateTimeParseError(DateTimeError):
    """The text is not a date or time."""


class DayOfWeek(enum.Enum):
    MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(1, 8)


class Month(enum.Enum):
    JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER = range(1, 13)


class Period(NamedTuple):
    years: int
    months: int
    days: int


class _FarDate(datetime.date):
    """A date outside Python's years 1 to 9999, such as the day after 9999-12-31, held as its twin in another cycle."""

    _cycles: int

    def __new__(cls, ordinal: int) -> _FarDate:
        cycles, rest = divmod(ordinal - 1, _CYCLE)
        twin = datetime.date.fromordinal(rest + 1)
        made = super().__new__(cls, twin.year, twin.month, twin.day)
        made._cycles = cycles
        return made

    @property
    def year(self) -> int:
        return super().year + 400 * self._cycles

    def toordinal(self) -> int:
        return super().toordinal() + _CYCLE * self._cycles

    def __str__(self) -> str:
        return f"{self.year:{'+05' if self.year else '04'}}-{self.month:02}-{self.day:02}"

    def __reduce__(self) -> Any:
        return type(self), (self.toordinal(),)

    def __hash__(self) -> int:
        return self.toordinal()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, datetime.date) and self.toordinal() == other.toordinal()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> Any:
        return self.toordinal() < other.toordinal()

    def __gt__(self, other: Any) -> Any:
        return self.toordinal() > other.toordinal()


def day_of(ordinal: int) -> datetime.date:
    if abs(ordinal) > 365_000_000_000:
        raise DateTimeError("The year is out of range")
    return datetime.date.fromordinal(ordinal) if 1 <= ordinal <= datetime.date.max.toordinal() else _FarDate(ordinal)


def date_of(year: int, month: int, day: int) -> datetime.date:
    """`LocalDate.of`."""
    cycles, rest = divmod(year - 1, 400)
    try:
        return day_of(datetime.date(rest + 1, month, day).toordinal() + cycles * _CYCLE)
    except ValueError as error:
        raise DateTimeError(error) from error


def time_of(hour: int, minute: int, second: int = 0, nanos: int = 0) -> datetime.time:
    """`LocalTime.of`."""
    try:
        return datetime.time(hour, minute, second, nanos // 1000)
    except ValueError as error:
        raise DateTimeError(error) from error


def at(
    day: datetime.date, time: datetime.time = datetime.time.min, zone: datetime.tzinfo | None = None
) -> datetime.datetime:
    """A day at a time. One that a change of the clocks skips is moved on."""
    if isinstance(day, _FarDate):
        raise Unsupported(f"Python has no time of day on {day}")
    made = datetime.datetime.combine(day, time, zone)
    return made.astimezone(datetime.timezone.utc).astimezone(zone) if zone and 1 < day.year < 9999 else made


def in_zone(value: datetime.datetime, zone: datetime.tzinfo) -> datetime.datetime:
    """`atZone`."""
    return at(value.date(), value.time(), zone)


def month_of(day: datetime.date) -> datetime.date:
    """A `YearMonth`, which is held as its first day."""
    return date_of(day.year, day.month, 1)


def length_of_month(day: datetime.date) -> int:
    return calendar.monthrange(day.year % 400 + 400, day.month)[1]


def with_date(value: Any, *, year: int | None = None, month: int | None = None, day: int | None = None) -> Any:
    """`withYear`, `withMonth` and `withDayOfMonth`. The first two stop at the end of a shorter month."""
    first = date_of(or_else(year, value.year), or_else(month, value.month), 1)
    return _on(value, date_of(first.year, first.month, or_else(day, min(value.day, length_of_month(first)))))


def _on(value: Any, day: datetime.date) -> Any:
    return at(day, value.time(), value.tzinfo) if isinstance(value, datetime.datetime) else day


def plus(value: Any, **amount: int) -> Any:
    """`plusDays` and its like. Days go by the calendar, and hours by the time that passes."""
    ((unit, count),) = amount.items()
    if unit in _MONTHS:
        year, month = divmod(value.year * 12 + value.month - 1 + count * _MONTHS[unit], 12)
        return with_date(value, year=year, month=month + 1)
    if unit in _DAYS:
        return _on(value, day_of(value.toordinal() + count * _DAYS[unit]))
    if isinstance(value, datetime.time):
        return plus(at(_EPOCH.date(), value), micros=count * _MICROS[unit] % (24 * _MICROS["hours"])).time()
    try:
        moved = (instant(value) if value.tzinfo else value) + datetime.timedelta(microseconds=count * _MICROS[unit])
    except OverflowError as error:
        raise Unsupported(f"Python has no time that is {count} {unit} after {value}") from error
    return moved.astimezone(value.tzinfo) if value.tzinfo else moved


def minus(value: Any, **amount: int) -> Any:
    return plus(value, **{unit: -count for unit, count in amount.items()})


def micros(duration: datetime.timedelta) -> int:
    return duration // datetime.timedelta(microseconds=1)


def elapsed(start: Any, end: Any) -> datetime.timedelta:
    """`Duration.between`. Python would subtract two times of one zone by the wall clock."""
    first, last = (at(_EPOCH.date(), each) if isinstance(each, datetime.time) else each for each in (start, end))
    return datetime.timedelta() + (instant(last) - instant(first) if first.tzinfo else last - first)


def between(start: Any, end: Any, unit: str) -> int:
    """The number of whole units, which is negative if `end` is earlier."""
    if unit in _MICROS:
        return div(micros(elapsed(start, end)), _MICROS[unit])
    if isinstance(start, datetime.datetime):
        end = end.astimezone(start.tzinfo) if start.tzinfo else end
        onwards = compare(end.toordinal(), start.toordinal())
        is_short = onwards and (end.time() < start.time() if onwards > 0 else end.time() > start.time())
        end = day_of(end.toordinal() - onwards * is_short)
    if unit in _DAYS:
        return div(end.toordinal() - start.toordinal(), _DAYS[unit])
    return div(((end.year - start.year) * 12 + end.month - start.month) * 32 + end.day - start.day, 32 * _MONTHS[unit])


def period(start: datetime.date, end: datetime.date) -> Period:
    """`Period.between`."""
    months, days = (end.year - start.year) * 12 + end.month - start.month, end.day - start.day
    if months > 0 > days:
        months -= 1
        days = end.toordinal() - plus(start, months=months).toordinal()
    elif months < 0 < days:
        months, days = months + 1, days - length_of_month(end)
    return Period(div(months, 12), rem(months, 12), days)


def dates_until(start: datetime.date, end: datetime.date) -> Iterator[datetime.date]:
    count = size(end.toordinal() - start.toordinal(), ValueError)
    return map(day_of, range(start.toordinal(), start.toordinal() + count))


def truncated(value: Any, unit: str) -> Any:
    """`truncatedTo`."""
    fields = ["microsecond", "second", "minute", "hour"][
        : ["millis", "seconds", "minutes", "hours", "days"].index(unit)
    ]
    return value.replace(**{"microsecond": value.microsecond // 1000 * 1000, **dict.fromkeys(fields, 0)})


def weekday(wanted: DayOfWeek, way: str) -> Callable[[Any], Any]:
    """`TemporalAdjusters.next`, `previousOrSame` and so on, or a day of the same week."""

    def adjust(value: Any) -> Any:
        ahead = wanted.value - value.isoweekday()
        steps = {"same_week": ahead, "next_or_same": ahead % 7, "next": ahead % 7 or 7}
        return plus(value, days=(steps | {"previous_or_same": -(-ahead % 7), "previous": -(-ahead % 7 or 7)})[way])

    return adjust


def last_day_of_month(value: Any) -> Any:
    return with_date(value, day=length_of_month(value))


def instant(value: datetime.datetime) -> datetime.datetime:
    """The same moment in UTC. A time with no zone is in this machine's."""
    return value.astimezone(datetime.timezone.utc)


def instant_of(millis: int) -> datetime.datetime:
    """`Instant.ofEpochMilli`."""
    made: datetime.datetime = plus(_EPOCH, millis=millis)
    return made


def epoch_millis(value: datetime.datetime) -> int:
    return micros(instant(value) - _EPOCH) // 1000


class _MachineZone(datetime.tzinfo):
    def utcoffset(self, value: datetime.datetime | None) -> datetime.timedelta | None:
        return value.replace(tzinfo=None).astimezone().utcoffset() if value else None

    def fromutc(self, value: datetime.datetime) -> datetime.datetime:
        seconds = value.replace(tzinfo=datetime.timezone.utc, microsecond=0).timestamp()
        return datetime.datetime.fromtimestamp(seconds).replace(tzinfo=self, microsecond=value.microsecond)

    def tzname(self, value: datetime.datetime | None) -> str | None:
        return value.replace(tzinfo=None).astimezone().tzname() if value else None

    def dst(self, value: datetime.datetime | None) -> None:
        return None


def zone(name: str | None = None) -> datetime.tzinfo:
    """`ZoneId.of`, or with no name this machine's zone."""
    if name is None:
        return _MachineZone()
    if offset := re.fullmatch(r"Z|UTC?|GMT|(?:UTC?|GMT)?([+-])(\d\d?)(?::?(\d\d))?", name):
        sign = -1 if offset[1] == "-" else 1
        return datetime.timezone(sign * datetime.timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0)))
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError) as error:
        raise DateTimeError(f"Unknown time zone: {name}") from error
