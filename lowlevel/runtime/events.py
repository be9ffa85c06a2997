"""What a build tells a listener as it goes. Every event names its job's transform."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from attrs import frozen

from lowlevel.declare.transforms import Transform
from lowlevel.job.workspace import Activity
from lowlevel.runtime.planning import JobPlan
from lowlevel.runtime.results import JobResult

current_transform: ContextVar[Transform | None] = ContextVar("current_transform", default=None)
"""The one that this thread is working on, by which the command tells apart what jobs print."""


@contextmanager
def working_on(transform: Transform) -> Iterator[None]:
    """Set `current_transform` for a block."""
    token = current_transform.set(transform)
    try:
        yield
    finally:
        current_transform.reset(token)


@frozen
class JobProgress:
    """A running job has moved on to another activity. As a string, it is a short status line."""

    transform: Transform
    """The job's transform."""
    activity: Activity
    """What it does now."""
    dataset: str | None = None
    """The output that it is writing, if it is."""

    def __str__(self) -> str:
        return f"{self.activity.value} {self.dataset}" if self.dataset else self.activity.value


class Listener:
    """Receives a build's events as they happen. Override what you need, and pass an instance to `build`.

    It is called by the thread that called `build`, also when several jobs run at once.
    """

    def job_waiting(self, transform: Transform) -> None:
        """Another build is running the same job. This one waits for it, and then plans the job again.

        Args:
            transform: The job's transform.
        """

    def job_started(self, plan: JobPlan) -> None:
        """A stale job is about to run.

        Args:
            plan: Why it runs, and what it will be told.
        """

    def progress(self, event: JobProgress) -> None:
        """A running job has moved on, for example to starting Spark.

        Args:
            event: The job, and what it does now.
        """

    def job_finished(self, result: JobResult) -> None:
        """A job has ended. This is called for one that did not run too.

        Args:
            result: What it did.
        """
