"""A dataset at one transaction, for reading outside a transform."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import BinaryIO

from attrs import frozen

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.errors import PathNotFoundError
from lowlevel.contract.inputs import InputStatus
from lowlevel.contract.names import check_path
from lowlevel.engines.sessions import EngineSessions
from lowlevel.store import reading
from lowlevel.store.handles import TableHandles
from lowlevel.store.leases import Lease
from lowlevel.store.ranges import Ranges
from lowlevel.store.records import Transaction


@frozen
class FileInfo:
    """A logical file of a view."""

    path: str
    """Its logical path."""
    bytes: int
    """Its size when it was written."""
    rows: int | None
    """Its number of rows; None for a plain file."""
    transaction: int
    """The id of the transaction that wrote it."""


class View(TableHandles):
    """A dataset as it stood at one transaction. Later commits do not show in it, and `gc` keeps its files.

    Get one from `Dataset.view`. Lazy frames must be evaluated before its `with` block ends.
    """

    _usage = " Get a frame from a handle, as in as_polars().read()."

    def __init__(self, ranges: Ranges, transaction: Transaction) -> None:
        self._ranges = ranges
        self._transaction = transaction

    def __repr__(self) -> str:
        return f"View({self.path!r}, at={self._transaction.id})"

    @property
    def transaction(self) -> Transaction:
        """The transaction that it stands at."""
        return self._transaction

    def files(self, range: ReadRange = ReadRange.ENTIRE_VIEW) -> list[FileInfo]:
        """Its logical files, sorted by path.

        Args:
            range: The part of the view to list.
        """
        files = sorted(self._ranges.table_files(range), key=lambda file: file.path)
        return [FileInfo(file.path, file.size, file.rows, file.transaction) for file in files]

    def open(self, path: str) -> BinaryIO:
        """Open a file for reading. A table's file comes in the table's format.

        Args:
            path: The file's logical path.
        """
        self._ranges.sessions.check_open()
        with self._ranges.lease.reader() as reader:
            file = reader.file_at(self._transaction, check_path(path))
        if file is None:
            raise PathNotFoundError(f"{self.path} has no file {path!r}.")
        return reading.open_file(self._ranges.lease.storage, file)


@contextmanager
def open_view(
    lease: Lease, transaction: Transaction, spark_settings: Mapping[str, str], status: InputStatus | None = None
) -> Iterator[View]:
    """The view of a transaction that the lease has pinned. With a `status`, it has that input's types and ranges."""
    with closing(EngineSessions(lease.storage, spark_settings)) as sessions:
        yield View(Ranges(lease, sessions, transaction.dataset, transaction, status), transaction)
