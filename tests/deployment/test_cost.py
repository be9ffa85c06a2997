"""An increment costs the same however long the history is. docs/deployment.md gives these counts."""

import re
import secrets

from attrs import evolve

from lowlevel import Store, TransactionType, WriteMode, build, compute
from lowlevel.store.catalog import commits
from lowlevel.store.records import Blob, StagedFile
from tests.deployment import servers
from tests.support import In, Out, copier, ids, put

ROUND_TRIPS = 12
REQUESTS = {"HEAD": 1, "GET": 1, "PUT": 1}
ROWS_READ = """
    SELECT SUM(pg_stat_get_tuples_returned(c.oid)) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = current_schema()"""


def grow(store, path, length):
    """Lengthen a history in the catalog alone. Its files are not in the bucket, so opening one would fail."""
    dataset = store.dataset(path)
    draft, table = commits.Draft(path, "master", TransactionType.APPEND), dataset.head().table
    names = [secrets.token_hex(8) for _ in range(length - len(dataset.log()))]
    drafts = [evolve(draft, added=(StagedFile(name, Blob(name, 1, "", 1), table),)) for name in names]
    for start in range(0, len(drafts), 100):
        with store.database.writing() as session:
            session.lock([path])
            commits.apply(session, drafts[start : start + 100], None, "grown")


@compute
def catch_up(data: In, out: Out):
    out.get_dataframe_writer(ids()).write(WriteMode.UPDATE)


def rows_read_so_far(store):
    """A server process reports its counts when it ends."""
    store.close()

    def is_alone():
        with store.database.reading() as session:
            return session.query("SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = 'watched'") == [(0,)]

    servers.wait_until(is_alone, "the store's connections to end")
    with store.database.reading() as session:
        return session.query(ROWS_READ)[0][0]


def test_an_increment_costs_the_same_at_100_and_at_10_000_transactions(s3, catalog, postgres, relay):
    location, options = s3.new_location(), {"endpoint": relay.endpoint}
    unlogged = Store.create(location, f"{catalog}&application_name=watched", options=options)
    logged = Store.open(location, f"{catalog}&application_name=watched&options=-clog_statement%3Dall", options=options)
    observer = Store.open(location, catalog)

    def increment():
        unlogged.dataset("/in").append(ids(1))
        relay.sent.clear()
        start = postgres.server.log.stat().st_size
        [job] = build(logged, copier())
        assert (job.inputs[0].type.name, job.outputs[0].rows) == ("APPENDED", 1)
        said = postgres.server.log.read_bytes()[start:]
        return len(re.findall(rb"^watched\|LOG:  (?:statement|execute)", said, re.MULTILINE)), relay.requests()

    def rows_read():
        unlogged.close()
        logged.close()
        return rows_read_so_far(observer)

    for path in ("/in", "/out"):
        unlogged.dataset(path).append(ids(0))
    for length in (100, 10_000):
        for path in ("/in", "/out"):
            grow(unlogged, path, length)
        build(unlogged, catch_up)
        # Once on whatever statistics the planner has, and once on fresh ones.
        for _ in range(2):
            before = rows_read()
            increment()  # This one also connects.
            assert increment() == (ROUND_TRIPS, REQUESTS)
            assert rows_read() - before < 2_000
            with observer.database.writing() as session:
                session.execute("ANALYZE transactions, files, blobs, lines, removals")


def test_a_replacement_reads_few_rows_after_many_of_its_path_and_with_many_branches(catalog, tmp_path):
    store = Store.create(tmp_path, f"{catalog}&application_name=watched")
    observer, data = Store.open(tmp_path, catalog), store.dataset("/in")
    draft = commits.Draft("/in", "master", TransactionType.UPDATE)
    drafts = [evolve(draft, added=(StagedFile("path", Blob(str(number), 1, "")),)) for number in range(500)]
    with store.database.writing() as session:
        commits.apply(session, [*drafts, *(evolve(draft, branch=str(number)) for number in range(200))], None, "grown")
    for _ in range(2):
        store.close()
        before = rows_read_so_far(observer)
        put(data, {"path": b"new", "a": b"", "z": b""})
        store.close()
        assert rows_read_so_far(observer) - before < 100
        with observer.database.writing() as session:
            session.execute("ANALYZE transactions, files, branches, lines, removals")
