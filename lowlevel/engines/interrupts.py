"""Keeps Ctrl-C and SIGTERM working with engines that handle signals themselves."""

from __future__ import annotations

import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def native_handler_kept() -> Iterator[None]:
    """Setting a SIGINT handler would replace the native one by which a running Polars query is stopped."""
    if sys.platform == "win32" or "polars" not in sys.modules:
        yield
        return
    sigaction, saved = ctypes.CDLL(None).sigaction, ctypes.create_string_buffer(512)
    sigaction(signal.SIGINT, None, saved)
    try:
        yield
    finally:
        sigaction(signal.SIGINT, saved, None)


@contextmanager
def observed(number: signal.Signals, observe: Callable[[KeyboardInterrupt], None]) -> Iterator[None]:
    """Show `observe` each interrupt that the signal's handler raises, before an engine can swallow it."""
    earlier = signal.getsignal(number)
    if not callable(earlier) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def handler(received: int, frame: FrameType | None) -> None:
        try:
            earlier(received, frame)
        except KeyboardInterrupt as interrupt:
            observe(interrupt)
            raise
        except Exception:
            # PySpark 3's handler calls the JVM first, which fails if the signal cut into another call.
            if not str(getattr(earlier, "__module__", "")).startswith("pyspark."):
                raise
            observe(lost := KeyboardInterrupt())
            raise lost from None

    with native_handler_kept():
        signal.signal(number, handler)
    try:
        yield
    finally:
        if signal.getsignal(number) is handler:
            with native_handler_kept():
                signal.signal(number, earlier)
