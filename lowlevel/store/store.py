"""A store: one catalog, and the data files that it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from lowlevel.store import copying, opening
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Database
from lowlevel.store.copying import Copied
from lowlevel.store.dataset import Dataset
from lowlevel.store.leases import Lease
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.remote_storage import storage_at
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep import checking, garbage
from lowlevel.store.upkeep.garbage import Collected

Location = str | os.PathLike[str]
Options = Mapping[str, Any]


class Store:
    """Get one from `Store.create` or `Store.open`. Threads and processes may use one store at the same time."""

    def __init__(self, database: Database, storage: Storage) -> None:
        self.database = database
        self.storage = storage

    @classmethod
    def create(cls, location: Location, catalog: str | None = None, *, options: Options | None = None) -> Store:
        """Make a new, empty store.

        Args:
            location: Where its data files go: a folder, `s3://BUCKET/FOLDER`, or another fsspec URL.
            catalog: A `postgresql://` URL. By default, the catalog is a SQLite file in the folder.
            options: For S3, its `endpoint` and `region`. For another fsspec URL, that file system's own.
        """
        storage = storage_at(os.fspath(location), options)
        return cls(opening.create_catalog(storage, catalog), storage)

    @classmethod
    def open(cls, location: Location, catalog: str | None = None, *, options: Options | None = None) -> Store:
        """Open an existing store, and migrate it if its format is older. It never creates one.

        For a store on PostgreSQL, `catalog` may be left to the variable LOWLEVEL_CATALOG.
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
        return str(self.storage)

    def dataset(self, path: str, branch: str = DEFAULT_BRANCH) -> Dataset:
        return Dataset(self.database, self.storage, path, branch)

    def datasets(self) -> list[str]:
        """The paths of all datasets, on any branch, sorted."""
        with self.database.reading() as session:
            return history.dataset_names(session)

    def gc(self, older_than: timedelta = garbage.GRACE, *, dry_run: bool = False) -> Collected:
        """Free the bytes that have been out of every branch's view for `older_than`. Work in progress is spared."""
        return garbage.collect(self.database, self.storage, older_than, dry_run=dry_run)

    def check(self) -> None:
        """Read every file, and raise `DamageError` if any differs from the catalog in size or checksum."""
        checking.check(self.database, self.storage)

    def copy_to(
        self,
        location: Location,
        catalog: str | None = None,
        *,
        options: Options | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Copied:
        """Copy everything to a new store, or bring an earlier copy up to date. This store may be in use meanwhile."""
        with self.lease() as lease:
            return copying.copy(lease, storage_at(os.fspath(location), options), catalog, progress)

    def lease(self) -> Lease:
        return Lease(self.database, self.storage)

    def close(self) -> None:
        """Let go of the catalog now, and not only when this object is collected."""
        self.database.close()
