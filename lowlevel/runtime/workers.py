"""Runs a build's steps in order, or several at once, and hands every event to the thread that called the build."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from graphlib import TopologicalSorter

from lowlevel.runtime.graph import Scheduled

# Waiting in short steps lets a signal's handler run on every platform.
_POLL_SECONDS = 0.1
_STOP_SECONDS = 5.0


class Workers:
    """Threads for up to `count` steps at a time. With a count of 1, the caller's own thread does the work."""

    def __init__(self, count: int) -> None:
        self.is_concurrent = count > 1
        self.stop = threading.Event()
        """Set when the build is ending early. A job that sees it must not commit."""
        self._count = count
        self._todo: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []

    def tell(self, call: Callable[[], object]) -> None:
        """Have the caller's thread make a call. Calls keep their order."""
        if self.is_concurrent:
            self._calls.put(call)
        else:
            call()

    def run(self, steps: Sequence[Scheduled], work: Callable[[Scheduled], None]) -> None:
        """Work on each step, once those that write its inputs have ended and all that they told has been heard."""
        if not self.is_concurrent:
            for step in steps:
                work(step)
            return
        try:
            self._run_together(steps, work)
        except BaseException:
            self.stop.set()
            raise
        finally:
            self._end_threads()

    def _run_together(self, steps: Sequence[Scheduled], work: Callable[[Scheduled], None]) -> None:
        writers = {path: index for index, step in enumerate(steps) for path in step.transform.output_paths}
        needs = ([writers[path] for path in step.transform.input_paths if path in writers] for step in steps)
        order = TopologicalSorter(dict(enumerate(needs)))
        order.prepare()

        def serve() -> None:
            while (index := self._todo.get()) is not None and not self.stop.is_set():
                try:
                    work(steps[index])
                except BaseException as error:
                    self.tell(partial(_raise, error))
                    return
                self.tell(partial(order.done, index))

        for _ in range(min(self._count, len(steps))):
            # A daemon, since a thread that sleeps in a call of C cannot be stopped, and must not keep the process.
            thread = threading.Thread(target=copy_context().run, args=(serve,), name="lowlevel-job", daemon=True)
            thread.start()
            self._threads.append(thread)
        while order.is_active():
            for index in sorted(order.get_ready()):
                self._todo.put(index)
            try:
                call = self._calls.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            call()

    def _end_threads(self) -> None:
        for _ in range(len(self._threads) + 1):  # An interrupt may have cut into the start of one more.
            self._todo.put(None)
        give_up = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(0.0, give_up - time.monotonic()))
        # A job may have committed while the others were being stopped. The error that stopped them is on its way.
        while not self._calls.empty():
            with suppress(BaseException):
                self._calls.get()()


def _raise(error: BaseException) -> None:
    raise error
