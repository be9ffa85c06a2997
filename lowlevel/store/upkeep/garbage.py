"""Garbage collection. It frees bytes and keeps every transaction and path, so no consumer's type changes.

A file leaves the catalog before it leaves the disk. A crash in between leaves a stray file, which the next run finds.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from attrs import define

from lowlevel.contract.errors import StoreError
from lowlevel.contract.names import count
from lowlevel.store.catalog import blobs, branches, history, pins, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.leases import DATA_FOLDER, INCOMING_COPY, Lease, owner_of
from lowlevel.store.reading import key_of
from lowlevel.store.records import DataFile
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep.compaction import repack
from lowlevel.store.upkeep.retention import cutoff_for

GRACE = timedelta(days=7)


@define
class Collected:
    """What gc freed, or in a dry run would free."""

    files: int = 0
    """The number of data files."""
    bytes: int = 0
    """Their size."""
    rewritten: int = 0
    """The number of compacted files that were rewritten without their deleted rows."""

    def __str__(self) -> str:
        rewritten = f"; {count(self.rewritten, 'compacted file')} rewritten" if self.rewritten else ""
        return f"{count(self.files, 'data file')}, {count(self.bytes, 'byte')}{rewritten}"


def collect(database: Database, storage: Storage, older_than: timedelta, *, dry_run: bool) -> Collected:
    """Free what no view has needed for `older_than`, and the files that failed writers left."""
    collector = _Collector(database, storage, cutoff_for(older_than, "older_than"), dry_run=dry_run)
    with database.reading() as session:
        datasets = history.dataset_names(session)
    for dataset in datasets:
        collector.clean(dataset)
    collector.remove_strays()
    return collector.result


class _Collector:
    def __init__(self, database: Database, storage: Storage, cutoff: float, *, dry_run: bool) -> None:
        self.result = Collected()
        self._database = database
        self._storage = storage
        self._cutoff = cutoff
        self._dry_run = dry_run
        self._dead_leases = self._remove_dead_leases()

    def clean(self, dataset: str) -> None:
        needed = self._sweep(dataset)
        partly_used = _partly_used_blobs(needed)
        self.result.rewritten += len(partly_used)
        if partly_used and not self._dry_run:
            with Lease(self._database, self._storage) as lease:
                lease.pin_every_blob(dataset)
                # Only what is listed under the pin is sure to stay on disk while it is read.
                with self._database.reading() as session:
                    partly_used = _partly_used_blobs(views.unswept_files(session, dataset))
                for members in partly_used.values():
                    repack(lease, dataset, members, grace=False)
        with self._database.writing() as session:
            session.lock([dataset])
            if not self._dry_run:
                needed, partly_used = views.unswept_files(session, dataset), {}
            unused = self._unused_blobs(session, dataset, {key_of(file) for file in needed} - set(partly_used))
            if not self._dry_run:
                blobs.delete(session, unused)
        for key, size in unused.items():
            self._free(key, size)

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
                    pins.delete_lease(session, name)
        return dead

    def _sweep(self, dataset: str) -> list[DataFile]:
        """Mark the files that no one can need as swept, and return the others."""
        with self._database.writing() as session:
            session.lock([dataset])
            files = views.unswept_files(session, dataset)
            needed = self._needed_files(session, dataset, files)
            if not self._dry_run:
                blobs.mark_swept(session, (file.id for file in files if file.id not in needed))
        return [file for file in files if file.id in needed]

    def _needed_files(self, session: Session, dataset: str, files: list[DataFile]) -> set[int]:
        """The files of every view that is pinned, or that some branch has had since the cutoff."""
        transactions = {txn.id: txn for txn in history.of_dataset(session, dataset)}
        kept = {head.id for head in history.branches(session, dataset).values()}
        kept |= {pin.transaction or 0 for pin in pins.on_dataset(session, dataset, ignoring=self._dead_leases)}
        kept |= branches.heads_left_since(session, dataset, self._cutoff)
        for txn in transactions.values():
            if txn.committed_at.timestamp() > self._cutoff:
                kept |= {txn.id, txn.parent}
        kept.discard(0)
        # A view holds nothing but its parent's files and its own, so only the start of each run needs a query.
        needed = {file.id for file in files if file.transaction in kept}
        for txn in map(transactions.__getitem__, kept):
            if txn.parent not in kept:
                needed.update(file.id for file in views.files(session, txn))
        return needed

    def _unused_blobs(self, session: Session, dataset: str, used: Collection[str]) -> dict[str, int]:
        held = pins.on_dataset(session, dataset, ignoring=self._dead_leases)
        oldest_reader = min((pin.repacks for pin in held), default=float("inf"))
        return {
            blob.key: blob.size
            for blob, vacated in blobs.of_dataset(session, dataset).items()
            if blob.key not in used and vacated.repack <= oldest_reader and vacated.at <= self._cutoff
        }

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


def _partly_used_blobs(files: list[DataFile]) -> dict[str, list[DataFile]]:
    """The compacted blobs that hold rows besides those of these files, each with its share of the files."""
    rows: Counter[str] = Counter()
    for file in files:
        rows[key_of(file)] += file.rows or 0
    partly_used: dict[str, list[DataFile]] = {}
    for file in files:
        if rows[key_of(file)] < (file.blob_rows or 0):
            partly_used.setdefault(key_of(file), []).append(file)
    return partly_used
