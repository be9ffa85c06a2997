"""A store of format 1 on PostgreSQL opens whole."""

import json
import sqlite3
from contextlib import closing

import pytest

from lowlevel import Store
from lowlevel.store.catalog import migrations
from tests.faults.processes import together
from tests.store.test_formats import check_whole, kill_each_migration, unpacked


@pytest.fixture
def old(tmp_path, catalog, monkeypatch):
    """The store of format 1, with its catalog's rows moved to a server."""
    folder = unpacked(1, tmp_path / "old")
    with monkeypatch.context() as patch, closing(sqlite3.connect(folder / "catalog.sqlite")) as source:
        patch.setattr(migrations, "STEPS", migrations.STEPS[:1])
        with Store.create(tmp_path / "new", catalog) as empty, empty.database.writing() as session:
            for table in migrations.tables():
                session.execute(f"DELETE FROM {table}")
                session.load(table, source.execute(f"SELECT * FROM {table}"))
    (folder / "catalog.sqlite").unlink()
    marker = json.loads((folder / "store.json").read_text())
    (folder / "store.json").write_text(json.dumps({**marker, "catalog": "postgresql"}))
    return folder, catalog


def test_a_migration_that_is_killed_leaves_a_store_that_opens(old):
    kill_each_migration(*old)
    with Store.open(*old) as store:
        check_whole(store)


def _datasets(*location):
    with Store.open(*location) as store:
        return len(store.datasets())


def test_four_processes_migrate_at_once(old):
    assert together(_datasets, [old] * 4) == [5] * 4
    with Store.open(*old) as store:
        check_whole(store)
