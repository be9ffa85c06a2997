"""Keeps apart what jobs print while they run at the same time."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from lowlevel.contract.names import printable
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.events import current_transform


class Labels:
    """Puts a job's name before each line that its thread prints. No such line cuts in while `lock` is held."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._streams: list[_LabelledStream] = []

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Label both standard streams within this block."""
        out, err = self._streams = [_LabelledStream(stream, self.lock) for stream in (sys.stdout, sys.stderr)]
        with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
            yield

    def end_lines(self, transform: Transform) -> None:
        """Print a last line that a job left unfinished."""
        for stream in self._streams:
            stream.end_line(transform)


class _LabelledStream:
    def __init__(self, stream: TextIO, lock: threading.RLock) -> None:
        self._stream = stream
        self._lock = lock
        self._unfinished: dict[int, list[str]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        transform = current_transform.get()
        with self._lock:
            if transform is None or not isinstance(text, str):
                return self._stream.write(text)
            *ends, rest = text.split("\n")
            for end in ends:
                start = "".join(self._unfinished.pop(id(transform), ()))
                self._stream.write(f"[{printable(transform.name)}] {start}{end}\n")
            if rest:
                self._unfinished.setdefault(id(transform), []).append(rest)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def end_line(self, transform: Transform) -> None:
        with self._lock:
            if parts := self._unfinished.pop(id(transform), None):
                self._stream.write(f"[{printable(transform.name)}] {''.join(parts)}\n")
