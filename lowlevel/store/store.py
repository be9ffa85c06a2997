"""A store: one catalog, and the data files that it names."""

from __future__ import annotations

import json
import os
import uuid
from datetime import timedelta
from pathlib import Path

from lowlevel.contract.errors import InvalidValueError, NotFoundError, StoreError
from lowlevel.store.catalog import history, migrations
from lowlevel.store.catalog.database import Database
from lowlevel.store.catalog.sqlite import SQLite
from lowlevel.store.dataset import Dataset
from lowlevel.store.leases import DATA_FOLDER, Lease, owner_of
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep import checking, garbage
from lowlevel.store.upkeep.garbage import Collected

MARKER = "store.json"
SQLITE_FILE = "catalog.sqlite"

Location = str | os.PathLike[str]


class Store:
    """Get one from `Store.create` or `Store.open`. Threads and processes may use one store at the same time."""

    def __init__(self, database: Database, storage: Storage) -> None:
        self.database = database
        self.storage = storage

    @classmethod
    def create(cls, location: Location) -> Store:
        """Make a new, empty store."""
        storage = Storage(os.fspath(location))
        if storage.exists(MARKER) or storage.exists(SQLITE_FILE):
            raise InvalidValueError(f"There already is a store at {storage}. Use Store.open.")
        if any(map(owner_of, storage.list(DATA_FOLDER))):
            raise StoreError(f"{storage} holds the data files of a store whose catalog is missing. Restore it.")
        store_id = uuid.uuid4().hex
        storage.make_folder_for(f"{DATA_FOLDER}/{MARKER}")
        database = SQLite.create(_sqlite_path(storage))
        migrations.initialise(database, store_id)
        with storage.create(MARKER) as stream:
            stream.write(json.dumps({"store": store_id}).encode())
        storage.seal(MARKER)
        storage.seal_names([f"./{MARKER}"])
        return cls(database, storage)

    @classmethod
    def open(cls, location: Location) -> Store:
        """Open an existing store, and migrate it if its format is older. It never creates one."""
        storage = Storage(os.fspath(location))
        if not storage.exists(MARKER):
            raise NotFoundError(f"There is no store at {storage}: it has no {MARKER}.")
        with storage.open(MARKER) as stream:
            try:
                store_id = json.load(stream)["store"]
            except (ValueError, LookupError, TypeError) as error:
                raise StoreError(f"The {MARKER} of the store at {storage} is damaged.") from error
        database = SQLite(_sqlite_path(storage))
        migrations.upgrade(database, store_id)
        return cls(database, storage)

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

    def lease(self) -> Lease:
        return Lease(self.database, self.storage)

    def close(self) -> None:
        """Let go of the catalog now, and not only when this object is collected."""
        self.database.close()


def _sqlite_path(storage: Storage) -> Path:
    if not storage.is_local:
        raise InvalidValueError(f"A SQLite catalog needs a local folder, which {storage} is not.")
    return Path(storage.root) / SQLITE_FILE
