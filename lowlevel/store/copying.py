"""Copies a store, with its history, branches and baselines, while it is in use.

Files go first, under their own keys, and then the whole catalog in one transaction. Until then the destination is what
it was, so a copy that is cut short can be run again, and sends only the files that are not there yet.
"""

from __future__ import annotations

import shutil
import zlib
from collections.abc import Callable, Collection, Iterable
from typing import BinaryIO

from attrs import frozen

from lowlevel.contract.errors import ConflictError, InvalidValueError, NotFoundError, StoreError
from lowlevel.contract.names import count
from lowlevel.engines.files import in_parallel
from lowlevel.store import checksums, opening
from lowlevel.store.catalog import blobs, copies, history, migrations
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.leases import DATA_FOLDER, INCOMING_COPY, Lease, owner_of
from lowlevel.store.records import Blob
from lowlevel.store.storage import Storage

_CHUNK_BYTES = 2**20


@frozen
class Copied:
    """What a copy of a store holds, and what had to be sent for it."""

    datasets: int
    """The number of datasets in the copy."""
    transactions: int
    """The number of transactions in the copy."""
    files: int
    """The number of data files that were sent."""
    bytes: int
    """Their size."""
    already_there: int
    """The number of data files that an earlier copy had sent."""

    def __str__(self) -> str:
        kept = f"; {self.already_there:,} already there" if self.already_there else ""
        return (
            f"{count(self.datasets, 'dataset')}, {count(self.transactions, 'transaction')}; "
            f"sent {count(self.files, 'data file')}, {count(self.bytes, 'byte')}{kept}"
        )


def copy(source: Lease, storage: Storage, url: str | None, progress: Callable[[str], None]) -> Copied:
    """Copy the leased store to `storage`, with its catalog at `url`. The destination is created if need be."""
    if f"{storage}/".startswith(f"{source.storage}/{DATA_FOLDER}/"):
        raise InvalidValueError(f"{storage} lies among the data files of the store that is to be copied.")
    try:
        database = opening.open_catalog(storage, url, for_copy=True)
    except NotFoundError:
        database = opening.create_catalog(storage, url, for_copy=True)
    try:
        if _store_id(database) == _store_id(source.database):
            raise InvalidValueError(
                f"{storage} is the store that is to be copied, or a clone of its folder. Choose another destination."
            )
        with Lease(database, storage) as target:
            target.pin_every_blob(INCOMING_COPY)
            return _Copy(source, target, progress).run()
    finally:
        database.close()


class _Copy:
    def __init__(self, source: Lease, target: Lease, progress: Callable[[str], None]) -> None:
        self._source = source
        self._target = target
        self._progress = progress
        self._sent: list[Blob] = []
        self._done: set[str] = set()

    def run(self) -> Copied:
        source, target = self._source, self._target
        with source.database.reading() as ours, target.database.reading() as theirs:
            self._check_nothing_is_lost(ours, theirs)
            datasets, committed = history.dataset_names(ours, dropped_too=True), set(blobs.of_store(theirs))
        for dataset in datasets:
            source.pin_every_blob(dataset)
        present = target.storage.inventory(DATA_FOLDER)
        with source.database.reading() as ours:
            listed = blobs.of_store(ours)
        self._copy_files(listed, present, committed)
        # The moment that is copied comes after the bulk of the files, so that the catalog is not held for hours.
        with source.database.reading() as ours:
            listed = blobs.of_store(ours)
            self._copy_files(listed, present, committed)
            self._progress("copying the catalog")
            self._replace_catalog(ours)
            transactions = copies.count_transactions(ours)
            datasets = history.dataset_names(ours)
        kept = len(set(listed) - set(self._sent))
        return Copied(len(datasets), transactions, len(self._sent), sum(blob.size for blob in self._sent), kept)

    def _copy_files(self, listed: Iterable[Blob], present: dict[str, int], committed: Collection[Blob]) -> None:
        storage = self._target.storage
        waiting = [blob for blob in listed if blob.key not in self._done]
        total = len(self._done) + len(waiting)

        def copy_file(blob: Blob) -> None:
            if owner_of(blob.key) is None or ".." in blob.key.split("/"):
                raise StoreError(f"The catalog names {blob.key!r}, which is not a data file of lowlevel's.")
            # An object is whole once it is there, whereas a crash may leave a local file of the right size unwritten.
            is_there = present.get(blob.key) == blob.size
            if is_there and storage.is_local and blob not in committed:
                is_there = storage.seal(blob.key, blob.rows) == blob
            if not is_there:
                _send(blob, self._source.storage, storage)
                self._sent.append(blob)
            self._done.add(blob.key)
            self._progress(f"copied {len(self._done):,} of {count(total, 'file')}")

        in_parallel(copy_file, waiting)
        storage.seal_names(blob.key for blob in waiting)

    def _replace_catalog(self, ours: Session) -> None:
        with self._target.database.writing() as theirs:
            theirs.lock_store()
            self._target.renew(theirs)
            self._check_nothing_is_lost(ours, theirs)
            copies.replace_all(ours, theirs, keeping_lease=self._target.name)

    def _check_nothing_is_lost(self, ours: Session, theirs: Session) -> None:
        """The destination may hold nothing but an earlier state of the source."""
        if changed := copies.diverged_datasets(ours, theirs):
            raise ConflictError(
                f"The store at {self._target.storage} has history of its own in {min(changed)}, "
                "which a copy would overwrite. Choose an empty destination."
            )


def _send(blob: Blob, source: Storage, target: Storage) -> None:
    with source.open(blob.key) as reader, target.create(blob.key) as writer:
        passing = _ChecksumWriter(writer)
        shutil.copyfileobj(reader, passing, _CHUNK_BYTES)
        is_tail = checksums.is_of_tail(blob.checksum)
        found = checksums.of_tail(reader) if is_tail else (reader.tell(), checksums.whole(passing.crc))
        if found != (blob.size, blob.checksum):
            raise StoreError(f"The data file {blob.key} is damaged, so the store was not copied. Run `lowlevel check`.")
    target.seal(blob.key)


class _ChecksumWriter:
    def __init__(self, stream: BinaryIO) -> None:
        self.crc = 0
        self._stream = stream

    def write(self, data: bytes) -> int:
        self.crc = zlib.crc32(data, self.crc)
        return self._stream.write(data)


def _store_id(database: Database) -> str:
    with database.reading() as session:
        return migrations.read_meta(session)["store"]
