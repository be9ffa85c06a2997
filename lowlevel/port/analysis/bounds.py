"""The least and the most that a whole number can be, which shows where it cannot overflow or be negative."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from lowlevel.port.python.code import dotted, method_of
from lowlevel.port.source import syntax

Bounds = tuple[int, int]
BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
# No string or collection is taken to hold more items than this, and no counter to be stepped more often.
MOST = 2**30 - 1
_OF_CALLS: dict[str, Bounds] = {
    **dict.fromkeys(("len", "java.length"), (0, MOST)),
    **dict.fromkeys(("java.index_of", "java.last_index_of", "java.position", "java.read_into"), (-1, MOST)),
    **dict.fromkeys(("java.compare", "java.compare_doubles"), (-1, 1)),
    "java.length_of_month": (28, 31),
    "ord": (0, 0xFFFF),
}
_OF_METHODS: dict[str, Bounds] = {
    "count": (0, 2**53),
    **dict.fromkeys(("index", "start", "end", "getNumPartitions"), (0, MOST)),
}
_OF_DATES: dict[str, Bounds] = {"year": (1, 9999), "month": (1, 12), "day": (1, 31), "hour": (0, 23), "minute": (0, 59)}


def of_type(primitive: str) -> Bounds:
    if primitive == "char":
        return 0, 0xFFFF
    half = 1 << (BITS.get(primitive, 64) - 1)
    return -half, half - 1


def of_library(result: ast.expr) -> Bounds | None:
    """What is known about the result of a library call."""
    if isinstance(result, ast.Call):
        return _OF_CALLS.get(dotted(result.func)) or _OF_METHODS.get(method_of(result))
    return _OF_DATES.get(result.attr) if isinstance(result, ast.Attribute) else None


def fits(bounds: Bounds, primitive: str) -> bool:
    least, most = of_type(primitive)
    return least <= bounds[0] and bounds[1] <= most


def hull(*all_bounds: Bounds) -> Bounds:
    return min(each[0] for each in all_bounds), max(each[1] for each in all_bounds)


def of_operation(symbol: str, left: Bounds, right: Bounds) -> Bounds | None:
    """The bounds of the exact result, before it overflows."""
    (a, b), (c, d) = left, right
    if symbol in "+-":
        return (a + c, b + d) if symbol == "+" else (a - d, b - c)
    if symbol == "*":
        return min(products := (a * c, a * d, b * c, b * d)), max(products)
    if symbol == "/":
        return (-(-min(a, 0) // c), max(b, 0) // c) if c > 0 else hull(left, (-b, -a), (0, 0))
    if symbol == "%":
        largest = max(abs(c), abs(d), 1) - 1
        return max(min(a, 0), -largest), min(max(b, 0), largest)
    natural = [most for least, most in (left, right) if least >= 0]
    if symbol == "&":
        return (0, min(natural)) if natural else None
    return (0, (1 << max(natural).bit_length()) - 1) if len(natural) == 2 else None


def of_counter(start: Bounds, assignments: list[Node], primitive: str) -> Bounds | None:
    """The bounds of a variable that is only stepped by literals, or set to them."""
    bounds, up, down = start, 0, 0
    for each in assignments:
        source = "".join(syntax.text(each).split())
        source = f"_{'+' if '++' in source else '-'}=1" if each.type == "update_expression" else source
        found = re.fullmatch(r"[\w.]+([+-]?)=(-?(?:0|[1-9]\d*))L?", source)
        if found is None:
            return None
        number = int(found[2]) * (-1 if found[1] == "-" else 1)
        if found[1]:
            up, down = max(up, number), min(down, number)
        else:
            bounds = hull(bounds, (number, number))
    bounds = bounds[0] + down * MOST, bounds[1] + up * MOST
    return bounds if fits((bounds[0] + down, bounds[1] + up), primitive) else None
