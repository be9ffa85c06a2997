"""The transforms that are known to read a dataset, and how far each has got."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.baselines import Seen
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Session
from lowlevel.store.records import Transaction


@frozen
class Consumer:
    """A transform whose last build, on `branch`, read the dataset."""

    transform: str
    branch: str
    outputs: tuple[str, ...]
    seen: Seen

    def __str__(self) -> str:
        return f"{self.transform} on {self.branch}"


def consumers_of(session: Session, dataset: str, branch: str) -> list[Consumer]:
    """Those whose next build would read this branch of the dataset, as far as the catalog can tell."""
    heads = history.all_heads(session)
    own_branches = {head.branch for head in heads if head.transaction.dataset == dataset}
    built = dict.fromkeys((head.branch, head.transaction.last_job) for head in heads if head.transaction.last_job)
    jobs = history.jobs(session, (job for _, job in built))
    return [
        Consumer(jobs[job].transform, built_on, tuple(output.dataset for output in jobs[job].outputs), seen)
        for built_on, job in built
        for seen in jobs[job].baseline.inputs
        if seen.dataset == dataset and branch == (built_on if built_on in own_branches else seen.branch)
    ]


def processed_through(session: Session, view: Transaction, seen: Seen) -> int:
    """The last transaction of this view whose files the consumer has taken; 0 if the view is new to it."""
    is_in_view = seen.transaction > view.view_after and history.ancestor(session, view, seen.transaction)
    return seen.through if is_in_view else 0
