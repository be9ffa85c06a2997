"""Makes and finds a store's two halves. `store.json`, beside the data, ties them together, and is written last."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from pathlib import Path

from lowlevel.contract.errors import InvalidValueError, NotFoundError, SetupError, StoreError
from lowlevel.store.catalog import migrations
from lowlevel.store.catalog.copies import UNFINISHED_COPY
from lowlevel.store.catalog.database import Database
from lowlevel.store.catalog.sqlite import SQLite
from lowlevel.store.leases import DATA_FOLDER, owner_of
from lowlevel.store.storage import Storage

MARKER = "store.json"
SQLITE_FILE = "catalog.sqlite"
CATALOG_VARIABLE = "LOWLEVEL_CATALOG"

_POSTGRESQL = "postgresql"


def create_catalog(storage: Storage, url: str | None, *, for_copy: bool = False) -> Database:
    """Make a store, or finish one whose making was cut short or is under way."""
    database: Database = _postgres(url) if url else SQLite(_sqlite_path(storage))
    if storage.exists(MARKER):
        raise InvalidValueError(f"There already is a store at {storage}. Use Store.open.")
    if any(map(owner_of, storage.list(DATA_FOLDER))) or (url and storage.exists(SQLITE_FILE)):
        raise StoreError(f"{storage} holds the files of a store whose catalog or {MARKER} is missing. Restore it.")
    if url:
        # An unreachable server, or a pooler that is refused, must leave no folder behind.
        with database.reading():
            pass
    storage.make_folder_for(f"{DATA_FOLDER}/{MARKER}")
    if not url:
        database = SQLite.create(_sqlite_path(storage))
    # An empty catalog on a server may be that of a store elsewhere.
    facts = {"origin": hashlib.sha256(str(storage).encode()).hexdigest()[:32]} if url else {}
    store_id = migrations.initialise(database, uuid.uuid4().hex, facts | ({UNFINISHED_COPY: ""} if for_copy else {}))
    if store_id is None:
        raise InvalidValueError(
            "The catalog already holds another store. Add ?schema=NAME to its URL to keep this one apart."
            if url
            else f"There already is a store at {storage}, but its {MARKER} is missing. Restore it."
        )
    storage.write_whole(MARKER, json.dumps({"store": store_id} | ({"catalog": _POSTGRESQL} if url else {})).encode())
    return database


def open_catalog(storage: Storage, url: str | None, *, for_copy: bool = False) -> Database:
    """Connect to a store's catalog, and migrate it. An unfinished copy opens only `for_copy`."""
    store_id, is_shared = _read_marker(storage)
    if url and not is_shared:
        raise InvalidValueError(
            f"The store at {storage} has a SQLite catalog. To move it to PostgreSQL, use `lowlevel copy`."
        )
    if is_shared:
        url = url or os.environ.get(CATALOG_VARIABLE)
        if not url:
            raise SetupError(
                f"The store at {storage} has its catalog in PostgreSQL. Give its URL as `catalog`, "
                f"or in {CATALOG_VARIABLE}."
            )
    database: Database = _postgres(url) if url else SQLite(_sqlite_path(storage))
    migrations.upgrade(database, store_id)
    with database.reading() as session:
        if not for_copy and UNFINISHED_COPY in migrations.read_meta(session):
            raise StoreError(f"The copy to {storage} is not finished. Run the same `lowlevel copy` again.")
    return database


def _read_marker(storage: Storage) -> tuple[str, bool]:
    if not storage.exists(MARKER):
        raise NotFoundError(f"There is no store at {storage}: it has no {MARKER}.")
    with storage.open(MARKER) as stream:
        try:
            marker = json.load(stream)
            return marker["store"], marker.get("catalog") == _POSTGRESQL
        except (ValueError, LookupError, TypeError) as error:
            raise StoreError(f"The {MARKER} of the store at {storage} is damaged.") from error


def _postgres(url: str) -> Database:
    if not isinstance(url, str) or not url.startswith(("postgresql://", "postgres://")):
        raise InvalidValueError("A catalog is a URL that starts with postgresql://. Leave it out to use SQLite.")
    try:
        from lowlevel.store.catalog.postgres import Postgres
    except ImportError as error:
        raise SetupError(
            'PostgreSQL needs psycopg. Run `pip install "psycopg[binary]"`, '
            'or `pip install ".[postgres]"` in a lowlevel checkout.'
        ) from error
    return Postgres(url)


def _sqlite_path(storage: Storage) -> Path:
    if not storage.is_local:
        raise InvalidValueError(
            f'A SQLite catalog needs a local folder, which {storage} is not. Give catalog = "postgresql://...".'
        )
    return Path(storage.root) / SQLITE_FILE
