"""Compares what two datasets hold: rows as multisets, plain files by path and bytes."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import attrs
import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError
from lowlevel.contract.names import count
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.engines.arrow.types import holds
from lowlevel.testing.histories import Content

TOLERANCE = 1e-9
_FLOAT32_TOLERANCE = 1e-5
_SHOWN = 8

Row = dict[str, Any]
_Limits = tuple[float, float]
"""How far a float may be off: relatively, and absolutely."""
_Float = tuple[float, _Limits]


@attrs.frozen
class Difference:
    """What was expected and is not there, and what is there and was not expected. A plain file is a path and bytes."""

    missing: list[Row]
    extra: list[Row]
    noun: str = "row"
    unlisted: tuple[int, int] = (0, 0)
    """How many more are missing, and how many more are extra."""

    @property
    def only_values(self) -> bool:
        """Whether the number of rows is right."""
        return self.noun == "row" and len(self.missing) + self.unlisted[0] == len(self.extra) + self.unlisted[1]

    def __str__(self) -> str:
        lines = []
        for word, rows, more in zip(("missing", "extra"), (self.missing, self.extra), self.unlisted, strict=True):
            if rows:
                lines.append(f"{count(len(rows) + more, f'{word} {self.noun}')}:")
                lines += [f"  {brief(row)}" for row in rows[:_SHOWN]]
                if len(rows) > _SHOWN:
                    lines.append("  ...")
        return "\n".join(lines)

    def columns(self) -> list[str]:
        """The columns whose values differ, each taken on its own."""
        names = dict.fromkeys(name for row in self.missing + self.extra for name in row)
        return [name for name in names if _texts(self.missing, name) != _texts(self.extra, name)]


def difference(
    actual: Content | None,
    expected: Content | None,
    *,
    ignore_columns: Collection[str] = (),
    tolerance: float = TOLERANCE,
    unit: float = 1,
) -> Difference | None:
    """None if the two agree, up to row order, column order and float rounding. What was never written is empty.

    `unit` is the size of the numbers that the floats were computed from: see `unit_of`.
    """
    if not 0 <= tolerance < math.inf:
        raise InvalidValueError(f"`tolerance` must be a number from 0 up, but is {tolerance!r}.")
    tables = [each for each in (actual, expected) if isinstance(each, pa.Table)]
    coarse = {field.name for table in tables for field in table.schema if holds(field.type, pa.types.is_float32)}
    expected_rows, actual_rows = _rows(expected, ignore_columns), _rows(actual, ignore_columns)
    missing, extra = _unmatched(expected_rows, actual_rows)
    limits = {}
    for name in {name for row in missing + extra for name in row}:
        largest = _largest(row.get(name) for row in expected_rows)
        limits[name] = float_limits(tolerance, unit, largest, is_coarse=name in coarse)

    # Only rows that agree in everything but their floats can be each other's rounding.
    groups: defaultdict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((missing, extra)):
        for row in rows:
            floats: list[_Float] = []
            key = tuple((name, as_key(row[name], floats, limits[name])) for name in sorted(row))
            groups[key][side].append((floats, row))
    missing, extra = [], []
    for wanted, found in groups.values():
        found.sort(key=lambda entry: entry[0], reverse=True)
        for floats, row in sorted(wanted, key=lambda entry: entry[0]):
            match = next((i for i in reversed(range(len(found))) if all(map(_close, floats, found[i][0]))), None)
            if match is None:
                missing.append(row)
            else:
                del found[match]
        extra += [row for _, row in reversed(found)]
    return Difference(missing, extra, "row" if tables else "file") if missing or extra else None


def float_limits(tolerance: float, unit: float, largest: float, *, is_coarse: bool) -> _Limits:
    """How far the floats of a column may be off, given its largest value and whether it has 32-bit ones."""
    relative = max(tolerance, _FLOAT32_TOLERANCE) if is_coarse else tolerance
    # A sum that cancels out leaves rounding noise where zero was due, which no relative bound covers.
    return relative, relative * min(1, max(unit, largest))


def unit_of(contents: Iterable[Content | None]) -> float:
    """The size of the float column whose values are smallest, or 1. It scales the absolute tolerance to small data."""
    tables = (each for each in contents if isinstance(each, pa.Table))
    columns = (column for table in tables for column in table.columns if holds(column.type, pa.types.is_floating))
    return min([1.0, *filter(None, (_largest(to_pylist(column)) for column in columns))])


def _largest(values: Iterable[Any]) -> float:
    floats: list[_Float] = []
    as_key(tuple(values), floats)
    return max((abs(value) for value, _ in floats), default=0)


def brief(row: Row) -> str:
    """One line for one row, in which control characters are spelt out."""
    cells = (f"{name if name.isidentifier() else repr(name)}={_shown(value)}" for name, value in row.items())
    return _cut(", ".join(cells), 300)


def _shown(value: Any) -> str:
    return _cut(repr(value) if isinstance(value, str | bytes) else str(value), 60)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _rows(content: Content | None, ignore_columns: Collection[str]) -> list[Row]:
    if content is None:
        return []
    if isinstance(content, Mapping):
        return [{"path": path, "bytes": data} for path, data in sorted(content.items())]
    return to_pylist(content.select([name for name in content.column_names if name not in ignore_columns]))


def _unmatched(left: list[Row], right: list[Row]) -> tuple[list[Row], list[Row]]:
    keyed = [[(as_key(row), row) for row in rows] for rows in (left, right)]
    left_keys, right_keys = (Counter(key for key, _ in pairs) for pairs in keyed)
    rows = dict(keyed[0] + keyed[1])
    return (
        [rows[key] for key in (left_keys - right_keys).elements()],
        [rows[key] for key in (right_keys - left_keys).elements()],
    )


def as_key(value: Any, floats: list[_Float] | None = None, limits: _Limits = (0, 0)) -> Any:
    """`value` as a key. If a list is given, the finite floats go there, each with its limits."""
    if isinstance(value, float):
        if floats is None or not math.isfinite(value):
            return (float, "nan") if math.isnan(value) else value
        floats.append((value, limits))
        return float
    if isinstance(value, dict):
        return tuple((name, as_key(value[name], floats, limits)) for name in sorted(value))
    if isinstance(value, list | tuple):
        # Arrow gives a map as a list of pairs, whose order means nothing.
        is_map = isinstance(value, list) and value and isinstance(value[0], tuple)
        items = sorted(value, key=lambda pair: repr(pair[0])) if is_map else value
        return tuple(as_key(item, floats, limits) for item in items)
    return value


def _close(wanted: _Float, found: _Float) -> bool:
    relative, absolute = wanted[1]
    return math.isclose(wanted[0], found[0], rel_tol=relative, abs_tol=absolute)


def _texts(rows: list[Row], name: str) -> Counter[str]:
    return Counter(repr(row.get(name)) for row in rows)
