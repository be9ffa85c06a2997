"""Stops a job that has run past its maximum duration, or whose build is ending early in another thread."""

from __future__ import annotations

import ctypes
import itertools
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

from lowlevel.contract.errors import JobTimeoutError
from lowlevel.job.workspace import Workspace

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 0.3
# An import or an engine's start that is cut short would leave the process unfit for other jobs, and a call into the JVM
# would go on to submit its Spark job with no one left to cancel it. These get a minute to return by themselves.
_NOT_TO_INTERRUPT = {"importlib._bootstrap", "py4j.java_gateway"}
_RETRIES_BEFORE_FORCING = 200


class _Expired(KeyboardInterrupt):
    """Engines and py4j know how to clean up after a KeyboardInterrupt, and `except Exception` lets it through."""


@contextmanager
def deadline(job: str, limit: timedelta | None, workspace: Workspace, stop: threading.Event | None) -> Iterator[None]:
    """Interrupt the block after `limit` or on `stop`, and then raise `JobTimeoutError` or `KeyboardInterrupt`."""
    if not limit and not stop:
        yield
        return
    watchdog = _Watchdog(limit, workspace, stop)
    try:
        with ExitStack() as stack:
            if watchdog.uses_signals:
                earlier = signal.signal(signal.SIGALRM, watchdog.on_alarm)
                stack.callback(signal.signal, signal.SIGALRM, earlier or signal.SIG_DFL)
            watchdog.start()
            stack.callback(watchdog.stop)
            try:
                yield
            finally:
                watchdog.is_armed = False
    except BaseException:
        # Once it has expired, any error is a result of the interruption.
        if not watchdog.has_expired:
            raise
    if stop and stop.is_set():
        raise KeyboardInterrupt
    if watchdog.has_expired:
        raise JobTimeoutError(f"{job} was stopped at its maximum duration of {limit}. Nothing was committed.")


class _Watchdog(threading.Thread):
    """Asks the engines to stop, and then interrupts the job's thread until it gives up."""

    def __init__(self, limit: timedelta | None, workspace: Workspace, stop: threading.Event | None) -> None:
        super().__init__(name="lowlevel-deadline", daemon=True)
        self.is_armed = True
        self.has_expired = False
        # Only a signal wakes a thread from a sleep or a read, and only the main thread handles signals.
        self.uses_signals = threading.current_thread() is threading.main_thread() and hasattr(signal, "pthread_kill")
        self._job_thread = threading.get_ident()
        self._expires = time.monotonic() + (limit.total_seconds() if limit else math.inf)
        self._build_stop = stop or threading.Event()
        self._workspace = workspace
        self._job_ended = threading.Event()

    def run(self) -> None:
        while (left := self._expires - time.monotonic()) > 0 and not self._build_stop.is_set():
            if self._job_ended.wait(min(left, _POLL_SECONDS)):
                return
        self.has_expired = True
        for retry in itertools.count():
            with suppress(Exception):
                self._workspace.cancel()
            if self._job_ended.wait(_RETRY_SECONDS) or not self.is_armed:
                return
            stack = traceback.walk_stack(sys._current_frames()[self._job_thread])
            modules = [str(frame.f_globals.get("__name__")) for frame, _ in stack]
            is_safe = not self._workspace.is_busy and _NOT_TO_INTERRUPT.isdisjoint(modules)
            if is_safe or retry > _RETRIES_BEFORE_FORCING:
                self._interrupt(modules[0])

    def _interrupt(self, module: str) -> None:
        if not self.uses_signals:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._job_thread), ctypes.py_object(_Expired))
        elif module.startswith("polars.") and signal.getsignal(signal.SIGINT) != signal.SIG_DFL:
            # A running Polars query responds only to SIGINT.
            signal.pthread_kill(self._job_thread, signal.SIGINT)
        else:
            signal.pthread_kill(self._job_thread, signal.SIGALRM)

    def on_alarm(self, *_: object) -> None:
        if self.is_armed and self.has_expired:
            raise _Expired

    def stop(self) -> None:
        self._job_ended.set()
        self.join()
