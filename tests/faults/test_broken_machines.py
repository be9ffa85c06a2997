"""A catalog that is locked, unreadable or missing, and a disk that is full: an error that says so, and no change."""

import itertools
import os
import resource
import sqlite3
import sys
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from lowlevel import ModificationType, NotFoundError, Store, StoreError, build
from lowlevel.store.catalog import sqlite_connection
from tests.faults.pipeline import pipeline
from tests.faults.processes import context, together
from tests.support import copier, ids, ids_in, told

pytestmark = pytest.mark.sqlite


@pytest.fixture
def lagging(store):
    """A store whose next build is incremental."""
    store.dataset("/in").append(ids(1))
    build(store, copier())
    store.dataset("/in").append(ids(2))
    store.close()
    return store


def assert_carries_on(store):
    store.check()
    assert told(build(store, copier())) is ModificationType.APPENDED
    assert ids_in(store.dataset("/in")) == ids_in(store.dataset("/out")) == [1, 2]


@contextmanager
def locked(catalog):
    with closing(sqlite3.connect(catalog)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def missing(catalog):
    aside = catalog.rename(catalog.with_name("aside"))
    yield
    assert not catalog.exists()
    aside.rename(catalog)


def holding(content):
    @contextmanager
    def replaced(catalog):
        original = catalog.read_bytes()
        catalog.write_bytes(content(original))
        yield
        assert catalog.read_bytes() == content(original)
        catalog.write_bytes(original)

    return replaced


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        pytest.param(locked, "locked", id="locked"),
        pytest.param(missing, "missing", id="missing"),
        pytest.param(holding(lambda _: b"not SQLite" * 1000), "not a database", id="overwritten"),
        pytest.param(holding(lambda whole: whole[:5000]), "malformed", id="cut short"),
        pytest.param(holding(lambda _: b""), "no such table", id="emptied"),
    ],
)
def test_a_catalog_in_trouble_is_an_error_and_never_a_first_build(lagging, monkeypatch, trouble, cause):
    monkeypatch.setattr(sqlite_connection, "LOCK_WAIT_SECONDS", 0.05)
    files = lagging.storage.list("data")
    with trouble(Path(lagging.location, "catalog.sqlite")):
        for operation in (
            lambda: build(lagging, copier()),
            lambda: lagging.dataset("/in").append(ids(3)),
            lambda: lagging.gc(older_than=timedelta(0)),
            lambda: build(Store.open(lagging.location), copier()),
        ):
            with pytest.raises(StoreError, match=f"catalog.*{cause}"):
                operation()
        lagging.close()
    assert lagging.storage.list("data") == files
    assert_carries_on(lagging)


def test_a_lost_catalog_is_not_replaced_by_a_new_one(lagging):
    for name in ("catalog.sqlite", "store.json"):
        Path(lagging.location, name).unlink()
    with pytest.raises(StoreError, match=r"catalog.* is missing"):
        Store.create(lagging.location)


def _without_room(location, what):
    """The operating system refuses to let any file grow past a size, which stops data files or the catalog's log."""
    store = Store.open(location)
    store.dataset("/in").head()
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000 if what == "data file" else 2_000,) * 2)
    with pytest.raises(StoreError) as failure:
        if what == "data file":
            store.dataset("/in").append(ids(*(n * 7919 % 100_003 for n in range(100_000))))
        else:
            build(store, copier())
    return str(failure.value)


@pytest.mark.parametrize(("what", "message"), [("data file", "File too large"), ("catalog", "Cannot use the catalog")])
def test_a_write_that_the_system_refuses_changes_nothing(lagging, what, message):
    [said] = together(_without_room, [(lagging.location, what)])
    assert message in said
    assert_carries_on(lagging)


def _create_and_die(location, at_step):
    """Die at the nth time that Python is about to touch the store's folder or its catalog."""
    steps = itertools.count()

    def hook(event, arguments):
        if arguments and str(location) in str(arguments[0]) and next(steps) == at_step:
            os._exit(1)

    sys.addaudithook(hook)
    Store.create(location)
    os._exit(0)


def test_a_death_while_a_store_is_created_leaves_one_that_opens_or_can_be_created(tmp_path):
    for step in itertools.count():
        location = tmp_path / f"store-{step}"
        process = context.Process(target=_create_and_die, args=(location, step))
        process.start()
        process.join()
        try:
            store = Store.open(location)
        except NotFoundError:
            store = Store.create(location)
        with store:
            assert store.dataset("/in").append(ids(1)).id == 1
        if process.exitcode == 0:
            break
    assert step > 3


def test_a_rollback_whose_commit_failed_is_not_reported_as_done(store, monkeypatch):
    """The named output is at the target already, so only its siblings can tell whether the commit landed."""
    for number in (1, 2):
        store.dataset("/raw").append(ids(number))
        build(store, pipeline())
    rows = store.dataset("/rows")
    target = rows.log()[0].id
    rows.rollback(target)
    commit = sqlite_connection.Connection.commit

    def fail_once_after_a_change(connection):
        if connection.query("SELECT COUNT(*) FROM departures") != [(1,)]:
            monkeypatch.undo()
            raise sqlite3.OperationalError("disk I/O error")
        commit(connection)

    monkeypatch.setattr(sqlite_connection.Connection, "commit", fail_once_after_a_change)
    with pytest.raises(StoreError, match="disk I/O error"):
        rows.rollback(target, together=True)
    assert ids_in(store.dataset("/parts")) == [1, 2]
