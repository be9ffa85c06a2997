"""Every storage format that there has been opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lowlevel import InvalidValueError, NotFoundError, Store, StoreError, SweptError, build
from lowlevel.store.catalog import migrations
from tests.store.formats.make import TYPED
from tests.support import copier, ids, ids_in, rows


def unpacked(version, folder):
    shutil.unpack_archive(Path(__file__).with_name("formats") / f"{version}.zip", folder)
    return folder


def check_whole(store):
    store.check()
    raw = store.dataset("/in")
    assert (raw.files(), ids_in(raw), ids_in(store.dataset("/in", "dev"))) == (["1", "2", "3"], [1, 2, 3], [1, 2, 3, 4])
    assert store.dataset("/files").read_file("notes/é.txt") == b"plain"
    assert rows(store.dataset("/typed").read()) == rows(store.dataset("/partitioned").read()) == rows(TYPED)
    with pytest.raises(SweptError):
        raw.read(at=raw.log()[0].id)
    raw.rollback(store.dataset("/in", "dev").head().id + 1)
    [job] = build(store, copier())
    assert (job.inputs[0].type.name, job.inputs[0].rows_read) == ("APPENDED", 2)
    assert ids_in(store.dataset("/out")) == [1, 2, 3, 5]


@pytest.mark.parametrize("version", range(1, len(migrations.STEPS) + 1))
def test_a_store_of_each_format_opens_whole(tmp_path, version):
    with Store.open(unpacked(version, tmp_path)) as store:
        check_whole(store)


def test_a_migration_is_all_or_nothing_and_a_newer_format_is_refused_by_name(tmp_path, monkeypatch):
    steps, step = migrations.STEPS, "CREATE TABLE later (n BIGINT)"
    unpacked(len(steps), tmp_path)
    monkeypatch.setattr(migrations, "STEPS", (*steps, f"{step}; NOT SQL"))
    with pytest.raises(StoreError):
        Store.open(tmp_path)
    monkeypatch.setattr(migrations, "STEPS", (*steps, step))
    with Store.open(tmp_path) as store:
        check_whole(store)
    monkeypatch.undo()
    with pytest.raises(StoreError, match=f"has format {len(steps) + 1}, but this lowlevel knows formats up to"):
        Store.open(tmp_path)


def test_open_never_creates_and_create_never_overwrites(tmp_path):
    with pytest.raises(NotFoundError, match="no store"):
        Store.open(tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()
    with pytest.raises(InvalidValueError, match="already is a store"):
        Store.create(unpacked(1, tmp_path))


@pytest.mark.sqlite
def test_an_increment_takes_the_same_catalog_work_at_any_age(tmp_path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting_connect(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.set_progress_handler(lambda: steps.append(None), 1)
        return connection

    def work_after(builds):
        for _ in range(builds):
            store.dataset("/in").append(ids(1))
            steps.clear()
            build(store, copier(limit=1))
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting_connect)
    with closing(Store.create(tmp_path)) as store:
        young = work_after(5)
        assert 0 < work_after(100) <= young + 10
