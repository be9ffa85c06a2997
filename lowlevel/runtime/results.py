"""What a build did, afterwards as a value and meanwhile as calls to a listener."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum

from attrs import field, frozen

from lowlevel.declare.transforms import Transform
from lowlevel.runtime.planning import JobPlan
from lowlevel.store.records import InputRecord, OutputRecord, Transaction


class JobStatus(Enum):
    BUILT = "built"
    SKIPPED = "skipped"
    """It was fresh."""
    ABORTED = "aborted"
    FAILED = "failed"
    BLOCKED = "blocked"
    """A job that it depends on failed, or has yet to make its input."""


@frozen
class JobResult:
    transform: Transform
    status: JobStatus
    reason: str
    """Why it ran, or why it did not."""
    inputs: tuple[InputRecord, ...] = ()
    outputs: tuple[OutputRecord, ...] = ()
    transactions: tuple[Transaction, ...] = field(default=(), repr=False)
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    error: Exception | None = None
    used_spark: bool = False

    @property
    def name(self) -> str:
        return self.transform.name


@frozen
class BuildResult:
    """Every job, in the order in which they ran. Under a `transaction_limit`, one transform may have several."""

    jobs: tuple[JobResult, ...]

    def __iter__(self) -> Iterator[JobResult]:
        return iter(self.jobs)

    def with_status(self, status: JobStatus) -> list[JobResult]:
        return [job for job in self.jobs if job.status is status]

    @property
    def built(self) -> list[JobResult]:
        return self.with_status(JobStatus.BUILT)

    @property
    def skipped(self) -> list[JobResult]:
        return self.with_status(JobStatus.SKIPPED)


class Listener:
    """Hears of a build as it goes. Override what you need."""

    def job_started(self, plan: JobPlan) -> None:
        """A stale job is about to run."""

    def progress(self, activity: str) -> None:
        """The running job has moved on, for example to starting Spark."""

    def job_finished(self, result: JobResult) -> None:
        """Called for every job, also for one that did not run."""
