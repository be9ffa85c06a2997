"""Leases: how work in progress keeps `gc` away from its files, and how it commits.

A lease is a catalog row that pins the views that its owner reads, and its name starts the key of every file that its
owner writes. It counts only while its process lives, so a killed process leaves nothing to unlock.
"""

from __future__ import annotations

import itertools
import re
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from types import TracebackType
from typing import TypeVar

from lowlevel.contract.errors import CommitUnknownError, ConflictError, StoreError
from lowlevel.engines import partitions
from lowlevel.store import claims
from lowlevel.store.catalog import commits, history, pins, runs
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.catalog.pins import Pin
from lowlevel.store.drafts import Draft
from lowlevel.store.reader import Reader, read_catalog
from lowlevel.store.records import Head, JobRecord, Lookup, Run, Transaction
from lowlevel.store.storage import Storage

DATA_FOLDER = "data"
INCOMING_COPY = ""
"""Stands for a dataset in the pin of a copy into this store, whose files bear the names of another store's leases."""

_OWNER = re.compile(rf"(?:{DATA_FOLDER}/\d{{8}}/|{partitions.BASE_FOLDER}/{partitions.WRITE_FIELD}=)([0-9a-f]{{28}})-")
_T = TypeVar("_T")


class Lease:
    """Pins views, names new files and commits them. Its `with` block deletes the files that were not committed."""

    def __init__(self, database: Database, storage: Storage, claim: claims.Claim | None = None) -> None:
        self.database = database
        self.storage = storage
        self.uncommitted: Run | None = None
        """A job that failed or aborted under this lease. It is recorded in the transaction that ends the lease."""
        self._claim = None if claim is None or claims.is_held_by_this_thread(claim) else claim
        # The time comes first, so that paths made from this name sort by age and indexes grow at their end.
        self.name = f"{time.time_ns():016x}{secrets.token_hex(6)}"
        self._numbers = itertools.count()
        self._pins: dict[str, Pin] = {}
        self._registered = False
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._kept: set[str] = set()

    def __enter__(self) -> Lease:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        # Whatever stays behind here is garbage for gc. It must neither hide an error nor fail a commit that landed.
        try:
            with suppress(StoreError):
                self.discard_unused()
            with suppress(StoreError):
                self._end()
        finally:
            claims.note_closed(self.name, self.database, left_claim=self._registered and self._claim is not None)

    def wait_for_claim(self, on_wait: Callable[[], None], stop: threading.Event) -> None:
        """After a first pin that raised `AlreadyClaimedError`, wait until the other lease has ended."""
        if self._claim:
            claims.wait_for(self.database, self._claim, on_wait, stop)

    def reader(self, *, one_moment: bool = True) -> AbstractContextManager[Reader]:
        """The catalog, for a `with` block."""
        return read_catalog(self.database, one_moment=one_moment)

    def pin_heads(self, lookups: Sequence[Lookup], baselines: Collection[tuple[str, int]] = ()) -> list[Head | None]:
        """Where these datasets stand, all at one moment. Each replaces this lease's earlier pin on its dataset.

        `baselines` are earlier views to keep too, each as a dataset and a transaction.
        """
        with self._pinning(dataset for dataset, _ in lookups) as session:
            heads = history.find_heads(session, lookups)
            for head in filter(None, heads):
                earlier = [txn for name, txn in baselines if name == head.transaction.dataset]
                self._pins[head.transaction.dataset] = Pin(head.transaction.id, head.repacks, earlier)
        return heads

    def pin(self, dataset: str, branch: str, at: int | None = None) -> Transaction:
        """A branch's head, or the transaction `at`."""
        with self._pinning([dataset]) as session:
            head = history.require_head(session, dataset, branch)
            view = head.transaction if at is None else history.transaction(session, dataset, at)
            self._pins[dataset] = Pin(view.id, head.repacks)
        return view

    def pin_every_blob(self, dataset: str) -> None:
        """Keep `gc` from deleting any of a dataset's data files, whichever view they are in."""
        with self._pinning([dataset]):
            self._pins[dataset] = pins.EVERY_BLOB

    def new_name(self) -> str:
        """A name that is unique in the store, and starts with the lease's own."""
        return f"{self.name}-{next(self._numbers):05}"

    def new_file(self, extension: str = ".parquet") -> str:
        """The key for a new file, which is deleted with the lease unless a commit names it."""
        key = f"{_todays_folder()}/{self.new_name()}{extension}"
        self._files.add(key)
        self.storage.make_folder_for(key)
        return key

    def new_folder(self, *, partitioned: bool = False) -> str:
        """The key for a new folder, whose files are deleted with the lease unless a commit names them."""
        start = f"{partitions.BASE_FOLDER}/{partitions.WRITE_FIELD}=" if partitioned else f"{_todays_folder()}/"
        folder = start + self.new_name()
        self._folders.add(folder)
        return folder

    def discard_unused(self) -> None:
        """Delete what this lease wrote and no commit names, or may name."""
        written = self._files.union(*map(self.storage.list, self._folders))
        for key in sorted(written - self._kept):
            self.storage.delete(key)
        self._files, self._folders, self._kept = set(), set(), set()

    def commit(
        self,
        drafts: Sequence[Draft],
        job: JobRecord | None = None,
        *,
        run: Run | None = None,
        last: bool = False,
        revise: Callable[[Reader], Sequence[Draft]] | None = None,
    ) -> list[Transaction]:
        """Commit drafts together. If this is the `last` use of the lease, the same database transaction ends it.

        `revise` gives the drafts anew once their datasets are locked, with the same files.
        """
        token = self.new_name()
        return self.publish(
            [draft.dataset for draft in drafts],
            [file.blob.key for draft in drafts for file in draft.added],
            change=lambda session: commits.apply(
                session, revise(Reader(session)) if revise else drafts, job, token, run
            ),
            has_landed=lambda session, made: commits.has_landed(session, made[0], token),
            last=last,
        )

    def publish(
        self,
        datasets: Sequence[str],
        keys: Sequence[str],
        change: Callable[[Session], _T],
        has_landed: Callable[[Session, _T], bool],
        *,
        last: bool = False,
    ) -> _T:
        """Make a change that names the files at `keys`, while this lease still protects them."""

        def guarded(session: Session) -> _T:
            if not last:
                self.renew(session)
            was_there = pins.delete_lease(session, self.name) if last and self._registered else None
            result = change(session)
            # Asked only now, so that it needs no round trip of its own.
            if was_there and not was_there():
                raise _lease_lost()
            # From here on the outcome may never be known, so the files must stay.
            self._kept.update(keys)
            return result

        self.storage.seal_names(keys)
        result = change_once(self.database, datasets, guarded, has_landed)
        if last:
            self._registered = False
        return result

    def renew(self, session: Session) -> None:
        """Fail if `gc` has removed this lease, and keep it from doing so until the session's transaction ends."""
        if not self._save(session)():
            raise _lease_lost()

    @contextmanager
    def _pinning(self, datasets: Iterable[str]) -> Iterator[Session]:
        """A transaction that ends by saving the pins."""
        is_first = not self._registered
        with self.database.writing(durable=False) as session:
            session.lock(datasets, shared=True)
            yield session
            was_saved = self._save(session)
        if was_saved():
            return
        if not is_first:
            raise _lease_lost()
        self._registered = False
        claims.note_closed(self.name, self.database, left_claim=False)
        raise claims.AlreadyClaimedError

    def _save(self, session: Session) -> Callable[[], int]:
        if self._registered:
            return pins.update_lease(session, self.name, self._pins)
        self._registered = True
        claims.note_opened(self.name, self.database, self._claim)
        claim = (self._claim.key, self._claim.if_killed) if self._claim else ()
        return pins.add_lease(session, self.name, self.database.holder(), self._pins, *claim)

    def _end(self) -> None:
        if self._registered:
            with self.database.writing(durable=False) as session:
                # If it is gone, the job's commit landed after all, or the job has been recorded as killed.
                was_there = pins.delete_lease(session, self.name)
                if self.uncommitted and was_there():
                    runs.add(session, self.uncommitted)
            self._registered = False


def change_once(
    database: Database,
    datasets: Sequence[str] | None,
    change: Callable[[Session], _T],
    has_landed: Callable[[Session, _T], bool],
) -> _T:
    """Commit a change to these datasets, or with None to any. If the reply is lost, look whether it landed."""

    def lock(session: Session) -> None:
        return session.lock_store() if datasets is None else session.lock(datasets)

    sent: list[_T] = []
    try:
        with database.writing() as session:
            lock(session)
            sent.append(change(session))
    except StoreError as error:
        if not sent:
            raise
        try:
            with database.writing(durable=False) as session:
                # The lock waits out a commit that is still under way.
                lock(session)
                landed = has_landed(session, sent[0])
        except StoreError:
            raise CommitUnknownError(
                f"{error} The commit to {', '.join(datasets or ['the store'])} may have landed. "
                "A build can simply be run again; before sending data again, look at the log."
            ) from error
        if not landed:
            raise
    return sent[0]


def plan_and_change(
    database: Database,
    datasets: Sequence[str] | None,
    plan: Callable[[Session], _T],
    change: Callable[[Session, _T], _T],
    has_landed: Callable[[Session, _T], bool],
    *,
    dry_run: bool,
) -> _T:
    """`change_once`, for a change that follows a plan. A dry run takes no lock, and returns the plan."""
    if dry_run:
        with database.reading() as session:
            return plan(session)
    return change_once(database, datasets, lambda session: change(session, plan(session)), has_landed)


def owner_of(key: str) -> str | None:
    """The lease that wrote a file; None if lowlevel did not write it."""
    match = _OWNER.match(key)
    return match[1] if match else None


def _lease_lost() -> ConflictError:
    return ConflictError("This process was taken for dead, and gc may have freed its files. Try again.")


def _todays_folder() -> str:
    return f"{DATA_FOLDER}/{time.strftime('%Y%m%d', time.gmtime())}"
