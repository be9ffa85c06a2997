"""Moves of a branch that commit nothing: making it, deleting it and rolling it back."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError, NotFoundError
from lowlevel.store.catalog import branches, history, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.consumers import Consumer, consumers_of, processed_through
from lowlevel.store.kept_results import check_rollback
from lowlevel.store.leases import Lease, change_once
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import Head, Transaction


@frozen
class Move:
    """A rollback's move of one dataset's branch."""

    before: Transaction
    """Its head before the rollback."""
    after: Transaction
    """Its head after the rollback."""


@frozen
class Rollback:
    """What a rollback did. To undo it, roll back to a move's `before`."""

    moves: tuple[Move, ...]
    """One for each dataset."""
    new_view_for: tuple[Consumer, ...]
    """The consumers whose next build will be told NEW_VIEW."""
    left_behind: tuple[str, ...]
    """Other outputs of the same transform that now come from another build, which resets its baseline."""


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
            if branch not in history.branches(session, head.transaction.dataset):
                branches.move(session, head.transaction.dataset, branch, head.transaction.id)


def delete_branch(database: Database, dataset: str, name: str) -> None:
    """Remove any branch but a dataset's last, and start the grace period of its files."""

    def delete(session: Session) -> None:
        head = history.head(session, dataset, name)
        if len(history.branches(session, dataset)) == 1:
            raise InvalidValueError(f"{name!r} is the only branch of {dataset}, so it cannot be deleted.")
        branches.record_departure(session, name, head)
        branches.delete(session, dataset, name)

    change_once(database, [dataset], delete, lambda session, _: name not in history.branches(session, dataset))


def rollback(
    database: Database, dataset: str, branch: str, transaction_id: int, *, together: bool, dry_run: bool, force: bool
) -> Rollback:
    """Check and make the moves in one database transaction. `Dataset.rollback` describes the arguments."""
    with database.reading() as session:
        target = history.transaction(session, dataset, transaction_id)
        targets = _with_siblings(session, target) if together else [target]
        if dry_run:
            return _plan(session, branch, targets, force=force)

    def move(session: Session) -> Rollback:
        plan = _plan(session, branch, targets, force=force)
        for step in plan.moves:
            if step.before != step.after:
                branches.record_departure(session, branch, step.before)
                branches.move(session, step.after.dataset, branch, step.after.id)
        return plan

    def has_landed(session: Session, plan: Rollback) -> bool:
        return all(history.head(session, step.after.dataset, branch) == step.after for step in plan.moves)

    return change_once(database, [target.dataset for target in targets], move, has_landed)


def _plan(session: Session, branch: str, targets: list[Transaction], *, force: bool) -> Rollback:
    moves, affected = [], []
    for target in targets:
        head = history.head(session, target.dataset, branch)
        if not any(history.ancestor(session, past, target.id) for past in _heads_ever(session, branch, head)):
            raise NotFoundError(f"Transaction {target.id} was never part of {target.dataset} on {branch}.")
        check_unswept(target, views.files(session, target))
        if not force:
            check_rollback(session, branch, head, target)
        moves.append(Move(head, target))
        consumers = consumers_of(session, target.dataset, branch)
        affected += [consumer for consumer in consumers if not processed_through(session, target, consumer.seen)]
    return Rollback(tuple(moves), tuple(affected), _left_behind(session, branch, targets))


def _left_behind(session: Session, branch: str, targets: list[Transaction]) -> tuple[str, ...]:
    job = targets[0].last_job
    outputs = [output.dataset for output in history.job(session, job).outputs] if job else []
    heads = [history.find_head(session, path, [branch]) for path in outputs]
    stayed = [head.transaction for head in heads if head and head.transaction.last_job != job]
    return tuple(view.dataset for view in stayed if view.dataset not in {target.dataset for target in targets})


def _with_siblings(session: Session, target: Transaction) -> list[Transaction]:
    """The target, and what the same job committed to its other outputs."""
    if target.last_job is None:
        raise InvalidValueError(f"No build had written {target.dataset} by transaction {target.id}.")
    others = [out.dataset for out in history.job(session, target.last_job).outputs if out.dataset != target.dataset]
    return [target, *(t for other in others for t in history.of_dataset(session, other) if t.job == target.last_job)]


def _heads_ever(session: Session, branch: str, head: Transaction) -> list[Transaction]:
    former = branches.former_heads(session, head.dataset, branch)
    return [head, *(history.transaction(session, head.dataset, past) for past in former)]
