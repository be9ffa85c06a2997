"""SQLite before 3.51.3 can lose commits when a write meets a checkpoint, so both happen only under one lock."""

import fcntl
import os
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from lowlevel import Store, StoreError
from lowlevel.store.catalog import sqlite_connection
from tests.faults.processes import PATIENCE_SECONDS, context, together
from tests.support import ids, ids_in

pytestmark = pytest.mark.sqlite


@contextmanager
def locked(location, how=0):
    with Path(location, "catalog.lock").open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | how)
        yield


def _append(location, start):
    for number in range(start, start + 100):
        Store.open(location).dataset("/in").append(ids(number))


def test_neither_the_log_nor_the_catalog_changes_while_the_lock_is_held(store):
    def state():
        # Reading the files would drop the locks that this process's connection has on them.
        found = [Path(store.location, name).stat() for name in ("catalog.sqlite", "catalog.sqlite-wal")]
        return [(each.st_size, each.st_mtime_ns) for each in found]

    store.dataset("/in").append(ids(0))
    at_first = state()
    with ThreadPoolExecutor(1) as pool:
        writers = pool.submit(together, _append, [(store.location, start) for start in (1, 101, 201)])
        while not writers.done():
            with locked(store.location):
                before = state()
                time.sleep(0.01)
                assert state() == before
            time.sleep(0.01)
        writers.result()
    assert state()[0] != at_first[0], "there was no checkpoint"
    assert ids_in(store.dataset("/in")) == list(range(301))


def test_the_lock_is_still_held_when_a_commit_has_made_its_checkpoint(store, monkeypatch):
    catalog, checkpoints = Path(store.location, "catalog.sqlite"), []

    class Watched(sqlite3.Connection):
        def commit(self):
            before = catalog.stat().st_size
            super().commit()
            if catalog.stat().st_size > before:
                with pytest.raises(BlockingIOError), locked(store.location, fcntl.LOCK_NB):
                    pass
                checkpoints.append(before)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *args, **kwargs: connect(*args, **kwargs, factory=Watched))
    with Store.open(store.location) as watched:
        for number in range(100):
            watched.dataset("/in").append(ids(number))
    assert checkpoints


def test_a_writer_gives_up_on_the_lock_and_a_reader_never_asks_for_it(store, monkeypatch):
    monkeypatch.setattr(sqlite_connection, "LOCK_WAIT_SECONDS", 0.05)
    store.dataset("/in").append(ids(1))
    with locked(store.location):
        with pytest.raises(StoreError, match=r"catalog.*locked"):
            store.dataset("/in").append(ids(2))
        with Store.open(store.location) as reader:
            assert len(reader.dataset("/in").log()) == 1
    store.dataset("/in").append(ids(3))
    assert ids_in(store.dataset("/in")) == [1, 3]


def test_ctrl_c_ends_the_wait_for_the_lock(store, request):
    # A shell starts a background command with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with locked(store.location), pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        store.dataset("/in").append(ids(1))
    store.dataset("/in").append(ids(2))
    assert ids_in(store.dataset("/in")) == [2]


def _fork_and_die_writing(location, may_end):
    store = Store.open(location)
    store.dataset("/in").append(ids(1))
    if os.fork() == 0:
        may_end.wait(PATIENCE_SECONDS)
        os._exit(0)
    with store.database.writing():
        os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_writer_leaves_no_lock_even_if_its_child_lives_on(store):
    may_end = context.Event()
    writer = context.Process(target=_fork_and_die_writing, args=(store.location, may_end))
    writer.start()
    try:
        writer.join()
        store.dataset("/in").append(ids(2))
    finally:
        may_end.set()
    assert ids_in(store.dataset("/in")) == [1, 2]
