"""The values that a catalog holds."""

from __future__ import annotations

from datetime import datetime

from attrs import field, frozen

from lowlevel.contract.baselines import Baseline
from lowlevel.contract.changes import Options
from lowlevel.contract.enums import ModificationType, ReadRange, Removal, TransactionType, WriteMode
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec

DEFAULT_BRANCH = "master"


@frozen
class Transaction:
    """A committed transaction. Ids are unique in a store, and rise along any branch's history."""

    id: int
    dataset: str
    branch: str
    """The branch that it was committed on."""
    type: TransactionType
    committed_at: datetime
    files_added: int
    files_removed: int
    rows_added: int
    by_retention: bool
    job: int | None
    """The job that made it, if a build did."""
    parent: int = field(repr=False)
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
        return self.table.schema if self.table else None

    @property
    def delete_cause(self) -> Removal | None:
        if self.type is not TransactionType.DELETE:
            return None
        return Removal.RETENTION if self.by_retention else Removal.USER_DELETE


@frozen
class Head:
    """Where a branch stands."""

    branch: str
    transaction: Transaction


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


@frozen
class DataFile:
    """A logical file, and where its bytes or rows lie at the moment."""

    id: int
    transaction: int
    path: str
    table: TableSpec | None
    rows: int | None
    size: int
    """Its size when it was written."""
    key: str | None
    """None once `gc` has swept it."""
    row_start: int
    blob_rows: int | None


@frozen
class InputRecord:
    """What a job was told about an input, and what it then read."""

    parameter: str
    dataset: str
    type: ModificationType
    reason: str
    ranges: tuple[ReadRange, ...]
    files_read: int
    rows_read: int | None
    """The rows in the files read; None for plain files."""


@frozen
class OutputRecord:
    dataset: str
    mode: WriteMode | None
    """None if the job left it untouched."""
    files: int
    rows: int | None


@frozen
class JobRecord:
    """A successful job, stored in the same commit as its outputs."""

    transform: str
    baseline: Baseline
    inputs: tuple[InputRecord, ...]
    outputs: tuple[OutputRecord, ...]
    seconds: float
    fallback: tuple[str, ...]
    """Where its build looked for a dataset that its own branch lacked."""
    options: Options | None
    """This and `keeps_deleted` are None in a record that does not have them."""
    keeps_deleted: tuple[str, ...] | None
    """The outputs that hold results of input files whose deletion was tolerated."""
