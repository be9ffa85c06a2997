"""What each type of transaction may do to a view."""

from __future__ import annotations

from collections.abc import Collection

from lowlevel.contract.enums import Removal, TransactionType
from lowlevel.contract.errors import ConflictError, ContractError, PathNotFoundError, SchemaMismatchError


def view_starts_after(kind: TransactionType, parent: int, parents_view_starts_after: int) -> int:
    """The transaction after which a new transaction's view starts. Only a SNAPSHOT moves it."""
    return parent if kind is TransactionType.SNAPSHOT else parents_view_starts_after


def check_action_allowed(kind: TransactionType, *, deleting: bool) -> None:
    """Refuse a delete in any transaction but a DELETE, and a write in a DELETE."""
    if deleting != (kind is TransactionType.DELETE):
        raise ContractError(f"A transaction of type {kind} cannot {'delete' if deleting else 'write'} files.")


def removed_paths(
    dataset: str,
    kind: TransactionType,
    present: Collection[str],
    *,
    added: Collection[str],
    deleted: Collection[str],
    by_retention: bool = False,
) -> dict[str, Removal]:
    """The paths whose files a transaction takes out of the view, and why.

    `present` holds those of the added and deleted paths that the view has.
    """
    for path in deleted:
        if path not in present:
            raise PathNotFoundError(f"{dataset} has no file {path!r} to delete.")
    replaced = [path for path in added if path in present]
    if replaced and kind is TransactionType.APPEND:
        raise ContractError(
            f"{dataset} already has {min(replaced)!r}, and an APPEND cannot replace a file. "
            "Use another path, or an UPDATE without strict_append."
        )
    return dict.fromkeys(deleted, delete_cause(by_retention=by_retention)) | dict.fromkeys(replaced, Removal.REPLACED)


def delete_cause(*, by_retention: bool) -> Removal:
    """Every delete that retention did not make is a user's."""
    return Removal.RETENTION if by_retention else Removal.USER_DELETE


def check_table_or_files(dataset: str, *, is_table: bool, is_plain: bool) -> None:
    """Refuse a view that would be both a table and plain files."""
    if is_table and is_plain:
        raise SchemaMismatchError(
            f"{dataset} would hold both a table and plain files. Only a SNAPSHOT can change it from one to the other."
        )


def check_head_unchanged(dataset: str, branch: str, *, expected: int | None, current: int | None) -> None:
    """Refuse a job's commit if someone else has moved the output's branch since the job began."""
    if current != expected:
        raise ConflictError(f"Someone else changed {dataset} on {branch} meanwhile. Nothing was committed; try again.")


def check_input_not_undone(dataset: str, pinned: int, *, is_undone: bool) -> None:
    """Refuse a job's commit if what it read was rolled back while it ran, or it would bring those rows back."""
    if is_undone:
        raise ConflictError(
            f"Transaction {pinned} of {dataset} was undone while the job read it. Nothing was committed; try again."
        )
