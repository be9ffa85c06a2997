"""The warm server as other processes see it: whether it is up, how to use it, and how to start and stop it.

Its folder holds a record of how to reach it, and three locks. The system releases a lock when its holder dies, so
a stale record or process id is never trusted.
"""

from __future__ import annotations

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import attrs

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import defaults, folders, jvm_log

if sys.platform != "win32":
    import fcntl

RECORD = "server.json"
LOG = "spark.log"
RUNNING = "running.lock"  # The server holds it until it exits.
IN_USE = "in-use.lock"  # Clients share it, and its modification time is when one last did.
_CHANGING = "changing.lock"  # One start or stop at a time.

MISMATCH = "It was started from another Python environment, by an older lowlevel, or with other [spark] settings"

_STOP_SECONDS = 15


@attrs.frozen
class Server:
    """A warm server's record: how to reach it, and what it was started with."""

    pid: int
    port: int
    token: str = attrs.field(repr=False)
    idle_seconds: float
    python: str
    spark_version: str
    settings_digest: str

    def serves(self, settings: Mapping[str, str]) -> bool:
        """Whether a build with these settings can use it. Memory, jars and the workers' Python are fixed at start."""
        import pyspark

        return (self.python, self.spark_version, self.settings_digest) == (
            sys.prefix,
            pyspark.__version__,
            digest(settings),
        )


def digest(settings: Mapping[str, str]) -> str:
    """A hash of what a server is started with. That includes the module it runs UDFs with, which may be renamed."""
    return hashlib.sha256(repr((defaults.WORKER_DAEMON, sorted(settings.items()))).encode()).hexdigest()


def running() -> Server | None:
    """The server, if one is running that belongs to this user."""
    folder = folders.warm_server()
    try:
        with (folder / RECORD).open() as record:
            # Someone else's record would hand them this user's code and data.
            if os.fstat(record.fileno()).st_uid != os.getuid() or not _is_held(RUNNING):
                return None
            return Server(**json.load(record))
    except (OSError, ValueError, TypeError):
        return None


@contextmanager
def lease() -> Iterator[Server | None]:
    """The server, if it is up. It does not count as idle until the block ends."""
    if running() is None:
        yield None
        return
    with lock(IN_USE, shared=True):
        try:
            _mark_use()
            yield running()
        finally:
            _mark_use()


def start(settings: Mapping[str, str], idle_seconds: float) -> tuple[Server, bool]:
    """Start the server unless it is running. Returns it once it is ready, and whether this call started it."""
    if sys.platform == "win32":
        raise SetupError("The warm server needs Linux or macOS. `lowlevel build --watch` keeps Spark running anywhere.")
    folder = folders.warm_server()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock(_CHANGING):
        if (server := running()) is not None:
            return server, False
        (folder / RECORD).unlink(missing_ok=True)
        failure = _spawn(folder, {"settings": dict(settings), "idle_seconds": idle_seconds})
        if (server := running()) is None:
            raise SetupError(failure or f"The warm server did not start. See {folder / LOG}.")
        return server, True


def stop() -> bool:
    """Stop the server and wait until it is gone. False if none was up."""
    if not folders.warm_server().is_dir():
        return False
    with lock(_CHANGING):
        if (server := running()) is None:
            return False
        deadline = time.monotonic() + _STOP_SECONDS
        with suppress(ProcessLookupError):
            os.kill(server.pid, signal.SIGTERM)
            while _is_held(RUNNING):
                if time.monotonic() > deadline:
                    os.killpg(server.pid, signal.SIGKILL)
                time.sleep(0.02)
        return True


@contextmanager
def lock(name: str, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """Hold a lock file in the server's folder. Yields whether it was granted, which with `wait` it always is."""
    with open(folders.warm_server() / name, "ab", opener=owner_only) as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            granted = False
        else:
            granted = True
        yield granted


def owner_only(path: str, flags: int) -> int:
    """An `opener` for files that only this user may read."""
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


def _is_held(name: str) -> bool:
    with lock(name, shared=True, wait=False) as granted:
        return not granted


def _mark_use() -> None:
    with suppress(OSError):
        os.utime(folders.warm_server() / IN_USE)


def _spawn(folder: Path, request: Mapping[str, object]) -> str:
    """Start the server's process and wait until it is ready. Returns why it failed, or an empty string."""
    # An empty working folder: a relative path is not found, where it might have found another project's file.
    empty = folder / "empty"
    empty.mkdir(mode=0o700, exist_ok=True)
    (folder / LOG).unlink(missing_ok=True)
    with open(folder / LOG, "ab", opener=owner_only) as log:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.warm_server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=empty,
            env={**os.environ, folders.STATE_VARIABLE: str(folder), jvm_log.LOG_VARIABLE: str(folder / LOG)},
            start_new_session=True,
            text=True,
        )
    assert process.stdin is not None and process.stdout is not None
    with process.stdout:
        try:
            with process.stdin:
                json.dump(request, process.stdin)
            return process.stdout.read()
        except BaseException:
            process.terminate()
            raise
