"""Finds the rows of a table that repeat a key, without being told which columns are its key."""

from __future__ import annotations

import functools
import heapq
from collections.abc import Iterator
from typing import TypeAlias

import attrs
import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.engines.arrow.codes import paired, value_codes

Group: TypeAlias = list[int]
"""The positions of some rows that share a key, in rising order."""

_MAX_KEY_COLUMNS = 5
_MAX_KEYS = 12
_MAX_GROUP = 4
_MAX_ROWS_GROUPED = 40_000_000
_LEAST_COST = 40_000
"""What one grouping counts as in rows, however few it has."""
_MANY_VALUES = 300
_NEARLY_ALL = 0.95


@attrs.frozen(eq=False)
class _Key:
    """Some columns, and the rows whose values in them are not unique."""

    columns: tuple[int, ...]
    rows: pa.Array
    codes: pa.Array
    """For each of `rows`, a number that stands for its values."""
    distinct: int
    """How many values the whole table has."""


def repeats(table: pa.Table, limit: int, seed: int, files: pa.Array | None = None) -> list[list[Group]]:
    """For each likely key, the likeliest first, up to `limit` groups of rows that share it.

    `files` numbers each row's file. What repeats across files but not within one is most like a key that is corrected.
    """
    size = len(table)
    files = pa.repeat(0, size) if files is None else files
    # A measure is seldom part of a key, so floats are tried last.
    parts = [part for column in table.columns for part in key_parts(column)]
    columns = [value_codes(part) for part in sorted(parts, key=lambda part: pa.types.is_floating(part.type))]
    # A key with few values repeats among any rows, and needs no help.
    keys = (key for key in _keys(columns, size) if key.distinct >= min(size / 4, _MANY_VALUES))
    likeliest = heapq.nlargest(_MAX_KEYS, keys, key=lambda key: _share_across_files(key, files))
    if not likeliest:
        return []
    versions = functools.reduce(paired, columns)
    return [_groups(key, versions, files, limit, seed) for key in likeliest]


def key_parts(column: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """What of a column can be part of a key: itself, or a struct's fields, but no list or map."""
    if pa.types.is_struct(column.type):
        return [part for field in column.flatten() for part in key_parts(field)]
    return [] if pa.types.is_nested(column.type) or pa.types.is_null(column.type) else [column]


def label_columns(table: pa.Table) -> list[str]:
    """The columns that could be an id or a partition: no floats, and nothing nested."""
    return [
        each.name for each in table.schema if not (pa.types.is_floating(each.type) or pa.types.is_nested(each.type))
    ]


def positions(size: int) -> pa.Array:
    """The numbers below `size`."""
    return pc.indices_nonzero(pa.repeat(True, size)).cast(pa.int64())


def _keys(columns: list[pa.Array], size: int) -> Iterator[_Key]:
    """The sets of columns in which rows repeat: each column alone, and then combinations, from the left."""
    whole = _Key((), positions(size), pa.repeat(0, size), 1)
    waiting: list[tuple[int, tuple[int, ...], _Key]] = [(0, (column,), whole) for column in range(len(columns))]
    finished: list[set[int]] = []
    budget = _MAX_ROWS_GROUPED
    while waiting:
        _, chosen, parent = heapq.heappop(waiting)
        if any(each <= set(chosen) for each in finished):
            continue
        if parent is not whole and (budget := budget - max(len(parent.rows), _LEAST_COST)) < 0:
            return
        codes = paired(parent.codes, columns[chosen[-1]].take(parent.rows))
        counts = pc.value_counts(codes).field("counts")  # In order of first appearance, as the codes are.
        repeated = pc.greater(counts.take(codes), 1)
        key = _Key(chosen, parent.rows.filter(repeated), codes.filter(repeated), size - len(codes) + len(counts))
        if key.distinct == parent.distinct:
            continue
        if len(key.rows):
            yield key
        if key.distinct >= _NEARLY_ALL * size:
            finished.append(set(chosen))
        elif len(chosen) < _MAX_KEY_COLUMNS:
            for column in range(chosen[-1] + 1, len(columns)):
                heapq.heappush(waiting, (sum(chosen) + column + len(chosen), (*chosen, column), key))


def _share_across_files(key: _Key, files: pa.Array) -> float:
    values: int = pc.count_distinct(key.codes).as_py()
    values_by_file: int = pc.count_distinct(paired(key.codes, files.take(key.rows))).as_py()
    return (values_by_file - values) / (len(key.rows) - values)


def _groups(key: _Key, versions: pa.Array, files: pa.Array, limit: int, seed: int) -> list[Group]:
    """Those in several files come first, and then those with the most versions: a mere copy corrects nothing."""
    rows = pa.table(
        {"code": key.codes, "row": key.rows, "version": versions.take(key.rows), "file": files.take(key.rows)}
    )
    counts = rows.group_by("code", use_threads=False).aggregate([(n, "count_distinct") for n in ("file", "version")])
    ranking = {
        "spread": pc.greater(counts["file_count_distinct"], 1),
        "versions": pc.min_element_wise(counts["version_count_distinct"], _MAX_GROUP),
        "random": pc.random(len(counts), initializer=seed),
    }
    best = counts["code"].take(
        pc.select_k_unstable(pa.table(ranking), limit, [(name, "descending") for name in ranking])
    )
    members = rows.filter(pc.is_in(key.codes, best)).group_by("code", use_threads=False).aggregate([("row", "list")])
    found = dict(zip(members["code"].to_pylist(), members["row_list"].to_pylist(), strict=True))
    return [[*found[code][:-1][: _MAX_GROUP - 1], found[code][-1]] for code in best.to_pylist()]
