"""Keeps a SQLite catalog in a shared folder to one machine at a time.

SQLite's processes find each other's commits through shared memory. Those of two machines would overwrite each other's.
"""

from __future__ import annotations

import os
import sqlite3
import sys
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

if sys.platform != "win32":
    import fcntl


def claim(path: Path) -> ExitStack:
    """Share a lock on a file that names this machine, until the result is closed or this process ends.

    Where machines cannot be told apart, or the file cannot be written or locked, it does nothing.

    Raises:
        sqlite3.OperationalError: A process of another machine has that lock.
    """
    with ExitStack() as held:
        name = ours = _this_machine()
        if sys.platform != "win32" and ours:
            with suppress(OSError):
                descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
                held.callback(os.close, descriptor)
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if os.pread(descriptor, len(ours), 0) != ours:
                        os.pwrite(descriptor, ours, 0)
                # Another machine may get in while the lock changes its kind, so the name is read afterwards.
                fcntl.flock(descriptor, fcntl.LOCK_SH)
                name = os.pread(descriptor, len(ours), 0) or ours
        if name != ours:
            raise sqlite3.OperationalError(
                "another machine has it open, and SQLite would lose commits. Wait for that one to finish, or share "
                "the store through a PostgreSQL catalog"
            )
        return held.pop_all()


@cache
def _this_machine() -> bytes:
    """Linux's name for the running kernel. Containers have their own host names, but share this and their memory."""
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_bytes()
    return b""
