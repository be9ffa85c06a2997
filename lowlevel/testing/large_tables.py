"""Compares tables that are too large to turn into Python rows. Arrow pairs off all the rows that it can first."""

from __future__ import annotations

import functools
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.engines.arrow.codes import paired, value_codes
from lowlevel.engines.arrow.types import holds
from lowlevel.testing.comparing import Difference, as_key, difference, float_limits
from lowlevel.testing.repeats import positions

_FEW = 2000
"""Up to so many unpaired rows, every pairing is tried."""
_BATCH_ROWS = 65_536


def table_difference(
    actual: pa.Table, expected: pa.Table, *, ignore_columns: Collection[str], tolerance: float, unit: float
) -> Difference | None:
    """As `difference`, but a large one lists only its first rows. A column that one table lacks counts as null."""
    kept = [table.select([n for n in table.column_names if n not in ignore_columns]) for table in (actual, expected)]
    if not any(table.num_columns for table in kept) and len(actual) != len(expected):
        return _listed(expected[len(actual) :], actual[len(expected) :])
    coarse = {field.name for table in kept for field in table.schema if holds(field.type, pa.types.is_float32)}
    try:
        both = pa.concat_tables(kept, promote_options="permissive")
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        # The types of some column have no values in common, so no row can be right.
        return _listed(kept[1], kept[0]) if len(actual) or len(expected) else None
    limits = {
        name: float_limits(tolerance, unit, pc.max(pc.abs(column)).as_py() or 0, is_coarse=name in coarse)
        for name, column in zip(both.column_names, both.columns, strict=True)
        if pa.types.is_floating(column.type)
    }
    extra, missing = _unpaired(both[: len(actual)], both[len(actual) :], {})
    if limits:
        extra, missing = _unpaired(extra, missing, limits)
    nested = (kind for kind in both.schema.types if pa.types.is_nested(kind))
    if len(extra) + len(missing) > _FEW and not any(holds(kind, pa.types.is_floating) for kind in nested):
        return _listed(missing, extra)
    return difference(extra, missing, tolerance=tolerance, unit=unit)


def _listed(missing: pa.Table, extra: pa.Table) -> Difference:
    unlisted = (max(0, len(missing) - _FEW), max(0, len(extra) - _FEW))
    return Difference(missing[:_FEW].to_pylist(), extra[:_FEW].to_pylist(), unlisted=unlisted)


def _unpaired(left: pa.Table, right: pa.Table, limits: dict[str, tuple[float, float]]) -> tuple[pa.Table, pa.Table]:
    """Each side's rows that have no partner.

    Partners are equal but for the columns in `limits`, come at the same place when sorted by those, and are that close.
    """
    if not len(left) or not len(right):
        return left, right
    both = pa.concat_tables([left, right])
    exact = (value_codes(_flat(both[name])) for name in both.column_names if name not in limits)
    groups = functools.reduce(paired, exact, pa.repeat(0, len(both)))
    left, left_places = _placed(left, groups[: len(left)], list(limits), len(both))
    right, right_places = _placed(right, groups[len(left) :], list(limits), len(both))
    partners = pc.index_in(left_places, right_places)
    has_partner = partners.is_valid()
    for name, (relative, absolute) in limits.items():
        ours, theirs = left[name].combine_chunks(), right[name].combine_chunks().take(partners)
        has_partner = pc.and_(has_partner, _close(ours, theirs, relative, absolute))
    is_partner = pc.is_in(right_places, left_places.filter(has_partner))
    return left.filter(pc.invert(has_partner)), right.filter(pc.invert(is_partner))


def _placed(rows: pa.Table, groups: pa.Array, floats: Sequence[str], size: int) -> tuple[pa.Table, pa.Array]:
    """The rows in order, each with a number that stands for its group and its rank there."""
    keys = pa.table({str(n): column for n, column in enumerate([groups, *(rows[name] for name in floats)])})
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    groups = groups.take(order).cast(pa.int64())
    ranks = pc.subtract(positions(len(groups)), pc.index_in(groups, groups))
    return rows.take(order), pc.add(pc.multiply(groups, size), ranks)


def _close(ours: pa.Array, theirs: pa.Array, relative: float, absolute: float) -> pa.Array:
    size = pc.max_element_wise(pc.abs(ours), pc.abs(theirs))
    near = pc.less_equal(pc.abs(pc.subtract(ours, theirs)), pc.max_element_wise(pc.multiply(size, relative), absolute))
    alike = [pc.and_(near, pc.is_finite(size)), pc.equal(ours, theirs)]
    alike += [pc.and_(test(ours), test(theirs)) for test in (pc.is_nan, pc.is_null)]
    return functools.reduce(pc.or_kleene, alike).fill_null(False)


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A form that Arrow can hash."""
    if pa.types.is_null(column.type):
        return column.cast(pa.bool_())
    if not pa.types.is_nested(column.type):
        return column
    batches = (column[start : start + _BATCH_ROWS].to_pylist() for start in range(0, len(column), _BATCH_ROWS))
    return pa.chunked_array(
        [pa.array([repr(as_key(value)) for value in batch], pa.large_string()) for batch in batches]
    )
