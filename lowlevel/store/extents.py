"""Which rows of which blob make up a logical file.

A file's rows keep the numbers that they were written with, wherever compaction and `gc` move them. So a replacement
can name them, and stays right however the two interleave.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from lowlevel.contract.tables import TableSpec
from lowlevel.engines import row_sets
from lowlevel.engines.row_sets import RowSet


@frozen
class Extent:
    """A run of a blob's rows that belongs to one logical file; for a plain file, the whole blob."""

    key: str
    blob_rows: int | None
    start: int = 0
    layout: RowSet | None = None
    """The numbers of the file's rows that lie there, one after another. None stands for all."""
    held: RowSet | None = None
    """Those of them that have not since moved on or been swept. None stands for the whole layout."""

    @property
    def rows(self) -> RowSet | None:
        """The file's rows that are read from here. None stands for all."""
        return self.layout if self.held is None else self.held


@frozen
class DataFile:
    """A logical file, or some of its rows, and where they lie at the moment."""

    id: int
    transaction: int
    path: str
    table: TableSpec | None
    written_rows: int | None
    size: int
    """Its size when it was written."""
    extents: tuple[Extent, ...]
    """No row is in two of them. Empty once `gc` has swept the whole file."""
    selected: RowSet | None = None
    """The rows that are meant, such as those that a view still holds. None stands for all."""

    @property
    def rows(self) -> int | None:
        """The number of selected rows; None for a plain file."""
        return self.written_rows if self.selected is None else len(self.selected)

    @property
    def row_set(self) -> RowSet:
        """The selected rows."""
        return row_sets.row_range(0, self.written_rows or 0) if self.selected is None else self.selected

    @property
    def stored_rows(self) -> RowSet:
        """The selected rows that `gc` has not freed."""
        return row_sets.union(part.row_set for part in self.parts())

    @property
    def is_swept(self) -> bool:
        """Whether `gc` has freed the file, or any of the selected rows."""
        if self.extents and self.extents[0].rows is None:
            return False
        return not self.extents or sum(part.count for part in self.parts()) < (self.rows or 0)

    def length_of(self, extent: Extent) -> int:
        """How many of its blob's rows one of the extents spans."""
        return self.written_rows or 0 if extent.layout is None else len(extent.layout)

    def only(self, rows: RowSet) -> DataFile:
        """The file with just these rows selected."""
        return evolve(self, selected=None if len(rows) == self.written_rows else rows)

    def parts(self) -> Iterator[Part]:
        """The selected rows, by extent."""
        for extent in self.extents:
            held, wanted = extent.rows, self.selected
            rows = wanted if held is None else held if wanted is None else held & wanted
            if rows is None or rows:
                yield Part(self, extent, rows)

    def extents_without(self, rows: RowSet) -> tuple[Extent, ...]:
        """Its extents once these rows have left them."""
        everything = row_sets.row_range(0, self.written_rows or 0)
        kept = []
        for extent in self.extents:
            held = everything if extent.rows is None else extent.rows
            if not held.intersect(rows):
                kept.append(extent)
            elif left := held - rows:
                kept.append(evolve(extent, held=left))
        return tuple(kept)


@frozen
class Part:
    """Some rows of a file that lie in one extent."""

    file: DataFile
    extent: Extent
    rows: RowSet | None
    """By their numbers in the file. None stands for all of the file's."""

    @property
    def count(self) -> int:
        """How many rows it has."""
        return self.file.written_rows or 0 if self.rows is None else len(self.rows)

    @property
    def row_set(self) -> RowSet:
        """Its rows, by their numbers in the file."""
        return row_sets.row_range(0, self.count) if self.rows is None else self.rows

    def positions(self) -> RowSet:
        """Its rows, by their numbers in the blob."""
        start, layout = self.extent.start, self.extent.layout
        if self.rows is None or (layout is not None and len(layout) == len(self.rows)):
            return row_sets.row_range(start, start + self.count)
        return (self.rows if layout is None else row_sets.positions_in(layout, self.rows)).shift(start)

    def rows_at(self, positions: RowSet) -> RowSet:
        """The reverse of `positions`, for some selected rows of the blob. Those of other parts are left out."""
        start, layout = self.extent.start, self.extent.layout
        length = self.file.length_of(self.extent)
        if not positions.range_cardinality(start, start + length):
            return row_sets.NO_ROWS
        own = (positions & row_sets.row_range(start, start + length)).shift(-start)
        return own if layout is None else row_sets.rows_at(layout, own)


def by_blob(files: Iterable[DataFile]) -> dict[str, list[Part]]:
    """The parts of these files that have rows, by the key of their blob."""
    blobs: dict[str, list[Part]] = {}
    for part in (part for file in files for part in file.parts() if part.count):
        blobs.setdefault(part.extent.key, []).append(part)
    return blobs
