"""What SQLite's single writer hides: concurrent commits, a server that restarts, and gc from another machine."""

import multiprocessing
import os
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest

from lowlevel import (
    CommitUnknownError,
    ConflictError,
    InvalidValueError,
    LowLevelError,
    SetupError,
    Store,
    StoreError,
    TransactionType,
    WriteMode,
    build,
    compute,
)
from tests.deployment import servers
from tests.deployment.relay import Relay
from tests.support import In, Out, Out2, copier, ids, ids_in, range_and_mode

NOW = timedelta(0)


def in_threads(*functions):
    with ThreadPoolExecutor(len(functions)) as pool:
        return [future.result() for future in [pool.submit(function) for function in functions]]


@compute
def two_copies(data: In, first: Out, second: Out2):
    part, mode = range_and_mode(data)
    for output in (first, second):
        output.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)


def test_eight_writers_start_one_dataset(shared, catalog):
    def writer(number):
        with Store.open(shared.location, catalog) as store:
            return [store.dataset("/in").append(ids(number * 10 + n)).id for n in range(10)]

    made = in_threads(*(lambda number=number: writer(number) for number in range(8)))
    log = shared.dataset("/in").log()
    assert ids_in(shared.dataset("/in")) == list(range(80))
    assert [txn.id for txn in log] == sorted(txn for each in made for txn in each)
    assert [txn.parent for txn in log[1:]] == [txn.id for txn in log[:-1]]


def test_a_closed_store_holds_nothing_at_once(shared, catalog):
    for _ in range(100):
        with Store.open(shared.location, catalog) as store:
            holder = store.database.holder()
            assert shared.database.is_alive(holder)
        assert not shared.database.is_alive(holder)


def test_a_build_does_not_wait_for_a_commit_to_another_dataset(shared):
    shared.dataset("/in").append(ids(1))
    shared.dataset("/other").append(ids(2))
    with ThreadPoolExecutor(2) as pool:
        with shared.database.writing() as session:
            session.lock(["/other"])
            session.query("SELECT 1")
            behind = pool.submit(shared.dataset("/other").append, ids(3))
            pool.submit(build, shared, copier()).result(timeout=60)
            assert not behind.done()
        behind.result()
    assert ids_in(shared.dataset("/out")) == [1]
    assert ids_in(shared.dataset("/other")) == [2, 3]


def test_a_lock_that_is_never_given_up_is_an_error(shared, catalog, monkeypatch):
    monkeypatch.setattr("lowlevel.store.catalog.postgres_session.LOCK_WAIT_SECONDS", 0.1)
    with shared.database.writing() as session, Store.open(shared.location, catalog) as other:
        session.lock(["/in"])
        session.query("SELECT 1")
        with pytest.raises(StoreError, match="locked for too long"):
            other.dataset("/in").append(ids(1))
    assert shared.datasets() == []


def test_appends_builds_compaction_and_gc_all_at_once(shared, catalog):
    shared.dataset("/in").append(ids(0))
    done = threading.Event()

    def append():
        try:
            for number in range(1, 25):
                shared.dataset("/in").append(ids(number))
        finally:
            done.set()

    def repeatedly(work):
        def loop():
            with Store.open(shared.location, catalog) as store:
                while not done.is_set():
                    with suppress(ConflictError):
                        work(store)

        return loop

    def read(store):
        seen = ids_in(store.dataset("/in"))
        assert seen == list(range(len(seen)))

    def rebuild(store):
        build(store, two_copies, snapshot=True)

    chores = [lambda s: build(s, two_copies), lambda s: s.dataset("/in").compact(), lambda s: s.gc(NOW)]
    in_threads(append, *map(repeatedly, [*chores, *chores, read, rebuild]))
    build(shared, two_copies)
    shared.check()
    assert ids_in(shared.dataset("/out")) == ids_in(shared.dataset("/out2")) == list(range(25))


@pytest.mark.parametrize("moment", ["before the server has the commit", "after it has made it durable"])
def test_a_restart_in_mid_commit_neither_loses_nor_doubles_a_row(shared, postgres, catalog, moment):
    shared.dataset("/in").append(ids(1))
    build(shared, two_copies)
    shared.dataset("/in").append(ids(2))
    lands = moment.startswith("after")
    with Relay(postgres.port) as relay:
        restarts = crash_at_commit(relay, postgres.restart, lands=lands)
        with Store.open(shared.location, catalog.replace(postgres.url(), postgres.url(relay.port))) as store:
            if lands:
                build(store, two_copies)
            else:
                with pytest.raises(StoreError, match="Cannot use the catalog"):
                    build(store, two_copies)
        restarts[0].join()
    assert ids_in(shared.dataset("/out")) == ids_in(shared.dataset("/out2")) == ([1, 2] if lands else [1])
    shared.gc(NOW)
    build(shared, two_copies)
    assert ids_in(shared.dataset("/out")) == ids_in(shared.dataset("/out2")) == [1, 2]
    shared.check()


def crash_at_commit(relay, restart, *, lands):
    """Restart the server around the COMMIT of the next job."""
    restarts, stage = [], ["idle"]

    def crash():
        stage[0] = "over"
        restarts.append(threading.Thread(target=restart))
        restarts[0].start()
        return False

    def request(data):
        if stage == ["idle"] and b"INSERT INTO jobs" in data:
            stage[0] = "writing"
        if stage == ["writing"] and b"COMMIT\0" in data:
            stage[0] = "committing"
            return lands or crash()
        return True

    relay.on_request = request
    relay.on_reply = lambda _: stage != ["committing"] or crash()
    return restarts


def test_a_commit_whose_fate_cannot_be_learned_keeps_its_files(shared, postgres, catalog, monkeypatch):
    monkeypatch.setattr("lowlevel.store.catalog.postgres.RECONNECT_SECONDS", 0.2)
    shared.dataset("/in").append(ids(1))
    with Relay(postgres.port) as relay:
        crash_at_commit(relay, lambda: setattr(relay, "is_away", True), lands=True)
        url = catalog.replace(postgres.url(), postgres.url(relay.port))
        with Store.open(shared.location, url) as store, pytest.raises(CommitUnknownError):
            build(store, copier())
    shared.gc(NOW)
    assert [job.status.name for job in build(shared, copier())] == ["SKIPPED"]
    assert ids_in(shared.dataset("/out")) == [1]


def test_a_job_outlives_a_restart_and_gc_then_spares_it(shared, postgres, catalog):
    @compute
    def slow(data: In, out: Out):
        out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
        holder = shared.database.holder()
        postgres.restart()
        with Store.open(shared.location, catalog) as other:
            servers.wait_until(lambda: other.database.is_alive(holder), "the job to show that it lives")
            assert other.gc(NOW).files == 0

    shared.dataset("/in").append(ids(1))
    build(shared, slow)
    assert ids_in(shared.dataset("/out")) == [1]


def test_a_writer_that_gc_took_for_dead_cannot_commit(shared, postgres, catalog):
    with Relay(postgres.port) as relay:
        cut_off = Store.open(shared.location, catalog.replace(postgres.url(), postgres.url(relay.port)))
        with pytest.raises(ConflictError), cut_off, cut_off.dataset("/in").transaction(TransactionType.APPEND) as txn:
            txn.write_table(ids(1))
            relay.is_away = True
            postgres.restart()
            assert shared.gc(NOW).files == 1
            relay.is_away = False
    assert shared.datasets() == []


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_connections_alone(shared):
    def child():
        shared.dataset("/in").append(ids(2))
        shared.close()

    with shared.dataset("/in").transaction(TransactionType.APPEND) as txn:
        txn.write_table(ids(1))
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        assert shared.gc(NOW).files == 0
    assert ids_in(shared.dataset("/in")) == [1, 2]


def test_racing_creators_end_up_with_one_store(tmp_path, catalog):
    def create_and_append(number):
        try:
            store = Store.create(tmp_path, catalog)
        except LowLevelError:
            store = Store.open(tmp_path, catalog)
        with store:
            store.dataset("/in").append(ids(number))

    in_threads(*(lambda number=number: create_and_append(number) for number in range(4)))
    with Store.open(tmp_path, catalog) as store:
        assert ids_in(store.dataset("/in")) == [0, 1, 2, 3]


def test_a_catalog_serves_only_its_own_data(shared, catalog, postgres, tmp_path, monkeypatch):
    with pytest.raises(InvalidValueError, match="already holds another store"):
        Store.create(tmp_path / "second", catalog)
    with pytest.raises(StoreError, match="holds no store"):
        Store.open(shared.location, postgres.new_catalog())
    Store.create(tmp_path / "third", other := postgres.new_catalog()).close()
    with pytest.raises(StoreError, match="belongs to another store"):
        Store.open(shared.location, other)
    monkeypatch.delenv("LOWLEVEL_CATALOG", raising=False)
    with pytest.raises(SetupError, match="catalog in PostgreSQL"):
        Store.open(shared.location)
    monkeypatch.setenv("LOWLEVEL_CATALOG", catalog)
    with Store.open(shared.location) as store:
        assert store.datasets() == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://lowlevel:hunter2@{server}/postgres",
        "postgresql://lowlevel@{server}/postgres?password=hunter2",
        "postgresql://lowlevel:hunter2@127.0.0.1:1/postgres",
        "postgresql://lowlevel:x@hunter2@{server}/postgres",
        "postgresql://lowlevel:hunter2/x@{server}/postgres",
        "postgresql://lowlevel:hunter2%zz@{server}/postgres",
        "postgresql://lowlevel:hunter2@{server}/postgres?schema=No",
        "mysql://lowlevel:hunter2@{server}/postgres",
    ],
)
def test_no_error_shows_a_password(tmp_path, postgres, url):
    with pytest.raises(LowLevelError) as caught:
        Store.create(tmp_path, url.format(server=f"{servers.HOST}:{postgres.port}"))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_each_transaction_finds_its_tables_whatever_the_session_says(shared):
    shared.dataset("/in").append(ids(1))
    with shared.database.writing() as session:
        session.execute("SET search_path = public")
        session.execute("SET synchronous_commit = off")
    shared.dataset("/in").append(ids(2))
    assert ids_in(shared.dataset("/in")) == [1, 2]
    with shared.database.writing() as session:
        assert session.query("SHOW synchronous_commit") == [("on",)]


def test_a_schema_that_the_user_may_not_use_is_refused(shared, postgres, tmp_path):
    with shared.database.writing() as session:
        session.execute("CREATE SCHEMA closed")
        session.execute(f"CREATE USER outsider PASSWORD '{servers.PASSWORD}'")
    with pytest.raises(StoreError, match="no right to use its schema"):
        Store.create(tmp_path / "closed", f"{postgres.url().replace('lowlevel', 'outsider')}&schema=closed")


@pytest.mark.parametrize(("given", "milliseconds"), [("", 60_000), ("&tcp_user_timeout=5000", 5_000)])
def test_both_ends_give_up_on_a_silent_network(shared, catalog, given, milliseconds):
    with Store.open(shared.location, catalog + given) as store, store.database.reading() as session:
        session.query("SELECT 1")
        with socket.socket(fileno=os.dup(session.connection.raw.fileno())) as ours:
            assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == milliseconds
        assert session.query("SHOW tcp_user_timeout") == [("60000",)]
