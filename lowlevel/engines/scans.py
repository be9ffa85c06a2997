"""Groups file slices into the few scans that an engine's own reader runs, each with one selection of rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from attrs import evolve, frozen

from lowlevel.engines import row_sets
from lowlevel.engines.files import FileSlice
from lowlevel.engines.row_sets import RowSet

# Skipping this many rows repays a scan of its own.
_LARGE_GAP_ROWS = 2**19
_MAX_SCANS_OF_A_FILE = 8
_MAX_ROWS_IN_A_SELECTION = 2**28


@frozen
class FileGroup:
    """Like files that one scan reads, as if they were one after another."""

    slices: Sequence[FileSlice]

    @property
    def offsets(self) -> list[int]:
        """The number of each file's first row, and then the number of all rows."""
        return list(accumulate((file.total_rows for file in self.slices), initial=0))

    def selection(self) -> RowSet | None:
        """The rows to keep; None for all."""
        if self.slices[0].rows is None:
            return None
        return row_sets.union(file.row_set.shift(start) for file, start in zip(self.slices, self.offsets, strict=False))


def group_alike(slices: Iterable[FileSlice]) -> list[list[FileSlice]]:
    """The slices by their files' columns. Those that are read only in part are kept apart from whole ones."""
    groups: dict[object, list[FileSlice]] = {}
    for file in slices:
        groups.setdefault((file.schema, file.partition_columns, file.rows is None), []).append(file)
    return list(groups.values())


def file_groups(slices: Iterable[FileSlice]) -> Iterator[FileGroup]:
    """The scans for an engine that skips the row groups outside a range of row numbers."""
    for alike in group_alike(slices):
        shared: list[FileSlice] = []
        rows = 0
        for file in alike:
            if pieces := _around_large_gaps(file):
                yield from (FileGroup([piece]) for piece in pieces)
                continue
            if file.rows is not None and shared and rows + file.total_rows > _MAX_ROWS_IN_A_SELECTION:
                yield FileGroup(shared)
                shared, rows = [], 0
            shared.append(file)
            rows += file.total_rows
        if shared:
            yield FileGroup(shared)


def _around_large_gaps(file: FileSlice) -> list[FileSlice]:
    """The slice in pieces that leave out most of its file; none if there are no such pieces."""
    if file.rows is None or file.total_rows - len(file.rows) < _LARGE_GAP_ROWS:
        return []
    rows = file.rows
    spans: list[tuple[int, int]] = []
    with suppress(ValueError):  # There is no next row.
        start = stop = rows.min()
        while len(spans) <= _MAX_SCANS_OF_A_FILE:
            stop = rows[rows.rank(min(stop + _LARGE_GAP_ROWS, rows.max())) - 1] + 1
            if not rows.range_cardinality(stop, stop + _LARGE_GAP_ROWS):
                spans.append((start, stop))
                start = stop = rows.next_set_bit(stop)
    if len(spans) > _MAX_SCANS_OF_A_FILE or 2 * sum(stop - start for start, stop in spans) > file.total_rows:
        return []
    return [evolve(file, rows=rows & row_sets.row_range(*span)) for span in spans]
