"""Compares what two datasets hold: rows as multisets, plain files by path and bytes."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import attrs
import pyarrow as pa

from lowlevel.contract.names import count
from lowlevel.testing.histories import Content

TOLERANCE = 1e-9
_FLOAT32_TOLERANCE = 1e-5
_SHOWN = 8

Row = dict[str, Any]


@attrs.frozen
class Difference:
    """What was expected and is not there, and what is there and was not expected. A plain file is a path and bytes."""

    missing: list[Row]
    extra: list[Row]
    noun: str = "row"

    def __str__(self) -> str:
        lines = []
        for word, rows in (("missing", self.missing), ("extra", self.extra)):
            if rows:
                lines.append(f"{count(len(rows), f'{word} {self.noun}')}:")
                lines += [f"  {brief(row)}" for row in rows[:_SHOWN]] + ["  ..."] * (len(rows) > _SHOWN)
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
) -> Difference | None:
    """None if the two agree, up to row order, column order and float rounding. What was never written is empty."""
    tables = [each for each in (actual, expected) if isinstance(each, pa.Table)]
    coarse = {field.name for table in tables for field in table.schema if _holds_float32(field.type)}
    missing, extra = _unmatched(_rows(expected, ignore_columns), _rows(actual, ignore_columns))

    # Only rows that agree in everything but their floats can be each other's rounding.
    groups: defaultdict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((missing, extra)):
        for row in rows:
            floats: list[tuple[float, float]] = []
            limits = {name: max(tolerance, _FLOAT32_TOLERANCE) if name in coarse else tolerance for name in row}
            key = tuple((name, _hashable(row[name], floats, limits[name])) for name in sorted(row))
            groups[key][side].append((floats, row))
    missing, extra = [], []
    for wanted, found in groups.values():
        found.sort(key=lambda entry: entry[0], reverse=True)
        for floats, row in sorted(wanted, key=lambda entry: entry[0]):
            twin = next((i for i in reversed(range(len(found))) if all(map(_close, floats, found[i][0]))), None)
            if twin is None:
                missing.append(row)
            else:
                del found[twin]
        extra += [row for _, row in reversed(found)]
    return Difference(missing, extra, "row" if tables else "file") if missing or extra else None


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
    rows: list[Row] = content.select([name for name in content.column_names if name not in ignore_columns]).to_pylist()
    return rows


def _unmatched(left: list[Row], right: list[Row]) -> tuple[list[Row], list[Row]]:
    keyed = [[(_hashable(row), row) for row in rows] for rows in (left, right)]
    left_keys, right_keys = (Counter(key for key, _ in pairs) for pairs in keyed)
    rows = dict(keyed[0] + keyed[1])
    return (
        [rows[key] for key in (left_keys - right_keys).elements()],
        [rows[key] for key in (right_keys - left_keys).elements()],
    )


def _hashable(value: Any, floats: list[tuple[float, float]] | None = None, tolerance: float = 0) -> Any:
    """`value` as a key. If a list is given, the finite floats go there, each with its tolerance."""
    if isinstance(value, float):
        if floats is None or not math.isfinite(value):
            return (float, "nan") if math.isnan(value) else value
        floats.append((value, tolerance))
        return float
    if isinstance(value, dict):
        return tuple((name, _hashable(value[name], floats, tolerance)) for name in sorted(value))
    if isinstance(value, list | tuple):
        # Arrow gives a map as a list of pairs, whose order means nothing.
        is_map = isinstance(value, list) and value and isinstance(value[0], tuple)
        items = sorted(value, key=lambda pair: repr(pair[0])) if is_map else value
        return tuple(_hashable(item, floats, tolerance) for item in items)
    return value


def _close(wanted: tuple[float, float], found: tuple[float, float]) -> bool:
    tolerance = wanted[1]
    # A sum that cancels out leaves rounding noise where zero was due, which no relative bound covers.
    return math.isclose(wanted[0], found[0], rel_tol=tolerance, abs_tol=tolerance)


def _holds_float32(kind: pa.DataType) -> bool:
    return kind == pa.float32() or any(_holds_float32(kind.field(index).type) for index in range(kind.num_fields))


def _texts(rows: list[Row], name: str) -> Counter[str]:
    return Counter(repr(row.get(name)) for row in rows)
