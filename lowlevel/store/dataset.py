"""One branch of one dataset."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from lowlevel import engines
from lowlevel.contract.enums import TransactionType, expect
from lowlevel.contract.errors import PathNotFoundError
from lowlevel.contract.names import check_name, check_path
from lowlevel.store import branching, reading
from lowlevel.store.branching import Rollback
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.commits import Draft
from lowlevel.store.catalog.database import Database
from lowlevel.store.consumers import Consumer, consumers_of
from lowlevel.store.leases import Lease
from lowlevel.store.records import Transaction
from lowlevel.store.storage import Storage
from lowlevel.store.transactions import OpenTransaction
from lowlevel.store.upkeep import compaction, retention
from lowlevel.store.upkeep.compaction import Compaction
from lowlevel.store.upkeep.retention import Retention

if TYPE_CHECKING:
    import pyarrow as pa


class Dataset:
    """A history of transactions over files with logical paths. It exists from its first commit."""

    def __init__(self, database: Database, storage: Storage, path: str, branch: str) -> None:
        self.path = check_name(path, "dataset")
        self.branch = check_name(branch, "branch")
        self._database = database
        self._storage = storage

    def __repr__(self) -> str:
        return f"Dataset({self.path!r}, branch={self.branch!r})"

    # Writing

    def transaction(self, type: TransactionType) -> OpenTransaction:
        """A transaction for a `with` block. On a branch that is missing, it forks from master."""
        return OpenTransaction(self._lease(), self.path, self.branch, expect(TransactionType, type))

    def append(self, table: object) -> Transaction:
        """Add rows."""
        return self._write(TransactionType.APPEND, table)

    def snapshot(self, table: object) -> Transaction:
        """Start a new view that holds only these rows."""
        return self._write(TransactionType.SNAPSHOT, table)

    def set_schema(self, schema: pa.Schema) -> Transaction:
        """Add, drop, reorder or widen columns, in a transaction that changes no file."""
        columns = engines.load("arrow.types").from_arrow(schema)
        with self._lease() as lease:
            return lease.commit([Draft(self.path, self.branch, TransactionType.UPDATE, new_schema=columns)])[0]

    # Reading

    def exists(self) -> bool:
        return self.branch in self.branches()

    def head(self) -> Transaction:
        """The newest transaction of this branch."""
        with self._database.reading() as session:
            return history.head(session, self.path, self.branch)

    def log(self) -> list[Transaction]:
        """This branch's transactions, oldest first."""
        with self._database.reading() as session:
            head = history.find_head(session, self.path, [self.branch])
            return history.log(session, head.transaction) if head else []

    def schema(self) -> pa.Schema | None:
        """None for plain files."""
        columns = self.head().schema
        return None if columns is None else engines.load("arrow.types").to_arrow(columns)

    def files(self, at: int | None = None) -> list[str]:
        """The view's logical paths, sorted."""
        with self._database.reading() as session:
            view = history.head(session, self.path, self.branch)
            if at is not None:
                view = history.transaction(session, self.path, at)
            return sorted(file.path for file in views.files(session, view))

    def read(self, at: int | None = None) -> pa.Table:
        """The view's rows, now or `at` an earlier transaction."""
        with self.batches(at) as reader:
            return reader.read_all()

    @contextmanager
    def batches(self, at: int | None = None) -> Iterator[pa.RecordBatchReader]:
        """The view's rows as a stream, which can be read until the `with` block ends."""
        with self._lease() as lease:
            view = lease.pin(self.path, self.branch, at)
            schema = reading.table_schema(view)
            with self._database.reading() as session:
                files = reading.check_unswept(view, views.files(session, view))
            yield engines.load("arrow.reading").read_batches(self._storage, reading.pieces(files), schema)

    def read_file(self, path: str, at: int | None = None) -> bytes:
        with self._lease() as lease:
            view = lease.pin(self.path, self.branch, at)
            with self._database.reading() as session:
                found = list(views.files_at(session, view, [check_path(path)]).values())
            if not found:
                raise PathNotFoundError(f"{self.path} has no file {path!r}.")
            with reading.open_file(self._storage, *reading.check_unswept(view, found)) as stream:
                return stream.read()

    def consumers(self) -> list[Consumer]:
        """The transforms whose last build read this dataset, and how far each has got."""
        with self._database.reading() as session:
            return consumers_of(session, self.path, self.branch)

    # Branches

    def branches(self) -> list[str]:
        with self._database.reading() as session:
            return list(history.branches(session, self.path))

    def create_branch(self, name: str) -> Dataset:
        """Start a branch where this one stands. No file is copied."""
        branch = Dataset(self._database, self._storage, self.path, name)
        branching.create_branch(self._database, self.path, self.branch, name)
        return branch

    def delete_branch(self, name: str) -> None:
        branching.delete_branch(self._database, self.path, check_name(name, "branch"))

    def rollback(
        self, transaction_id: int, *, together: bool = False, dry_run: bool = False, force: bool = False
    ) -> Rollback:
        """Move this branch to an earlier or an undone transaction; `together` with its build's other outputs.

        Without `force`, it refuses to undo builds whose input files are gone, since their rows could not be made again.
        """
        return branching.rollback(
            self._database, self.path, self.branch, transaction_id, together=together, dry_run=dry_run, force=force
        )

    # Upkeep

    def compact(self, target_bytes: int = compaction.TARGET_BYTES) -> Compaction:
        """Merge small table files. No consumer can tell."""
        with self._lease() as lease:
            return compaction.compact(lease, self.path, self.branch, target_bytes)

    def retain(
        self,
        *,
        transactions: int | None = None,
        newer_than: timedelta | None = None,
        ignore: Collection[str] = (),
        dry_run: bool = False,
    ) -> Retention:
        """Delete all files but those of the last `transactions` writes, or all but those `newer_than` an age.

        A file that a consumer has not processed is spared, and a consumer that does not tolerate retention is a
        `ContractError`. Neither holds for a consumer whose name, or one of whose outputs, is in `ignore`.
        """
        return retention.retain(
            self._database, self.path, self.branch, transactions, newer_than, ignore, dry_run=dry_run
        )

    def _write(self, kind: TransactionType, table: object) -> Transaction:
        with self.transaction(kind) as txn:
            txn.write_table(table)
        return txn.committed

    def _lease(self) -> Lease:
        return Lease(self._database, self._storage)
