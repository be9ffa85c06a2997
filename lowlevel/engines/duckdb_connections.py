"""A DuckDB database of its own for each job or view.

Starting one takes longer than a small job, and sharing one would share its settings, tables and functions. So once a
process has asked for a second, the next is started ahead, on another thread.
"""

from __future__ import annotations

import itertools
import os
import secrets
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from lowlevel.engines.files import Files

_Database = tuple[duckdb.DuckDBPyConnection, Path]

_ahead: deque[Future[_Database]] = deque()
_uses = itertools.count()


@contextmanager
def connected(files: Files) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection to a new in-memory database, set to UTC, that can read the store's files."""
    waiting = _take_started()
    if next(_uses):
        pool = ThreadPoolExecutor(1, "lowlevel-duckdb")
        with suppress(RuntimeError):  # The interpreter is shutting down.
            _ahead.append(pool.submit(_start))
        pool.shutdown(wait=False)
    connection, spill = waiting.result() if waiting else _start()
    try:
        with connection:
            if not files.is_local:
                # DuckDB's own client is an extension, which it would have to download.
                connection.register_filesystem(files.filesystem)
            yield connection
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def _start() -> _Database:
    # DuckDB makes the folder if it has to spill, by default in the user's own.
    spill = Path(tempfile.gettempdir()) / f"lowlevel-duckdb-{secrets.token_hex(8)}"
    connection = duckdb.connect(config={"temp_directory": str(spill)})
    # A transform's result should not depend on the machine that builds it.
    return connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false"), spill


def _take_started() -> Future[_Database] | None:
    with suppress(IndexError):
        return _ahead.popleft()
    return None


def _close_started() -> None:
    """A forked child would get the database without its threads."""
    while waiting := _take_started():
        waiting.result()[0].close()


if sys.platform != "win32":
    os.register_at_fork(before=_close_started)
