"""Every storage format that there has been opens whole."""

import itertools
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from lowlevel import InvalidValueError, NotFoundError, Store, StoreError, SweptError, build
from lowlevel.store.catalog import migrations
from tests.faults.processes import context
from tests.store.formats.make import TYPED
from tests.support import copier, ids, ids_in, replace, rows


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
    assert [txn.rows_removed for txn in raw.log()[:3]] == [0, 1, 0]
    # Files of format 1 have no bounds until gc has run.
    for number in (2, 3):
        assert replace(raw, ids(), ids(number, 99)).rows_removed == 1
        store.gc(timedelta(0))
    assert (ids_in(raw), ids_in(store.dataset("/in", "dev"))) == ([1, 5], [1, 2, 3, 4])
    assert replace(store.dataset("/partitioned"), TYPED[:0], TYPED.select(["day"])[1:]).rows_removed == 1
    store.check()


def check_replaced_rows(store):
    keyed = store.dataset("/keyed")
    assert [ids_in(keyed.read(at=txn.id)) for txn in keyed.log()[1:]] == [[2, 3, 4], [3, 4, 5], [4, 5]]
    with pytest.raises(SweptError):
        keyed.read(at=keyed.log()[0].id)


@pytest.mark.parametrize("version", range(1, len(migrations.STEPS) + 1))
def test_a_store_of_each_format_opens_whole(tmp_path, version):
    with Store.open(unpacked(version, tmp_path)) as store:
        if version >= 2:
            check_replaced_rows(store)
        check_whole(store)


def open_and_die(location, statements):
    """Open a store, and die by SIGKILL after this many statements of its migration."""
    apply, left = migrations._apply, iter(range(statements))

    def dying(database, session, steps):
        def execute(statement):
            session.execute(statement)
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        apply(database, SimpleNamespace(execute=execute), steps)

    migrations._apply = dying
    Store.open(*location).close()


def kill_each_migration(*location):
    """Kill one migration after each statement in turn, until one gets through."""
    for statements in itertools.count():
        victim = context.Process(target=open_and_die, args=(location, statements))
        victim.start()
        victim.join()
        if victim.exitcode != -signal.SIGKILL:
            assert (victim.exitcode, statements) == (0, len(";".join(migrations.STEPS[1:]).split(";")))
            return


@pytest.mark.sqlite
def test_a_migration_that_is_killed_leaves_a_store_that_opens(tmp_path):
    kill_each_migration(unpacked(1, tmp_path))
    with Store.open(tmp_path) as store:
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
