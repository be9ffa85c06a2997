"""Typed facts from the catalog, all from one moment. The rest of lowlevel reads the catalog only through this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from lowlevel.contract import baselines, inputs
from lowlevel.contract.baselines import InputPosition, OutputHistory, OutsideWrite
from lowlevel.contract.changes import Delta, OptionSet
from lowlevel.contract.inputs import InputFacts, Window
from lowlevel.store import kept_results
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import DataFile, Head, JobRecord, Lookup, Size, Transaction


@contextmanager
def read_catalog(database: Database) -> Iterator[Reader]:
    """A reader for a `with` block. It writes nothing, and pins no file."""
    with database.reading() as session:
        yield Reader(session)


class Reader:
    """One moment of a store's catalog."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def dataset_names(self) -> list[str]:
        """The paths of all datasets, sorted."""
        return history.dataset_names(self._session)

    def branches(self, dataset: str) -> dict[str, Transaction]:
        """The newest transaction of each of a dataset's branches."""
        return history.branches(self._session, dataset)

    def all_heads(self) -> list[Head]:
        """Every branch of every dataset, sorted."""
        return history.all_heads(self._session)

    def head(self, dataset: str, branch: str) -> Transaction:
        """A branch's newest transaction. Raises `NotFoundError` if there is none."""
        return history.head(self._session, dataset, branch)

    def find_heads(self, lookups: Iterable[Lookup]) -> list[Head | None]:
        """For each dataset, the head of the first of these branches that it has."""
        return [history.find_head(self._session, dataset, branches) for dataset, branches in lookups]

    def transaction(self, dataset: str, transaction_id: int) -> Transaction:
        """A transaction by its id. Raises `NotFoundError` if the dataset has none such."""
        return history.transaction(self._session, dataset, transaction_id)

    def log(self, last: Transaction) -> list[Transaction]:
        """The history that ends in `last`, oldest first."""
        return history.log(self._session, last)

    def jobs(self, ids: Iterable[int | None]) -> dict[int, JobRecord]:
        """The records of these jobs."""
        return history.jobs(self._session, filter(None, ids))

    def files(self, view: Transaction, window: Window | None = None) -> list[DataFile]:
        """The files of a view, to read under a pin. Raises `SweptError` if `gc` has freed one."""
        return check_unswept(view, views.files(self._session, view, window))

    def paths(self, view: Transaction) -> list[str]:
        """A view's logical paths, sorted, whether or not their bytes are still there."""
        return sorted(file.path for file in views.files(self._session, view))

    def file_at(self, view: Transaction, path: str) -> DataFile | None:
        """The file at a path, to read under a pin."""
        return next(iter(check_unswept(view, list(views.files_at(self._session, view, [path]).values()))), None)

    def has_files(self, view: Transaction, window: Window | None = None) -> bool:
        """Whether a view, or this part of it, has any file."""
        return views.has_files(self._session, view, window)

    def size(self, view: Transaction, window: Window | None = None) -> Size:
        """The size of a view, or of this part of it."""
        return views.size(self._session, view, window)

    def output_history(self, dataset: str, head: Head | None, jobs: Mapping[int, JobRecord]) -> OutputHistory:
        """The facts that decide whether an output's baseline is usable. `jobs` holds its last job."""
        if head is None or head.transaction.last_job is None:
            return OutputHistory(dataset, has_commit=head is not None)
        view, job = head.transaction, head.transaction.last_job
        since = history.log(self._session, view, after=view.last_built) if view.last_built else []
        writes = tuple(OutsideWrite(txn.id, txn.delete_cause) for txn in since)
        return OutputHistory(dataset, True, job, jobs[job].baseline, writes)

    def input_facts(self, head: Head, seen: InputPosition | None, limit: int | None) -> InputFacts:
        """What happened to an input since a baseline saw it, as far as a job with this `transaction_limit` gets."""
        session, view = self._session, head.transaction
        before = history.ancestor(session, view, seen.transaction) if seen else None
        taken = baselines.processed_through(seen, is_in_history=bool(before), view_after=view.view_after) if seen else 0
        through, delta = view.id, None
        if limit is not None:
            waiting = views.transactions_with_files(session, view, taken, limit + 1)
            through = inputs.limited_through(view.id, waiting, limit)
        if seen and taken:
            written = views.transactions_of_files(session, view, Window(taken, through))
            delta = Delta(written, views.removed_since(session, view, seen))
        snapshot = history.view_start(session, view) if before and not taken else None
        seen_schema = before.schema if before else None
        return InputFacts(view.dataset, head.branch, view.id, view.schema, through, seen, seen_schema, delta, snapshot)

    def outputs_keeping_deleted(
        self,
        outputs: Sequence[Head | None],
        jobs: Mapping[int, JobRecord],
        views_by_input: Mapping[str, Transaction | None],
        options: OptionSet,
    ) -> frozenset[str]:
        """The outputs that hold results of deleted input files. A snapshot input's view is given as None."""
        return frozenset(
            view.dataset
            for view in (head.transaction for head in outputs if head)
            if view.last_job
            and kept_results.keeps_deleted(self._session, view, jobs[view.last_job], views_by_input, options)
        )
