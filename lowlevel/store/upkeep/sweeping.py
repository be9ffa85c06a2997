"""Decides which files and rows someone may still read, and marks the rest as swept."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from attrs import evolve, frozen

from lowlevel.contract import inputs
from lowlevel.contract.changes import Delta
from lowlevel.contract.inputs import Window
from lowlevel.engines import row_sets
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.catalog import branches, history, pins, removals, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.consumers import Consumer, processed_through, tracking_consumers
from lowlevel.store.extents import DataFile


@frozen
class Sweep:
    """What becomes of one dataset's files."""

    kept: list[DataFile]
    """The files that keep some of their bytes, with the extents that they then have."""
    changed: list[DataFile]
    """The files that lose any, likewise."""
    spared: dict[Consumer, int]
    """How many rows stay only because a consumer has yet to read them as removed."""


def plan_sweep(session: Session, dataset: str, cutoff: float, dead_leases: Collection[str]) -> Sweep:
    """Keep the rows of every view that is pinned or that a branch has had since the cutoff, and tracked rows."""
    files = views.unswept_files(session, dataset)
    # Pins before consumers: a job's commit ends its pin as it stores its baseline.
    needed = _in_kept_views(session, dataset, files, cutoff, dead_leases)
    unneeded = {file.id: _unneeded_rows(file, needed) for file in files if needed.get(file.id, ()) is not None}
    spared: dict[Consumer, int] = {}
    if any(unneeded.values()):
        tracked = _tracked_rows(session, dataset)
        for consumer, removed in tracked.items():
            if rows := sum(
                file.row_set.intersection_cardinality(unneeded.get(file.id, row_sets.NO_ROWS)) for file in removed
            ):
                spared[consumer] = rows
        for file in (file for removed in tracked.values() for file in removed if file.id in unneeded):
            unneeded[file.id] -= file.row_set
    changed = {
        file.id: evolve(file, extents=file.extents_without(unneeded[file.id]) if file.written_rows else ())
        for file in files
        if file.id in unneeded and (unneeded[file.id] or not file.written_rows)
    }
    after = (changed.get(file.id, file) for file in files)
    return Sweep([file for file in after if file.extents], list(changed.values()), spared)


def _in_kept_views(
    session: Session, dataset: str, files: list[DataFile], cutoff: float, dead_leases: Collection[str]
) -> dict[int, RowSet | None]:
    """The rows of each file that such a view holds. None stands for all."""
    transactions = {txn.id: txn for txn in history.of_dataset(session, dataset)}
    kept = {head.id for head in history.branches(session, dataset).values()}
    for pin in pins.on_dataset(session, dataset, ignoring=dead_leases):
        kept |= {pin.transaction or 0, *pin.baselines}
    kept |= branches.heads_left_since(session, dataset, cutoff)
    for txn in transactions.values():
        if txn.committed_at.timestamp() > cutoff:
            kept |= {txn.id, txn.parent}
    kept.discard(0)
    # A view holds nothing but its parent's rows and its own, so only the start of each run needs a query.
    needed: dict[int, RowSet | None] = {file.id: None for file in files if file.transaction in kept}
    for txn in map(transactions.__getitem__, kept):
        for file in views.files(session, txn, Window(0, txn.id)) if txn.parent not in kept else ():
            earlier = needed.get(file.id, row_sets.NO_ROWS)
            needed[file.id] = None if earlier is None or file.selected is None else earlier | file.selected
    return needed


def _unneeded_rows(file: DataFile, needed: dict[int, RowSet | None]) -> RowSet:
    return row_sets.union(part.row_set for part in file.parts()) - (needed.get(file.id) or row_sets.NO_ROWS)


def _tracked_rows(session: Session, dataset: str) -> dict[Consumer, list[DataFile]]:
    """What `read_removed()` would give each consumer, on any branch from which it could continue."""
    heads = set(history.branches(session, dataset).values())
    tracked = {}
    for consumer in tracking_consumers(session, dataset):
        seen, found = consumer.seen, []
        for view in (view for view in heads if processed_through(session, view, seen)):
            delta = Delta((), removals.lost_files(session, view, seen), removals.trimmed_files(session, view, seen))
            removed = inputs.removed_since(delta, consumer.options or frozenset(), seen.transaction, view.id)
            found += removals.removed_rows(session, view, removed)
        tracked[consumer] = _merged(found)
    return tracked


def _merged(files: Iterable[DataFile]) -> list[DataFile]:
    found: dict[int, DataFile] = {}
    for file in files:
        found[file.id] = file.only(file.row_set | found[file.id].row_set) if file.id in found else file
    return list(found.values())
