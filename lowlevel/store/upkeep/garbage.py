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
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.leases import DATA_FOLDER, INCOMING_COPY, Lease, owner_of, pins_on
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
    bytes: int = 0
    rewritten: int = 0
    """Compacted files that were written anew, to get rid of deleted rows."""

    def __str__(self) -> str:
        rewritten = f"; {count(self.rewritten, 'compacted file')} rewritten" if self.rewritten else ""
        return f"{count(self.files, 'data file')}, {count(self.bytes, 'byte')}{rewritten}"


def collect(database: Database, storage: Storage, older_than: timedelta, *, dry_run: bool) -> Collected:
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
        self._dead_leases = self._reap_leases()

    def clean(self, dataset: str) -> None:
        needed = self._sweep(dataset)
        hollow = _hollow_blobs(needed)
        self.result.rewritten += len(hollow)
        if hollow and not self._dry_run:
            with Lease(self._database, self._storage) as lease:
                lease.pin_every_blob(dataset)
                # Only what is listed under the pin is sure to stay on disk while it is read.
                with self._database.reading() as session:
                    hollow = _hollow_blobs(views.unswept_files(session, dataset))
                for members in hollow.values():
                    repack(lease, dataset, members, grace=False)
        with self._database.writing() as session:
            session.lock([dataset])
            if not self._dry_run:
                needed, hollow = views.unswept_files(session, dataset), {}
            unused = self._unused_blobs(session, dataset, {key_of(file) for file in needed} - set(hollow))
            if not self._dry_run:
                session.execute_many("DELETE FROM blobs WHERE blob_key = :key", [{"key": key} for key in unused])
        for key, size in unused.items():
            self._free(key, size)

    def remove_strays(self) -> None:
        """Free the files that a killed or failed writer left, and that no commit names."""
        # In this order. A file that is listed had its lease by then, and a lease that is gone has done committing.
        on_disk = self._storage.inventory(DATA_FOLDER)
        with self._database.reading() as session:
            if pins_on(session, INCOMING_COPY, ignoring=self._dead_leases):
                return
            writing = {name for (name,) in session.query("SELECT name FROM leases")} - self._dead_leases
            named = {key for (key,) in session.query("SELECT blob_key FROM blobs")}
        for key, size in on_disk.items():
            if key not in named and owner_of(key) not in (None, *writing) and self._is_old(key):
                self._free(key, size)

    def _reap_leases(self) -> set[str]:
        with self._database.reading() as session:
            holders = dict(session.query("SELECT name, holder FROM leases"))
        gone = {holder for holder in set(holders.values()) if not self._database.is_alive(holder)}
        dead = {name for name, holder in holders.items() if holder in gone}
        if dead and not self._dry_run:
            with self._database.writing() as session:
                # In order, so that two collectors cannot wait for each other.
                rows = [{"name": name} for name in sorted(dead)]
                session.execute_many("DELETE FROM leases WHERE name = :name", rows)
        return dead

    def _sweep(self, dataset: str) -> list[DataFile]:
        """Mark the files that no one can need as swept, and return the others."""
        with self._database.writing() as session:
            session.lock([dataset])
            files = views.unswept_files(session, dataset)
            needed = self._needed_files(session, dataset, files)
            if not self._dry_run:
                swept = [{"id": file.id} for file in files if file.id not in needed]
                session.execute_many("UPDATE files SET blob_key = NULL WHERE id = :id", swept)
        return [file for file in files if file.id in needed]

    def _needed_files(self, session: Session, dataset: str, files: list[DataFile]) -> set[int]:
        """The files of every view that is pinned, or that some branch has had since the cutoff."""
        transactions = {txn.id: txn for txn in history.of_dataset(session, dataset)}
        kept = {head.id for head in history.branches(session, dataset).values()}
        kept |= {pin.transaction or 0 for pin in pins_on(session, dataset, ignoring=self._dead_leases)}
        sql = "SELECT head FROM departures WHERE dataset = :dataset AND left_at > :cutoff"
        kept |= {head for (head,) in session.query(sql, dataset=dataset, cutoff=self._cutoff)}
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
        pins = pins_on(session, dataset, ignoring=self._dead_leases)
        oldest_reader = min((pin.repacks for pin in pins), default=float("inf"))
        sql = "SELECT blob_key, size, vacated_in, vacated_at FROM blobs WHERE dataset = :dataset"
        return {
            key: size
            for key, size, vacated_in, vacated_at in session.query(sql, dataset=dataset)
            if key not in used and vacated_in <= oldest_reader and vacated_at <= self._cutoff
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


def _hollow_blobs(files: list[DataFile]) -> dict[str, list[DataFile]]:
    """The compacted blobs that hold rows besides those of these files, each with its share of the files."""
    rows: Counter[str] = Counter()
    for file in files:
        rows[key_of(file)] += file.rows or 0
    hollow: dict[str, list[DataFile]] = {}
    for file in files:
        if rows[key_of(file)] < (file.blob_rows or 0):
            hollow.setdefault(key_of(file), []).append(file)
    return hollow
