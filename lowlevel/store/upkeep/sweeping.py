"""Decides which files and rows someone may still read, and marks the rest as swept.

The decision is made without a lock. Rows that no view needs can be needed again only if someone goes back to an old
view, so each short transaction that marks some first looks for such a view.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

from attrs import evolve

from lowlevel.contract.changes import OptionSet, tolerates
from lowlevel.contract.enums import Removal
from lowlevel.contract.inputs import Window
from lowlevel.engines import row_sets
from lowlevel.engines.row_sets import NO_ROWS, RowSet
from lowlevel.store.catalog import blobs, bounds, branches, history, pins, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.consumers import Consumer, tracking_consumers
from lowlevel.store.extents import DataFile
from lowlevel.store.leases import Lease
from lowlevel.store.upkeep.replay import Replay

FILES_IN_A_COMMIT = 500


class Sweep:
    """What becomes of one dataset's files.

    It keeps the rows of every view that is pinned or that a branch has had since the cutoff, and tracked rows.
    """

    def __init__(self, session: Session, dataset: str, cutoff: float, dead_leases: Collection[str]) -> None:
        self._dataset = dataset
        self._cutoff = cutoff
        self._dead_leases = dead_leases
        replay = Replay(session, dataset)
        self._newest = max(replay.transactions, default=0)
        recent = [txn for txn in replay.transactions.values() if txn.committed_at.timestamp() > cutoff]
        self._kept = self._views_in_use(session).union(*((txn.id, txn.parent) for txn in recent))
        self._files = [file for file in replay.files.values() if file.extents]
        self._unneeded = {file.id: file.stored_rows for file in self._files}
        """The files that lose any bytes, with the rows that go. A plain file has none, and goes whole."""
        self._keep(file for _, files, _ in replay.visit(self._kept) for file in files)
        self.spared: dict[Consumer, int] = {}
        """How many rows stay only because a consumer has yet to read them as removed."""
        if any(self._unneeded.values()):
            self._spare_tracked_rows(session, replay)

    def files_left(self) -> list[DataFile]:
        """The files that keep some of their bytes, with the extents that they then have."""
        after = (self._swept(file) if file.id in self._unneeded else file for file in self._files)
        return [file for file in after if file.extents]

    def apply(self, lease: Lease) -> None:
        """Mark the files and rows as swept, a few at a time."""
        waiting = iter(list(self._unneeded))
        while batch := list(islice(waiting, FILES_IN_A_COMMIT)):
            while revived := self._mark(lease, batch):
                with lease.database.reading() as session:
                    for txn in revived:
                        self._keep(views.files(session, history.transaction(session, self._dataset, txn)))
                self._kept |= revived

    def _mark(self, lease: Lease, file_ids: list[int]) -> set[int]:
        """Mark these files, unless old views have come into use. Return those."""
        with lease.database.writing() as session:
            session.lock([self._dataset])
            lease.renew(session)
            in_use = self._views_in_use(session) | history.parents_since(session, self._dataset, self._newest)
            if revived := {txn for txn in in_use - self._kept if 0 < txn <= self._newest}:
                return revived
            # As they are now, since a compaction may have moved them.
            files = views.whole_files(session, [file for file in file_ids if file in self._unneeded])
            blobs.set_extents(session, {file.id: self._swept(file).extents for file in files})
            bounds.delete(session, (file.id for file in files if file.table))
        return set()

    def _views_in_use(self, session: Session) -> set[int]:
        found = branches.heads(session, self._dataset) | branches.heads_left_since(session, self._dataset, self._cutoff)
        for pin in pins.on_dataset(session, self._dataset, ignoring=self._dead_leases):
            found |= {pin.transaction or 0, *pin.baselines}
        return found

    def _keep(self, files: Iterable[DataFile]) -> None:
        for file in (file for file in files if file.id in self._unneeded):
            self._unneeded[file.id] -= file.row_set
            if not self._unneeded[file.id]:
                del self._unneeded[file.id]

    def _swept(self, file: DataFile) -> DataFile:
        return evolve(file, extents=file.extents_without(self._unneeded[file.id]) if file.written_rows else ())

    def _spare_tracked_rows(self, session: Session, replay: Replay) -> None:
        consumers = tracking_consumers(session, self._dataset)
        if not consumers:
            return
        heads = branches.heads(session, self._dataset)
        children = replay.paths_to(heads)
        at_heads = {file.id for _, files, _ in replay.visit(heads) for file in files}
        tracked: list[DataFile] = []

        @cache
        def spare(baseline: int, through: int, options: OptionSet) -> int:
            lost, trimmed = _removed_on_any_branch(replay, _below(children, baseline), at_heads, through, options)
            lost &= self._unneeded.keys()
            earlier = views.replaced_rows(session, replay.transactions[baseline], list(lost), Window(0, baseline))
            rows = trimmed | {file: replay.files[file].row_set - earlier[file] for file in lost}
            tracked.extend(replay.files[file].only(each) for file, each in rows.items() if each)
            return sum(each.intersection_cardinality(self._unneeded.get(file, NO_ROWS)) for file, each in rows.items())

        for consumer in (each for each in consumers if each.seen.transaction in children):
            if rows := spare(consumer.seen.transaction, consumer.seen.through, consumer.options):
                self.spared[consumer] = rows
        self._keep(tracked)


def _below(children: Mapping[int, list[int]], start: int) -> Iterator[int]:
    """The descendants of a transaction, each after its parent."""
    stack = list(children[start])
    while stack:
        yield (txn := stack.pop())
        stack += children.get(txn, ())


def _removed_on_any_branch(
    replay: Replay, since: Iterable[int], at_heads: Collection[int], through: int, options: OptionSet
) -> tuple[set[int], dict[int, RowSet]]:
    """The whole files and the rows that `read_removed()` would give on some branch, after the transactions `since`.

    As in `changes.net_removals`, a path counts if it is back, or else if its first delete is not tolerated.
    """
    taken: dict[str, int] = {}
    counting: set[str] = set()
    replacements: set[int] = set()
    trimmed: dict[int, list[RowSet]] = defaultdict(list)
    for step in map(replay.steps.__getitem__, since):
        added = {replay.files[file].path: file for file in step.added}
        counting.update(path for path, file in added.items() if file in at_heads)
        for file, cause in ((replay.files[file], cause) for file, cause in step.removed.items()):
            if file.transaction <= through:
                taken[file.path] = file.id
            elif file.id not in replacements:
                continue
            if cause is Removal.REPLACED:
                replacements.add(added[file.path])
            elif not tolerates(options, cause):
                counting.add(file.path)
        for file_id, rows in step.trimmed.items():
            if replay.files[file_id].transaction <= through:
                trimmed[file_id].append(rows)
    lost = {file for path, file in taken.items() if path in counting}
    return lost, {file: row_sets.union(sets) for file, sets in trimmed.items()}
