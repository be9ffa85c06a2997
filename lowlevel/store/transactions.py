"""A transaction that is written directly, outside any build."""

from __future__ import annotations

from types import TracebackType
from typing import BinaryIO

from attrs import evolve

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import ContractError
from lowlevel.contract.names import check_path
from lowlevel.contract.transactions import check_action_allowed
from lowlevel.engines.protocol import Frame
from lowlevel.store.leases import Lease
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
        self._stage: Stage | None = None
        self._deleted: dict[str, None] = {}
        self._used = False
        self._committed: Transaction | None = None

    def __enter__(self) -> OpenTransaction:
        if self._used:
            raise ContractError("A transaction can be used only once. Ask the dataset for a new one.")
        self._used = True
        try:
            [head] = self._lease.pin_heads([(self._dataset, (self._branch, DEFAULT_BRANCH))])
        except BaseException:
            self._lease.__exit__(None, None, None)
            raise
        self._stage = Stage(self._lease, self._dataset, self._branch, self.type, head)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        stage, self._stage = self._stage, None
        with self._lease:
            if kind is None and stage is not None:
                [self._committed] = self._lease.commit([evolve(stage.draft(), deleted=tuple(self._deleted))], last=True)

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

    def write_table(self, table: Frame, path: str | None = None) -> None:
        """Add rows.

        Args:
            table: A frame of any engine.
            path: A logical path, to write the rows as that one file. A Spark frame cannot have one.
        """
        self._open_stage(deleting=False).write_table(table, path)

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
        self._open_stage(deleting=True)
        self._deleted[check_path(path)] = None

    def _open_stage(self, *, deleting: bool) -> Stage:
        if self._stage is None:
            raise ContractError("This transaction is not open. Use it inside `with dataset.transaction(...) as txn:`.")
        check_action_allowed(self.type, deleting=deleting)
        return self._stage
