"""A transaction that is written directly, outside any build."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from types import TracebackType
from typing import BinaryIO

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import ContractError
from lowlevel.contract.transactions import check_action_allowed
from lowlevel.engines.protocol import Frame
from lowlevel.store.drafts import Draft
from lowlevel.store.leases import Lease
from lowlevel.store.reader import Reader
from lowlevel.store.records import DEFAULT_BRANCH, Transaction
from lowlevel.store.staging import Stage


class OpenTransaction:
    """A transaction from `Dataset.transaction`. It commits when its `with` block ends, unless that raises."""

    def __init__(self, lease: Lease, dataset: str, branch: str, kind: TransactionType) -> None:
        self.type: TransactionType = kind
        """What it does to the view."""
        self._lease = lease
        self._dataset = dataset
        self._branch = branch
        self._lookups = [(dataset, (branch, DEFAULT_BRANCH))]
        self._stage: Stage | None = None
        self._used = False
        self._committed: Transaction | None = None

    def __enter__(self) -> OpenTransaction:
        if self._used:
            raise ContractError("A transaction can be used only once. Ask the dataset for a new one.")
        self._used = True
        try:
            [head] = self._lease.pin_heads(self._lookups)
        except BaseException:
            self._lease.__exit__(None, None, None)
            raise
        self._stage = Stage(self._lease, self._dataset, self._branch, self.type, head)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        stage, self._stage = self._stage, None
        with self._lease:
            if kind is None and stage is not None:
                [self._committed] = self._commit(stage)

    @property
    def committed(self) -> Transaction:
        """The transaction in the log, once the `with` block has ended."""
        if self._committed is None:
            raise ContractError("This transaction has not been committed.")
        return self._committed

    @property
    def id(self) -> int:
        """The id of the committed transaction."""
        return self.committed.id

    @property
    def stage(self) -> Stage:
        """Internal: what has been written so far."""
        return self._open_stage(deleting=False)

    def write_table(
        self, table: Frame, path: str | None = None, *, replacing: Frame | Sequence[str] | None = None
    ) -> None:
        """Add rows.

        Args:
            table: A frame of any engine.
            path: A logical path, to write the rows as that one file. A Spark frame cannot have one.
            replacing: Keys, or the names of key columns, as for `DataFrameWriter.replacing`. The rows that match are
                taken out of the head that the commit finds. An APPEND cannot have it.
        """
        self._open_stage(deleting=False).write_table(table, path, replacing=replacing)

    def write_file(self, path: str, data: bytes | BinaryIO) -> None:
        """Add a plain file.

        Args:
            path: Its logical path.
            data: Its content, or a stream to copy it from.
        """
        self._open_stage(deleting=False).write_file(path, data)

    def delete(self, path: str) -> None:
        """Delete a file from the view. Only a DELETE can.

        Args:
            path: Its logical path.
        """
        self._open_stage(deleting=True).delete(path)

    def _commit(self, stage: Stage) -> list[Transaction]:
        lease = self._lease
        if not stage.replaces_rows:
            return lease.commit([stage.draft()], last=True)
        # The search runs first without the lock, so that under it only the files that landed meanwhile are left.
        [searched] = lease.pin_heads(self._lookups)
        draft = stage.draft_on(searched, lease.reader)

        def on_locked_head(reader: Reader) -> list[Draft]:
            [head] = reader.find_heads(self._lookups)
            return [draft if head == searched else stage.draft_on(head, lambda: nullcontext(reader))]

        return lease.commit([draft], last=True, revise=on_locked_head)

    def _open_stage(self, *, deleting: bool) -> Stage:
        if self._stage is None:
            raise ContractError("This transaction is not open. Use it inside `with dataset.transaction(...) as txn:`.")
        check_action_allowed(self.type, deleting=deleting)
        return self._stage
