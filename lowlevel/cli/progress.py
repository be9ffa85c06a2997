"""Shows that long work is still going, on standard error."""

from __future__ import annotations

import sys
import threading
import time
from types import TracebackType

import click

from lowlevel.contract.names import printable

_QUIET_SECONDS = 0.5
_LOG_SECONDS = 15


class Progress:
    """A spinner on a terminal; in a log, a line now and then. Quick work shows nothing."""

    def __init__(self, activity: str, *, spins: bool = True) -> None:
        self.activity = activity
        self._started = time.monotonic()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._spin if spins and sys.stderr.isatty() else self._log, daemon=True)

    def __enter__(self) -> Progress:
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self._ended.set()
        self._thread.join()

    def _line(self) -> str:
        return printable(f"{self.activity} ({time.monotonic() - self._started:.0f} s)")

    def _spin(self) -> None:
        if self._ended.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")
        console = Console(file=sys.stderr)
        with Live(
            spinner, console=console, transient=True, auto_refresh=False, redirect_stdout=sys.stdout.isatty()
        ) as live:
            while not self._ended.wait(0.1):
                spinner.update(text=Text(self._line()))
                live.refresh()

    def _log(self) -> None:
        while not self._ended.wait(_LOG_SECONDS):
            click.echo(f"  ... {self._line()}", err=True)
