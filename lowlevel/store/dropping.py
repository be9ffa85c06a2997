"""Dropping a dataset, and undoing that. It loses its branches and keeps its history, so `gc` treats it as any other."""

from __future__ import annotations

from functools import partial

from attrs import frozen

from lowlevel.contract.errors import ContractError, InvalidValueError, NotFoundError
from lowlevel.store.catalog import branches, history, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.consumers import Consumer, all_consumers
from lowlevel.store.leases import change_once, plan_and_change
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import DEFAULT_BRANCH


@frozen
class Dropped:
    """What a drop removed, or in a dry run would remove."""

    branches: tuple[str, ...]
    """The dataset's branches."""
    consumers: tuple[Consumer, ...]
    """The transforms whose last build, on any branch, read it."""
    producers: tuple[str, ...]
    """The names of the transforms that wrote it, and whose next build would make it again."""


def drop(database: Database, dataset: str, *, force: bool, dry_run: bool) -> Dropped:
    """Remove all branches in one database transaction. `Dataset.drop` describes the arguments."""

    def remove(session: Session, plan: Dropped) -> Dropped:
        if plan.consumers and not force:
            raise ContractError(
                f"{dataset} is read by {', '.join(map(str, plan.consumers))}. Without it they cannot build. "
                "To drop it all the same, pass --force."
            )
        branches.delete_all(session, dataset)
        return plan

    def has_landed(session: Session, _: Dropped) -> bool:
        return not history.branches(session, dataset)

    return plan_and_change(database, [dataset], partial(_plan, dataset=dataset), remove, has_landed, dry_run=dry_run)


def undrop(database: Database, dataset: str) -> list[str]:
    """Put back the branches that the last drop removed, and return their names."""

    def restore(session: Session) -> list[str]:
        if history.branches(session, dataset):
            raise InvalidValueError(f"{dataset} exists, so there is no drop to undo.")
        heads = branches.last_left(session, dataset)
        if not heads:
            raise NotFoundError(f"No dataset {dataset!r} has been dropped.")
        for branch, head in heads.items():
            view = history.transaction(session, dataset, head)
            check_unswept(view, views.swept_files(session, view))
            branches.move(session, dataset, branch, head)
        return sorted(heads)

    return change_once(database, [dataset], restore, lambda session, _: bool(history.branches(session, dataset)))


def _plan(session: Session, dataset: str) -> Dropped:
    heads = history.branches(session, dataset)
    if not heads:
        history.head(session, dataset, DEFAULT_BRANCH)  # Raises, with the nearest name.
    jobs = history.jobs(session, (head.last_job for head in heads.values() if head.last_job))
    # A transform may read the dataset through several parameters.
    consumers = {(each.transform, each.branch, each.outputs): each for each in all_consumers(session, dataset)}
    return Dropped(tuple(heads), tuple(consumers.values()), tuple(sorted({job.transform for job in jobs.values()})))
