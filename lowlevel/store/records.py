"""The values that a catalog holds."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from attrs import asdict, field, frozen

from lowlevel.contract.baselines import Baseline
from lowlevel.contract.changes import OptionSet
from lowlevel.contract.enums import ModificationType, ReadRange, Removal, TransactionType, WriteMode
from lowlevel.contract.outcomes import Check, ErrorKind, JobStatus
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.contract.transactions import delete_cause
from lowlevel.engines.files import FileBounds

DEFAULT_BRANCH = "master"

Lookup = tuple[str, Sequence[str]]
"""A dataset, and the branches to look for it on, in order."""


@frozen
class Transaction:
    """A committed transaction. Ids are unique in a store, and rise along any branch's history."""

    id: int
    """Its number, as `at=` and `rollback` take it."""
    dataset: str
    """The dataset's path."""
    branch: str
    """The branch that it was committed on."""
    type: TransactionType
    """SNAPSHOT, APPEND, UPDATE or DELETE."""
    committed_at: datetime
    """When it was committed, in UTC."""
    files_added: int
    """How many files it wrote."""
    files_removed: int
    """How many files it replaced or deleted. A SNAPSHOT counts none."""
    rows_added: int
    """How many rows it wrote; 0 for plain files."""
    rows_removed: int
    """How many rows it replaced, with those of the files that it replaced or deleted. A SNAPSHOT counts none."""
    by_retention: bool
    """Whether it is a DELETE that retention made."""
    job: int | None
    """The id of the job that made it, if a build did. `Dataset.jobs` has the job's record."""
    parent: int
    """The transaction before it, or 0."""
    line: int = field(repr=False)
    view_after: int = field(repr=False)
    """Its view is the replay of the transactions after this one: the parent of the last SNAPSHOT, or 0."""
    last_job: int | None = field(repr=False)
    last_built: int | None = field(repr=False)
    """The transaction that `last_job` made; None when that is this one."""
    plain: bool = field(repr=False)
    """Whether its view is one of plain files. A view that nothing was written to is neither that nor a table."""
    table: TableSpec | None = field(repr=False)

    @property
    def schema(self) -> Schema | None:
        """Its view's columns, as an iterable of (name, type); None for plain files. `Dataset.schema` gives Arrow's."""
        return self.table.schema if self.table else None

    @property
    def delete_cause(self) -> Removal | None:
        """USER_DELETE or RETENTION if it is a DELETE; otherwise None."""
        return delete_cause(by_retention=self.by_retention) if self.type is TransactionType.DELETE else None


@frozen
class Head:
    """Where a branch stands."""

    branch: str
    transaction: Transaction
    line: int | None = field(default=None, eq=False)
    """The line that the branch's next commit extends; None if that starts one."""
    repacks: int = field(default=0, eq=False)
    """How often the dataset's files have moved."""


@frozen
class Size:
    """How much a view or a read range holds."""

    files: int
    """The number of logical files."""
    rows: int | None
    """The number of rows; None for plain files."""
    bytes: int
    """The size of the files when they were written."""


@frozen
class Blob:
    """A physical file, which never changes once it is written."""

    key: str
    size: int
    checksum: str
    rows: int | None = None


@frozen
class StagedFile:
    """A durable file that no transaction names yet."""

    path: str
    blob: Blob
    table: TableSpec | None = None
    bounds: FileBounds | None = None
    has_new_path: bool = False
    """Whether lowlevel made up its path, which no view can then have."""


@frozen
class Load:
    """A user's file that `put` has loaded. It is remembered for longer than its rows are kept."""

    path: str
    """The logical path that its name gave it."""
    stored_path: str
    content: str
    """The SHA-256 of its bytes."""
    stamp: str
    """16 characters that stay when the file is moved. Then its time of change, if that can spare reading it again."""
    options: str
    """How it was read, as JSON."""
    value_formats: tuple[str, ...]
    """The ways of writing dates and numbers that it proved to use."""
    source: str | None = None
    """A hash of where the file was last seen, if it is to be known by that."""


@frozen
class InputRecord:
    """What a job was told about an input, and what it then read."""

    parameter: str
    """The name of the transform's parameter."""
    dataset: str
    """The input's path."""
    type: ModificationType
    """Its modification type."""
    reason: str
    """Why it had that type, in words."""
    ranges: tuple[ReadRange, ...]
    """The ranges that the job asked for."""
    files_read: int
    """The number of files in those ranges."""
    rows_read: int | None
    """The number of rows in those ranges, or of those that matched its keys; None for plain files."""
    rows_removed: int = 0
    """The number of rows that had been removed since the last build, as `read_removed()` gives them."""
    read_removed: bool = False
    """Whether the job called `read_removed()`."""


@frozen
class OutputRecord:
    """What a job wrote to an output."""

    dataset: str
    """The output's path."""
    mode: WriteMode | None
    """The write mode; None if the job left it untouched."""
    files: int
    """The number of files written."""
    rows: int | None
    """The number of rows written; None for plain files."""
    rows_removed: int = 0
    """The number of rows that `replacing` took out."""
    files_deleted: int = 0
    """The number of plain files that it deleted."""


@frozen
class JobRecord:
    """A successful job, stored in the same commit as its outputs."""

    transform: str
    """The transform's name."""
    baseline: Baseline = field(repr=False)
    inputs: tuple[InputRecord, ...]
    """What it was told about each input, and what it read."""
    outputs: tuple[OutputRecord, ...]
    """What it wrote to each output."""
    seconds: float
    """How long it ran."""
    fallback: tuple[str, ...] = field(repr=False)
    """Where its build looked for a dataset that its own branch lacked."""
    options: OptionSet | None = field(repr=False)
    """This and `keeps_deleted` are None in a record that does not have them."""
    keeps_deleted: tuple[str, ...] | None = field(repr=False)
    """The outputs that hold results of input files whose deletion was tolerated."""
    always_run: bool = field(default=False, repr=False)
    """Whether its transform has `always_run`, and so may have read outside the store."""


@frozen
class Run:
    """A job that ran, however it ended. It has no error message, since one may quote a row or a secret."""

    transform: str
    """The transform's name."""
    branch: str
    """The branch that it built."""
    status: JobStatus
    """BUILT, ABORTED or FAILED."""
    reason: str
    """Why it ran, or why it aborted."""
    started_at: datetime
    """When it started, in UTC."""
    seconds: float | None = None
    """How long it ran; None if it was killed."""
    inputs: tuple[InputRecord, ...] = ()
    """What it was told about each input, and what it read."""
    outputs: tuple[OutputRecord, ...] = ()
    """What it wrote to each output, if it committed."""
    checks: tuple[Check, ...] = ()
    """The name and count of each check."""
    error_kind: ErrorKind | None = None
    """The kind of its failure, if it failed."""
    error: str | None = None
    """The error's class, and the line of the project's code that it came through last."""

    def as_json(self) -> dict[str, Any]:
        """Internal: as `lowlevel runs` and the report give it."""
        return {
            **asdict(self),
            "status": self.status.value,
            "checks": [check.as_json() for check in self.checks],
            "error_kind": self.error_kind and self.error_kind.value,
        }
