"""A catalog in one SQLite file."""

from __future__ import annotations

import os
import secrets
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout

from lowlevel.contract.errors import StoreError
from lowlevel.store.catalog.database import Parameters, Row, Session

LOCK_WAIT_SECONDS = 30.0
# SQLite waits in C, deaf to Ctrl-C and with ever longer naps that starve a writer, so it is asked in short turns.
_LOCK_TURN_SECONDS = 0.02
_Errors = tuple[type[Exception], ...]


class SQLite:
    id_column = "INTEGER PRIMARY KEY"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._locks = path.with_name("locks")
        self._threads = threading.local()
        self._holder_lock = threading.Lock()
        self._holder: _Holder | None = None

    @classmethod
    def create(cls, path: Path) -> SQLite:
        database = cls(path)
        path.touch(exist_ok=False)
        with database._explained():
            database._connection().patiently("PRAGMA journal_mode = WAL")
        return database

    def reading(self) -> AbstractContextManager[Session]:
        return self._transaction("BEGIN", durable=None)

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Session]:
        return self._transaction("BEGIN IMMEDIATE", durable=durable)

    def holder(self) -> str:
        with self._holder_lock, self._explained():
            if self._holder is None or self._holder.pid != os.getpid():
                self._holder = _Holder(self._locks)
            return self._holder.name

    def is_alive(self, holder: str) -> bool:
        with self._explained():
            lock = FileLock(self._locks / holder)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return True
            _let_go(lock, os.getpid())
            return False

    def close(self) -> None:
        self._threads = threading.local()
        self._holder = None

    @contextmanager
    def _transaction(self, begin: str, *, durable: bool | None) -> Iterator[Session]:
        with self._explained():
            # An open connection would carry on with a deleted file, and lose all that it wrote there.
            self._path.stat()
            connection = self._connection()
        try:
            with self._explained((sqlite3.Error,)):
                if durable is not None:
                    connection.patiently(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.patiently(begin)
                yield connection
                connection.raw.commit()
        finally:
            with suppress(sqlite3.Error):
                connection.raw.rollback()

    def _connection(self) -> _Connection:
        # By process too, as a forked child must neither use nor close its parent's connection.
        connections: dict[int, _Connection] = vars(self._threads).setdefault("by_process", {})
        if os.getpid() not in connections:
            connections[os.getpid()] = _Connection(self._path)
        return connections[os.getpid()]

    @contextmanager
    def _explained(self, kinds: _Errors = (sqlite3.Error, OSError)) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            cause = "it is missing" if isinstance(error, FileNotFoundError) else error
            raise StoreError(f"Cannot use the catalog {self._path}: {cause}.") from error


class _Connection:
    def __init__(self, path: Path) -> None:
        uri = f"{path.as_uri()}?mode=rw"
        self.raw = sqlite3.connect(
            uri, uri=True, timeout=_LOCK_TURN_SECONDS, isolation_level=None, check_same_thread=False
        )
        weakref.finalize(self, _close, self.raw, os.getpid())
        # On macOS a plain fsync stops at the drive's cache.
        self.patiently("PRAGMA fullfsync = ON")

    def patiently(self, sql: str, parameters: Parameters | None = None) -> sqlite3.Cursor:
        give_up = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return self.raw.execute(sql, parameters or {})
            except sqlite3.OperationalError as error:
                if "database is locked" not in str(error) or time.monotonic() > give_up:
                    raise

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        return self.patiently(sql, parameters).fetchall()

    def execute(self, sql: str, **parameters: Any) -> int:
        return self.raw.execute(sql, parameters).rowcount

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        self.raw.executemany(sql, rows)

    def insert(self, sql: str, **parameters: Any) -> int:
        return cast(int, self.raw.execute(sql, parameters).lastrowid)

    def lock(self, datasets: Iterable[str], *, shared: bool = False) -> None:
        """SQLite has one writer at a time, so a writing transaction already holds every dataset."""


class _Holder:
    """A file lock, which the operating system drops however the process ends."""

    def __init__(self, folder: Path) -> None:
        self.pid = os.getpid()
        self.name = secrets.token_hex(8)
        lock = FileLock(folder / self.name, thread_local=False)
        lock.acquire()
        weakref.finalize(self, _let_go, lock, self.pid)


def _let_go(lock: FileLock, pid: int) -> None:
    if pid == os.getpid():
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _close(connection: sqlite3.Connection, pid: int) -> None:
    if pid == os.getpid():
        connection.close()
