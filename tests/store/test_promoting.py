"""Promoting a branch, undoing that, and deleting a branch everywhere."""

from datetime import timedelta

import pytest

from lowlevel import (
    ConflictError,
    ContractError,
    IncrementalOptions,
    InvalidValueError,
    Listener,
    NotFoundError,
    Store,
    SweptError,
    build,
)
from tests.store.chain import assert_incremental, assert_recomputed, chain, heads
from tests.support import copier, delete, ids, ids_in, types_told

CHANGED = chain(semantic_version=2)
KEEPS = [IncrementalOptions.ALLOW_RETENTION]


@pytest.fixture
def raw(store):
    store.dataset("/other").append(ids(100))
    store.dataset("/in").append(ids(1))
    build(store, chain())
    return store.dataset("/in")


def on_master(store):
    return {path: head for (path, branch), head in heads(store).items() if branch == "master"}


def refused(store, *reasons):
    before = heads(store)
    with pytest.raises(ContractError) as refusal:
        store.promote("dev")
    assert heads(store) == before
    assert all(reason in str(refusal.value) for reason in reasons), refusal.value


def test_nothing_is_computed_again_and_the_next_build_is_incremental(store, raw):
    pipeline = [*CHANGED, copier("/next", "/new")]
    build(store, pipeline, branch="dev")
    before = heads(store)
    planned = store.promote("dev", dry_run=True)
    assert heads(store) == before
    assert store.promote("dev") == planned

    assert [move.after.dataset for move in planned.moves] == ["/all", "/next"]
    assert ([head.dataset for head in planned.created], planned.unchanged) == (["/new"], ("/out", "/out2"))
    assert planned.new_view_for == store.promote("dev").moves == ()
    store.delete_branch("dev")
    store.gc(timedelta(0))
    assert not types_told(build(store, pipeline))
    raw.append(ids(2))
    assert_incremental(build(store, pipeline))
    assert_recomputed(store)


def test_data_that_was_put_on_the_branch_comes_along_and_the_branch_can_go_on(store, raw):
    for number in (2, 3):
        store.dataset("/in", "dev").append(ids(number))
        assert_incremental(build(store, chain(), branch="dev"))
        store.promote("dev")
    assert ids_in(raw) == [1, 2, 3] and not types_told(build(store, chain()))
    assert_recomputed(store)


def test_master_may_have_been_built_meanwhile_once_the_branch_has_caught_up(store, raw):
    build(store, CHANGED, branch="dev")
    raw.append(ids(2))
    build(store, chain())
    refused(store, "/next: master has processed more of /out", "/all: ")
    build(store, CHANGED, branch="dev")
    raw.append(ids(3))
    assert store.promote("dev").new_view_for == ()
    assert_incremental(build(store, CHANGED))
    assert_recomputed(store)


def test_a_branch_that_stopped_within_a_backlog_has_not_caught_up(store, raw):
    pipeline = copier(target="/limited", limit=1)
    build(store, pipeline)
    for number in (2, 3):
        raw.append(ids(number))
    listener = Listener()
    listener.job_finished = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        build(store, pipeline, branch="dev", listener=listener)
    build(store, pipeline)
    refused(store, "/limited: master has processed more of /in")


@pytest.mark.parametrize("write", [lambda raw: raw.append(ids(3)), lambda raw: delete(raw, *raw.files())])
def test_a_write_to_master_is_not_lost_without_force(store, raw, write):
    raw.create_branch("dev").append(ids(2))
    lost = write(raw)
    refused(store, f"/in: master's transaction {lost.id} was not made by a build")
    store.promote("dev", force=True)
    assert ids_in(raw) == [1, 2]
    store.undo_promotion("dev")
    assert raw.head() == lost


def test_a_batch_that_master_undid_does_not_come_back(store, raw):
    good = raw.head()
    raw.append(ids(-1))
    build(store, chain())
    raw.create_branch("dev").append(ids(2))
    raw.rollback(good.id, downstream=True)
    refused(store, "/in: master has rolled back")


def test_neither_do_its_results(store, raw):
    good = raw.head()
    raw.append(ids(-1))
    build(store, CHANGED, branch="dev")
    raw.rollback(good.id, downstream=True)
    refused(store, "/out: it was built from a version of /in that master would not have")
    build(store, CHANGED, branch="dev")
    store.promote("dev")
    assert_recomputed(store)


def test_what_was_built_from_another_fallback_waits_for_that_branch(store, raw):
    raw.create_branch("staging").append(ids(2))
    build(store, chain(), branch="dev", fallback=["staging", "master"])
    refused(store, "/out2: it was built from a version of /in")
    store.promote("staging")
    store.promote("dev")
    assert not types_told(build(store, chain()))


def test_results_of_files_that_expired_before_the_branch_saw_them_are_not_lost(store):
    raw, archive = store.dataset("/in"), copier(options=KEEPS)

    def ingest(number, *branches):
        raw.append(ids(number))
        for branch in branches:
            build(store, archive, branch=branch)
        raw.retain(transactions=0, ignore=[] if "dev" in branches else ["/out"])

    ingest(1, "master", "dev")
    ingest(2, "master", "dev")
    assert store.promote("dev", dry_run=True).moves
    ingest(3, "master")
    ingest(4, "master", "dev")
    refused(store, "/out: only master has the results of 1 deleted file of /in")


def test_a_fix_that_master_was_rebuilt_with_is_not_lost(store, raw):
    build(store, CHANGED, branch="dev")
    build(store, chain(semantic_version=3))
    refused(store, "/next: master has since been built with other code")


def test_a_transforms_outputs_are_promoted_together(store, raw):
    raw.append(ids(2))
    build(store, chain()[0], branch="dev")
    store.dataset("/out2").delete_branch("dev")
    refused(store, "/out: /out2, which the same transform writes")


def test_a_consumer_that_the_branch_did_not_build_is_named(store, raw):
    build(store, CHANGED, branch="dev", targets=["/next"])
    assert [each.outputs for each in store.promote("dev").new_view_for] == [("/all",)]


def test_a_consumer_does_not_lose_its_baseline_to_a_branch_that_built_the_same(store, raw):
    raw.append(ids(2))
    build(store, chain(), branch="dev", targets=["/next"])
    build(store, chain())
    refused(store, "/next: /all would lose the baseline")
    build(store, chain(), branch="dev")
    assert store.promote("dev").new_view_for == ()
    assert not types_told(build(store, chain()))


def test_a_job_that_runs_on_master_meanwhile_commits_nothing(store, raw):
    raw.append(ids(2))
    build(store, chain(), branch="dev")
    listener = Listener()
    listener.job_started = lambda _: store.promote("dev")
    with pytest.raises(ConflictError):
        build(store, chain(), listener=listener)
    assert_recomputed(store)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_promotion_is_undone_with_what_was_built_since(store, raw, is_deleted):
    before, pipeline = on_master(store), [*CHANGED, copier("/next", "/new")]
    build(store, pipeline, branch="dev", targets=["/new"])
    store.promote("dev")
    if is_deleted:
        store.delete_branch("dev")
    raw.append(ids(2))
    build(store, pipeline)
    store.gc()

    planned = store.undo_promotion("dev", dry_run=True)
    assert store.undo_promotion("dev") == planned

    assert planned.removed == ("/new",) and store.dataset("/new").branches() == ["dev"]
    assert all(on_master(store)[path] == before[path] for path in ("/next", "/all"))
    assert_incremental(build(store, chain()))
    assert_recomputed(store)
    with pytest.raises(NotFoundError, match="no promotion"):
        store.undo_promotion("dev")


def test_undoing_is_refused_over_a_later_write_or_after_gc(store, raw):
    raw.create_branch("dev").snapshot(ids(2))
    store.promote("dev")
    raw.append(ids(3))
    with pytest.raises(ContractError, match="/in: transaction"):
        store.undo_promotion("dev")
    store.gc(timedelta(0))
    with pytest.raises(SweptError):
        store.undo_promotion("dev", force=True)
    assert ids_in(raw) == [2, 3]


@pytest.mark.sqlite
def test_a_copy_of_the_store_can_undo_it_and_an_undone_branch_can_be_promoted_again(store, raw, tmp_path):
    before = on_master(store)
    build(store, CHANGED, branch="dev")
    store.promote("dev")
    store.copy_to(tmp_path / "copy")
    with Store.open(tmp_path / "copy") as copy:
        copy.undo_promotion("dev")
        assert on_master(copy) == before
        copy.promote("dev")
        assert heads(copy) == heads(store)


def test_a_branch_is_deleted_everywhere_with_the_datasets_that_only_it_had(store, raw):
    before = heads(store)
    build(store, [*CHANGED, copier("/next", "/new")], branch="dev")
    planned = store.delete_branch("dev", dry_run=True)
    assert store.delete_branch("dev") == planned
    assert (len(planned.datasets), planned.removed) == (5, ("/new",))
    assert heads(store) == before and "/new" not in store.datasets()
    assert (store.gc().files, store.gc(timedelta(0)).files) == (0, 3)
    store.check()
    store.dataset("/new").append(ids(7))
    assert ids_in(store.dataset("/new")) == [7]


@pytest.mark.parametrize("call", [Store.promote, Store.delete_branch])
def test_master_and_a_misspelt_branch_are_refused(store, raw, call):
    raw.create_branch("feature")
    with pytest.raises(InvalidValueError, match="master cannot be"):
        call(store, "master")
    with pytest.raises(NotFoundError, match="Did you mean 'feature'"):
        call(store, "featur")
