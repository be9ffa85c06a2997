"""What a build did."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import field, frozen

from lowlevel.contract.outcomes import Check, ErrorKind
from lowlevel.contract.outcomes import JobStatus as JobStatus
from lowlevel.declare.transforms import Transform
from lowlevel.store.records import InputRecord, OutputRecord, Transaction

_ATTRIBUTE = "_lowlevel_build_result"


@frozen
class JobResult:
    """What one job was told and did."""

    transform: Transform
    """The job's transform."""
    status: JobStatus
    """How it ended."""
    reason: str
    """Why it ran, or why it did not."""
    inputs: tuple[InputRecord, ...] = ()
    """What it was told about each input, and what it read."""
    outputs: tuple[OutputRecord, ...] = ()
    """What it wrote to each output, if it committed."""
    transactions: tuple[Transaction, ...] = field(default=(), repr=lambda made: repr([txn.id for txn in made]))
    """What it committed, one for each output."""
    seconds: float = 0.0
    """How long it ran."""
    notes: tuple[str, ...] = ()
    """Warnings and hints for the transform's author."""
    error: Exception | None = None
    """Why it failed, if it did."""
    used_spark: bool = False
    """Whether it asked for Spark."""
    called_abort: bool = False
    """Whether it called `abort_job()`."""
    checks: tuple[Check, ...] = ()
    """The results of its checks."""

    @property
    def error_kind(self) -> ErrorKind | None:
        """The kind of its error, if it failed."""
        return None if self.error is None else ErrorKind.of(self.error)

    @property
    def name(self) -> str:
        """The transform's name."""
        return self.transform.name


@frozen
class BuildResult:
    """What a build did. Iterating over it gives its jobs, and as a string it counts them by status."""

    jobs: tuple[JobResult, ...]
    """Every job, in the order in which they ended. Under a `transaction_limit`, one transform may have several."""

    def __iter__(self) -> Iterator[JobResult]:
        return iter(self.jobs)

    def __str__(self) -> str:
        counts = ((len(self.with_status(status)), status) for status in JobStatus)
        return (", ".join(f"{number} {status.value}" for number, status in counts if number) or "No job") + "."

    @staticmethod
    def of(error: BaseException) -> BuildResult | None:
        """What a build had done when it raised an error; None if it raised before its first job.

        Args:
            error: What `build` raised.
        """
        carried = vars(error).get(_ATTRIBUTE)
        return carried.result if isinstance(carried, _Carried) else None

    def with_status(self, status: JobStatus) -> list[JobResult]:
        """The jobs that ended with a status.

        Args:
            status: The status to filter by.
        """
        return [job for job in self.jobs if job.status is status]

    @property
    def built(self) -> list[JobResult]:
        """The jobs that committed."""
        return self.with_status(JobStatus.BUILT)

    @property
    def skipped(self) -> list[JobResult]:
        """The jobs that were up to date."""
        return self.with_status(JobStatus.SKIPPED)

    @property
    def failed(self) -> list[JobResult]:
        """The jobs that failed."""
        return self.with_status(JobStatus.FAILED)

    @property
    def may_succeed_on_retry(self) -> bool:
        """Whether jobs failed, and all for a temporary cause. The command then exits with 75."""
        return bool(self.failed) and all(job.error_kind and job.error_kind.is_temporary for job in self.failed)


def attach_result(error: BaseException, result: BuildResult) -> None:
    """Let `BuildResult.of` find this result on an error of any class."""
    vars(error)[_ATTRIBUTE] = _Carried(result)


@frozen
class _Carried:
    result: BuildResult

    def __reduce__(self) -> tuple[object, ...]:
        # A scheduler may send the error to another process, where a transform's function cannot follow.
        return tuple, ()
