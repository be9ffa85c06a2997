"""The transforms that are known to read a dataset, and how far each has got."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from attrs import field, frozen

from lowlevel.contract import baselines
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.changes import OptionSet
from lowlevel.contract.consumers import branch_read
from lowlevel.contract.enums import IncrementalOptions
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Session
from lowlevel.store.records import DEFAULT_BRANCH, Head, Transaction


@frozen
class Consumer:
    """A transform whose last build, on `branch`, read the dataset."""

    transform: str
    """The transform's name."""
    branch: str
    """The branch that it was built on."""
    outputs: tuple[str, ...]
    """The paths that it writes."""
    seen: InputPosition
    """How far it has got in the dataset."""
    options: OptionSet | None = field(repr=False)
    """Its incremental options; None if that build did not record them."""

    def __str__(self) -> str:
        return f"{self.transform} on {self.branch}"


def consumers_of(session: Session, dataset: str, branch: str, *, inheriting: bool = False) -> list[Consumer]:
    """Those whose next build would read this branch of the dataset, as far as the catalog can tell.

    With `inheriting`, also those that have yet to build on this branch, and will start it from another's baseline.
    """
    return _consumers(session, history.all_heads(session), {dataset}, branch, inheriting=inheriting)


def starting_over(session: Session, branch: str, targets: Mapping[str, Transaction | None]) -> tuple[Consumer, ...]:
    """Those that will see one of these datasets as NEW_VIEW, once the branch has moved there or, for None, is gone."""
    moved = {dataset: view for dataset, view in targets.items() if view}
    heads = [h for h in history.all_heads(session) if h.branch != branch or h.transaction.dataset not in targets]
    consumers = _consumers(session, [*heads, *(Head(branch, view) for view in moved.values())], moved, branch)
    return tuple(each for each in consumers if not processed_through(session, moved[each.seen.dataset], each.seen))


def _consumers(
    session: Session, heads: list[Head], datasets: Collection[str], branch: str, *, inheriting: bool = False
) -> list[Consumer]:
    branches: dict[str, dict[str, Transaction]] = defaultdict(dict)
    for head in heads:
        branches[head.transaction.dataset][head.branch] = head.transaction
    built = dict.fromkeys((head.branch, head.transaction.last_job) for head in heads if head.transaction.last_job)
    jobs = history.jobs(session, (job for _, job in built))

    def may_inherit(consumer: Consumer) -> bool:
        if branch == DEFAULT_BRANCH or all(branch in branches[output] for output in consumer.outputs):
            return False
        # Master is the default fallback. Any other may be named, and matters if its baseline holds here.
        view = branches[consumer.seen.dataset][branch]
        return consumer.branch == DEFAULT_BRANCH or processed_through(session, view, consumer.seen) > 0

    def found() -> Iterator[Consumer]:
        for built_on, job_id in built:
            job = jobs[job_id]
            outputs = tuple(output.dataset for output in job.outputs)
            for seen in (seen for seen in job.baseline.inputs if seen.dataset in datasets):
                consumer = Consumer(job.transform, built_on, outputs, seen, job.options)
                wanted = (built_on, *job.fallback, seen.branch, DEFAULT_BRANCH)
                if branch_read(wanted, branches[seen.dataset]) == branch or (inheriting and may_inherit(consumer)):
                    yield consumer

    return list(found())


def tracking_consumers(session: Session, dataset: str) -> list[Consumer]:
    """Those whose last build on any branch read the dataset, and tracked its removed rows."""
    consumers = all_consumers(session, dataset)
    return [each for each in consumers if IncrementalOptions.TRACK_REMOVED_ROWS in (each.options or ())]


def all_consumers(session: Session, dataset: str) -> list[Consumer]:
    """Those whose last build on any branch read the dataset."""
    built = dict.fromkeys((head.branch, head.transaction.last_job or 0) for head in history.all_heads(session))
    jobs = history.jobs(session, (job for _, job in built if job))
    return [
        Consumer(job.transform, branch, tuple(output.dataset for output in job.outputs), seen, job.options)
        for branch, job in ((branch, jobs[job_id]) for branch, job_id in built if job_id)
        for seen in job.baseline.inputs
        if seen.dataset == dataset
    ]


def processed_through(session: Session, view: Transaction, seen: InputPosition) -> int:
    """The last transaction of this view whose files the consumer has taken; 0 if the view is new to it."""
    is_in_history = history.ancestor(session, view, seen.transaction) is not None
    return baselines.processed_through(seen, is_in_history=is_in_history, view_after=view.view_after)
