"""Patterns and units of time, which are checked as they are ported."""

from __future__ import annotations

import ast
import datetime

from attrs import evolve

from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import call, dotted
from lowlevel.port.semantics.calendars import SimpleDateFormat
from lowlevel.port.semantics.codecs import DecimalFormat
from lowlevel.port.semantics.date_formats import DateTimeFormatter
from lowlevel.port.semantics.objects import Unsupported
from lowlevel.port.source.types import LONG
from lowlevel.port.translate.arithmetic import arithmetic
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_SETTABLE = "YEAR MONTH DATE DAY_OF_MONTH DAY_OF_YEAR DAY_OF_WEEK HOUR HOUR_OF_DAY MINUTE SECOND MILLISECOND"

_MILLIS = {"Millis": 1, "Seconds": 1000, "Minutes": 60_000, "Hours": 3_600_000, "Days": 86_400_000}

_FORMATS = {each.__name__: each for each in (DateTimeFormatter, SimpleDateFormat, DecimalFormat)}


@MEMBERS.handle("DateTimeFormatter::ofPattern", "SimpleDateFormat::new", "DecimalFormat::new", takes=(1, 2))
def _pattern(ctx: Context, found: Call) -> None:
    pattern = found.arguments[0].constant
    if pattern is None:
        ctx.note(
            found.node, "this pattern is made at run time, and fails then if it has a field that is not translated"
        )
        return
    try:
        _FORMATS[found.receiver.type.name](str(pattern))
    except Unsupported as error:
        raise Untranslatable(str(error).replace("The", "the", 1)) from error


@MEMBERS.handle("LocalDate::of", takes=3)
def _date(ctx: Context, found: Call) -> Value | None:
    """A date that is known to exist needs no helper."""
    try:
        datetime.date(*(each.constant for each in found.arguments))
    except (TypeError, ValueError):
        return None
    return Value(call("datetime.date", *(each.code for each in found.arguments)), found.receiver.type)


@MEMBERS.handle("Temporal.plus", "Temporal.minus", takes=2)
def _plus(ctx: Context, found: Call) -> Value | None:
    amount, unit = found.arguments
    if unit.type.name != "ChronoUnit" or unit.constant is None:
        return None
    return ctx.unit.library.call(ctx, evolve(found, name=found.name + unit.constant.title(), arguments=[amount]))


@MEMBERS.handle("Calendar.set", "Calendar.get", "Calendar.getActualMaximum", takes=(1, 2))
def _field(ctx: Context, found: Call) -> None:
    known = {"set": _SETTABLE, "get": f"{_SETTABLE} WEEK_OF_YEAR AM_PM"}.get(found.name, "DATE DAY_OF_MONTH").split()
    field = dotted(found.arguments[0].code).removeprefix("java.Calendar.")
    if field not in known and (found.name == "getActualMaximum" or isinstance(found.arguments[0].code, ast.Attribute)):
        raise Untranslatable(f"Calendar.{found.name} is translated only for {', '.join(known)}")


@MEMBERS.handle(*(f"TimeUnit.to{unit}" for unit in _MILLIS), takes=1)
def _convert(ctx: Context, found: Call) -> Value | None:
    if found.receiver.constant is None or not found.arguments[0].type.is_integral:
        return None
    amount, have, want = coerce(ctx, found.arguments[0], LONG), found.receiver.constant, _MILLIS[found.name[2:]]
    factor = max(have, want) // min(have, want)
    return arithmetic("*" if have >= want else "/", amount, Value(ast.Constant(factor), LONG, constant=factor))
