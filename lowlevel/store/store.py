"""A store: one catalog, and the data files that it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any

from attrs import frozen

from lowlevel.contract.names import check_name
from lowlevel.contract.outcomes import JobStatus
from lowlevel.store import branching, copying, opening, promoting, runs
from lowlevel.store.branching import DeletedBranch
from lowlevel.store.catalog import loads
from lowlevel.store.catalog.database import Database
from lowlevel.store.claims import Claim
from lowlevel.store.copying import Copied
from lowlevel.store.dataset import Dataset
from lowlevel.store.leases import Lease
from lowlevel.store.promoting import Promotion
from lowlevel.store.reader import Reader, read_catalog
from lowlevel.store.records import DEFAULT_BRANCH, Load, Run, Size, Transaction
from lowlevel.store.remote_storage import storage_at
from lowlevel.store.rolling_back import Rollback
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep import checking, garbage
from lowlevel.store.upkeep.garbage import Collected


@frozen
class DatasetSummary:
    """One branch of one dataset, as `lowlevel ls` lists it."""

    branch: str
    """The branch's name."""
    head: Transaction
    """Its newest transaction, which also names the dataset."""
    size: Size
    """The size of its view."""


class Store:
    """Datasets with their history. Get one from `Store.create` or `Store.open`.

    Threads and processes may use one store at the same time.
    """

    def __init__(self, database: Database, storage: Storage) -> None:
        self.database = database
        self.storage = storage
        self.spark_settings: Mapping[str, str] = {}
        """The settings to start Spark with if a view is the first to need it. A project's store has the project's."""

    @classmethod
    def create(
        cls, location: str | os.PathLike[str], catalog: str | None = None, *, options: Mapping[str, Any] | None = None
    ) -> Store:
        """Make a new, empty store.

        Args:
            location: Where its data files go: a folder, `s3://BUCKET/FOLDER`, or another fsspec URL.
            catalog: A `postgresql://` URL. By default, the catalog is a SQLite file in the folder.
            options: For S3, its `endpoint` and `region`. For another fsspec URL, that file system's own.
        """
        storage = storage_at(os.fspath(location), options)
        return cls(opening.create_catalog(storage, catalog), storage)

    @classmethod
    def open(
        cls, location: str | os.PathLike[str], catalog: str | None = None, *, options: Mapping[str, Any] | None = None
    ) -> Store:
        """Open an existing store, and migrate it if its format is older. It never creates one.

        Args:
            location: Where its data files are.
            catalog: For a store on PostgreSQL, its URL. By default, the variable LOWLEVEL_CATALOG.
            options: As for `create`.
        """
        storage = storage_at(os.fspath(location), options)
        return cls(opening.open_catalog(storage, catalog), storage)

    def __repr__(self) -> str:
        return f"Store({self.location!r})"

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def location(self) -> str:
        """Where its data files are, without any password."""
        return str(self.storage)

    def dataset(self, path: str, branch: str = DEFAULT_BRANCH) -> Dataset:
        """One branch of a dataset, which need not exist yet.

        Args:
            path: The dataset's name, such as `/Plant/Raw/readings`.
            branch: The branch to read and write.
        """
        return Dataset(self, path, branch)

    def datasets(self) -> list[str]:
        """The paths of all datasets, on any branch, sorted."""
        with self.reader() as reader:
            return reader.dataset_names()

    def branches(self) -> list[str]:
        """The names of the branches that any dataset has, sorted."""
        with self.reader() as reader:
            return sorted({head.branch for head in reader.all_heads()})

    def promote(self, branch: str, *, dry_run: bool = False, force: bool = False) -> Promotion:
        """Move master to a branch's heads, baselines included, in all its datasets at once. The branch stays.

        Args:
            branch: The branch to promote.
            dry_run: Only report what would happen.
            force: Replace master's versions even if that loses something.

        Raises:
            ContractError: Master would lose something, or could not go on from the branch's baselines.
        """
        return promoting.promote(self.database, check_name(branch, "branch"), dry_run=dry_run, force=force)

    def undo_promotion(self, branch: str, *, dry_run: bool = False, force: bool = False) -> Rollback:
        """Take master back to before a branch's last promotion, with all that was built from it since.

        Args:
            branch: The branch that was promoted. It may have been deleted.
            dry_run: Only report what would happen.
            force: Also undo later writes that no build can make again.
        """
        return promoting.undo(self.database, check_name(branch, "branch"), dry_run=dry_run, force=force)

    def delete_branch(self, name: str, *, dry_run: bool = False) -> DeletedBranch:
        """Delete a branch from every dataset at once. A dataset that has no other branch goes with it.

        Args:
            name: Any branch but master.
            dry_run: Only report what would be deleted.
        """
        return branching.delete_everywhere(self.database, check_name(name, "branch"), dry_run=dry_run)

    def summaries(self, branch: str | None = None) -> list[DatasetSummary]:
        """Where each branch of each dataset stands, and how large it is, all at one moment.

        Args:
            branch: Only this branch. By default, all.
        """
        with self.reader() as reader:
            heads = [head for head in reader.all_heads() if branch in (None, head.branch)]
            return [DatasetSummary(head.branch, head.transaction, reader.size(head.transaction)) for head in heads]

    def runs(
        self,
        transform: str | None = None,
        *,
        branch: str | None = None,
        status: JobStatus | None = None,
        limit: int | None = None,
    ) -> list[Run]:
        """The jobs that ran, oldest first: those that committed, aborted, failed or were killed.

        Args:
            transform: Only those of the transform with this name.
            branch: Only those on this branch.
            status: Only those that ended this way.
            limit: Only so many of the latest.
        """
        return runs.list_runs(self.database, transform, branch, status, limit)

    def prune_runs(self, older_than: timedelta) -> int:
        """Take old jobs out of `runs`, and return their number. No dataset, log or baseline changes.

        Args:
            older_than: How long ago a job must have started.
        """
        return runs.prune_runs(self.database, older_than)

    def gc(self, older_than: timedelta = garbage.GRACE, *, dry_run: bool = False) -> Collected:
        """Delete the data files that no view needs any more. Files in use are always kept.

        Args:
            older_than: How long a file must have been out of every branch's view. By default, 7 days.
            dry_run: Only report what would be freed.
        """
        return garbage.collect(self.database, self.storage, older_than, dry_run=dry_run)

    def check(self) -> None:
        """Read every file, and raise `DamageError` if any differs from the catalog in size or checksum."""
        checking.check(self.database, self.storage)

    def copy_to(
        self,
        location: str | os.PathLike[str],
        catalog: str | None = None,
        *,
        options: Mapping[str, Any] | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Copied:
        """Copy everything to a new store, or bring an earlier copy up to date. This store may be in use meanwhile.

        Args:
            location: Where the copy's data files go.
            catalog: The copy's `postgresql://` URL. By default, its catalog is a SQLite file.
            options: As for `create`.
            progress: Called now and then with a line of progress.
        """
        with self.lease() as lease:
            return copying.copy(lease, storage_at(os.fspath(location), options), catalog, progress)

    def note_moves(self, dataset: str, sources: Mapping[Load, str]) -> None:
        """Internal: record where files that `put` has loaded now lie."""
        with self.database.writing() as session:
            session.lock([dataset])
            loads.set_sources(session, dataset, sources)

    def reader(self, *, one_moment: bool = True) -> AbstractContextManager[Reader]:
        """Internal: the catalog, for a `with` block."""
        return read_catalog(self.database, one_moment=one_moment)

    def lease(self, claim: Claim | None = None) -> Lease:
        """Internal: a lease for a `with` block, to pin views and write files under."""
        return Lease(self.database, self.storage, claim)

    def close(self) -> None:
        """Close the catalog now, and not only when this object is collected. A `with` block does so too."""
        self.database.close()
