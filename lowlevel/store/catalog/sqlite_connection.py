"""One thread's connection to a SQLite file, kept safe from re-entry and from `fork`."""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, cast

from lowlevel.store.catalog import sqlite_machine
from lowlevel.store.catalog.database import Parameters, Row
from lowlevel.store.catalog.sqlite_lock import write_lock

LOCK_WAIT_SECONDS = 30.0
# SQLite's own wait ignores Ctrl-C, and its backoff starves a writer, so it gets a short timeout and is retried.
_BUSY_TIMEOUT_SECONDS = 0.02
_CHECKPOINT_TRIES = 10


class Connection:
    """The `Session` for SQLite. It opens the file on first use."""

    def __init__(self, path: Path) -> None:
        self.is_in_use = False
        self._uri = f"{path.as_uri()}?mode=rw"
        self._lock_file = str(path.with_suffix(".lock"))
        self._machine_file = path.with_suffix(".machine")
        self._raw: sqlite3.Connection
        self._close: weakref.finalize[..., Connection] | None = None

    @contextmanager
    def in_use(self, *opening: str, writes: bool) -> Iterator[None]:
        """Start with the `opening` statements. Whatever is not committed by the end is rolled back."""
        # A finaliser or a signal handler may get here in the middle of a transaction, which it must leave whole.
        if self.is_in_use:
            raise sqlite3.OperationalError("this thread is already in a transaction")
        try:
            _gate.enter(self)
            if self._close is None:
                self._open()
            give_up = time.monotonic() + LOCK_WAIT_SECONDS
            try:
                for statement in opening:
                    self._retry_while_locked(statement, give_up=give_up)
                # Writers queue for SQLite's own lock. Ours then waits only for the last one's checkpoint.
                with write_lock(self._lock_file, give_up) if writes else nullcontext():
                    yield
            finally:
                with suppress(sqlite3.Error):
                    self._raw.rollback()
        finally:
            self.is_in_use = False

    def close(self) -> None:
        """The next use opens it again."""
        close, self._close = self._close, None
        if close is not None:
            close()

    def commit(self) -> None:
        """Call this inside `in_use`, which otherwise rolls back."""
        self._raw.commit()

    def empty_log(self) -> None:
        """Checkpoint the log and cut it to nothing. If readers keep using it, the next `gc` tries again."""
        for _ in range(_CHECKPOINT_TRIES):
            if not self.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
                return

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        """All rows of a statement, which is retried while the database is locked."""
        return self._retry_while_locked(sql, parameters).fetchall()

    def execute(self, sql: str, **parameters: Any) -> Callable[[], int]:
        """Run a statement now."""
        changed = self._raw.execute(sql, parameters).rowcount
        return lambda: changed

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        """Run a statement once for each set of parameters."""
        self._raw.executemany(sql, rows)

    def insert(self, sql: str, **parameters: Any) -> int:
        """Insert one row, and return its rowid."""
        return cast(int, self._raw.execute(sql, parameters).lastrowid)

    def lock(self, datasets: Iterable[str], *, shared: bool = False) -> None:
        """SQLite has one writer at a time, so a writing transaction already holds every dataset."""

    def lock_store(self) -> None:
        """Does nothing, for the same reason as `lock`."""
        self.lock(())

    def create_namespace(self) -> bool:
        """Whether the file has no tables. There is nothing to create, as the file is the namespace."""
        return not self.query("SELECT 1 FROM sqlite_master LIMIT 1")

    def dump(self, table: str) -> Iterator[Row]:
        """A cursor over a table's rows."""
        return self._retry_while_locked(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterable[Row]) -> None:
        """Insert rows by column position. SQLite numbers later rows above them by itself."""
        places = ", ".join("?" for _ in self.query(f"PRAGMA table_info({table})"))
        self._raw.executemany(f"INSERT INTO {table} VALUES ({places})", rows)

    def _retry_while_locked(self, sql: str, parameters: Parameters | None = None, give_up: float = 0) -> sqlite3.Cursor:
        give_up = give_up or time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return self._raw.execute(sql, parameters or {})
            except sqlite3.OperationalError as error:
                if "database is locked" not in str(error) or time.monotonic() > give_up:
                    raise

    def _open(self) -> None:
        with sqlite_machine.claim(self._machine_file) as opened:
            self._raw = sqlite3.connect(
                self._uri, uri=True, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
            opened.callback(self._raw.close)
            # On macOS a plain fsync stops at the drive's cache.
            self._retry_while_locked("PRAGMA fullfsync = ON")
            self._retry_while_locked("PRAGMA secure_delete = ON")
            self._close = weakref.finalize(self, _close, opened.pop_all(), os.getpid())


def _close(opened: ExitStack, pid: int) -> None:
    if pid == os.getpid():
        opened.close()


class _ForkGate:
    """Closes every connection ahead of a fork.

    A child inherits SQLite's record of the file locks that this process holds, but not the locks. It would then take
    none for its own connections, and the parent, on closing, would delete the log that the child commits to.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.RLock()
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()

    def enter(self, connection: Connection) -> None:
        with self._lock:
            self._connections.add(connection)
            connection.is_in_use = True

    def shut(self) -> None:
        self._lock.acquire()
        give_up = time.monotonic() + LOCK_WAIT_SECONDS
        for connection in list(self._connections):
            while connection.is_in_use and time.monotonic() < give_up:
                time.sleep(0.001)
            if not connection.is_in_use:
                connection.close()

    def reopen(self) -> None:
        self._lock.release()


_gate = _ForkGate()

if sys.platform != "win32":
    os.register_at_fork(before=_gate.shut, after_in_parent=_gate.reopen, after_in_child=_gate.reset)
