"""What the catalog's work grows with, counted in steps of SQLite's virtual machine."""

import itertools
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import timedelta

import pytest

from lowlevel import IncrementalOptions, Store, build, plan
from tests.support import copier, delete, ids, ids_in, put, replace

pytestmark = pytest.mark.sqlite


class Meter:
    def __init__(self):
        self.steps, self.writes, self.is_writing = Counter(), 0, False

    def step(self):
        self.steps[self.writes if self.is_writing else 0] += 1

    def statement(self, sql):
        if sql.startswith(("BEGIN", "COMMIT", "ROLLBACK")):
            self.is_writing = sql == "BEGIN IMMEDIATE"
            self.writes += self.is_writing

    def total(self, work):
        self.steps.clear()
        work()
        return self.steps.total()

    def longest_lock(self, work):
        self.total(work)
        return max(steps for write, steps in self.steps.items() if write)


@pytest.fixture
def meter(monkeypatch):
    meter, connect = Meter(), sqlite3.connect

    def counting_connect(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.set_progress_handler(meter.step, 1)
        connection.set_trace_callback(meter.statement)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting_connect)
    return meter


@pytest.fixture
def data(meter, tmp_path):
    with closing(Store.create(tmp_path)) as store:
        yield store.dataset("/in")


def plain(names):
    return dict.fromkeys(map(str, names), b"x")


def gc(data):
    return data.store.gc(timedelta(0))


def test_gc_and_check_do_not_cost_branches_times_files(data, meter):
    put(data, plain(range(400)))
    works = (lambda: gc(data), data.store.check)
    before = [meter.total(work) for work in works]
    for number in range(20):
        put(data.store.dataset("/in", f"branch{number}"), plain(["own", number]))
        put(data, plain([f"later{number}"]))
    assert all(meter.total(work) < 1.5 * steps for work, steps in zip(works, before, strict=True))


def test_neither_do_the_rows_that_gc_keeps_for_a_consumer(data, meter):
    put(data, {str(number): ids(number) for number in range(100)})
    build(data.store, copier(options=[IncrementalOptions.TRACK_REMOVED_ROWS]))
    delete(data, *data.files())
    before = meter.total(lambda: gc(data))
    for number in range(10):
        data.store.dataset("/in", f"branch{number}").append(ids(number))
    assert meter.total(lambda: gc(data)) < 1.5 * before
    assert list(gc(data).spared.values()) == [100]


@pytest.mark.parametrize("upkeep", ["gc", "retain", "check"])
def test_upkeep_holds_the_write_lock_no_longer_for_more_files(data, meter, monkeypatch, upkeep):
    for module in ("garbage", "sweeping"):
        monkeypatch.setattr(f"lowlevel.store.upkeep.{module}.FILES_IN_A_COMMIT", 10)

    def longest_with(dataset, files):
        put(dataset, plain(["oldest"]))
        put(dataset, plain(range(files)))
        put(dataset, plain(range(files)))
        works = {"gc": lambda: gc(data), "retain": lambda: dataset.retain(transactions=2), "check": data.store.check}
        return meter.longest_lock(works[upkeep])

    few = longest_with(data, 20)
    assert longest_with(data.store.dataset("/large"), 200) < 1.2 * few


@pytest.mark.parametrize("upkeep", ["retain", "compact", "prune_runs"])
def test_nor_for_more_that_it_has_to_change(data, meter, monkeypatch, upkeep):
    limits = ("upkeep.retention.FILES_IN_A_DELETE", "upkeep.compaction.FILES_IN_A_BLOB", "runs.RUNS_IN_A_COMMIT")
    for limit in limits:
        monkeypatch.setattr(f"lowlevel.store.{limit}", 5)

    def longest_with(dataset, appends):
        job = copier(dataset.path, f"{dataset.path}-out", options=[IncrementalOptions.ALLOW_RETENTION])
        for number in range(appends):
            dataset.append(ids(number))
            build(data.store, job)
        work, expected = {
            "retain": (lambda: len(dataset.retain(transactions=1).deleted), appends - 1),
            "compact": (lambda: dataset.compact().merged, appends),
            "prune_runs": (lambda: data.store.prune_runs(timedelta(0)), appends),
        }[upkeep]
        done = []
        longest = meter.longest_lock(lambda: done.append(work()))
        assert done == [expected]
        assert ids_in(dataset) == list(range(appends))[-1 if upkeep == "retain" else 0 :]
        assert not build(data.store, job).failed
        assert ids_in(data.store.dataset(f"{dataset.path}-out")) == list(range(appends))
        return longest

    few = longest_with(data, 10)
    assert longest_with(data.store.dataset("/large"), 40) < 1.5 * few


def test_an_append_costs_the_same_with_many_branches(data, meter):
    data.append(ids(1))
    before = meter.total(lambda: data.append(ids(1)))
    for number in range(50):
        data.create_branch(f"branch{number}")
    assert meter.total(lambda: data.append(ids(1))) <= before + 10


def test_a_replacement_costs_the_same_after_many_of_its_path(data, meter):
    costs = [meter.total(lambda: put(data, plain(["path"]))) for _ in range(60)]
    assert costs[-1] <= costs[2] + 10


def test_replacing_and_reading_rows_cost_the_same_after_many_replacements(data, meter):
    data.append(ids(*range(100)))
    costs = [meter.total(lambda n=n: (replace(data, ids(), ids(n)), data.read())) for n in range(60)]
    assert costs[-1] <= costs[2] + 10


def test_the_catalog_grows_evenly_with_rollbacks(data, tmp_path):
    def catalog_rows_after(numbers):
        for number in numbers:
            kept = data.append(ids(number))
            data.append(ids(-1))
            data.rollback(kept.id)
        with closing(sqlite3.connect(tmp_path / "catalog.sqlite")) as connection:
            tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return sum(connection.execute(f"SELECT COUNT(*) FROM {name}").fetchone()[0] for (name,) in tables)

    counts = [catalog_rows_after(range(start, start + 10)) for start in (0, 10, 20)]
    assert len({later - earlier for earlier, later in itertools.pairwise(counts)}) == 1
    assert ids_in(data) == list(range(30))


def test_listing_a_view_does_not_cost_rollbacks_times_deleted_files(data, meter):
    put(data, plain(range(300)))
    delete(data, *data.files())
    before = meter.total(data.files)
    for number in range(30):
        data.rollback(put(data, plain(["undone"])).parent)
        put(data, plain([f"kept{number}"]))
    assert meter.total(data.files) < 2 * before


def test_a_limited_job_costs_the_same_with_a_long_backlog(data, meter):
    def cost_of_one(waiting):
        for _ in range(waiting):
            data.append(ids(1))
        return meter.total(lambda: plan(data.store, copier(limit=1)))

    data.append(ids(1))
    build(data.store, copier(limit=1))
    short = cost_of_one(40)
    assert cost_of_one(100) <= short + 10
