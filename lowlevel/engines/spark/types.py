"""Spark types to stored types, and back."""

from __future__ import annotations

from pyspark.sql import types as t

from lowlevel.contract.schema import DataType, Decimal, List, Map, Scalar, Schema, Struct, check_nesting, unstorable

_SPARK_OF: dict[Scalar, type[t.DataType]] = {
    Scalar.NULL: t.NullType,
    Scalar.BOOL: t.BooleanType,
    Scalar.INT8: t.ByteType,
    Scalar.INT16: t.ShortType,
    Scalar.INT32: t.IntegerType,
    Scalar.INT64: t.LongType,
    Scalar.FLOAT: t.FloatType,
    Scalar.DOUBLE: t.DoubleType,
    Scalar.STRING: t.StringType,
    Scalar.BINARY: t.BinaryType,
    Scalar.DATE: t.DateType,
    Scalar.INSTANT: t.TimestampType,
    Scalar.ZONELESS: t.TimestampNTZType,
}
_STORED_OF = {spark: stored for stored, spark in _SPARK_OF.items()}
_STORED_OF |= {t.CharType: Scalar.STRING, t.VarcharType: Scalar.STRING}


def from_spark(schema: t.StructType) -> Schema:
    """The stored schema for a Spark one. A type that has no stored equivalent is an error."""
    return Schema(tuple((field.name, _stored_type(field.name, field.dataType, 0)) for field in schema))


def _stored_type(column: str, kind: t.DataType, depth: int) -> DataType:
    check_nesting(column, depth)
    match kind:
        case t.DecimalType():
            return Decimal(kind.precision, kind.scale)
        case t.ArrayType():
            return List(_stored_type(column, kind.elementType, depth + 1))
        case t.MapType():
            return Map(_stored_type(column, kind.keyType, depth + 1), _stored_type(column, kind.valueType, depth + 1))
        case t.StructType():
            return Struct(tuple((field.name, _stored_type(column, field.dataType, depth + 1)) for field in kind))
    if type(kind) not in _STORED_OF:
        raise unstorable(column, kind.simpleString())
    return _STORED_OF[type(kind)]


def to_spark(schema: Schema) -> t.StructType:
    """The Spark schema that a stored one is read as, with every field nullable."""
    return t.StructType([t.StructField(name, spark_type(kind)) for name, kind in schema])


def spark_type(kind: DataType) -> t.DataType:
    """As `to_spark`, for one column's type."""
    match kind:
        case Scalar():
            return _SPARK_OF[kind]()
        case Decimal():
            return t.DecimalType(kind.precision, kind.scale)
        case List():
            return t.ArrayType(spark_type(kind.element))
        case Map():
            return t.MapType(spark_type(kind.key), spark_type(kind.value))
        case Struct():
            return to_spark(kind)
