"""The rows in which two tables differ. Values are equal as keys are: null equals null, and NaN equals NaN."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.differences import check_key_is_unique
from lowlevel.contract.schema import DataType, Schema
from lowlevel.engines.arrow.codes import paired, value_codes
from lowlevel.engines.arrow.keys import comparable
from lowlevel.engines.arrow.types import conform_column, large_type, to_arrow


def compare(
    old: pa.Table, new: pa.Table, columns: Mapping[str, DataType | None], key: Sequence[str]
) -> tuple[pa.Table, pa.Table, pa.Table, pa.Table]:
    """The rows that were removed, those that were added, and the changed ones before and after. Repeats count."""
    if columns and old.num_rows and new.num_rows:
        ours, theirs = map(_with_occurrence, _codes(old, new, columns))
        old, new = _without(old, pc.is_in(ours, theirs)), _without(new, pc.is_in(theirs, ours))
    if not (key and old.num_rows and new.num_rows):
        return old, new, old.slice(0, 0), new.slice(0, 0)
    ours, theirs = _codes(old, new, {name: columns[name] for name in key})
    is_old, is_new = pc.is_in(ours, theirs), pc.is_in(theirs, ours)
    ours, theirs = ours.filter(is_old), theirs.filter(is_new)
    check_key_is_unique(key, repeats=any(len(codes.unique()) < len(codes) for codes in (ours, theirs)))
    changed = _take(old.filter(is_old), pc.index_in(theirs, ours)), new.filter(is_new)
    return _without(old, is_old), _without(new, is_new), *changed


def differing_columns(old: pa.Table, new: pa.Table, columns: Mapping[str, DataType | None]) -> dict[str, pa.Array]:
    """For two tables whose rows are paired in order, whether each pair differs, by column."""
    return {name: pc.not_equal(*_codes(old, new, {name: kind})) for name, kind in columns.items()}


def _codes(old: pa.Table, new: pa.Table, columns: Mapping[str, DataType | None]) -> tuple[pa.Array, pa.Array]:
    """A number for each row of both tables, which is the same for rows that agree in these columns."""
    values = ([part for table in (old, new) for part in _values(table, name, kind)] for name, kind in columns.items())
    codes = reduce(paired, (value_codes(pa.chunked_array(parts)) for parts in values)).cast(pa.int64())
    return codes[: old.num_rows], codes[old.num_rows :]


def _values(table: pa.Table, name: str, kind: DataType | None) -> Iterable[pa.Array]:
    for batch in table.select([name]).to_batches():
        if kind is not None:
            wanted = large_type(to_arrow(Schema(((name, kind),)))[0].type)
            yield comparable(conform_column(batch, pa.field(name, wanted)))
        else:
            column = comparable(batch[0]) if pa.types.is_nested(batch[0].type) else batch[0]
            yield (column if pa.types.is_binary(column.type) else column.cast(pa.large_string())).cast("large_binary")


def _with_occurrence(codes: pa.Array) -> pa.Array:
    """Sets repeats apart, so that the third of some equal rows matches only a third on the other side."""
    earlier = pc.subtract(pc.rank(codes, tiebreaker="first"), pc.rank(codes, tiebreaker="min"))
    return pc.add(pc.shift_left(codes, 32), earlier.cast(pa.int64()))


def _without(table: pa.Table, mask: pa.Array) -> pa.Table:
    return table.filter(pc.invert(mask))


def _take(table: pa.Table, rows: pa.Array) -> pa.Table:
    # Arrow joins a column's chunks to take from it, which the plain types allow only up to 2 GiB.
    if table.nbytes >= 2**31:
        table = table.cast(pa.schema([(field.name, large_type(field.type)) for field in table.schema]))
    return table.take(rows)
