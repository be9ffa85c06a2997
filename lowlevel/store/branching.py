"""Making and deleting branches. Neither commits a transaction."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError, NotFoundError
from lowlevel.contract.names import did_you_mean
from lowlevel.store.catalog import branches, history
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.leases import Lease, change_once, plan_and_change
from lowlevel.store.records import DEFAULT_BRANCH, Head, Transaction


@frozen
class DeletedBranch:
    """Where a branch was deleted, or in a dry run would be."""

    datasets: tuple[str, ...]
    """The datasets that had it."""
    removed: tuple[str, ...]
    """Those of them that had no other branch, and so are gone."""


def create_branch(database: Database, dataset: str, source: str, name: str) -> None:
    """Start the branch `name` at the head of `source`. A name that is taken is an error."""

    def create(session: Session) -> None:
        head = history.head(session, dataset, source)
        if name in history.branches(session, dataset):
            raise InvalidValueError(f"{dataset} already has a branch {name!r}.")
        branches.move(session, dataset, name, head.id)

    change_once(database, [dataset], create, lambda session, _: name in history.branches(session, dataset))


def fork_missing(lease: Lease, branch: str, heads: list[Head]) -> None:
    """Start `branch` at these pinned heads, in the datasets that do not have it yet."""
    with lease.database.writing() as session:
        session.lock(head.transaction.dataset for head in heads)
        for head in heads:
            if not history.find_head(session, head.transaction.dataset, [branch]):
                branches.move(session, head.transaction.dataset, branch, head.transaction.id)


def delete_branch(database: Database, dataset: str, name: str) -> None:
    """Remove any branch but a dataset's last, and start the grace period of its files."""

    def delete(session: Session) -> None:
        head = history.head(session, dataset, name)
        if len(history.branches(session, dataset)) == 1:
            raise InvalidValueError(f"{name!r} is the only branch of {dataset}, so it cannot be deleted.")
        leave(session, name, head)

    change_once(database, [dataset], delete, lambda session, _: name not in history.branches(session, dataset))


def delete_everywhere(database: Database, name: str, *, dry_run: bool) -> DeletedBranch:
    """Remove a branch from every dataset in one database transaction, also where it is the only one."""

    def plan(session: Session) -> DeletedBranch:
        datasets = tuple(head.dataset for head in heads_of_branch(session, name, "deleted everywhere"))
        return DeletedBranch(datasets, tuple(each for each in datasets if len(history.branches(session, each)) == 1))

    def delete(session: Session, deleted: DeletedBranch) -> DeletedBranch:
        for dataset in deleted.datasets:
            leave(session, name, history.head(session, dataset, name))
        return deleted

    def has_landed(session: Session, deleted: DeletedBranch) -> bool:
        return not all(history.find_head(session, dataset, [name]) for dataset in deleted.datasets)

    return plan_and_change(database, None, plan, delete, has_landed, dry_run=dry_run)


def leave(session: Session, name: str, head: Transaction) -> None:
    """Remove a branch from the dataset of its head, which `gc` then keeps for the grace period."""
    branches.record_departure(session, name, head)
    branches.delete(session, head.dataset, name)


def heads_of_branch(session: Session, name: str, action: str) -> list[Transaction]:
    """A branch's head in each dataset that has it, for an `action` that master is not meant for."""
    if name == DEFAULT_BRANCH:
        raise InvalidValueError(f"{DEFAULT_BRANCH} cannot be {action}. Name another branch.")
    heads = history.all_heads(session)
    if name not in (known := {head.branch for head in heads}):
        raise NotFoundError(f"No dataset has the branch {name!r}.{did_you_mean(name, known)}")
    return [head.transaction for head in heads if head.branch == name]
