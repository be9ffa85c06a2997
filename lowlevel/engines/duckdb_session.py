"""A DuckDB database for each job or view, with nothing in it that another has left.

Starting one takes longer than a small job. So one that turns out unchanged is emptied and used again, and once a
process has asked for a second, the next is started ahead. Both happen on another thread.
"""

from __future__ import annotations

import itertools
import os
import secrets
import shutil
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import duckdb

from lowlevel.engines.files import Files

_T = TypeVar("_T")

# A longer job gains nothing from the saving, and may leave much memory in use.
_REUSE_WITHIN_SECONDS = 1
_MOST_READY = 4
# DuckDB refuses the RESET once a secret has been made or looked for.
_EMPTY = """
    RESET secret_directory;
    ATTACH ':memory:' AS spare; USE spare; DETACH memory; ATTACH ':memory:' AS memory; USE memory; DETACH spare
"""
_STATE = """
    SELECT name, value FROM duckdb_settings()
    UNION ALL SELECT 'database', database_name FROM duckdb_databases()
    UNION ALL SELECT 'extension', extension_name FROM duckdb_extensions() WHERE loaded
"""


class _Database:
    _when_new: frozenset[tuple[str, str]] | None = None

    def __init__(self) -> None:
        # DuckDB makes the folder if it has to spill, by default in the user's own.
        self._spill = Path(tempfile.gettempdir()) / f"lowlevel-duckdb-{secrets.token_hex(8)}"
        self._owner = duckdb.connect(config={"temp_directory": str(self._spill)})
        _Database._when_new = _Database._when_new or self._state()
        self.connection = self._connect()

    def as_new(self) -> _Database:
        """This one, emptied. If that does not undo all that was done to it, another."""
        with suppress(duckdb.Error):
            self._owner.cursor().execute(_EMPTY).close()
            if self._state() == self._when_new and not self._spill.exists():
                self.connection = self._connect()
                return self
        self.close()
        return _Database()

    def close(self) -> None:
        self._owner.close()
        shutil.rmtree(self._spill, ignore_errors=True)

    def _connect(self) -> duckdb.DuckDBPyConnection:
        # A transform's result should not depend on the machine that builds it.
        return self._owner.cursor().execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")

    def _state(self) -> frozenset[tuple[str, str]]:
        return frozenset(self._owner.execute(_STATE).fetchall()) - {("temp_directory", str(self._spill))}


_ready: deque[Future[_Database]] = deque()
_uses = itertools.count()


class DuckDBSession:
    """An empty in-memory database, set to UTC, that can read the store's files."""

    def __init__(self, files: Files) -> None:
        waiting = _take_ready()
        if next(_uses) and not _ready:
            with suppress(RuntimeError):  # The interpreter is shutting down.
                _ready.append(_in_background(_Database))
        self._database = waiting.result() if waiting else _Database()
        self._connection = self._database.connection
        self._reuse_until = time.monotonic() + _REUSE_WITHIN_SECONDS
        if not files.is_local:
            # DuckDB's own client is an extension, which it would have to download.
            self.connection().register_filesystem(files.filesystem)

    def connection(self) -> duckdb.DuckDBPyConnection:
        """Through this, Python functions can be added, and finding those takes as long as a new database."""
        self._reuse_until = 0
        return self._connection

    def relation(self, query: str) -> duckdb.DuckDBPyRelation:
        """A query on that connection."""
        return self._connection.sql(query)

    def interrupt(self) -> None:
        """Stop the query that is running. May be called from any thread."""
        self._connection.interrupt()

    def close(self) -> None:
        """Its connection and relations stop working."""
        self._connection.close()
        try:
            if time.monotonic() < self._reuse_until and len(_ready) < _MOST_READY:
                _ready.append(_in_background(self._database.as_new))
            else:
                self._database.close()
        except RuntimeError:
            self._database.close()


def _in_background(work: Callable[[], _T]) -> Future[_T]:
    pool = ThreadPoolExecutor(1, "lowlevel-duckdb")
    try:
        return pool.submit(work)
    finally:
        pool.shutdown(wait=False)


def _take_ready() -> Future[_Database] | None:
    with suppress(IndexError):
        return _ready.popleft()
    return None


def _close_ready() -> None:
    """A forked child would get the database without its threads."""
    while waiting := _take_ready():
        waiting.result().close()


if sys.platform != "win32":
    os.register_at_fork(before=_close_ready)
