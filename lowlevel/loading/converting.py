"""Converts text cells as a column's profile says. The profile may have seen only the start of the file.

So each function raises `ValueError` on a value that would have changed the profile. None changes it.
"""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading.columns import ColumnProfile
from lowlevel.loading.plain import LIST, OBJECT, cast_plain, is_text, parts_of, shape_of
from lowlevel.loading.values import BOOLEAN, NUMBER, check_digits, family_of, from_base64


def convert(column: ColumnProfile, values: pa.Array, kind: pa.DataType) -> pa.Array:
    """A batch of cells as `kind`."""
    if values.null_count == len(values) or (values.type == pa.struct([]) and pa.types.is_null(kind)):
        return pa.nulls(len(values), kind)
    shape = shape_of(values.type)
    _expect(shape == shape_of(kind) and not pa.types.is_null(kind))
    if shape == OBJECT:
        given, wanted = dict(zip(parts_of(values.type), values.flatten(), strict=True)), parts_of(kind)
        _expect(given.keys() <= wanted.keys())
        parts = [
            convert(column.child(name), given[name], part) if name in given else pa.nulls(len(values), part)
            for name, part in wanted.items()
        ]
        return pa.StructArray.from_arrays(parts, fields=list(kind), mask=values.is_null())
    if shape == LIST:
        items = convert(column.child("item"), values.values, parts_of(kind)["item"])
        if pa.types.is_map(kind):
            _expect(items.type.num_fields == 2 and not items.field(0).null_count)
            return pa.MapArray.from_arrays(values.offsets, *items.flatten(), mask=values.is_null())
        return pa.ListArray.from_arrays(values.offsets, items, mask=values.is_null())
    if not is_text(values.type):  # Arrow has read them from JSON.
        return values
    if column.stored is None:
        _expect(column.has_values or column.present(values.cast(pa.string())).null_count == len(values))
        _expect(column.has_bare_values or pa.types.is_string(values.type))
    values = values.cast(pa.string())
    if is_text(kind):
        nulls = column.options.nulls
        values = pc.if_else(pc.is_in(values, pa.array(nulls)), None, values) if nulls else values
        return values if kind == pa.string() else from_base64(values)
    return _parsed(column, values, kind)


def json_type(column: ColumnProfile, kind: pa.DataType) -> pa.DataType:
    """The type for Arrow to read a JSON value as, on its way to `kind`."""
    if shape_of(kind) == OBJECT:
        return pa.struct({name: json_type(column.child(name), part) for name, part in parts_of(kind).items()})
    if shape_of(kind) == LIST:
        return pa.list_(json_type(column.child("item"), parts_of(kind)["item"]))
    is_bare = column.has_bare_values or (column.stored is not None and not column.has_values)
    # Arrow would know no `--null -999`, nor how many digits a float of 32 bits loses.
    is_plain = kind != pa.float32() and not any(word.lstrip("-")[:1].isdigit() for word in column.options.nulls)
    return kind if is_bare and is_plain and family_of(kind) in (BOOLEAN, NUMBER) else pa.string()


def _parsed(column: ColumnProfile, values: pa.Array, kind: pa.DataType) -> pa.Array:
    found = cast_plain(values, kind, column.formats(kind), column.options)
    if found is None:
        return _by_our_rules(column, values, kind)
    plain, is_odd = found
    if pa.types.is_floating(kind):
        check_digits(values, plain, inferring=not column.may_round(kind))
    if not is_odd.true_count:
        return plain
    return pc.replace_with_mask(plain, is_odd, _by_our_rules(column, values.filter(is_odd), kind))


def _by_our_rules(column: ColumnProfile, values: pa.Array, kind: pa.DataType) -> pa.Array:
    encoded = values.dictionary_encode()
    distinct = column.present(encoded.dictionary).dictionary_encode()
    if not len(distinct.dictionary):
        return pa.nulls(len(values), kind)
    first, *others = (column.rewrite(format, distinct.dictionary) for format in column.formats(kind))
    _expect(all(map(first.equals, others)))
    exactly = pa.types.is_floating(kind) and not column.may_round(kind)
    return column.parse(kind, first, exactly=exactly).take(distinct.indices).take(encoded.indices)


def _expect(holds: bool) -> None:
    if not holds:
        raise ValueError
