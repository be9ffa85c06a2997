"""Casts a column from one stored type to another. Spark's own cast matches struct fields by position."""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as f

from lowlevel.contract.schema import INTEGER_DIGITS, DataType, Decimal, List, Map, Scalar, Struct
from lowlevel.contract.widening import EXACT_IN_A_DOUBLE, depends_on_values
from lowlevel.engines.spark.types import spark_type


def converted(value: Column, source: DataType, target: DataType, refusal: Column | None = None) -> Column:
    """`value` as `target`. With a `refusal`, that is evaluated in place of a number that does not fit."""
    if source == target:
        return value
    match source, target:
        case List(element), List(wanted):
            return f.transform(value, lambda each: converted(each, element, wanted, refusal))
        case Map(key, item), Map(wanted_key, wanted_item):
            rekeyed = f.transform_keys(value, lambda each, _: converted(each, key, wanted_key, refusal))
            return f.transform_values(rekeyed, lambda _, each: converted(each, item, wanted_item, refusal))
        case Struct(), Struct():
            held = dict(source)
            fields = (
                converted(value.getField(name), held[name], kind, refusal) if name in held else _null(kind)
                for name, kind in target
            )
            named = (field.alias(name) for field, name in zip(fields, target.names, strict=True))
            return f.when(value.isNotNull(), f.struct(*named))
        case Scalar.NULL | Scalar.BOOL, _:  # A file has booleans, all null, for a part that had no type yet.
            return _null(target)
    cast = value.cast(spark_type(target))
    if refusal is None or not depends_on_values(source, target):
        return cast
    return f.when(value.isNull() | _fits(value, source, target), cast).otherwise(refusal)


def _null(kind: DataType) -> Column:
    return f.lit(None).cast(spark_type(kind))


def _fits(value: Column, source: DataType, target: DataType) -> Column:
    """Without trying the cast, since one that overflows fails or gives null, as the session has it."""
    if not isinstance(target, Decimal):
        return value.between(-EXACT_IN_A_DOUBLE, EXACT_IN_A_DOUBLE)
    # In the column's own type, as Spark would round both sides to compare decimals of very different scales.
    own = source if isinstance(source, Decimal) else Decimal(INTEGER_DIGITS[Scalar.INT64], 0)
    number, whole = value.cast(spark_type(own)), target.precision - target.scale
    fits = f.lit(True)
    if whole < own.precision - own.scale:
        fits &= f.abs(number) < f.lit(str(10**whole)).cast(spark_type(own))
    if target.scale < own.scale:
        fits &= f.round(number, target.scale) == number
    return fits
