"""Garbage collection. It frees bytes and keeps every transaction and path, so no consumer's type changes.

A file leaves the catalog before it leaves the disk. A crash in between leaves a stray file, which the next run finds.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from attrs import define, field

from lowlevel.contract.errors import StoreError
from lowlevel.contract.names import count
from lowlevel.store.catalog import blobs, bounds, history, pins, runs, views
from lowlevel.store.catalog.blobs import Vacancy
from lowlevel.store.catalog.database import Database
from lowlevel.store.consumers import Consumer
from lowlevel.store.extents import DataFile, Part, by_blob
from lowlevel.store.leases import DATA_FOLDER, INCOMING_COPY, Lease, owner_of
from lowlevel.store.records import Blob
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep import compaction
from lowlevel.store.upkeep.indexing import add_missing_bounds
from lowlevel.store.upkeep.retention import cutoff_for
from lowlevel.store.upkeep.sweeping import FILES_IN_A_COMMIT, Sweep

GRACE = timedelta(days=7)


@define
class Collected:
    """What gc freed, or in a dry run would free."""

    files: int = 0
    """The number of data files."""
    bytes: int = 0
    """Their size."""
    rewritten: int = 0
    """The number of data files that were rewritten without their deleted or replaced rows."""
    spared: dict[Consumer, int] = field(factory=dict)
    """For each consumer with `TRACK_REMOVED_ROWS`, the number of removed rows that stay until it has built."""

    def __str__(self) -> str:
        text = f"{count(self.files, 'data file')}, {count(self.bytes, 'byte')}"
        if self.rewritten:
            text += f"; {count(self.rewritten, 'data file')} rewritten"
        for consumer, rows in self.spared.items():
            text += f"; {count(rows, 'removed row')} of {consumer.seen.dataset} kept until {consumer} has built"
        return text


def collect(database: Database, storage: Storage, older_than: timedelta, *, dry_run: bool) -> Collected:
    """Free what no view has needed for `older_than`, and the files that failed writers left."""
    collector = _Collector(database, storage, cutoff_for(older_than, "older_than"), dry_run=dry_run)
    with Lease(database, storage) as lease:
        if not dry_run:
            # A copy into this store ends the lease, and so stops a plan from being applied to another catalog.
            lease.pin_heads([])
        with database.reading() as session:
            datasets = history.dataset_names(session, dropped_too=True)
        for dataset in datasets:
            collector.clean(lease, dataset)
    collector.remove_strays()
    if not dry_run:
        database.erase_deleted()
    return collector.result


class _Collector:
    def __init__(self, database: Database, storage: Storage, cutoff: float, *, dry_run: bool) -> None:
        self.result = Collected()
        self._database = database
        self._storage = storage
        self._cutoff = cutoff
        self._dry_run = dry_run
        self._dead_leases = self._remove_dead_leases()

    def clean(self, lease: Lease, dataset: str) -> None:
        with self._database.reading() as session:
            sweep = Sweep(session, dataset, self._cutoff, self._dead_leases)
        self.result.spared |= sweep.spared
        if not self._dry_run:
            sweep.apply(lease)
        needed = sweep.files_left()
        partly_used = _partly_used_blobs(needed)
        self.result.rewritten += len(partly_used)
        if not self._dry_run:
            self._rewrite(dataset, has_gaps=bool(partly_used))
        with self._database.reading() as session:
            if not self._dry_run:
                needed, partly_used = views.unswept_files(session, dataset), {}
            # No file ever moves into a listed blob, so one that is unused now stays so.
            used = {extent.key for file in needed for extent in file.extents} - set(partly_used)
            listed = blobs.of_dataset(session, dataset).items()
            unused = [(blob, left) for blob, left in listed if blob.key not in used and left.at <= self._cutoff]
        for start in range(0, len(unused), FILES_IN_A_COMMIT):
            for blob in self._unlist(lease, dataset, dict(unused[start : start + FILES_IN_A_COMMIT])):
                self._free(blob.key, blob.size)

    def _rewrite(self, dataset: str, *, has_gaps: bool) -> None:
        if has_gaps:
            with Lease(self._database, self._storage) as lease:
                lease.pin_every_blob(dataset)
                # Only what is listed under the pin is sure to stay on disk while it is read.
                with self._database.reading() as session:
                    partly_used = _partly_used_blobs(views.unswept_files(session, dataset))
                for parts in partly_used.values():
                    compaction.repack(lease, dataset, [parts], grace=False)
        with self._database.reading() as session:
            unbounded = sorted(bounds.files_without(session, dataset))
        if unbounded:
            with Lease(self._database, self._storage) as lease:
                add_missing_bounds(lease, dataset, unbounded)

    def remove_strays(self) -> None:
        """Free the files that a killed or failed writer left, and that no commit names."""
        # In this order. A file that is listed had its lease by then, and a lease that is gone has done committing.
        on_disk = self._storage.inventory(DATA_FOLDER)
        with self._database.reading() as session:
            if pins.on_dataset(session, INCOMING_COPY, ignoring=self._dead_leases):
                return
            writing = pins.holders(session).keys() - self._dead_leases
            named = {blob.key for blob in blobs.of_store(session)}
        for key, size in on_disk.items():
            if key not in named and owner_of(key) not in (None, *writing) and self._is_old(key):
                self._free(key, size)

    def _remove_dead_leases(self) -> set[str]:
        with self._database.reading() as session:
            holders = pins.holders(session)
        gone = {holder for holder in set(holders.values()) if not self._database.is_alive(holder)}
        dead = {name for name, holder in holders.items() if holder in gone}
        if dead and not self._dry_run:
            with self._database.writing() as session:
                # In order, so that two collectors cannot wait for each other.
                for name in sorted(dead):
                    runs.end_dead_lease(session, name)
        return dead

    def _unlist(self, lease: Lease, dataset: str, unused: Mapping[Blob, Vacancy]) -> list[Blob]:
        """Take these blobs off the list, but for those that a reader may still use."""
        with self._database.reading() if self._dry_run else self._database.writing() as session:
            if not self._dry_run:
                session.lock([dataset])
                lease.renew(session)
            held = pins.on_dataset(session, dataset, ignoring=self._dead_leases)
            oldest_reader = min((pin.repacks for pin in held), default=float("inf"))
            free = {blob.key: blob for blob, vacated in unused.items() if vacated.repack <= oldest_reader}
            keys = blobs.listed(session, list(free))
            if not self._dry_run:
                blobs.delete(session, keys)
        return [free[key] for key in sorted(keys)]

    def _is_old(self, key: str) -> bool:
        # Its writer, or another gc, may be deleting it just now.
        with suppress(StoreError):
            return self._storage.modified(key) <= self._cutoff
        return False

    def _free(self, key: str, size: int) -> None:
        if not self._dry_run:
            self._storage.delete(key)
        self.result.files += 1
        self.result.bytes += size


def _partly_used_blobs(files: list[DataFile]) -> dict[str, list[Part]]:
    """The blobs that hold rows besides those of these files, each with its parts of the files."""
    return {key: parts for key, parts in by_blob(files).items() if compaction.has_gaps(parts)}
