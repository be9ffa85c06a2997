"""Arrow types to stored types, and back."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import pyarrow as pa

from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.schema import DataType, Decimal, List, Map, Scalar, Schema, Struct, check_nesting, unstorable
from lowlevel.engines.arrow.sizes import BATCH_BYTES

_ARROW_OF = {
    Scalar.NULL: pa.null(),
    Scalar.BOOL: pa.bool_(),
    Scalar.INT8: pa.int8(),
    Scalar.INT16: pa.int16(),
    Scalar.INT32: pa.int32(),
    Scalar.INT64: pa.int64(),
    Scalar.FLOAT: pa.float32(),
    Scalar.DOUBLE: pa.float64(),
    Scalar.STRING: pa.string(),
    Scalar.BINARY: pa.binary(),
    Scalar.DATE: pa.date32(),
    Scalar.INSTANT: pa.timestamp("us", "UTC"),
    Scalar.ZONELESS: pa.timestamp("us"),
}
# Types that Parquet stores exactly as it does the stored type.
_SAME_ON_DISK: dict[pa.DataType, DataType] = {
    **{arrow: stored for stored, arrow in _ARROW_OF.items() if stored is not Scalar.NULL},
    pa.large_string(): Scalar.STRING,
    pa.string_view(): Scalar.STRING,
    pa.large_binary(): Scalar.BINARY,
    pa.binary_view(): Scalar.BINARY,
}
_STORED_OF: dict[pa.DataType, DataType] = {
    **_SAME_ON_DISK,
    pa.null(): Scalar.NULL,
    pa.uint8(): Scalar.INT16,
    pa.uint16(): Scalar.INT32,
    pa.uint32(): Scalar.INT64,
    pa.uint64(): Decimal(20, 0),
    pa.float16(): Scalar.FLOAT,
    pa.date64(): Scalar.DATE,
}
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def from_arrow(schema: pa.Schema) -> Schema:
    """The stored schema for an Arrow one. A type that has no stored equivalent is an error."""
    if not isinstance(schema, pa.Schema):
        raise TransformTypeError(f"Expected a pyarrow.Schema, but got {type(schema)}.")
    return Schema(tuple((field.name, stored_type(field.name, field.type)) for field in schema))


def stored_type(column: str, kind: pa.DataType, depth: int = 0) -> DataType:
    """As `from_arrow`, for one column's type."""
    check_nesting(column, depth)
    if pa.types.is_map(kind):
        return Map(stored_type(column, kind.key_type, depth + 1), stored_type(column, kind.item_type, depth + 1))
    if isinstance(kind, _LISTS):
        return List(stored_type(column, kind.value_type, depth + 1))
    if pa.types.is_struct(kind):
        return Struct(tuple((field.name, stored_type(column, field.type, depth + 1)) for field in kind))
    if pa.types.is_dictionary(kind):
        return stored_type(column, kind.value_type, depth)
    if pa.types.is_timestamp(kind):
        return Scalar.INSTANT if kind.tz else Scalar.ZONELESS
    if pa.types.is_decimal(kind):
        return Decimal(kind.precision, kind.scale)
    if pa.types.is_fixed_size_binary(kind):
        return Scalar.BINARY
    if isinstance(kind, pa.BaseExtensionType) or kind not in _STORED_OF:
        raise unstorable(column, kind)
    return _STORED_OF[kind]


@lru_cache(maxsize=256)
def to_arrow(schema: Schema) -> pa.Schema:
    """The Arrow schema that a stored one is read as."""
    return pa.schema([(name, arrow_type(kind)) for name, kind in schema])


def arrow_type(kind: DataType) -> pa.DataType:
    """As `to_arrow`, for one column's type."""
    match kind:
        case Scalar():
            return _ARROW_OF[kind]
        case Decimal():
            return pa.decimal128(kind.precision, kind.scale)
        case List():
            return pa.list_(arrow_type(kind.element))
        case Map():
            return pa.map_(arrow_type(kind.key), arrow_type(kind.value))
        case Struct():
            return pa.struct(to_arrow(kind))


def needs_no_cast(kind: pa.DataType) -> bool:
    """Whether an engine that writes this type as Parquet by itself writes the stored type."""
    if pa.types.is_nested(kind) and not pa.types.is_fixed_size_list(kind):
        return all(needs_no_cast(kind.field(index).type) for index in range(kind.num_fields))
    return pa.types.is_decimal128(kind) or kind in _SAME_ON_DISK


def holds(kind: pa.DataType, is_sought: Callable[[pa.DataType], bool]) -> bool:
    """Whether a type is such a one, or has one nested in it."""
    return is_sought(kind) or any(holds(kind.field(index).type, is_sought) for index in range(kind.num_fields))


def may_hold_nan(kind: pa.DataType) -> bool:
    """Such a column gets no statistics. They would leave NaN out, and a filter would then skip its rows."""
    return holds(kind, pa.types.is_floating)


def conform(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The batch under `schema`, by column name, with nulls for a column that it lacks. Raises on any loss."""
    if batch.schema.equals(schema):
        return batch.replace_schema_metadata()
    return pa.RecordBatch.from_arrays([conform_column(batch, field) for field in schema], schema=schema)


def conform_column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    """The batch's column of that name, cast to the field's type; all nulls if there is none."""
    index = batch.schema.get_field_index(field.name)
    return pa.nulls(batch.num_rows, field.type) if index < 0 else convert(batch.column(index), field.type)


def convert(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """The array as `kind`. Struct fields match by name, and one that it lacks is null. Raises on any loss."""
    if array.type == kind:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if pa.types.is_dictionary(array.type):
        # Decoding has no kernel for view strings, so the values are cast first.
        return convert(array.dictionary, large_type(kind)).take(array.indices).cast(kind)
    if pa.types.is_struct(array.type) and pa.types.is_struct(kind):
        held = dict(zip((field.name for field in array.type), array.flatten(), strict=True))
        fields = [convert(held.get(field.name, pa.nulls(len(array))), field.type) for field in kind]
        return pa.StructArray.from_arrays(fields, fields=list(kind), mask=array.is_null())
    if isinstance(array.type, (*_LISTS, pa.MapType)) and isinstance(kind, (*_LISTS, pa.MapType)):
        return _convert_elements(array, kind)
    if array.get_total_buffer_size() > BATCH_BYTES:
        # A slice has the offsets of the whole array, which the new type may have no room for.
        array = pa.concat_arrays([array])
    if pa.types.is_integer(array.type) and pa.types.is_decimal(kind):
        # Arrow goes by the type's digits here, and not by the values.
        array = array.cast(pa.decimal128(20, 0))
    return array.cast(kind)


def _convert_elements(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_fixed_size_list(array.type):
        array = array.cast(pa.large_list(array.type.value_type))
    if len(array.values) > array.offsets[-1].as_py() - array.offsets[0].as_py():
        array = pa.concat_arrays([array])  # A slice has the elements of the whole array.
    if pa.types.is_map(kind):
        parts = [convert(array.values.field(0), kind.key_type), convert(array.values.field(1), kind.item_type)]
        elements, outer = pa.StructArray.from_arrays(parts, fields=[kind.key_field, kind.item_field]), kind
    else:
        elements = convert(array.values, kind.value_type)
        outer = pa.large_list(elements.type) if pa.types.is_large_list(array.type) else pa.list_(elements.type)
    buffers = array.buffers()[:2]
    return pa.Array.from_buffers(outer, len(array), buffers, offset=array.offset, children=[elements]).cast(kind)


def large_type(kind: pa.DataType) -> pa.DataType:
    """The form of a stored type whose arrays may pass 2 GiB. Parquet stores the two alike."""
    if pa.types.is_map(kind):
        return pa.map_(large_type(kind.key_type), large_type(kind.item_type))
    if pa.types.is_list(kind):
        return pa.large_list(large_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, large_type(field.type)) for field in kind])
    return {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}.get(kind, kind)
