"""How a job ends: its status, its checks, and the kind of its failure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum

from attrs import field, frozen

from lowlevel.contract import errors
from lowlevel.contract.names import count

CHECKS_LOGGER = "lowlevel.checks"


class JobStatus(Enum):
    """How a job ended."""

    BUILT = "built"
    """It ran and committed."""
    SKIPPED = "skipped"
    """It was up to date."""
    ABORTED = "aborted"
    """It called `abort_job()` or wrote to no output, and so committed nothing."""
    FAILED = "failed"
    """It raised an error or was refused, and committed nothing."""
    BLOCKED = "blocked"
    """A job that it depends on failed, or has yet to make its input."""


class ErrorKind(Enum):
    """What kind of failure it was, for a program that must decide what to do next."""

    EXCEPTION = "exception"
    """An exception that is not lowlevel's, as a rule from a transform or its engine."""
    IMPORT = "import"
    """The project's code could not be imported."""
    CONTRACT = "contract"
    """The code asked for something that the contract refuses."""
    PIPELINE = "pipeline"
    """The pipeline is invalid, or has no such target."""
    CHECK = "check"
    """A check found offending rows."""
    USAGE = "usage"
    """An argument or an option is wrong."""
    DATA = "data"
    """Rows, a name or a value do not fit, or are not there."""
    SETUP = "setup"
    """Something must be installed or configured."""
    STORE = "store"
    """The store cannot be used until someone fixes it."""
    UNAVAILABLE = "unavailable"
    """The catalog or the data files could not be reached. A retry may succeed."""
    CONFLICT = "conflict"
    """Someone else committed first. A retry may succeed."""
    TIMEOUT = "timeout"
    """The job ran past its maximum duration. A retry may succeed."""
    INTERRUPTED = "interrupted"
    """Ctrl-C or SIGTERM stopped it. A retry may succeed."""
    KILLED = "killed"
    """Its process died, or lost the catalog, before it could record the job's end. A retry may succeed."""

    @staticmethod
    def of(error: BaseException) -> ErrorKind:
        """The kind of an error.

        Args:
            error: What a job or a call raised.
        """
        return next((_KINDS[base] for base in type(error).__mro__ if base in _KINDS), ErrorKind.EXCEPTION)

    @property
    def is_temporary(self) -> bool:
        """Whether the same build may succeed if it is simply run again."""
        return self.name in ("UNAVAILABLE", "CONFLICT", "TIMEOUT", "INTERRUPTED", "KILLED")


_KINDS: dict[type, ErrorKind] = {
    errors.ProjectImportError: ErrorKind.IMPORT,
    errors.ContractError: ErrorKind.CONTRACT,
    errors.TransformTypeError: ErrorKind.CONTRACT,
    errors.TransformKeyError: ErrorKind.CONTRACT,
    errors.PipelineError: ErrorKind.PIPELINE,
    errors.CheckError: ErrorKind.CHECK,
    errors.ArgumentError: ErrorKind.USAGE,
    errors.SetupError: ErrorKind.SETUP,
    errors.StoreError: ErrorKind.STORE,
    errors.UnavailableError: ErrorKind.UNAVAILABLE,
    errors.CommitUnknownError: ErrorKind.UNAVAILABLE,
    errors.ConflictError: ErrorKind.CONFLICT,
    errors.JobTimeoutError: ErrorKind.TIMEOUT,
    errors.LowLevelError: ErrorKind.DATA,
    KeyboardInterrupt: ErrorKind.INTERRUPTED,
}


@frozen
class Check:
    """The result of `context.check`. As a string, it is one line without any row."""

    name: str
    """The name that the transform gave it."""
    count: int
    """The number of offending rows."""
    warn: bool
    """Whether it only warns, and lets the job commit."""
    sample: tuple[Mapping[str, object], ...] = field(default=(), repr=lambda _: "...", eq=False)
    """A few offending rows. The store keeps none, so in a `Run` this is empty."""

    def __str__(self) -> str:
        if not self.count:
            return f"check {self.name!r} passed"
        return f"check {self.name!r} {'failed' if self.failed else 'warns'}: {count(self.count, 'offending row')}"

    @property
    def failed(self) -> bool:
        """Whether it stops the commit."""
        return self.count > 0 and not self.warn

    def as_json(self) -> dict[str, object]:
        """Internal: as the commands give it, without any row."""
        return {"name": self.name, "count": self.count, "warn": self.warn}


def require_passed(checks: Sequence[Check]) -> None:
    """Fail a job for its failed checks."""
    if failed := [f"{each.name!r} ({count(each.count, 'offending row')})" for each in checks if each.failed]:
        raise errors.CheckError(f"{count(len(failed), 'check')} failed: {', '.join(failed)}. Nothing was committed.")
