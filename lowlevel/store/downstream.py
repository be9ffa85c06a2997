"""Finds the datasets that were built from undone transactions, and where each stood before."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

from lowlevel.contract.baselines import InputPosition
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Session
from lowlevel.store.records import DEFAULT_BRANCH, Head, Transaction

Targets = Mapping[str, Transaction | None]
"""Where each dataset goes. None stands for before its first transaction."""


def heads_read_on(session: Session, branch: str) -> dict[str, Head]:
    """By dataset, the head that a build on this branch starts from: its own, or else master's."""
    heads = history.all_heads(session)
    return {h.transaction.dataset: h for name in (DEFAULT_BRANCH, branch) for h in heads if h.branch == name}


def trace(session: Session, branch: str, named: Targets) -> Targets:
    """The other datasets that must go back with the `named` ones, so that no baseline has an undone transaction."""
    heads = heads_read_on(session, branch)
    inputs_of: Callable[[int], tuple[InputPosition, ...]] = cache(lambda job: history.job(session, job).baseline.inputs)
    readers = defaultdict(list)
    for dataset, head in heads.items():
        for seen in inputs_of(head.transaction.last_job) if head.transaction.last_job else ():
            readers[seen.dataset].append(dataset)
    affected = _reached(readers, named)
    # Also those that stay, since they may have been rolled back before, without what was built from them.
    before = {dataset: heads[dataset].transaction for dataset in affected if heads[dataset].branch == branch}
    after: dict[str, Transaction | None] = {**before, **named}

    def is_undone(views: Targets, job: int) -> bool:
        judged = ((seen, views[seen.dataset]) for seen in inputs_of(job) if seen.dataset in views)
        return not all(view and history.ancestor(session, view, seen.transaction) for seen, view in judged)

    def follows(head: Head) -> bool:
        # Master's version is forked only if this branch could have gone on from it.
        return head.branch == branch or not is_undone(before, head.transaction.last_job or 0)

    waiting = sorted(affected, key=lambda dataset: -heads[dataset].transaction.id)
    moved: dict[str, Transaction | None] = {}
    while waiting:
        dataset = waiting.pop()
        if dataset not in named and follows(heads[dataset]):
            start = moved.get(dataset, heads[dataset].transaction)
            if (target := _last_clean(session, start, partial(is_undone, after))) != start:
                moved[dataset] = after[dataset] = target
                waiting += readers[dataset]
    return moved


def _reached(readers: Mapping[str, list[str]], start: Iterable[str]) -> set[str]:
    reached, waiting = set(), list(start)
    while waiting:
        if (dataset := waiting.pop()) not in reached:
            reached.add(dataset)
            waiting += readers.get(dataset, ())
    return reached


def _last_clean(session: Session, view: Transaction | None, is_undone: Callable[[int], bool]) -> Transaction | None:
    """The transaction just before the builds that read something undone."""
    while view and view.last_job and is_undone(view.last_job):
        built = history.transaction(session, view.dataset, view.last_built) if view.last_built else view
        view = history.transaction(session, view.dataset, built.parent) if built.parent else None
    return view
