import multiprocessing
from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import (
    ConflictError,
    ModificationType,
    ReadRange,
    Store,
    TransactionType,
    WriteMode,
    build,
    compute,
)
from lowlevel.store import claims
from lowlevel.store.catalog import blobs
from lowlevel.store.storage import Storage
from tests.faults.crowd import crowd
from tests.faults.processes import PATIENCE_SECONDS, meet, together
from tests.support import In, Out, Out2, copier, ids, ids_in, range_and_mode

NO_GRACE = timedelta(0)


def test_eight_processes_mix_appends_builds_compaction_and_gc(store):
    done = crowd(store, seconds=2, seed=0)
    assert all(done[what] for what in ("appends", "builds", "files merged", "files freed"))


def _append_fifty(location, start):
    dataset = Store.open(location).dataset("/in")
    for number in range(start, start + 50):
        dataset.append(ids(number))


def test_eight_processes_append_to_a_dataset_that_does_not_exist_yet(store):
    together(_append_fifty, [(store.location, start) for start in range(0, 400, 50)])
    assert ids_in(store.dataset("/in")) == list(range(400))
    assert len(store.dataset("/in").log()) == 400


def _copy_twice(wait):
    @compute
    def copy(data: In, out: Out, out2: Out2):
        part, mode = range_and_mode(data)
        for output in (out, out2):
            output.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)
        wait()

    return copy


def _build_in_step(location):
    # As if each had been taken for dead by the other, so that neither waits.
    claims.is_held_by_this_thread = lambda claim: True
    try:
        return build(Store.open(location), _copy_twice(meet)).jobs[0].status.value
    except ConflictError:
        return "conflict"


@pytest.mark.parametrize("has_baseline", [False, True])
def test_of_two_processes_that_run_one_job_without_waiting_one_commits(store, has_baseline):
    store.dataset("/in").append(ids(1))
    if has_baseline:
        build(store, _copy_twice(lambda: None))
    store.dataset("/in").append(ids(2))
    assert sorted(together(_build_in_step, [(store.location,)] * 2)) == ["built", "conflict"]
    assert ids_in(store.dataset("/out")) == ids_in(store.dataset("/out2")) == [1, 2]


@pytest.mark.local_disk
def test_an_append_that_lands_during_a_compaction_is_there_once(store, monkeypatch):
    source = store.dataset("/in")
    source.append(ids(1))
    build(store, copier())
    source.append(ids(2))

    def append_first(*arguments):
        monkeypatch.undo()
        source.append(ids(3))
        return Storage.seal(*arguments)

    monkeypatch.setattr(Storage, "seal", append_first)
    assert source.compact().merged == 2
    store.gc(older_than=NO_GRACE)
    [job] = build(store, copier())
    assert (job.inputs[0].type, job.inputs[0].rows_read) == (ModificationType.APPENDED, 2)
    assert ids_in(source) == ids_in(store.dataset("/out")) == [1, 2, 3]


def _gc(location):
    return Store.open(location).gc(older_than=NO_GRACE).files


def gc_elsewhere(store):
    [freed] = together(_gc, [(store.location,)])
    return freed


def test_gc_spares_an_open_transaction(store):
    with store.dataset("/in").transaction(TransactionType.APPEND) as txn:
        txn.write_table(ids(1))
        assert gc_elsewhere(store) == 0
    assert ids_in(store.dataset("/in")) == [1]


def test_gc_spares_a_replaced_view_until_the_build_that_reads_it_has_ended(store):
    store.dataset("/in").append(ids(1, 2))

    @compute
    def copy(data: In, out: Out, out2: Out2):
        out.get_dataframe_writer(ids(0)).write(WriteMode.SNAPSHOT)
        unread = data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)
        store.dataset("/in").snapshot(ids(3))
        assert gc_elsewhere(store) == 0
        out2.get_dataframe_writer(unread).write(WriteMode.SNAPSHOT)

    build(store, copy)
    assert gc_elsewhere(store) == 1
    assert [ids_in(store.dataset(path)) for path in ("/in", "/out", "/out2")] == [[3], [0], [1, 2]]


@pytest.mark.sqlite
def test_a_forked_child_keeps_its_commits_when_the_parent_closes_the_store(store):
    store.close()  # An open connection here would keep the log alive, and hide a loss.
    [outcome] = together(_fork_and_close, [(store.location,)])
    assert outcome == 0
    assert ids_in(store.dataset("/in")) == [1, 2, 3]


def _fork_and_close(location):
    forking = multiprocessing.get_context("fork")
    has_begun, is_closed = forking.Event(), forking.Event()

    def child():
        dataset = Store.open(location).dataset("/in")
        dataset.append(ids(2))
        has_begun.set()
        is_closed.wait(PATIENCE_SECONDS)
        dataset.append(ids(3))

    process = forking.Process(target=child)
    with Store.open(location) as store:
        store.dataset("/in").append(ids(1))
        process.start()
        has_begun.wait(PATIENCE_SECONDS)
    is_closed.set()
    process.join()
    return process.exitcode


def test_a_reader_that_is_finalised_during_a_commit_leaves_the_commit_whole(store, monkeypatch):
    source = store.dataset("/in")
    source.append(ids(1))

    def batches():
        with source.batches() as reader:
            yield from reader

    abandoned = batches()
    assert isinstance(next(abandoned), pa.RecordBatch)

    def finalise_first(*arguments):
        monkeypatch.undo()
        abandoned.close()
        blobs.add(*arguments)

    monkeypatch.setattr(blobs, "add", finalise_first)
    source.append(ids(2))
    store.check()
    assert ids_in(source) == [1, 2]
