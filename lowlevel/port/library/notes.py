"""The notes that a row of a table may name: where its Python is right for nearly all values, and not for all."""

from __future__ import annotations

from collections.abc import Callable

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.source import syntax
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call


def give_note(ctx: Context, name: str, call: Call) -> None:
    if message := _NOTES[name](call):
        ctx.note(call.node, message)


def _last_digit(call: Call) -> str | None:
    known = [each.constant for each in call.arguments]
    if call.name == "pow":
        exponent = call.arguments[1]
        is_exact = (
            known[0] in (2, 10) and exponent.type.is_integral and exponent.span[0] >= 0 and exponent.span[1] <= 22
        )
        if is_exact or known[1] in (1, 2):
            return None
    return f"the last digit of Math.{call.name} may differ, as it may between two JVMs"


def _far_date(call: Call) -> str | None:
    is_from_data = Trait.CELL in call.receiver.traits
    return "this fails if the time leaves the years 1 to 9999, as it may from 9999-12-31" if is_from_data else None


def _sign_only(call: Call) -> str | None:
    outer = call.node.parent
    is_tested = outer is not None and outer.type == "binary_expression" and syntax.text(outer.children[-1]) == "0"
    is_ordering = outer is not None and outer.type in ("lambda_expression", "return_statement", "argument_list")
    return None if is_tested or is_ordering else "only the sign of this comparison is the same as in Java"


_NOTES: dict[str, Callable[[Call], str | None]] = {
    "last_digit": _last_digit,
    "far_date": _far_date,
    "sign_only": _sign_only,
    "cell_text": lambda call: "Python spells the values of float, binary, array and map columns differently",
    "packed_bytes": lambda call: "the archive holds the same files as Java's, in other bytes",
}
