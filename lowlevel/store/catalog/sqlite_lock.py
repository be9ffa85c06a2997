"""The lock under which a SQLite catalog is written and its log is checkpointed.

SQLite before 3.51.3 can lose commits if one connection writes while another starts a checkpoint (sqlite.org/wal.html,
"the WAL-reset bug"). A commit runs its checkpoint once SQLite's own write lock is free, but before it returns, so this
lock spans both. The one other checkpoint is that of the last connection to close, and SQLite shuts out all others.

It is taken on every version, since an older SQLite may share the store. `filelock` is too slow to take for each write.
"""

from __future__ import annotations

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_POLL_SECONDS = 0.001

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        with suppress(PermissionError):
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
        return False

    def _unlock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextmanager
def write_lock(path: str, give_up: float) -> Iterator[None]:
    """Keep out every other thread and process. The operating system lets go however this process ends.

    Raises:
        sqlite3.OperationalError: It cannot be had, or not by `give_up`, a value of `time.monotonic`.
    """
    descriptor = None
    try:
        try:
            descriptor = _open(path)
            while not _try_lock(descriptor):
                if time.monotonic() > give_up:
                    raise sqlite3.OperationalError("database is locked")
                time.sleep(_POLL_SECONDS)
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from error
        yield
    finally:
        if descriptor is not None:
            try:
                # Closing alone would leave it to a child process that has not yet started its program.
                with suppress(OSError):
                    _unlock(descriptor)
            finally:
                os.close(descriptor)


def _open(path: str) -> int:
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except PermissionError:
        # Another user made it. A local disk locks a file that is open for reading, too.
        return os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
