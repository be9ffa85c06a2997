"""A DuckDB database for each job or view, with no setting, table or function that another has left.

Starting one takes longer than a small job. Methods of relations can do no more to it than add tables and views, so one
that has had nothing else is emptied and used again. Any statement can be run through the connection, or through a
relation's `query`. After those it is closed, and from then on the next is started ahead, on another thread.
"""

from __future__ import annotations

import os
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from lowlevel.engines.files import Files

# A longer job gains nothing from the saving, and may leave much memory in use.
_REUSE_WITHIN_SECONDS = 1
_MOST_READY = 4
# DuckDB refuses the RESET once it has looked for a secret, after which a later job could not move them.
_EMPTY = """
    RESET secret_directory;
    ATTACH ':memory:' AS spare; USE spare; DETACH memory; ATTACH ':memory:' AS memory; USE memory; DETACH spare
"""


class _Database:
    def __init__(self) -> None:
        # DuckDB makes the folder if it has to spill, by default in the user's own.
        self._spill = Path(tempfile.gettempdir()) / f"lowlevel-duckdb-{secrets.token_hex(8)}"
        self._owner = duckdb.connect(config={"temp_directory": str(self._spill)})

    def connect(self) -> duckdb.DuckDBPyConnection:
        # A transform's result should not depend on the machine that builds it.
        return self._owner.cursor().execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")

    def try_to_empty(self) -> bool:
        with suppress(duckdb.Error):
            self._owner.execute(_EMPTY)
            return not self._spill.exists()
        return False

    def close(self) -> None:
        self._owner.close()
        shutil.rmtree(self._spill, ignore_errors=True)


_ready: deque[Callable[[], _Database]] = deque()
_any_was_closed = threading.Event()
_reusable: set[DuckDBSession] = set()


class DuckDBSession:
    """An empty in-memory database, set to UTC, that can read the store's files."""

    def __init__(self, files: Files) -> None:
        get_database = _take_ready() or _Database
        if _any_was_closed.is_set() and not _ready:
            pool = ThreadPoolExecutor(1, "lowlevel-duckdb")
            with suppress(RuntimeError):  # The interpreter is shutting down.
                _ready.append(pool.submit(_Database).result)
            pool.shutdown(wait=False)
        self._database = get_database()
        self._connection = self._database.connect()
        self._started = time.monotonic()
        _reusable.add(self)
        if not files.is_local:
            # DuckDB's own client is an extension, which it would have to download.
            self.connection().register_filesystem(files.filesystem)

    def connection(self) -> duckdb.DuckDBPyConnection:
        """For any statement, and for Python functions."""
        _reusable.discard(self)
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
        is_reusable = self in _reusable and time.monotonic() < self._started + _REUSE_WITHIN_SECONDS
        _reusable.discard(self)
        if is_reusable and len(_ready) < _MOST_READY and self._database.try_to_empty():
            _ready.append(lambda: self._database)
        else:
            _any_was_closed.set()
            self._database.close()


class _WatchedQuery:
    """Hands out a relation's `query` unwrapped, since DuckDB looks for tables among its caller's variables."""

    def __init__(self) -> None:
        self._method = vars(duckdb.DuckDBPyRelation)["query"]

    def __get__(self, relation: object, kind: type) -> Any:
        # A relation does not tell its connection, so this counts against every session that is open.
        _reusable.clear()
        return self._method.__get__(relation, kind)


def _take_ready() -> Callable[[], _Database] | None:
    with suppress(IndexError):
        return _ready.popleft()
    return None


def _close_ready() -> None:
    """A forked child would get the database without its threads."""
    while get_database := _take_ready():
        get_database().close()


duckdb.DuckDBPyRelation.query = _WatchedQuery()  # type: ignore[method-assign, assignment]
if sys.platform != "win32":
    os.register_at_fork(before=_close_ready)
