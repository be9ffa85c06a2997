"""Values that Arrow can hold and Parquet can store, but that some engine could not read back."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.schema import Flaw
from lowlevel.engines.arrow.sizes import elements


def check_values(batch: pa.RecordBatch) -> None:
    """Refuse a batch of stored types that holds such a value."""
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        _check(name, column)


def _check(column: str, array: pa.Array) -> None:
    kind = array.type
    if pa.types.is_struct(kind):
        for field in array.flatten():
            _check(column, field)
    elif pa.types.is_map(kind):
        maps = array.drop_null()
        _check(column, elements(maps))
        if _repeats_a_key(maps):
            raise Flaw.REPEATED_KEY.error(column)
    elif pa.types.is_list(kind):
        _check(column, elements(array))
    elif pa.types.is_string(kind) or pa.types.is_decimal(kind):
        try:
            array.validate(full=True)
        except pa.ArrowInvalid:
            raise (Flaw.NOT_UTF8 if pa.types.is_string(kind) else Flaw.TOO_MANY_DIGITS).error(column) from None


def _repeats_a_key(maps: pa.MapArray) -> bool:
    keys = elements(maps).field(0)
    if len(keys) < 2:
        return False
    if pa.types.is_nested(keys.type):
        keys = pa.array(map(repr, keys.to_pylist()))
    elif pa.types.is_floating(keys.type):
        keys = pc.add(keys, 0.0)  # Engines take -0.0 for 0.0.
    owners = pa.ListArray.from_arrays(maps.offsets, maps.values).value_parent_indices()
    distinct = pa.table({"map": owners, "key": keys}).group_by(["map", "key"], use_threads=False).aggregate([])
    return bool(distinct.num_rows < len(keys))
