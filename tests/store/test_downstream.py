"""A rollback that takes along all that was built from what it undoes."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest

from lowlevel import ConflictError, ContractError, IncrementalOptions, Listener, build
from tests.store.chain import assert_incremental, assert_recomputed, chain, heads
from tests.support import copier, ids, ids_in, replace, types_told

KEEPS = [IncrementalOptions.ALLOW_RETENTION]


@pytest.fixture
def raw(store):
    store.dataset("/other").append(ids(100))
    store.dataset("/in").append(ids(1))
    return store.dataset("/in")


def add_and_build(raw, number, pipeline):
    added = raw.append(ids(number))
    build(raw.store, pipeline, branch=raw.branch)
    return added


def test_one_rollback_undoes_a_batch_everywhere_and_the_next_build_is_incremental(store, raw):
    pipeline = [*chain(), copier("/other", "/aside")]
    good = add_and_build(raw, 2, pipeline)
    clean = heads(store)
    add_and_build(raw, -1, pipeline)
    store.dataset("/other").append(ids(101))
    add_and_build(raw, -2, pipeline)
    dirty = heads(store)

    planned = raw.rollback(good.id, downstream=True, dry_run=True)
    assert heads(store) == dirty
    assert raw.rollback(good.id, downstream=True) == planned

    assert [move.after.dataset for move in planned.moves] == ["/in", "/all", "/next", "/out", "/out2"]
    assert planned.new_view_for == planned.left_behind == planned.not_undone == ()
    assert heads(store) == clean | {key: dirty[key] for key in dirty if key[0] in ("/other", "/aside")}
    raw.append(ids(3))
    assert_incremental(build(store, pipeline))
    assert_recomputed(store)


def test_it_can_be_undone_with_one_more(store, raw):
    good, bad = add_and_build(raw, 2, chain()), add_and_build(raw, 3, chain())
    raw.rollback(good.id, downstream=True)
    add_and_build(raw, 4, chain())
    raw.rollback(bad.id, downstream=True)
    assert_incremental(build(store, chain()))
    assert ids_in(raw) == [1, 2, 3]
    assert_recomputed(store)


def test_it_finishes_rollbacks_that_were_made_one_by_one(store, raw):
    good = add_and_build(raw, 2, chain())
    clean = heads(store)
    add_and_build(raw, -1, chain())
    raw.rollback(good.id)
    store.dataset("/out").rollback(clean["/out", "master"], together=True)
    raw.rollback(good.id, downstream=True)
    assert heads(store) == clean


def test_an_outputs_siblings_go_with_it(store, raw):
    build(store, chain())
    clean = heads(store)
    last = add_and_build(raw, 2, chain())
    store.dataset("/out").rollback(clean["/out", "master"], downstream=True)
    assert heads(store) == clean | {("/in", "master"): last.id}


def test_a_limited_job_goes_back_to_before_it_pinned_the_batch(store, raw):
    pipeline = [copier(limit=1), copier("/out", "/next")]
    build(store, pipeline)
    good = raw.append(ids(2))
    add_and_build(raw, -1, pipeline)
    raw.rollback(good.id, downstream=True)
    assert ids_in(store.dataset("/next")) == [1]
    assert_incremental(build(store, pipeline))
    assert ids_in(store.dataset("/next")) == [1, 2]


def test_replaced_rows_come_back(store, raw):
    good = add_and_build(raw, 2, chain())
    replace(raw, ids(), ids(1))
    build(store, chain())
    store.gc()
    raw.rollback(good.id, downstream=True)
    assert ids_in(store.dataset("/next")) == [1, 2]
    assert build(store, chain()).skipped


def test_only_its_own_branch_moves_and_other_readers_are_named(store, raw):
    good = add_and_build(raw, 2, copier())
    raw.append(ids(-1))
    build(store, copier(), branch="dev")
    build(store, copier())
    outcome = raw.rollback(good.id, downstream=True)
    assert [each.branch for each in outcome.new_view_for] == ["dev"]
    assert (ids_in(store.dataset("/out")), ids_in(store.dataset("/out", "dev"))) == ([1, 2], [-1, 1, 2])


def test_on_a_branch_it_forks_what_would_have_been_inherited(store, raw):
    good = add_and_build(raw, 2, chain())
    add_and_build(raw, -1, chain())
    master = heads(store)
    dev = raw.create_branch("dev")
    dev.rollback(good.id, downstream=True)
    assert master.items() <= heads(store).items()
    dev.append(ids(3))
    assert_incremental(build(store, chain(), branch="dev"))
    assert_recomputed(store, "dev")


def test_on_a_branch_it_leaves_what_master_built_from_its_own_transactions(store, raw):
    first = add_and_build(raw, 2, chain())
    dev = raw.create_branch("dev")
    dev.append(ids(3))
    add_and_build(raw, 4, chain())
    assert [move.after for move in dev.rollback(first.id, downstream=True).moves] == [first]


@pytest.mark.parametrize("cause", ["never built before", "swept"])
def test_a_dataset_with_nothing_to_go_back_to_is_named(store, raw, cause):
    good = raw.head()
    if cause == "swept":
        build(store, copier())
    raw.append(ids(-1))
    build(store, copier(), snapshot=True)
    store.gc(timedelta(0))
    outcome = raw.rollback(good.id, downstream=True)
    assert outcome.not_undone == ("/out",) and len(outcome.moves) == len(outcome.new_view_for) == 1
    assert types_told(build(store, copier())) == {"/out": ["NEW_VIEW"]}
    assert ids_in(store.dataset("/out")) == [1]


@pytest.mark.parametrize("always_run", [False, True])
def test_it_does_not_undo_what_no_build_can_make_again(store, raw, always_run):
    good = add_and_build(raw, 2, copier(always_run=always_run))
    add_and_build(raw, -1, copier(always_run=always_run))
    if not always_run:
        store.dataset("/out").append(ids(50))
    before = heads(store)
    with pytest.raises(ContractError, match="/out: transaction"):
        raw.rollback(good.id, downstream=True)
    assert heads(store) == before
    raw.rollback(good.id, downstream=True, force=True)
    assert ids_in(store.dataset("/out")) == [1, 2]


def test_retention_after_the_batch_is_undone_with_it(store, raw):
    good = add_and_build(raw, 2, copier(options=KEEPS))
    add_and_build(raw, -1, copier(options=KEEPS))
    raw.retain(transactions=0)
    build(store, copier(options=KEEPS))
    raw.rollback(good.id, downstream=True)
    assert ids_in(raw) == ids_in(store.dataset("/out")) == [1, 2]


def test_it_keeps_the_results_of_another_inputs_expired_files(store, raw):
    pipeline = chain(union_options=KEEPS)
    good = add_and_build(raw, 2, pipeline)
    store.dataset("/other").append(ids(101))
    add_and_build(raw, -1, pipeline)
    store.dataset("/other").retain(transactions=0)
    with pytest.raises(ContractError, match="from /all the results of 1 file that /other no longer has"):
        raw.rollback(good.id, downstream=True)


def test_a_job_that_is_reading_the_batch_does_not_commit_it_afterwards(store, raw):
    good = add_and_build(raw, 2, copier())
    raw.append(ids(-1))
    listener = Listener()
    listener.job_started = lambda _: raw.rollback(good.id, downstream=True)
    with pytest.raises(ConflictError, match="undone while the job read it"):
        build(store, copier(), listener=listener)
    assert ids_in(store.dataset("/out")) == [1, 2]


def test_a_job_commits_if_only_a_later_transaction_was_undone(store, raw):
    listener = Listener()
    listener.job_started = lambda _: raw.rollback(raw.append(ids(-1)).parent, downstream=True)
    build(store, copier(), listener=listener)
    assert ids_in(store.dataset("/out")) == [1]


def test_no_build_that_runs_meanwhile_keeps_the_batch_or_starts_over(store, raw):
    pipeline, stop = chain(), Event()
    build(store, pipeline)

    def keep_building():
        jobs = []
        while not stop.is_set():
            jobs += build(store, pipeline, raise_errors=False).jobs
        return jobs

    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(keep_building)
        try:
            for number in range(2, 12):
                good = raw.append(ids(number))
                raw.append(ids(-number))
                stop.wait(number / 200)
                raw.rollback(good.id, downstream=True)
                assert all(ids_in(store.dataset(path))[0] > 0 for path in store.datasets())
        finally:
            stop.set()
    jobs = [*building.result(), *build(store, pipeline).jobs]
    assert all(job.error is None or isinstance(job.error, ConflictError) for job in jobs)
    assert {each.type.name for job in jobs for each in job.inputs} <= {"APPENDED", "UNCHANGED"}
    assert_recomputed(store)
