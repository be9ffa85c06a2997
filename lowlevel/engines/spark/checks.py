"""Has Spark's executors refuse, as they write, the values that another engine could not read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pyspark
from pyspark.sql import DataFrame

from lowlevel.contract.errors import LowLevelError
from lowlevel.contract.schema import BadValue, DataType, List, Map, Scalar, Schema, Struct

_BAD_VALUES = (BadValue.NOT_UTF8, BadValue.REPEATED_KEY)
_WORD = re.compile(r"\w+", re.ASCII)
# An error may also quote the plan, where the message is followed by a comma, a parenthesis or a quote.
_RAISED = re.compile(r"lowlevel refusal (\d+)\.(?![,)'])")


def quoted(name: str) -> str:
    """A name as Spark's parsers take it literally."""
    return "`" + name.replace("`", "``") + "`"


class Checks:
    """The refusals of one write. They are part of its plan, so they cost no pass of their own."""

    def __init__(self) -> None:
        self._refusals: list[LowLevelError] = []

    def refuse(self, refusal: LowLevelError) -> str:
        """SQL that fails the write. It holds only a number, since Spark expands variables in SQL."""
        self._refusals.append(refusal)
        return f"raise_error('lowlevel refusal {len(self._refusals) - 1}.')"

    def readable(self, frame: DataFrame, schema: Schema) -> DataFrame:
        """The same rows, which fail on a value that another engine could not read.

        A filter would be shorter, but Spark would move it ahead of the joins that drop the row.
        """
        # A session can be set to take a quoted name for a pattern, unless it is a plain word.
        is_plain = all(map(_WORD.fullmatch, schema.names))
        sources = schema.names if is_plain else [f"c{position}" for position in range(len(schema.names))]
        columns = [self._column(quoted(source), *field) for source, field in zip(sources, schema, strict=True)]
        if not self._refusals:
            return frame
        return (frame if is_plain else frame.toDF(*sources)).selectExpr(*columns)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Raise a refusal as itself, whatever Spark has wrapped it in."""
        try:
            yield
        except Exception as error:
            if self._refusals and (raised := _RAISED.search(str(error))):
                raise self._refusals[int(raised[1])] from None
            raise

    def _column(self, source: str, name: str, kind: DataType) -> str:
        cases = [
            f"WHEN {condition} THEN {self.refuse(problem.error(name))}"
            for problem in _BAD_VALUES
            if (condition := _has(problem, source, kind, 0))
        ]
        value = f"CASE {' '.join(cases)} ELSE {source} END" if cases else source
        return f"{value} AS {quoted(name)}"


def _has(problem: BadValue, value: str, kind: DataType, depth: int) -> str:
    """The SQL condition that a value has this problem; empty if no value of its type can."""
    match kind:
        case Scalar.STRING if problem is BadValue.NOT_UTF8:
            if pyspark.__version__.startswith("3."):
                return f"decode(CAST({value} AS BINARY), 'UTF-8') != {value}"
            return f"NOT is_valid_utf8({value})"
        case List():
            inner = _has(problem, f"e{depth}", kind.element, depth + 1)
            return inner and f"exists({value}, e{depth} -> {inner})"
        case Map():
            keys, items = f"map_keys({value})", f"map_values({value})"
            repeats = f"size(array_distinct({keys})) < size({value})" if problem is BadValue.REPEATED_KEY else ""
            return _any(
                [repeats, _has(problem, keys, List(kind.key), depth), _has(problem, items, List(kind.value), depth)]
            )
        case Struct():
            return _any([_has(problem, f"{value}.{quoted(name)}", field, depth) for name, field in kind])
    return ""


def _any(conditions: list[str]) -> str:
    """As a balanced tree, since Spark recurses over it and a struct may have thousands of fields."""
    conditions = list(filter(None, conditions))
    if len(conditions) < 2:
        return "".join(conditions)
    middle = len(conditions) // 2
    return f"({_any(conditions[:middle])} OR {_any(conditions[middle:])})"
