"""Spark's literals, types and aggregations, where PySpark's differ."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from pyspark.sql import Column, DataFrame, GroupedData, Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lowlevel.port.semantics.numbers import float32
from lowlevel.port.semantics.strings import to_string

_WIDTHS = {"tinyint": "byte", "smallint": "short", "bigint": "long", "float": "float"}


def lit(number: float | None, width: str) -> Column:
    """A literal byte, short, long or float. A cast would show in the name that Spark gives an unnamed column."""
    if number is None:
        return F.lit(None)
    number = float32(number) if width == "float" else number
    suffix = {"byte": "Y", "short": "S", "long": "L", "float": "F"}[width]
    return F.expr(f"{number}{suffix}") if math.isfinite(number) else F.lit(number).cast(width)


class _BoxedInt(int):
    width: str


class _BoxedFloat(float):
    width: str


def boxed(number: Any, width: str | None) -> Any:
    """A number that remembers that it is a byte, a short, a long or a float."""
    if number is None or width is None:
        return number
    box = _BoxedFloat(number) if width == "float" else _BoxedInt(number)
    box.width = width
    return box


def lit_of(value: Any) -> Column:
    """A literal of an Object, in the type that the value has in Java."""
    return lit(value, value.width) if isinstance(value, _BoxedInt | _BoxedFloat) else F.lit(value)


def typed_rows(frame: DataFrame) -> list[Row]:
    """The rows, with numbers that remember their columns' types."""
    make, widths = Row(*frame.columns), [_WIDTHS.get(kind) for _, kind in frame.dtypes]
    return [make(*map(boxed, row, widths)) for row in frame.collect()]


def type_name(kind: T.DataType) -> str:
    """`typeName`, which in Java includes a decimal's precision and scale."""
    return kind.simpleString() if isinstance(kind, T.DecimalType | T.CharType | T.VarcharType) else kind.typeName()


def type_text(kind: object) -> str:
    """A type as its `toString` spells it, such as `ArrayType(LongType,true)`."""
    if isinstance(kind, T.StructType):
        parts: list[object] = [*kind.fields]
    else:
        names = (
            "name keyType elementType valueType dataType containsNull valueContainsNull nullable precision scale length"
        )
        parts = [vars(kind)[name] for name in names.split() if name in getattr(kind, "__dict__", ())]
    if not isinstance(kind, T.DataType):
        return to_string(kind)
    has_parts = parts or isinstance(kind, T.StructType)
    return type(kind).__name__ + (f"({','.join(map(type_text, parts))})" if has_parts else "")


def dtypes(frame: DataFrame) -> list[tuple[str, str]]:
    """`dtypes`, which in Java says `LongType` where PySpark's says `bigint`."""
    return [(field.name, type_text(field.dataType)) for field in frame.schema]


def agg(groups: DataFrame | GroupedData, functions: Mapping[str, str]) -> DataFrame:
    """`agg` with an ordered map. Spark keeps the order of up to four entries, which PySpark's `agg` would lose."""
    if len(functions) > 4:
        return groups.agg(dict(functions))
    names = {"average": "avg", "mean": "avg", "size": "count", "std": "stddev"}
    pairs = [(names.get(function.lower(), function.lower()), column) for column, function in functions.items()]
    return groups.agg(*(F.call_function(name, F.lit(1) if column == "*" else column) for name, column in pairs))


def pivot(groups: Any, column: Any, *values: list[Any]) -> GroupedData:
    """`pivot` on an expression, for which PySpark has no call of its own."""
    return GroupedData(groups._jgd.pivot(column._jc, *values), groups._df)
