"""A catalog in one SQLite file."""

from __future__ import annotations

import os
import secrets
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lowlevel.contract.errors import StoreError, UnavailableError
from lowlevel.store.catalog.database import Session
from lowlevel.store.catalog.sqlite_connection import Connection

if TYPE_CHECKING:
    from filelock import FileLock

_Errors = tuple[type[Exception], ...]


class SQLite:
    """The `Database` for SQLite. Each thread has a connection of its own."""

    id_column = "INTEGER PRIMARY KEY"
    bytes_type = "BLOB"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._locks = path.with_name("locks")
        self._threads = threading.local()
        self._holder_lock = threading.Lock()
        self._holder: _Holder | None = None

    @classmethod
    def create(cls, path: Path) -> SQLite:
        """Create the file if it is missing, and put it in WAL mode."""
        database = cls(path)
        # Closing a file drops this process's locks on it, so one that is there is not opened.
        with database._explained(), suppress(FileExistsError):
            path.touch(exist_ok=False)
        with database._transaction("PRAGMA journal_mode = WAL", writes=True):
            return database

    def reading(self, *, one_moment: bool = True) -> AbstractContextManager[Session]:
        """A deferred transaction, which blocks no writer."""
        return self._transaction("BEGIN", writes=False)

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Session]:
        """A transaction that holds the write lock from its start. Only a `durable` one syncs on commit."""
        syncing = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        return self._transaction(syncing, "BEGIN IMMEDIATE", writes=True)

    def erase_deleted(self) -> None:
        """Deleted rows are overwritten in the file's pages, but the log keeps older copies of those."""
        with self._transaction(writes=True):
            self._connection().empty_log()

    def holder(self) -> str:
        """The name of a lock file, which this process locks on first use."""
        with self._holder_lock, self._explained():
            if self._holder is None or self._holder.pid != os.getpid():
                self._holder = _Holder(self._locks)
            return self._holder.name

    def release_holder(self) -> None:
        """Drop the lock file, whose finalizer releases it."""
        self._holder = None

    def is_alive(self, holder: str) -> bool:
        """Whether the lock file of that name is locked. One that is not gets deleted."""
        from filelock import FileLock, Timeout

        with self._explained():
            lock = FileLock(self._locks / holder)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return True
            _release_lock(lock, os.getpid())
            return False

    def close(self) -> None:
        """Drop the connections and the lock file, whose finalizers close them."""
        self._threads = threading.local()
        self.release_holder()

    @contextmanager
    def _transaction(self, *opening: str, writes: bool) -> Iterator[Session]:
        with self._explained():
            # An open connection would carry on with a deleted file, and lose all that it wrote there.
            self._path.stat()
        connection = self._connection()
        with self._explained((sqlite3.Error,)), connection.in_use(*opening, writes=writes):
            yield connection
            connection.commit()

    def _connection(self) -> Connection:
        # By process too, as a forked child must neither use nor close its parent's connection.
        connections: dict[int, Connection] = vars(self._threads).setdefault("by_process", {})
        if os.getpid() not in connections:
            connections[os.getpid()] = Connection(self._path)
        return connections[os.getpid()]

    @contextmanager
    def _explained(self, kinds: _Errors = (sqlite3.Error, OSError)) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            cause = "it is missing" if isinstance(error, FileNotFoundError) else error
            kind = UnavailableError if "database is locked" in str(error) else StoreError
            raise kind(f"Cannot use the catalog {self._path}: {cause}.") from error


class _Holder:
    """A file lock, which the operating system drops however the process ends."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock

        self.pid = os.getpid()
        self.name = secrets.token_hex(8)
        lock = FileLock(folder / self.name, thread_local=False)
        lock.acquire()
        weakref.finalize(self, _release_lock, lock, self.pid)


def _release_lock(lock: FileLock, pid: int) -> None:
    if pid == os.getpid():
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
