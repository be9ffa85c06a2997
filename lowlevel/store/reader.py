"""Typed facts from the catalog, all from one moment. The rest of lowlevel reads the catalog only through this."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lowlevel.contract import baselines, inputs
from lowlevel.contract.baselines import InputPosition, OutputHistory, OutsideWrite
from lowlevel.contract.changes import Delta, OptionSet
from lowlevel.contract.enums import IncrementalOptions
from lowlevel.contract.inputs import InputFacts, Removed, Window
from lowlevel.engines.bounds import UNKNOWN, Bounds
from lowlevel.store import kept_results
from lowlevel.store.catalog import bounds, history, loads, migrations, removals, views
from lowlevel.store.catalog.database import Database, Session
from lowlevel.store.catalog.loads import Field, PastLoad
from lowlevel.store.extents import DataFile
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import Head, JobRecord, Lookup, Size, Transaction

if TYPE_CHECKING:
    from lowlevel.engines.arrow.keys import Keys


@contextmanager
def read_catalog(database: Database, *, one_moment: bool = True) -> Iterator[Reader]:
    """A reader for a `with` block. It writes nothing, and pins no file.

    History never changes, so a reader that takes its heads in one call and then only their history needs no
    `one_moment`. That saves a round trip.
    """
    with database.reading(one_moment=one_moment) as session:
        yield Reader(session)


class Reader:
    """One moment of a store's catalog."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def store_id(self) -> str:
        """What tells this store from every other, its copies included."""
        return migrations.read_meta(self._session)["store"]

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
        return history.find_heads(self._session, list(lookups))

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
        files = views.files(self._session, view, window)
        if window and (window.plus or window.minus):
            earlier = views.files_among(self._session, view, window.plus)
            files = [*earlier, *(file for file in files if file.id not in window.minus)]
        return check_unswept(view, files)

    def files_among(self, view: Transaction, ids: Sequence[int]) -> list[DataFile]:
        """Those of a view's files that have these ids."""
        return check_unswept(view, views.files_among(self._session, view, ids))

    def files_that_may_match(self, view: Transaction, window: Window | None, keys: Keys) -> list[DataFile]:
        """The same, less the files whose bounds rule out every key."""
        if not keys.count or view.table is None:
            return []
        arranged_by = view.table.settings.arranging_columns
        columns = sorted(keys.schema.names, key=lambda name: (*arranged_by, name).index(name))
        known: dict[str, Mapping[int, Bounds | None]] = {}
        lead = next((name for name in columns if keys.range_of(name)), None)
        # The index of bounds spans all transactions, so the few files of a recent window are found faster without it.
        if lead and (span := keys.range_of(lead)) and not (window and window.after > view.view_after):
            known[lead] = bounds.overlapping(self._session, lead, *span, **views.bounds_of(view, window))
        ids = list(known[lead] if lead in known else views.file_ids(self._session, view, window))
        for name in columns:
            found = known[name] if name in known else bounds.of_files(self._session, name, ids)
            ids = [file for file in ids if keys.may_match(name, found.get(file) or UNKNOWN)]
        return self.files_among(view, ids)

    def files_ever_in(self, view: Transaction) -> list[DataFile]:
        """The files that a view holds or once held, with all the rows that `gc` has left them."""
        written = {txn.id for txn in history.log(self._session, view, after=view.view_after)}
        return [file for file in views.unswept_files(self._session, view.dataset) if file.transaction in written]

    def bounds(self, column: str, files: Iterable[DataFile]) -> dict[int, Bounds]:
        """One column's bounds in those of these files that have any."""
        return bounds.of_files(self._session, column, [file.id for file in files])

    def loads(self, view: Transaction, by: Field, values: Collection[str]) -> list[PastLoad]:
        """The loads since the view began, oldest first, by their path, their source or the start of their stamp."""
        return loads.in_view(self._session, view, by, values)

    def value_formats(self, last: Transaction) -> set[str]:
        """The value formats of all files that were loaded in the history that ends in `last`."""
        return loads.value_formats(self._session, last)

    def removed_rows(self, view: Transaction, removed: Removed) -> list[DataFile]:
        """The rows that have left a view since a baseline, to read under a pin."""
        return check_unswept(view, removals.removed_rows(self._session, view, removed))

    def paths(self, view: Transaction) -> list[str]:
        """A view's logical paths, sorted, whether or not their bytes are still there."""
        return sorted(file.path for file in views.files(self._session, view))

    def paths_among(self, view: Transaction, paths: Collection[str]) -> set[str]:
        """Those of these logical paths that a view has."""
        return set(views.files_at(self._session, view, paths))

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

    def input_facts(self, head: Head, seen: InputPosition | None, limit: int | None, options: OptionSet) -> InputFacts:
        """What happened to an input since a baseline saw it, as far as a job with this `transaction_limit` gets."""
        session, view = self._session, head.transaction
        since = history.short_log(session, view, seen.transaction) if seen else []
        if seen and since is None:
            before = history.ancestor(session, view, seen.transaction)
        else:
            before = since[0] if seen and since and since[0].id == seen.transaction else None
        taken = baselines.processed_through(seen, is_in_history=bool(before), view_after=view.view_after) if seen else 0
        through, delta, is_swept = self._limited_through(view, taken, limit), None, False
        if seen and taken:
            delta = self._delta(view, seen, through, since and since[1:])
            if IncrementalOptions.TRACK_REMOVED_ROWS in options and view.table and (delta.lost or delta.trimmed):
                removed = inputs.removed_since(delta, options, seen.transaction, through)
                is_swept = removals.is_swept(session, view, removed)
        if is_swept:  # The job starts over, and so does its limit.
            through = self._limited_through(view, 0, limit)
        snapshot = history.view_start(session, view) if before and not taken else None
        seen_schema = before.schema if before else None
        return InputFacts(
            view.dataset, head.branch, view.id, view.schema, through, seen, seen_schema, delta, snapshot, is_swept
        )

    def _delta(self, view: Transaction, seen: InputPosition, through: int, later: list[Transaction] | None) -> Delta:
        """`later` are the transactions since the baseline, if they are few. If they only added files, they tell all."""
        session = self._session
        only_grew = later is not None and not any(txn.files_removed or txn.rows_removed for txn in later)
        if only_grew and seen.through == seen.transaction:
            return Delta(tuple(txn.id for txn in later or () if txn.id <= through for _ in range(txn.files_added)), ())
        written = tuple(views.file_ids(session, view, Window(seen.through, through)).values())
        if only_grew:
            return Delta(written, ())
        trimmed = removals.trimmed_files(session, view, seen) if view.table else ()
        return Delta(written, removals.lost_files(session, view, seen), trimmed)

    def _limited_through(self, view: Transaction, taken: int, limit: int | None) -> int:
        if limit is None:
            return view.id
        waiting = views.transactions_with_files(self._session, view, taken, limit + 1)
        return inputs.limited_through(view.id, waiting, limit)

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
