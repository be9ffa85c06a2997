"""Sets of row numbers. Compaction, replaced rows and `matching` all say with these which rows of a file they mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from pyroaring import BitMap, FrozenBitMap

RowSet: TypeAlias = FrozenBitMap

NO_ROWS = RowSet()


def row_range(start: int, stop: int) -> RowSet:
    """The rows from `start` up to, but not including, `stop`."""
    return RowSet(range(start, stop))


def of_runs(runs: Iterable[tuple[int, int]]) -> RowSet:
    """The rows of these `[start, stop)` runs."""
    rows = BitMap()
    for start, stop in runs:
        rows.add_range(start, stop)
    return RowSet(rows)


def union(sets: Iterable[RowSet]) -> RowSet:
    """The rows that are in any of these sets."""
    return NO_ROWS.union(*sets)


def edges(rows: RowSet) -> Sequence[int]:
    """The start and the stop of each run of neighbouring rows, ascending."""
    return (rows ^ rows.shift(1)).to_array()


def runs(rows: RowSet) -> Iterator[tuple[int, int]]:
    """Each run of neighbouring rows, as `[start, stop)`."""
    ends = iter(edges(rows))
    return zip(ends, ends, strict=True)


def positions_in(layout: RowSet, rows: RowSet) -> RowSet:
    """Where these rows are in a sequence that holds the rows of `layout` one after another."""
    return of_runs(((first := layout.rank(start) - 1), first + stop - start) for start, stop in runs(rows))


def rows_at(layout: RowSet, positions: RowSet) -> RowSet:
    """The reverse of `positions_in`."""
    return of_runs((layout[start], layout[stop - 1] + 1) for start, stop in runs(positions)) & layout


def to_bytes(rows: RowSet) -> bytes:
    """The portable format of Roaring bitmaps."""
    packed = BitMap(rows)
    packed.run_optimize()
    return packed.serialize()


def from_bytes(data: bytes) -> RowSet:
    """The reverse of `to_bytes`."""
    return RowSet.deserialize(data)
