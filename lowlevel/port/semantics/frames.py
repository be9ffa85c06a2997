"""Java's typed datasets and aggregation maps, on PySpark."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pyspark.sql import Column, DataFrame, GroupedData
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lowlevel.port.semantics.numbers import float32


def lit(number: float | None, width: str) -> Column:
    """A literal byte, short, long or float. A cast would show in the name that Spark gives an unnamed column."""
    if number is None:
        return F.lit(None)
    number = float32(number) if width == "float" else number
    suffix = {"byte": "Y", "short": "S", "long": "L", "float": "F"}[width]
    return F.expr(f"{number}{suffix}") if math.isfinite(number) else F.lit(number).cast(width)


def type_name(kind: T.DataType) -> str:
    """`typeName`, which in Java includes a decimal's precision and scale."""
    return kind.simpleString() if isinstance(kind, T.DecimalType | T.CharType | T.VarcharType) else kind.typeName()


def _item(frame: DataFrame, item_type: str | None) -> Column:
    """A whole row, or the one column of a `Dataset<String>` or the like, in the type that its encoder reads."""
    return F.struct("*") if item_type is None else frame[0].cast(item_type)


def collect(frame: DataFrame, item_type: str) -> list[Any]:
    """The values of a `Dataset<String>` or the like."""
    return [row[0] for row in frame.select(_item(frame, item_type)).collect()]


def filter_rows(frame: DataFrame, test: Callable[[Any], bool], item_type: str | None = None) -> DataFrame:
    """`Dataset.filter` with a function."""
    # Spark must not move the test ahead of an earlier filter that guards it.
    keeps = F.udf(test, T.BooleanType(), useArrow=False).asNondeterministic()
    return frame.filter(keeps(_item(frame, item_type)))


def flat_map_rows(
    frame: DataFrame, function: Callable[[Any], Iterable[Any]], made: T.DataType, item_type: str | None = None
) -> DataFrame:
    """`Dataset.flatMap`. Unlike the RDD's, it also runs over Spark Connect."""
    expand = F.udf(lambda item: list(function(item)), T.ArrayType(made), useArrow=False).asNondeterministic()
    items = expand(_item(frame, item_type))
    return frame.select(F.inline(items) if isinstance(made, T.StructType) else F.explode(items).alias("value"))


def map_rows(
    frame: DataFrame, function: Callable[[Any], Any], made: T.DataType, item_type: str | None = None
) -> DataFrame:
    """`Dataset.map`."""
    return flat_map_rows(frame, lambda item: [function(item)], made, item_type)


def agg(groups: DataFrame | GroupedData, functions: Mapping[str, str]) -> DataFrame:
    """`agg` with an ordered map. Spark keeps the order of up to four entries, which PySpark's `agg` would lose."""
    if len(functions) > 4:
        return groups.agg(dict(functions))
    names = {"average": "avg", "mean": "avg", "size": "count", "std": "stddev"}
    pairs = [(names.get(function.lower(), function.lower()), column) for column, function in functions.items()]
    return groups.agg(*(F.call_function(name, F.lit(1) if column == "*" else column) for name, column in pairs))


class SomeFiles:
    """Those files of a `files_as_dataset()` that pass a test."""

    def __init__(self, files: Any, test: Callable[[Any], bool]) -> None:
        self._files, self._test = files, test

    def foreach(self, action: Callable[[Any], object]) -> None:
        test = self._test
        self._files.foreach(lambda file: action(file) if test(file) else None)

    def flat_map(self, function: Callable[[Any], Iterable[Any]], schema: T.StructType) -> Any:
        test = self._test
        return self._files.flat_map(lambda file: function(file) if test(file) else (), schema)

    def collect(self) -> list[Any]:
        return [file for file in self._files.collect() if self._test(file)]

    def count(self) -> int:
        return len(self.collect())
