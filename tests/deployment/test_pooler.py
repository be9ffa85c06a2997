"""Behind PgBouncer: session mode works whole, the others are refused, and none leaves anything to the next client."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta

import psycopg
import pytest

from lowlevel import ModificationType, Store, StoreError, TransactionType, build
from tests.deployment import servers
from tests.deployment.pooler import pgbouncer
from tests.support import copier, ids, ids_in, told

NOW = timedelta(0)
REFUSAL = "PgBouncer, in transaction or statement mode.*pool_mode = session"
LEFT_BEHIND = """
    SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT statement FROM pg_cursors WHERE name <> ''
    UNION ALL SELECT 'a lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"""

WRITES_AND_WAITS = """
import sys
from lowlevel import Store, TransactionType

with Store.open(*sys.argv[1:]).dataset("/in").transaction(TransactionType.APPEND) as txn:
    txn.write_file("a", b"a")
    print(flush=True)
    input()
"""


@pytest.fixture
def pool(postgres):
    """Starts a pooler, and gives its URL."""
    with ExitStack() as stack:
        yield lambda **settings: postgres.url(stack.enter_context(pgbouncer(postgres, **settings)))


def through(url, catalog):
    return catalog.replace(servers.postgres().url(), url)


def on_every_server_connection(url, size, sql):
    """Holds them all at once, which also fills the pool. Gives the rows."""
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(url, prepare_threshold=None)) for _ in range(size)]
        return [row for client in clients for row in client.execute(sql).set_result(-1)]


@pytest.mark.parametrize("mode", ["transaction", "statement"])
@pytest.mark.parametrize(("size", "round_robin"), [(1, 0), (1, 1), (2, 0), (2, 1), (5, 0), (5, 1)])
def test_a_pool_that_shares_connections_is_refused_before_anything_is_written(
    pool, postgres, shared, catalog, tmp_path, mode, size, round_robin
):
    url = pool(pool_mode=mode, default_pool_size=size, server_round_robin=round_robin)

    def ask(sql):
        with psycopg.connect(url, autocommit=True) as client:
            return client.execute(sql).fetchall()

    with ThreadPoolExecutor(size) as threads:
        list(threads.map(ask, ["SELECT pg_sleep(0.1)"] * size))
    new = postgres.new_catalog()
    for attempt in (
        lambda: Store.create(tmp_path / "new", through(url, new)),
        lambda: Store.open(shared.location, through(url, catalog)),
        lambda: shared.copy_to(tmp_path / "new", through(url, new)),
    ):
        with pytest.raises(StoreError, match=REFUSAL):
            attempt()
    assert not (tmp_path / "new").exists()
    assert ask(f"SELECT 1 FROM pg_namespace WHERE nspname = '{new.rpartition('=')[2]}'") == []
    assert [ask(LEFT_BEHIND) for _ in range(size)] == [[]] * size


@pytest.mark.parametrize("round_robin", [0, 1])
def test_a_busy_pool_in_transaction_mode_is_refused_every_time(pool, shared, catalog, round_robin):
    url, done = pool(pool_mode="transaction", default_pool_size=3, server_round_robin=round_robin), threading.Event()

    def keep_busy():
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as client:
            while not done.is_set():
                assert client.execute(LEFT_BEHIND).fetchall() == []

    with ThreadPoolExecutor(2) as threads:
        others = [threads.submit(keep_busy) for _ in range(2)]
        try:
            for _ in range(25):
                with pytest.raises(StoreError, match=REFUSAL):
                    Store.open(shared.location, through(url, catalog))
        finally:
            done.set()
    assert [other.exception() for other in others] == [None, None]


def test_two_stores_share_a_pool_in_session_mode_and_leave_nothing_in_it(pool, postgres, tmp_path):
    url = pool(pool_mode="session", default_pool_size=6)
    on_every_server_connection(url, 6, "CREATE TEMPORARY TABLE files (); SELECT 1")
    catalogs = [through(url, postgres.new_catalog()) for _ in range(3)]
    with Store.create(tmp_path / "a", catalogs[0]) as first, Store.create(tmp_path / "b", catalogs[1]) as second:
        for number in range(8):
            for store, start in ((first, 0), (second, 100)):
                store.dataset("/in").append(ids(start + number))
                build(store, copier())
        for store, start in ((first, 0), (second, 100)):
            store.dataset("/out").compact()
            store.gc(NOW)
            store.check()
            assert ids_in(store.dataset("/out")) == list(range(start, start + 8))
        second.close()
        first.copy_to(tmp_path / "c", catalogs[2])
    with Store.open(tmp_path / "c", catalogs[2]) as copy:
        copy.dataset("/in").append(ids(8))
        assert told(build(copy, copier())) is ModificationType.APPENDED
    assert on_every_server_connection(url, 6, LEFT_BEHIND) == []


def test_gc_tells_a_living_writer_from_a_killed_one_in_session_mode(pool, shared, catalog):
    url = pool(pool_mode="session", default_pool_size=2)
    command = [sys.executable, "-c", WRITES_AND_WAITS, shared.location, through(url, catalog)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        assert shared.gc(NOW).files == 0
        writer.kill()
    servers.wait_until(lambda: shared.gc(NOW).files == 1, "the killed writer's file to be freed")
    assert on_every_server_connection(url, 2, LEFT_BEHIND) == []


def test_the_lock_behind_a_pooler_has_no_time_limit_and_does_not_hold_up_vacuum(pool, postgres, shared, catalog):
    url = pool(pool_mode="session", default_pool_size=2)
    on_every_server_connection(url, 2, "SET idle_in_transaction_session_timeout = '1s'; SELECT 1")
    waiting = """
        SELECT backend_xmin, backend_xid FROM pg_stat_activity
        WHERE state = 'idle in transaction' AND state_change < now() - interval '1.5s'"""
    with (
        Store.open(shared.location, through(url, catalog)) as store,
        store.dataset("/in").transaction(TransactionType.APPEND) as txn,
        psycopg.connect(postgres.url(), autocommit=True) as watcher,
    ):
        txn.write_table(ids(1))
        servers.wait_until(lambda: watcher.execute(waiting).fetchall() == [(None, None)], "the limit to pass", 30)
    assert ids_in(shared.dataset("/in")) == [1]


def test_a_pool_too_small_for_one_process_is_named(pool, shared, catalog):
    url = pool(pool_mode="session", default_pool_size=1, query_wait_timeout=1)
    with pytest.raises(StoreError, match="pooler has no free connection"):
        Store.open(shared.location, through(url, catalog))
