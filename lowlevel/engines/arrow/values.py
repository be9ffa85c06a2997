"""Values that Arrow can hold and Parquet can store, but that some engine could not read back."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from lowlevel.contract.schema import BadValue
from lowlevel.engines.arrow import compute as pc
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.engines.arrow.sizes import elements

_STRINGS = {pa.string(), pa.large_string(), pa.string_view()}


def check_values(batch: pa.RecordBatch) -> None:
    """Refuse a batch that holds such a value."""
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        _check(name, column)


def leaves_of(values: pa.Array) -> Iterator[pa.Array]:
    """The array, or the arrays of single values inside it."""
    if not pa.types.is_nested(values.type):
        yield values
        return
    for part in values.flatten() if pa.types.is_struct(values.type) else [elements(values)]:
        yield from leaves_of(part)


def holds_nan(array: pa.Array) -> bool:
    """Whether there is a NaN anywhere in the array's values."""
    return any(pc.any(pc.is_nan(leaf)).as_py() for leaf in leaves_of(array) if pa.types.is_floating(leaf.type))


def _check(column: str, array: pa.Array) -> None:
    kind = array.type
    if pa.types.is_struct(kind):
        for field in array.flatten():
            _check(column, field)
    elif pa.types.is_map(kind):
        maps = array.drop_null()
        _check(column, elements(maps))
        if _repeats_a_key(maps):
            raise BadValue.REPEATED_KEY.error(column)
    elif pa.types.is_dictionary(kind):
        _check(column, array.dictionary)
    elif pa.types.is_nested(kind):
        _check(column, elements(array))
    elif kind in _STRINGS or pa.types.is_decimal(kind):
        try:
            array.validate(full=True)
        except pa.ArrowInvalid:
            raise (BadValue.NOT_UTF8 if kind in _STRINGS else BadValue.TOO_MANY_DIGITS).error(column) from None


def _repeats_a_key(maps: pa.MapArray) -> bool:
    keys = elements(maps).field(0)
    if len(keys) < 2:
        return False
    if pa.types.is_nested(keys.type) or pa.types.is_floating(keys.type):
        keys = pa.array(map(canonical_text, to_pylist(keys)))
    owners = pa.ListArray.from_arrays(maps.offsets, maps.values).value_parent_indices()
    distinct = pa.table({"map": owners, "key": keys}).group_by(["map", "key"], use_threads=False).aggregate([])
    return bool(distinct.num_rows < len(keys))


def canonical_text(key: object) -> str:
    """The same for keys that an engine takes for equal, as it does -0.0 and 0.0, or any two NaNs."""
    if isinstance(key, dict | list | tuple):
        return f"[{','.join(map(canonical_text, key.values() if isinstance(key, dict) else key))}]"
    return repr(key + 0.0 if isinstance(key, float) else key)
