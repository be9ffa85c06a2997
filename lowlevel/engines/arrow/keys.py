"""Keys, and which rows equal one of them. Every engine's rows are matched here, so all agree on null and NaN."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import pyarrow as pa

from lowlevel.contract import replacements
from lowlevel.contract.schema import Schema
from lowlevel.engines import bounds
from lowlevel.engines.arrow import compute as pc
from lowlevel.engines.arrow.far_dates import to_pylist
from lowlevel.engines.arrow.types import conform, convert, from_arrow, large_type, to_arrow
from lowlevel.engines.arrow.values import canonical_text
from lowlevel.engines.bounds import Bounds

_MANY_ROWS = 2**14


class Keys:
    """Rows of key values, in the types of a table's columns."""

    def __init__(self, values: pa.Table, dataset: str, table: Schema) -> None:
        offered = from_arrow(values.schema)
        self.schema = replacements.key_schema(dataset, offered, table)
        self.count: int = values.num_rows
        self._arrow_schema = pa.schema([(field.name, large_type(field.type)) for field in to_arrow(self.schema)])
        given = values.combine_chunks()
        self._columns = {
            field.name: _Column(_cast_exactly(given, field, plain))
            for field, plain in zip(self._arrow_schema, to_arrow(offered), strict=True)
        }

    def range_of(self, column: str) -> tuple[bytes, bytes] | None:
        """The least and greatest key of a column, as bounds have them; None if only the rows can tell what matches."""
        keys = self._columns[column]
        return None if keys.has_null or not keys.is_ordered else keys.range

    def may_match(self, column: str, within: Bounds) -> bool:
        """Whether some key's value for this column lies within the bounds."""
        return self._columns[column].has_value(within)

    def mask(self, rows: pa.Table) -> pa.ChunkedArray:
        """Whether each row equals a key. A column that the rows lack is null."""
        if not rows.schema.equals(self._arrow_schema):
            batches = [conform(batch, self._arrow_schema) for batch in rows.to_batches()]
            rows = pa.Table.from_batches(batches, self._arrow_schema)
        first, *others = self._columns.items()
        if not others:
            return first[1].holds(comparable(rows[0]))
        # Each step numbers the combinations so far, so that no number grows beyond the square of the keys' count.
        codes = first[1].codes_of(comparable(rows[first[0]]))
        for (name, keys), known in zip(others, self._combinations, strict=True):
            codes = pc.index_in(_paired(codes, keys.codes_of(comparable(rows[name])), keys), known)
        return codes.is_valid()

    @cached_property
    def _combinations(self) -> list[pa.Array]:
        """For each column after the first, the distinct combinations of the keys up to it."""
        first, *others = self._columns.values()
        codes, steps = first.codes_of(first.values), []
        for keys in others:
            pairs = _paired(codes, keys.codes_of(keys.values), keys)
            steps.append(pairs.unique())
            codes = pc.index_in(pairs, steps[-1])
        return steps


class _Column:
    """One column of the keys."""

    def __init__(self, values: pa.Array) -> None:
        self.values = comparable(values)
        self.distinct = self.values.unique()
        self.has_null = bool(values.null_count)
        self.is_ordered = not (pa.types.is_floating(values.type) or pa.types.is_nested(values.type))

    def holds(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if len(column) < _MANY_ROWS or self._by_low_bits is None:
            return pc.is_in(column, self.distinct)
        # Looking up the low bits is thirty times as fast as hashing, and leaves few rows to hash.
        low_bits = column.cast(pa.uint16(), safe=False)
        maybe = pc.take(self._by_low_bits, low_bits, boundscheck=False).cast(pa.bool_()).combine_chunks()
        maybe = pc.and_kleene(maybe, maybe.is_valid()) if maybe.null_count else maybe
        found = pc.is_in(column.filter(maybe), self.distinct).combine_chunks()
        return pa.chunked_array([pc.replace_with_mask(maybe, maybe, found)])

    @cached_property
    def _by_low_bits(self) -> pa.Array | None:
        """For each value of an integer's lowest 16 bits, whether a key has it. None unless that rules out most."""
        if self.has_null or len(self.distinct) > 2**14 or not pa.types.is_integer(self.distinct.type):
            return None
        table = bytearray(2**16)
        for key in self.distinct.to_pylist():
            table[key & 0xFFFF] = 1
        return pa.Array.from_buffers(pa.uint8(), len(table), [None, pa.py_buffer(table)])

    def codes_of(self, column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        return pc.index_in(column, self.distinct)

    def has_value(self, within: Bounds) -> bool:
        if not self.is_ordered or (self.has_null and within.has_nulls):
            return True
        if self._as_integers and self._as_integers.has_value(within):
            return True
        low, high = self._own_range
        if high < within.low or within.high < low or not len(self._sorted):
            return False
        if within.low <= low or high <= within.high:
            return within.low <= within.high
        return _encoded(self._sorted[bisect_left(self._sorted, within.low, key=_encoded)]) <= within.high

    @property
    def range(self) -> tuple[bytes, bytes]:
        lows, highs = zip(self._own_range, (self._as_integers or self)._own_range, strict=True)
        return min(lows), max(highs)

    @cached_property
    def _as_integers(self) -> _Column | None:
        """A text column may have been widened from integers, and its older files then have the bounds of numbers."""
        if not pa.types.is_large_string(self.distinct.type):
            return None
        digits = self.distinct.filter(pc.match_substring_regex(self.distinct, r"^(0|-?[1-9][0-9]{0,18})$"))
        return _Column(digits.cast(pa.decimal128(19, 0))) if len(digits) else None

    @cached_property
    def _own_range(self) -> tuple[bytes, bytes]:
        values = self._sorted
        return (_encoded(values[0]), _encoded(values[-1])) if len(values) else bounds.ONLY_NULLS[:2]

    @cached_property
    def _sorted(self) -> pa.Array:
        return self.distinct.drop_null().sort()


def distinct(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of these tables, with most repeats left out. Repeated keys are harmless."""
    table = pa.concat_tables(tables)
    if any(pa.types.is_nested(kind) for kind in table.schema.types):
        return table
    if table.num_columns == 1:
        return pa.table([table[0].unique()], schema=table.schema)
    places = [str(position) for position in range(table.num_columns)]
    grouped = table.rename_columns(places).group_by(places, use_threads=False).aggregate([])
    return grouped.rename_columns(table.column_names)


def _cast_exactly(values: pa.Table, field: pa.Field, plain: pa.Field) -> pa.Array:
    """A column in the table's type. `plain` is its own stored type, which has no dictionary or view."""
    own = pa.schema([(plain.name, large_type(plain.type))])
    try:
        given = pa.chunked_array(
            [conform(batch, own)[0] for batch in values.to_batches()], own[0].type
        ).combine_chunks()
        if given.type == field.type:
            return given
        if given.null_count == len(given):
            return pa.nulls(len(given), field.type)
        cast = convert(given, field.type)
        if _are_equal(convert(cast, given.type), given):
            return cast
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        pass
    raise replacements.lossy_key(field.name, plain.type, field.type)


def _are_equal(one: pa.Array, other: pa.Array) -> bool:
    one, other = comparable(one), comparable(other)
    if pa.types.is_floating(one.type):
        bits = pa.int32() if one.type == pa.float32() else pa.int64()
        one, other = one.view(bits), other.view(bits)
    return bool(one.equals(other))


def comparable(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A form in which Arrow's hashing takes equal values for equal, and in which they sort as their bounds do."""
    kind = column.type
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), pa.scalar(math.nan, kind), pc.add(column, pa.scalar(0.0, kind)))
    if pa.types.is_temporal(kind):
        return column.cast(pa.int32() if pa.types.is_date(kind) else pa.int64())
    if pa.types.is_nested(kind):
        return pa.array(map(canonical_text, to_pylist(column)), pa.large_string())
    if pa.types.is_null(kind):
        return column.cast(pa.bool_())
    return column


def _paired(codes: pa.Array, more: pa.Array, keys: _Column) -> pa.Array:
    return pc.add(pc.multiply(codes.cast(pa.int64()), len(keys.distinct)), more)


def _encoded(value: pa.Scalar) -> bytes:
    return bounds.encode(value.as_py())
