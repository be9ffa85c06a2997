"""One branch of one dataset."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from lowlevel.contract.enums import ReadRange, TransactionType, expect
from lowlevel.contract.errors import ArgumentError, PathNotFoundError
from lowlevel.contract.names import check_name, did_you_mean
from lowlevel.engines.protocol import Frame
from lowlevel.store import branching, diffing, dropping, rolling_back
from lowlevel.store.consumers import Consumer, consumers_of
from lowlevel.store.diffing import Diff
from lowlevel.store.dropping import Dropped
from lowlevel.store.records import DEFAULT_BRANCH, JobRecord, Size, Transaction
from lowlevel.store.rolling_back import Rollback
from lowlevel.store.transactions import OpenTransaction
from lowlevel.store.upkeep import compaction, retention
from lowlevel.store.upkeep.compaction import Compaction
from lowlevel.store.upkeep.retention import Retention
from lowlevel.store.view import View, open_view

if TYPE_CHECKING:
    import pyarrow as pa

    from lowlevel.store.store import Store


class Dataset:
    """A history of transactions over files with logical paths. Get one from `Store.dataset`.

    It exists from its first commit.
    """

    def __init__(self, store: Store, path: str, branch: str) -> None:
        self.path: str = check_name(path, "dataset")
        """Its name in the store."""
        self.branch: str = check_name(branch, "branch")
        """The branch that this object reads and writes."""
        self.store: Store = store
        """The store that it is in."""

    def __repr__(self) -> str:
        return f"Dataset({self.path!r}, branch={self.branch!r})"

    # Writing

    def transaction(self, type: TransactionType) -> OpenTransaction:
        """A transaction for a `with` block. If the dataset lacks this branch, it is forked from master.

        Args:
            type: What the transaction does to the view.
        """
        return OpenTransaction(self.store.lease(), self.path, self.branch, expect(TransactionType, type))

    def append(self, table: Frame) -> Transaction:
        """Add rows, in one APPEND.

        Args:
            table: A frame of any engine.
        """
        return self._write(TransactionType.APPEND, table)

    def snapshot(self, table: Frame) -> Transaction:
        """Start a new view that holds only these rows.

        Args:
            table: A frame of any engine.
        """
        return self._write(TransactionType.SNAPSHOT, table)

    def delete_files(self, *paths: str) -> Transaction:
        """Delete files from the view, in one DELETE.

        Args:
            *paths: Their logical paths.
        """
        if not paths:
            raise ArgumentError("Name at least one file to delete.")
        try:
            with self.transaction(TransactionType.DELETE) as txn:
                for path in paths:
                    txn.delete(path)
        except PathNotFoundError as error:
            present = set(self.or_fallback().files())
            missing = next((path for path in paths if path not in present), "")
            raise PathNotFoundError(f"{error}{did_you_mean(missing, present)}") from None
        return txn.committed

    def set_schema(self, schema: pa.Schema) -> Transaction:
        """Add, drop, reorder or widen columns, in a transaction that changes no file.

        An integer column can also become double, decimal or string, and a struct can gain fields.

        Args:
            schema: All the columns that the table is to have.
        """
        from lowlevel.engines.arrow.types import from_arrow

        columns = from_arrow(schema)
        with self.transaction(TransactionType.UPDATE) as txn:
            txn.stage.change_schema(lambda _: columns, on_this_head=False)
        return txn.committed

    # Reading

    @contextmanager
    def view(self, at: int | None = None) -> Iterator[View]:
        """A pinned view for a `with` block, to read with any engine.

        Args:
            at: The id of a transaction. By default, the branch's newest.
        """
        with self.store.lease() as lease:
            transaction = lease.pin(self.path, self.branch, at)
            with open_view(lease, transaction, self.store.spark_settings) as view:
                yield view

    def read(self, at: int | None = None) -> pa.Table:
        """The view's rows.

        Args:
            at: The id of a transaction. By default, the branch's newest.
        """
        with self.view(at) as view:
            return view.as_arrow().read()

    @contextmanager
    def batches(self, at: int | None = None) -> Iterator[pa.RecordBatchReader]:
        """The view's rows as a stream, which can be read until the `with` block ends.

        Args:
            at: The id of a transaction. By default, the branch's newest.
        """
        with self.view(at) as view:
            yield view.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)

    def read_file(self, path: str, at: int | None = None) -> bytes:
        """The content of one file.

        Args:
            path: Its logical path.
            at: The id of a transaction. By default, the branch's newest.
        """
        with self.view(at) as view, view.open(path) as stream:
            return stream.read()

    def files(self, at: int | None = None) -> list[str]:
        """The view's logical paths, sorted.

        Args:
            at: The id of a transaction. By default, the branch's newest.
        """
        with self.store.reader() as reader:
            head = reader.head(self.path, self.branch)
            return reader.paths(head if at is None else reader.transaction(self.path, at))

    def exists(self) -> bool:
        """Whether the dataset has this branch."""
        with self.store.reader() as reader:
            return reader.find_heads([(self.path, [self.branch])]) != [None]

    def head(self) -> Transaction:
        """The newest transaction of this branch."""
        with self.store.reader() as reader:
            return reader.head(self.path, self.branch)

    def size(self) -> Size:
        """The view's number of files, rows and bytes, from the catalog alone."""
        with self.store.reader() as reader:
            return reader.size(reader.head(self.path, self.branch))

    def schema(self) -> pa.Schema | None:
        """The table's columns; None for plain files."""
        from lowlevel.engines.arrow.types import to_arrow

        columns = self.head().schema
        return None if columns is None else to_arrow(columns)

    def log(self) -> list[Transaction]:
        """This branch's transactions, oldest first."""
        with self.store.reader() as reader:
            head = reader.branches(self.path).get(self.branch)
            return reader.log(head) if head else []

    def jobs(self) -> dict[int, JobRecord]:
        """The jobs that have written to this branch, by the id that `Transaction.job` holds."""
        ids = [txn.job for txn in self.log()]
        with self.store.reader() as reader:
            return reader.jobs(ids)

    def consumers(self) -> list[Consumer]:
        """The transforms whose last build read this dataset, and how far each has got."""
        with self.store.database.reading() as session:
            return consumers_of(session, self.path, self.branch)

    # Branches

    def branches(self) -> list[str]:
        """The names of the dataset's branches, sorted."""
        with self.store.reader() as reader:
            return list(reader.branches(self.path))

    def or_fallback(self, *fallback: str) -> Dataset:
        """The branch that a build on this one would read. If there is none, this one.

        Args:
            *fallback: The branches to try if the dataset lacks this one, in order. By default, master.
        """
        with self.store.reader() as reader:
            [head] = reader.find_heads([(self.path, (self.branch, *(fallback or [DEFAULT_BRANCH])))])
        return Dataset(self.store, self.path, head.branch) if head else self

    def create_branch(self, name: str) -> Dataset:
        """Start a branch where this one stands. No file is copied.

        Args:
            name: The new branch.
        """
        branch = Dataset(self.store, self.path, name)
        branching.create_branch(self.store.database, self.path, self.branch, name)
        return branch

    def delete_branch(self, name: str) -> None:
        """Delete a branch. `gc` frees the files that only it had.

        Args:
            name: Any of the dataset's branches but its last.
        """
        branching.delete_branch(self.store.database, self.path, check_name(name, "branch"))

    def rollback(
        self,
        transaction_id: int,
        *,
        together: bool = False,
        downstream: bool = False,
        dry_run: bool = False,
        force: bool = False,
    ) -> Rollback:
        """Move this branch to an earlier transaction, or to one that a rollback undid.

        Args:
            transaction_id: Where to move to.
            together: Also move the other outputs of the build that made that transaction.
            downstream: Also move those, and every dataset that was built from what is undone, each to before that.
            dry_run: Only report what would happen.
            force: Also undo what no build can make again, such as the results of input files that are gone.
        """
        choices = {"together": together, "with_downstream": downstream, "dry_run": dry_run, "force": force}
        return rolling_back.rollback(self.store.database, self.path, self.branch, transaction_id, **choices)

    def diff(self, before: str | int, after: str | int, *, key: str | Sequence[str] = ()) -> Diff:
        """Compare two versions of this dataset. Rows that both have from the same file are not read.

        Args:
            before: A branch's name or a transaction's id.
            after: The same, for the other side.
            key: The columns that identify a row, so that a changed row is not counted as removed and added.
        """
        with self.store.lease() as one, self.store.lease() as other:
            return diffing.diff(self.path, (one, before), (other, after), [key] if isinstance(key, str) else list(key))

    # Dropping

    def drop(self, *, force: bool = False, dry_run: bool = False) -> Dropped:
        """Remove the dataset, with all its branches. `gc` frees its files after the grace period.

        Args:
            force: Drop it even though transforms read it.
            dry_run: Only report what would be dropped, and who reads it.

        Raises:
            ContractError: It has consumers, which the message names.
        """
        return dropping.drop(self.store.database, self.path, force=force, dry_run=dry_run)

    def undrop(self) -> list[str]:
        """Undo `drop`, and return the branches that are back. It works until `gc` has freed the files."""
        return dropping.undrop(self.store.database, self.path)

    # Maintenance

    def compact(self, target_bytes: int = compaction.TARGET_BYTES) -> Compaction:
        """Merge small table files. Downstream transforms stay incremental.

        Args:
            target_bytes: The size to merge files up to. By default, 128 MiB.
        """
        with self.store.lease() as lease:
            return compaction.compact(lease, self.path, self.branch, target_bytes)

    def retain(
        self,
        *,
        transactions: int | None = None,
        newer_than: timedelta | None = None,
        ignore: Collection[str] = (),
        dry_run: bool = False,
    ) -> Retention:
        """Delete older files, except those that a consumer has not processed.

        Args:
            transactions: Keep the files of this many of the last writes.
            newer_than: Or keep the files that are newer than this.
            ignore: Consumers to ignore, by name or by an output's path.
            dry_run: Only report what would be deleted.

        Raises:
            ContractError: A consumer does not tolerate retention.
        """
        return retention.retain(
            self.store.database, self.path, self.branch, transactions, newer_than, ignore, dry_run=dry_run
        )

    def _write(self, kind: TransactionType, table: Frame) -> Transaction:
        with self.transaction(kind) as txn:
            txn.write_table(table)
        return txn.committed


def check_is_dataset(dataset: object) -> None:
    """Refuse a first argument that is no dataset, such as its path."""
    if not isinstance(dataset, Dataset):
        raise ArgumentError(f"{dataset!r} is not a Dataset. Get one with store.dataset(path).")
