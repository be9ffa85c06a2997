"""Rollbacks: of one dataset, of a transform's outputs, or of all that was built from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from lowlevel.contract.branches import Write, check_undo_loses_nothing
from lowlevel.contract.errors import InvalidValueError, NotFoundError
from lowlevel.store import downstream
from lowlevel.store.catalog import branches, history, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.consumers import Consumer, starting_over
from lowlevel.store.downstream import Targets
from lowlevel.store.kept_results import check_rollback
from lowlevel.store.leases import plan_and_change
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import DEFAULT_BRANCH, Transaction


@frozen
class Move:
    """A move of one dataset's branch, by a rollback or a promotion."""

    before: Transaction
    """Its head before the move."""
    after: Transaction
    """Its head after the move."""


@frozen
class Rollback:
    """What a rollback did. To undo it, roll back to a move's `before`."""

    moves: tuple[Move, ...]
    """One for each dataset, starting with the one that was named."""
    new_view_for: tuple[Consumer, ...]
    """The consumers whose next build will be told NEW_VIEW."""
    left_behind: tuple[str, ...]
    """Other outputs of the same transform that now come from another build, which resets its baseline."""
    not_undone: tuple[str, ...] = ()
    """Downstream datasets that keep their rows, as they have no earlier transaction or `gc` has freed its files."""
    removed: tuple[str, ...] = ()
    """When a promotion is undone, the datasets that it had brought to master, and that master no longer has."""


def rollback(
    database: Database,
    dataset: str,
    branch: str,
    transaction_id: int,
    *,
    together: bool,
    with_downstream: bool,
    dry_run: bool,
    force: bool,
) -> Rollback:
    """Check and make the moves in one database transaction. `Dataset.rollback` describes the arguments."""
    with database.reading() as session:
        target = history.transaction(session, dataset, transaction_id)
        if together and target.last_job is None:
            raise InvalidValueError(f"No build had written {dataset} by transaction {target.id}.")
        siblings = _siblings(session, target) if together or with_downstream else []

    def plan(session: Session) -> Rollback:
        named = [target, *siblings] if together else [target]
        for each in named:
            _check_was_on_branch(session, branch, each, history.head(session, each.dataset, branch))
        targets = {each.dataset: each for each in named}
        if not with_downstream:
            return _checked(session, branch, targets, force=force)
        heads = {each.dataset: history.find_head(session, each.dataset, (branch, DEFAULT_BRANCH)) for each in siblings}
        for each in siblings:
            if (head := heads[each.dataset]) and head.transaction.last_job != each.job:
                targets[each.dataset] = each
        return plan_with_downstream(session, branch, targets, let_go={dataset: None}, force=force)

    def move(session: Session, outcome: Rollback) -> Rollback:
        make_moves(session, branch, outcome.moves)
        return outcome

    def has_landed(session: Session, outcome: Rollback) -> bool:
        return have_moved(session, branch, outcome.moves)

    # What is downstream is not known until no one can commit.
    locked = None if with_downstream else [dataset, *(each.dataset for each in siblings)]
    return plan_and_change(database, locked, plan, move, has_landed, dry_run=dry_run)


def plan_with_downstream(session: Session, branch: str, named: Targets, *, let_go: Targets, force: bool) -> Rollback:
    """The moves to these targets, and of all that was built from what they undo.

    `let_go` has the history that is meant to be undone, whoever wrote it: by dataset, its end, or None for all.
    """
    traced = downstream.trace(session, branch, named)
    possible = {dataset: view for dataset, view in traced.items() if view and not views.swept_files(session, view)}
    targets = {**named, **dict(sorted(possible.items()))}
    if not force:
        undone = {}
        for dataset, target in targets.items():
            if dataset not in let_go or let_go[dataset]:
                head, meant = _head_read(session, dataset, branch), let_go.get(dataset)
                start = max(history.last_shared(session, head, kept) if kept else 0 for kept in (target, meant))
                undone[dataset] = writes_of(session, history.log(session, head, after=start))
        check_undo_loses_nothing(undone)
    outcome = _checked(session, branch, targets, force=force)
    stuck = sorted(traced.keys() - possible.keys())
    left_behind = tuple(dataset for dataset in outcome.left_behind if dataset not in stuck)
    return evolve(outcome, left_behind=left_behind, not_undone=tuple(stuck))


def make_moves(session: Session, branch: str, moves: Iterable[Move]) -> None:
    """Move the branch, and note each head that it leaves."""
    for step in moves:
        if step.before != step.after:
            branches.record_departure(session, branch, step.before)
            branches.move(session, step.after.dataset, branch, step.after.id)


def have_moved(session: Session, branch: str, moves: Iterable[Move]) -> bool:
    """Whether `make_moves` has been committed. A build may have gone on from there since."""
    for step in moves:
        head = history.find_head(session, step.after.dataset, [branch])
        if step.before != step.after and not (
            head
            and head.transaction != step.before
            and step.before.id in branches.former_heads(session, step.after.dataset, branch)
            and history.ancestor(session, head.transaction, step.after.id)
        ):
            return False
    return True


def writes_of(session: Session, transactions: Sequence[Transaction]) -> tuple[Write, ...]:
    """These transactions, with what made each."""
    jobs = history.jobs(session, (txn.job for txn in transactions if txn.job))
    return tuple(
        Write(txn.id, jobs[txn.job].baseline, jobs[txn.job].always_run)
        if txn.job
        else Write(txn.id, by_retention=txn.by_retention)
        for txn in transactions
    )


def outputs_left_behind(session: Session, branch: str, view: Transaction, targets: Targets) -> list[str]:
    """The other outputs of a view's last build that the branch has from another build, once it is at the targets."""
    left = []
    for output in history.job(session, view.last_job).outputs if view.last_job else ():
        head = history.find_head(session, output.dataset, [branch])
        other = targets.get(output.dataset, head.transaction if head else None)
        if other and other.last_job != view.last_job:
            left.append(output.dataset)
    return left


def _checked(session: Session, branch: str, targets: Targets, *, force: bool) -> Rollback:
    moving = {dataset: view for dataset, view in targets.items() if view}
    moves = tuple(Move(_head_read(session, dataset, branch), view) for dataset, view in moving.items())
    for step in moves:
        check_unswept(step.after, views.swept_files(session, step.after))
        if not force:
            check_rollback(session, branch, step.before, step.after, moving)
    left = (path for view in moving.values() for path in outputs_left_behind(session, branch, view, targets))
    stayed = tuple(dict.fromkeys(path for path in left if path not in targets))
    removed = tuple(dataset for dataset in targets if dataset not in moving)
    return Rollback(moves, starting_over(session, branch, targets), stayed, removed=removed)


def _head_read(session: Session, dataset: str, branch: str) -> Transaction:
    head = history.find_head(session, dataset, [branch])
    return head.transaction if head else history.head(session, dataset, DEFAULT_BRANCH)


def _check_was_on_branch(session: Session, branch: str, target: Transaction, head: Transaction) -> None:
    pasts = [head.id, *(past for past in branches.former_heads(session, head.dataset, branch) if past >= target.id)]
    if not any(history.ancestor(session, history.transaction(session, head.dataset, p), target.id) for p in pasts):
        raise NotFoundError(f"Transaction {target.id} was never part of {target.dataset} on {branch}.")


def _siblings(session: Session, target: Transaction) -> list[Transaction]:
    """What the target's last build committed to its other outputs."""
    outputs = history.job(session, target.last_job).outputs if target.last_job else ()
    others = (output.dataset for output in outputs if output.dataset != target.dataset)
    return [txn for other in others for txn in history.of_dataset(session, other) if txn.job == target.last_job]
