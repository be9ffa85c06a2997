"""A dataset's whole history in memory, to learn what many views hold at the cost of reading that history once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from attrs import define, field

from lowlevel.contract.enums import Removal
from lowlevel.engines.row_sets import NO_ROWS, RowSet
from lowlevel.store.catalog import history, removals, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.extents import DataFile


@define
class Step:
    """What one transaction did to files, which are given by their ids."""

    added: list[int] = field(factory=list)
    removed: dict[int, Removal] = field(factory=dict)
    trimmed: dict[int, RowSet] = field(factory=dict)


class Replay:
    """The transactions as a forest. A SNAPSHOT is a root, since its view takes nothing from its parent's."""

    def __init__(self, session: Session, dataset: str) -> None:
        self.transactions = {txn.id: txn for txn in history.of_dataset(session, dataset)}
        self.files = {file.id: file for file in views.all_files(session, dataset)}
        self.steps = {txn: Step() for txn in self.transactions}
        for each in self.files.values():
            self.steps[each.transaction].added.append(each.id)
        for txn, file, cause in removals.of_dataset(session, dataset):
            self.steps[txn].removed[file] = cause
        for txn, file, rows in removals.rows_of_dataset(session, dataset):
            self.steps[txn].trimmed[file] = rows

    def paths_to(self, wanted: Iterable[int]) -> dict[int, list[int]]:
        """The part of the forest that makes these views, as each transaction's children. The roots are those of 0."""
        children: dict[int, list[int]] = defaultdict(list)
        reached = {0}
        for child in wanted:
            while child not in reached:
                reached.add(child)
                txn = self.transactions[child]
                child = txn.parent if txn.parent > txn.view_after else 0
                children[child].append(txn.id)
        return dict(children)

    def visit(self, wanted: Collection[int]) -> Iterator[tuple[int, list[DataFile], Collection[int]]]:
        """Each of these views, with those of its files that differ from the view before it, and the ids of them all."""
        children = self.paths_to(wanted)
        held: set[int] = set()
        replaced: dict[int, RowSet] = {}
        touched: set[int] = set()
        stack = [(root, True) for root in children.get(0, ())]
        while stack:
            txn, is_entering = stack.pop()
            step = self.steps[txn]
            held.update(step.added if is_entering else step.removed)
            held.difference_update(step.removed if is_entering else step.added)
            for file, rows in step.trimmed.items():
                replaced[file] = replaced.get(file, NO_ROWS) | rows if is_entering else replaced[file] - rows
            touched.update(step.added, step.removed, step.trimmed)
            if is_entering:
                stack += [(txn, False), *((child, True) for child in children.get(txn, ()))]
                if txn in wanted:
                    yield txn, [self._without(file, replaced.get(file)) for file in sorted(touched & held)], held
                    touched = set()

    def _without(self, file_id: int, rows: RowSet | None) -> DataFile:
        file = self.files[file_id]
        return file.only(file.row_set - rows) if rows else file
