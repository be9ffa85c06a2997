"""Finds the rows of a view that match some keys: first the files by their bounds, and then the rows in those."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from lowlevel import engines
from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.schema import Schema
from lowlevel.contract.widening import can_become
from lowlevel.engines import row_sets
from lowlevel.engines.files import Workers
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.drafts import ReplacedRows
from lowlevel.store.extents import DataFile, by_blob
from lowlevel.store.reader import Reader
from lowlevel.store.reading import slice_of
from lowlevel.store.records import Transaction
from lowlevel.store.storage import Storage

if TYPE_CHECKING:
    import pyarrow as pa

    from lowlevel.engines.arrow.keys import Keys

OpenReader = Callable[[], AbstractContextManager[Reader]]


def collect_keys(frame: object) -> pa.Table:
    """The rows of a frame of keys, in memory."""
    if engines.frame_class(type(frame)) is None:
        raise TransformTypeError(
            f"Keys are a frame of any engine, such as pyarrow.table({{'id': [1, 2]}}), but got {type(frame).__name__}."
        )
    return engines.entry_for(frame).load().collect_keys(frame)


def matching_rows(storage: Storage, files: Sequence[DataFile], keys: Keys, workers: Workers) -> list[DataFile]:
    """Those of the files that have a matching row, each with just such rows selected."""
    from lowlevel.engines.arrow.matching import find_rows

    blobs = list(by_blob(files).values())
    found: dict[int, list[RowSet]] = {}
    for parts, positions in zip(blobs, find_rows(storage, list(map(slice_of, blobs)), keys, workers), strict=True):
        for part in parts if positions else ():
            if rows := part.rows_at(positions):
                found.setdefault(part.file.id, []).append(rows)
    return [file.only(row_sets.union(found[file.id])) for file in files if file.id in found]


class Replacement:
    """The keys of one write. It remembers the files that it has searched, so a newer view costs only its new ones."""

    def __init__(self, storage: Storage, dataset: str, values: pa.Table, schema: Schema, workers: Workers) -> None:
        from lowlevel.engines.arrow.keys import Keys

        self.keys = Keys(values, dataset, schema)
        self._storage = storage
        self._values = values
        self._workers = workers
        self._searched: dict[int, tuple[RowSet, RowSet]] = {}
        """By file, the rows that were searched and those that matched."""

    def rows_in(self, open_reader: OpenReader, view: Transaction) -> list[tuple[DataFile, RowSet]]:
        """The files of a view that have matching rows, each with those rows."""
        self._follow_types(view)
        with open_reader() as reader:
            files = reader.files_that_may_match(view, None, self.keys)
        new = [file for file in files if not file.row_set <= self._searched.get(file.id, (row_sets.NO_ROWS,))[0]]
        found = {file.id: file.row_set for file in matching_rows(self._storage, new, self.keys, self._workers)}
        self._searched |= {file.id: (file.row_set, found.get(file.id, row_sets.NO_ROWS)) for file in new}
        matches = ((file, self._searched[file.id][1] & file.row_set) for file in files if file.rows)
        return [(file, rows) for file, rows in matches if rows]

    def _follow_types(self, view: Transaction) -> None:
        """Another writer may have widened a key column since the keys were cast."""
        from lowlevel.engines.arrow.keys import Keys

        ours = dict(self.keys.schema)
        types = {name: kind for name, kind in view.schema or () if not can_become(kind, ours.get(name, kind))}
        if types:
            self.keys = Keys(self._values, view.dataset, Schema(tuple((ours | types).items())))
            self._searched = {}


def replaced_rows(
    replacements: Sequence[Replacement], open_reader: OpenReader, view: Transaction
) -> list[ReplacedRows]:
    """What these writes together take out of a view."""
    found: dict[int, tuple[DataFile, RowSet]] = {}
    for file, rows in (match for each in replacements for match in each.rows_in(open_reader, view)):
        found[file.id] = (file, rows | found[file.id][1] if file.id in found else rows)
    return [ReplacedRows(file.id, rows, file.row_set - rows) for file, rows in found.values()]
