"""Whole arrays of values as text, spelled as `show --format json` spells them. Null stays null."""

from __future__ import annotations

import base64
import json
from array import array
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.errors import InvalidValueError


def strings(texts: Sequence[str]) -> pa.StringArray:
    """What `pa.array` would give. That imports pandas, which takes longer than a small export."""
    encoded = [text.encode() for text in texts]
    offsets = array("i", accumulate(map(len, encoded), initial=0))
    return pa.Array.from_buffers(pa.string(), len(texts), [None, *map(pa.py_buffer, (offsets, b"".join(encoded)))])


def join(*parts: str | pa.Array, separator: str = "", null: str | None = None) -> pa.StringArray:
    """Join arrays and constants row by row. A null part makes the row null, unless `null` stands in for it."""
    arguments = [strings([part])[0] if isinstance(part, str) else part for part in (*parts, separator)]
    handling = {} if null is None else {"null_handling": "replace", "null_replacement": null}
    return pc.binary_join_element_wise(*arguments, **handling)


def is_text(kind: pa.DataType) -> bool:
    """Whether `as_text` gives free text for this type, and not a number, a boolean or a time."""
    return bool(pa.types.is_string(kind) or pa.types.is_binary(kind) or pa.types.is_nested(kind))


def bytes_of(texts: pa.StringArray) -> pa.Buffer:
    """The texts one after another, without a copy."""
    _, offsets, data = texts.buffers()
    ends = memoryview(offsets).cast("B").cast("i")
    return data[ends[texts.offset] : ends[texts.offset + len(texts)]]


def as_text(values: pa.Array, *, before_time: str = " ") -> pa.StringArray:
    """Binary becomes base64, and a nested value JSON."""
    kind = values.type
    if values.null_count == len(values):
        return pa.nulls(len(values), pa.string())
    if pa.types.is_nested(kind):
        return as_json(values)
    if pa.types.is_binary(kind):
        return _each_distinct(values, lambda data: base64.b64encode(data).decode())
    if pa.types.is_floating(kind):
        return _floats(values)
    if pa.types.is_temporal(kind):
        return _times(values, before_time)
    texts = values.cast(pa.string())
    if pa.types.is_decimal(kind) and kind.scale > 6:
        return _change(texts, pc.match_substring(texts, "E"), lambda text: format(Decimal(text), "f"))
    return texts


def as_json(values: pa.Array) -> pa.StringArray:
    """Strict JSON. What it has no exact form for becomes a string."""
    kind = values.type
    if values.null_count == len(values):
        return pa.nulls(len(values), pa.string())
    if pa.types.is_struct(kind):
        objects = json_objects([field.name for field in kind], values.flatten())
        return pc.if_else(values.is_valid(), objects, pa.nulls(1, pa.string())[0])
    if pa.types.is_nested(kind):
        return _collections(values)
    texts = as_text(values, before_time="T")
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return texts
    if pa.types.is_floating(kind):
        return _change(texts, pc.invert(pc.is_finite(values)), json.dumps)
    quoted = join('"', texts, '"')
    if pa.types.is_string(kind):
        escaped = pc.match_substring_regex(texts, r'[\x00-\x1f"\\]')
        return _change(quoted, escaped, lambda text: json.dumps(text[1:-1], ensure_ascii=False))
    return quoted


def json_objects(names: Sequence[str], columns: Sequence[pa.Array], end: str = "") -> pa.StringArray:
    """One JSON object for each row of these columns."""
    parts: list[str | pa.Array] = []
    for name, column in zip(names, columns, strict=True):
        parts += [f"{',' if parts else '{'}{json.dumps(name, ensure_ascii=False)}:", as_json(column)]
    return join(*parts, "}" + end, null="null")


def _collections(values: pa.Array) -> pa.StringArray:
    # A copy, since a slice has the items of the whole array.
    values = pa.concat_arrays([values])
    items, brackets = values.values, "[]"
    if pa.types.is_map(values.type):
        keys = as_json(items.field(0))
        keys = _change(keys, pc.invert(pc.starts_with(keys, '"')), json.dumps)
        texts, brackets = join(keys, ":", as_json(items.field(1)), null="null"), "{}"
    else:
        texts = join(as_json(items), null="null")
    lists = pa.ListArray.from_arrays(values.offsets, texts, mask=values.is_null())
    return join(brackets[0], pc.binary_join(lists, strings([","])[0]), brackets[1])


def _floats(values: pa.Array) -> pa.StringArray:
    """A whole number keeps its point, so that a reader takes the column for floats."""
    texts = values.cast(pa.string())
    whole = pc.equal(pc.floor(values), values)
    if whole.true_count:
        # As a double, since the shortest text for a large float is another whole number.
        digits = values.filter(whole).cast(pa.float64()).cast(pa.string())
        texts = pc.replace_with_mask(texts, whole, pc.replace_substring_regex(digits, r"^(-?\d+)$", r"\1.0"))
    return _change(texts, pc.invert(pc.is_finite(values)), lambda text: json.dumps(float(text)))


def _times(values: pa.Array, before_time: str) -> pa.StringArray:
    is_date = pa.types.is_date(values.type)
    texts = (values if is_date else values.view(pa.timestamp(values.type.unit))).cast(pa.string())
    if pc.starts_with(texts, "<").true_count:
        raise InvalidValueError("A date lies over 32,767 years from year 0, so it cannot be text. Export as Parquet.")
    if pc.max(pc.find_substring(texts, "-")).as_py() > len("9999"):
        texts = pc.replace_substring_regex(texts, r"^(\d{5})", r"+\1")
    if is_date:
        return texts
    texts = pc.replace_substring(texts, ".000000", "")
    if before_time != " ":
        texts = pc.replace_substring(texts, " ", before_time)
    return join(texts, "+00:00") if values.type.tz else texts


def _change(texts: pa.StringArray, chosen: pa.BooleanArray, change: Callable[[str], str]) -> pa.StringArray:
    """For the few values that no kernel spells right."""
    if not chosen.true_count:
        return texts
    return pc.replace_with_mask(texts, chosen, _each_distinct(texts.filter(chosen), change))


def _each_distinct(values: pa.Array, spell: Callable[[Any], str]) -> pa.StringArray:
    encoded = values.dictionary_encode()
    return strings(list(map(spell, encoded.dictionary.to_pylist()))).take(encoded.indices)
