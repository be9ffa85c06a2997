"""Promotion: master moves to a branch's heads, baselines included, in one commit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from attrs import frozen

from lowlevel.contract import branches as rules
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.branches import InputProgress, PromotionFacts, Write
from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import NotFoundError
from lowlevel.store.branching import heads_of_branch, leave
from lowlevel.store.catalog import branches, history, removals
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.consumers import Consumer, starting_over
from lowlevel.store.leases import plan_and_change
from lowlevel.store.records import DEFAULT_BRANCH, JobRecord, Transaction
from lowlevel.store.rolling_back import (
    Move,
    Rollback,
    have_moved,
    make_moves,
    outputs_left_behind,
    plan_with_downstream,
    writes_of,
)


@frozen
class Promotion:
    """What a promotion did. `Store.undo_promotion` takes it back."""

    moves: tuple[Move, ...]
    """Master's move in each dataset that the branch had changed."""
    created: tuple[Transaction, ...]
    """The heads of the datasets that are new to master."""
    unchanged: tuple[str, ...]
    """The datasets in which master already had all of the branch's transactions."""
    new_view_for: tuple[Consumer, ...]
    """The consumers whose next build will be told NEW_VIEW, since they were not built from the promoted versions."""


def promote(database: Database, branch: str, *, dry_run: bool, force: bool) -> Promotion:
    """Check and make the moves in one database transaction. `Store.promote` describes the arguments."""

    def move(session: Session, plan: Promotion) -> Promotion:
        make_moves(session, DEFAULT_BRANCH, plan.moves)
        for head in plan.created:
            branches.move(session, head.dataset, DEFAULT_BRANCH, head.id)
        record: dict[str, tuple[int | None, int]] = {head.dataset: (None, head.id) for head in plan.created}
        record |= {step.after.dataset: (step.before.id, step.after.id) for step in plan.moves}
        if record:
            branches.record_promotion(session, branch, record)
        return plan

    def has_landed(session: Session, plan: Promotion) -> bool:
        return have_moved(session, DEFAULT_BRANCH, plan.moves) and all(
            _shared_with_master(session, head) == head.id for head in plan.created
        )

    planner = partial(_plan, branch=branch, force=force)
    return plan_and_change(database, None, planner, move, has_landed, dry_run=dry_run)


def undo(database: Database, branch: str, *, dry_run: bool, force: bool) -> Rollback:
    """Take master back to where it was before the branch's last promotion, with all that was built since."""

    def plan(session: Session) -> Rollback:
        targets, promoted = {}, {}
        for dataset, (old, new) in branches.last_promotion(session, branch).items():
            before = history.transaction(session, dataset, old) if old else None
            after = history.transaction(session, dataset, new)
            if _shared_with_master(session, after) > (history.last_shared(session, before, after) if before else 0):
                targets[dataset], promoted[dataset] = before, after
        if not targets:
            raise NotFoundError(f"Master has no promotion of the branch {branch!r} to undo.")
        return plan_with_downstream(session, DEFAULT_BRANCH, targets, let_go=promoted, force=force)

    def move(session: Session, outcome: Rollback) -> Rollback:
        make_moves(session, DEFAULT_BRANCH, outcome.moves)
        for dataset in outcome.removed:
            head = history.head(session, dataset, DEFAULT_BRANCH)
            leave(session, DEFAULT_BRANCH, head)
            if not branches.heads(session, dataset):
                branches.move(session, dataset, branch, head.id)
        return outcome

    def has_landed(session: Session, outcome: Rollback) -> bool:
        is_gone = not any(_master(session, dataset) for dataset in outcome.removed)
        return is_gone and have_moved(session, DEFAULT_BRANCH, outcome.moves)

    return plan_and_change(database, None, plan, move, has_landed, dry_run=dry_run)


def _plan(session: Session, branch: str, *, force: bool) -> Promotion:
    heads = heads_of_branch(session, branch, "promoted")
    targets = {head.dataset: head for head in heads if rules.is_promoted(head.id, _shared_with_master(session, head))}
    consumers = starting_over(session, DEFAULT_BRANCH, targets)
    if not force:
        staying = [
            each for each in consumers if each.branch == DEFAULT_BRANCH and targets.keys().isdisjoint(each.outputs)
        ]
        facts = {dataset: _facts(session, branch, head, targets, staying) for dataset, head in targets.items()}
        rules.check_promotion(branch, facts)
    pairs = [(_master(session, dataset), head) for dataset, head in targets.items()]
    return Promotion(
        moves=tuple(Move(master, head) for master, head in pairs if master),
        created=tuple(head for master, head in pairs if master is None),
        unchanged=tuple(head.dataset for head in heads if head.dataset not in targets),
        new_view_for=consumers,
    )


def _master(session: Session, dataset: str) -> Transaction | None:
    head = history.find_head(session, dataset, [DEFAULT_BRANCH])
    return head.transaction if head else None


def _shared_with_master(session: Session, head: Transaction) -> int:
    master = _master(session, head.dataset)
    return history.last_shared(session, master, head) if master else 0


def _facts(
    session: Session, branch: str, head: Transaction, targets: Mapping[str, Transaction], staying: Sequence[Consumer]
) -> PromotionFacts:
    dataset, master, fork = head.dataset, _master(session, head.dataset), _shared_with_master(session, head)
    only_on_master = writes_of(session, history.log(session, master, after=fork)) if master else ()
    leaving = {write.transaction for write in only_on_master}
    own = history.log(session, head, after=fork)
    left = (past for past in branches.former_heads(session, dataset, DEFAULT_BRANCH) if past > fork)
    had = max((history.last_shared(session, history.transaction(session, dataset, p), head) for p in left), default=0)
    shared = _last_job(session, history.transaction(session, dataset, fork) if fork else None)
    job = _last_job(session, head)
    rival = _last_job(session, master) if any(write.baseline for write in only_on_master) else None
    own_builds = [Write(fork, shared.baseline if shared else None), *writes_of(session, own if rival else ())]

    def progress(seen: InputPosition) -> InputProgress:
        view = targets.get(seen.dataset) or _master(session, seen.dataset)
        saw = view and history.ancestor(session, view, seen.transaction)
        theirs = list(_positions(only_on_master, seen.dataset))
        if not (view and saw and rival and theirs):
            return InputProgress(seen.dataset, is_on_master=bool(saw))
        is_further = theirs[-1].through <= seen.through and history.ancestor(session, saw, theirs[-1].transaction)
        is_current = not any(map(_changes_files, history.log(session, view, after=seen.through)))
        gone = removals.since(session, view, min(each.transaction for each in theirs))
        ours = list(_positions(own_builds, seen.dataset))
        missed = rules.missed_files(gone, rival.options or frozenset(), theirs, ours)
        return InputProgress(seen.dataset, True, bool(is_further) or is_current, missed)

    return PromotionFacts(
        only_on_master,
        revived=tuple(txn.id for txn in own if head.view_after < txn.id <= had and txn.branch != branch),
        shared=shared.baseline if shared else None,
        baseline=job.baseline if job else None,
        view_start=history.view_start(session, head),
        inputs=tuple(map(progress, job.baseline.inputs)) if job else (),
        left_behind=tuple(outputs_left_behind(session, DEFAULT_BRANCH, head, targets)),
        stranded=tuple(path for each in staying if each.seen.transaction in leaving for path in each.outputs),
    )


def _last_job(session: Session, view: Transaction | None) -> JobRecord | None:
    return history.job(session, view.last_job) if view and view.last_job else None


def _positions(writes: Sequence[Write], dataset: str) -> Iterator[InputPosition]:
    return (seen for write in writes if write.baseline for seen in write.baseline.inputs if seen.dataset == dataset)


def _changes_files(txn: Transaction) -> bool:
    return txn.type is TransactionType.SNAPSHOT or any((txn.files_added, txn.files_removed, txn.rows_removed))
