"""What an output still holds of input files that have since been deleted, and so could not be computed again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import evolve

from lowlevel.contract.changes import OptionSet, RemovedFile
from lowlevel.contract.consumers import (
    check_rollback_loses_nothing,
    keeps_deleted_results,
    tolerates_deletes,
)
from lowlevel.contract.enums import ModificationType, ReadRange, WriteMode
from lowlevel.store.catalog import history, removals
from lowlevel.store.catalog.database import Session
from lowlevel.store.records import DEFAULT_BRANCH, JobRecord, Transaction


def keeps_deleted(
    session: Session, output: Transaction, job: JobRecord, inputs: Mapping[str, Transaction | None], options: OptionSet
) -> bool:
    """Whether an output holds results of deleted files: deletes that `job`, its last, tolerated, or later ones.

    `inputs` are the next job's views by dataset, with None for a snapshot input.
    """
    options |= job.options or frozenset()  # Retention went by the last job's.
    if job.keeps_deleted is None:
        kept_before = tolerates_deletes(options) and _told_of_tolerated_deletes(session, output)
    else:
        kept_before = output.dataset in job.keeps_deleted
    replaced_since = bool(output.last_built and output.view_after >= output.last_built)
    removed = _removed_since(session, job, inputs)
    return keeps_deleted_results(options, removed, kept_before=kept_before, replaced_since=replaced_since)


def _removed_since(session: Session, job: JobRecord, inputs: Mapping[str, Transaction | None]) -> Iterator[RemovedFile]:
    for seen in job.baseline.inputs:
        head = (
            None if seen.dataset in inputs else history.find_head(session, seen.dataset, (seen.branch, DEFAULT_BRANCH))
        )
        view = head.transaction if head else inputs.get(seen.dataset)
        if view and history.ancestor(session, view, seen.transaction):
            yield from removals.lost_files(session, view, seen)


def check_rollback(
    session: Session, branch: str, head: Transaction, target: Transaction, moving: Mapping[str, Transaction]
) -> None:
    """Refuse to undo builds whose input files can no longer be processed again. `moving` has all the targets."""
    if head.last_job is None or head.last_job == target.last_job:
        return
    job = history.job(session, head.last_job)
    earlier = history.job(session, target.last_job).baseline.inputs if target.last_job else ()
    keeps = (
        _told_of_tolerated_deletes(session, head) if job.keeps_deleted is None else head.dataset in job.keeps_deleted
    )
    for last in job.baseline.inputs:
        read = history.find_head(session, last.dataset, (branch, *job.fallback, last.branch, DEFAULT_BRANCH))
        view = moving.get(last.dataset, read.transaction if read else None)
        # What the input has itself undone is not missed.
        shared = view and history.last_shared(
            session, view, history.transaction(session, last.dataset, last.transaction)
        )
        if not view or not shared:
            continue
        saw = history.transaction(session, last.dataset, shared)
        seen = evolve(last, transaction=shared, through=min(shared, last.through))
        start = max([saw.view_after, *(each.through for each in earlier if each.dataset == seen.dataset)])
        still_held = set(removals.lost_files(session, view, evolve(seen, transaction=start, through=start)))
        gone = [
            loss
            for loss in removals.lost_files(session, view, evolve(seen, transaction=start))
            if loss not in still_held
        ]
        check_rollback_loses_nothing(head.dataset, seen.dataset, gone, job.options, keeps_deleted=keeps)


def _told_of_tolerated_deletes(session: Session, output: Transaction) -> bool:
    """For jobs that were stored without `keeps_deleted`: what they were told, back to the last that started over."""
    for job_id in filter(None, (txn.job for txn in reversed(history.log(session, output)))):
        job = history.job(session, job_id)
        replaced = any(each.dataset == output.dataset and each.mode is WriteMode.SNAPSHOT for each in job.outputs)
        whole = (each.type is ModificationType.NEW_VIEW or ReadRange.ENTIRE_VIEW in each.ranges for each in job.inputs)
        if replaced and all(whole):
            return False
        if any(each.reason.endswith(" tolerated") for each in job.inputs):
            return True
    return False
