"""The builds and the upkeep that are refused, because they would lose or double rows and report success."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    ContractError,
    FoundryInput,
    IncrementalOptions,
    Input,
    JobStatus,
    ReadRange,
    TransformContext,
    TransformTypeError,
    WriteMode,
    build,
    compute,
)
from tests.support import In, Other, Out, Out2, copier, delete, ids, ids_in, put, range_and_mode

SNAPSHOT, UPDATE = WriteMode
UNPROCESSED, PROCESSED, ENTIRE_VIEW = ReadRange
RETENTION = [IncrementalOptions.ALLOW_RETENTION]
ID = ids().schema


def merging(*parts, in_rebuild=False, mode=SNAPSHOT):
    """Foundry's Python idiom: the new rows and the previous ones, whatever the type."""

    @compute
    def merge(data: In, out: Out):
        new = [data.as_arrow().read_for_range(part).select(["id"]) for part in parts]
        old = out.previous(in_rebuild=in_rebuild).as_arrow().read(ID)
        out.get_dataframe_writer(pa.concat_tables([*new, old])).write(mode)

    return merge


REBUILDS = {
    "snapshot": lambda raw: raw.snapshot(ids(1, 2)),
    "new column": lambda raw: raw.append(pa.table({"id": [2], "note": ["new"]})),
    "every file replaced": lambda raw: put(raw, {"a": ids(1, 2)}),
    "emptied": lambda raw: raw.snapshot(ids()),
}


@pytest.mark.parametrize("parts", [[UNPROCESSED], [ENTIRE_VIEW], [UNPROCESSED, PROCESSED]])
@pytest.mark.parametrize("change", REBUILDS)
def test_a_rebuild_that_merges_previous_is_refused(store, change, parts):
    put(store.dataset("/in"), {"a": ids(1)})
    build(store, merging(*parts))
    REBUILDS[change](store.dataset("/in"))
    with pytest.raises(ContractError, match=r"count old rows twice.*in_rebuild=True"):
        build(store, merging(*parts))
    assert ids_in(store.dataset("/out")) == [1]


def test_a_rebuild_may_read_previous_if_it_says_so_or_cannot_double_rows(store):
    raw, out = store.dataset("/in"), store.dataset("/out")
    put(raw, {"a": ids(1), "b": ids(2)})
    build(store, merging(UNPROCESSED))
    with pytest.raises(ContractError, match="count old rows twice"):
        build(store, merging(UNPROCESSED, mode=None), snapshot=True)
    put(raw, {"b": ids(3)})
    build(store, merging(UNPROCESSED))
    assert ids_in(out) == [1, 2, 3]
    raw.snapshot(ids(4))
    build(store, merging(UNPROCESSED, in_rebuild=True))
    assert ids_in(out) == [1, 2, 3, 4]
    assert build(store, merging(UNPROCESSED, mode=UPDATE), snapshot=True).built
    assert build(store, merging(), snapshot=True).built


def test_a_snapshot_input_does_not_hide_a_merge_in_a_rebuild(store):
    @compute(snapshot_inputs=["lookup"])
    def merge(data: In, lookup: Other, out: Out):
        rows = [data.as_arrow().read_for_range(UNPROCESSED), out.previous().as_arrow().read(ID)]
        out.get_dataframe_writer(pa.concat_tables(rows)).write(SNAPSHOT)

    store.dataset("/in").append(ids(1))
    store.dataset("/other").append(ids(9))
    build(store, merge)
    with pytest.raises(ContractError, match="count old rows twice"):
        build(store, merge, snapshot=True)


def test_only_an_outputs_own_previous_excuses_a_missing_mode(store):
    @compute
    def job(data: In, out: Out, out2: Out2):
        new = data.as_arrow().read_for_range(UNPROCESSED)
        out2.get_dataframe_writer(pa.concat_tables([new, out2.previous().as_arrow().read(ID)])).write()
        out.previous().as_files().get_file_system().list_all_files()
        out.get_dataframe_writer(new).write()

    store.dataset("/in").append(ids(1))
    build(store, job)
    store.dataset("/in").append(ids(2))
    with pytest.raises(ContractError, match="/out was written with no mode"):
        build(store, job)


def test_the_note_on_old_code_follows_rows_through_previous(store):
    store.dataset("/in").append(ids(1))
    build(store, copier())
    [merged] = build(store, merging(UNPROCESSED))
    [replaced] = build(store, copier(), snapshot=True)
    assert ["Earlier rows stay" in note for note in merged.notes] == [True]
    assert not replaced.notes


def archived(store, archive, *, builds_after_retention=True):
    """/out holds 1 and 2, of which /in has only 2 left."""
    raw = store.dataset("/in")
    for number in (1, 2):
        put(raw, {str(number): ids(number)})
        build(store, archive)
    raw.retain(transactions=1)
    if builds_after_retention:
        build(store, archive)
    return raw


ACCIDENTS = {
    "new column": lambda store: store.dataset("/in").append(pa.table({"id": [3], "note": ["new"]})),
    "replaced file": lambda store: put(store.dataset("/in"), {"2": ids(3)}),
    "snapshot upstream": lambda store: store.dataset("/in").snapshot(ids(3)),
    "write from outside": lambda store: store.dataset("/out").append(ids()),
}


@pytest.mark.parametrize("builds_after_retention", [True, False])
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_archive_is_rebuilt_only_when_asked(store, accident, builds_after_retention):
    archive = copier(options=RETENTION)
    raw = archived(store, archive, builds_after_retention=builds_after_retention)
    ACCIDENTS[accident](store)
    for branch in ("dev", "master"):
        with pytest.raises(ContractError, match=r"have since been deleted.*--snapshot"):
            build(store, archive, branch=branch, force=True)
    assert ids_in(store.dataset("/out")) == [1, 2]
    build(store, archive, snapshot=True)
    assert ids_in(store.dataset("/out")) == ids_in(raw)
    raw.snapshot(ids(7))
    assert build(store, archive).built


def test_an_archive_stays_protected_through_merges_and_without_its_option(store):
    raw = archived(store, copier(options=RETENTION))
    raw.append(ids(3))
    build(store, merging(UNPROCESSED))
    raw.snapshot(ids(4))
    with pytest.raises(ContractError, match="have since been deleted"):
        build(store, copier())
    assert build(store, copier(semantic_version=2)).built


def as_released(store):
    """Take from the job records what the first release did not write."""
    with closing(sqlite3.connect(Path(store.location, "catalog.sqlite"))) as catalog, catalog:
        catalog.execute("UPDATE jobs SET record = json_remove(record, '$.options', '$.fallback', '$.keeps_deleted')")


@pytest.mark.sqlite
@pytest.mark.parametrize("was_rebuilt", [False, True])
def test_an_archive_from_the_first_release_is_protected_too(store, was_rebuilt):
    archive = copier(options=RETENTION)
    raw = archived(store, archive)
    raw.append(ids(3))
    build(store, archive, snapshot=was_rebuilt)
    as_released(store)
    with pytest.raises(ContractError, match="build it once"):
        raw.retain(transactions=1)
    build(store, archive, force=True)
    raw.snapshot(ids(4))
    if was_rebuilt:
        assert build(store, archive).built
    else:
        with pytest.raises(ContractError, match="have since been deleted"):
            build(store, archive)


@pytest.mark.parametrize("aborts", [False, True])
def test_a_limited_job_must_move_past_its_batch(store, aborts):
    def warm(writes_empty):
        @compute
        def job(data: Annotated[FoundryInput, Input("/in", transaction_limit=1)], out: Out, ctx: TransformContext):
            part, mode = range_and_mode(data)
            kept = [number for number in ids_in(data.as_arrow().read_for_range(part)) if number > 30]
            if kept or writes_empty:
                out.get_dataframe_writer(ids(*kept)).write(mode)
            elif aborts:
                ctx.abort_job()

        return job

    for number in (35, 12, 40):
        store.dataset("/in").append(ids(number))
    with pytest.raises(ContractError, match=r"later transactions of /in wait.*empty frame"):
        build(store, warm(writes_empty=False))
    build(store, warm(writes_empty=True))
    assert ids_in(store.dataset("/out")) == [35, 40]
    store.dataset("/in").append(ids(13))
    assert [job.status for job in build(store, warm(writes_empty=False))] == [JobStatus.ABORTED]


def test_a_transaction_limit_has_a_limit(store):
    with pytest.raises(TransformTypeError, match=r"up to 10\*\*18"):
        Input("/in", transaction_limit=2**63)
    store.dataset("/in").append(ids(1))
    assert build(store, copier(limit=10**18)).built


@pytest.mark.parametrize("options", [[], [IncrementalOptions.ALLOW_USER_DELETES]])
def test_retention_is_refused_for_a_consumer_that_would_shrink(store, options):
    raw = store.dataset("/in")
    for number in (1, 2):
        put(raw, {str(number): ids(number)})
    build(store, [copier(options=options), copier("/in", "/archive", options=RETENTION)])
    for dry_run in (True, False):
        with pytest.raises(ContractError, match=r"copy on master.*ALLOW_RETENTION.*--ignore"):
            raw.retain(transactions=1, dry_run=dry_run)
    assert raw.retain(transactions=2).deleted == ()
    planned = raw.retain(transactions=1, ignore=["/out"], dry_run=True)
    assert (str(planned), planned.transaction, raw.files()) == ("Would delete 1 file.", None, ["1", "2"])
    assert raw.retain(transactions=1, ignore=["/out"]).deleted == planned.deleted == ("1",)


def deleted_branch(store, archive):
    store.dataset("/in").create_branch("dev")
    build(store, archive, branch="dev")
    store.dataset("/in").delete_branch("dev")
    return "master", {"branch": "dev"}


def inherited_from_master(store, archive):
    build(store, archive)
    store.dataset("/in").create_branch("dev")
    return "dev", {"branch": "dev"}


def inherited_from_another(store, archive):
    store.dataset("/in").create_branch("staging")
    build(store, archive, branch="staging")
    store.dataset("/in", "staging").create_branch("dev")
    return "dev", {"branch": "dev", "fallback": ["staging"]}


def fallback_that_came_later(store, archive):
    choice = {"branch": "dev", "fallback": ["staging", "master"]}
    build(store, archive, **choice)
    store.dataset("/in").create_branch("staging")
    return "staging", choice


@pytest.mark.parametrize(
    "history", [deleted_branch, inherited_from_master, inherited_from_another, fallback_that_came_later]
)
def test_retention_spares_files_for_a_consumer_that_will_come_from_another_branch(store, history):
    archive = copier(options=RETENTION)
    store.dataset("/in").append(ids(1))
    branch, choice = history(store, archive)
    raw = store.dataset("/in", branch)
    raw.append(ids(2))
    raw.append(ids(3))
    assert len(raw.retain(transactions=1).spared) == 1
    build(store, archive, **choice)
    assert ids_in(store.dataset("/out", "dev")) == [1, 2, 3]


def test_a_consumer_of_its_own_branch_does_not_hold_back_master(store):
    raw = store.dataset("/in")
    raw.append(ids(1))
    raw.create_branch("dev")
    build(store, copier(), branch="dev")
    raw.append(ids(2))
    assert len(raw.retain(transactions=0).deleted) == 2


def test_a_rollback_is_refused_if_the_rows_that_it_undoes_could_not_be_made_again(store):
    raw, out, archive = store.dataset("/in"), store.dataset("/out"), copier(options=RETENTION)
    heads = []
    for number in (1, 2, 3):
        raw.append(ids(number))
        build(store, archive)
        heads.append(out.head().id)
    raw.retain(transactions=1)
    for dry_run in (True, False):
        with pytest.raises(ContractError, match=r"results of 1 file that /in no longer has.*--force"):
            out.rollback(heads[0], dry_run=dry_run)
    out.rollback(heads[1])
    build(store, archive)
    assert ids_in(out) == [1, 2, 3]
    out.rollback(heads[0], force=True)
    build(store, archive)
    assert ids_in(out) == [1, 3]


def test_a_bad_batch_is_taken_back_without_force(store):
    raw, out, copy = (
        store.dataset("/in"),
        store.dataset("/out"),
        copier(options=[IncrementalOptions.ALLOW_USER_DELETES]),
    )
    put(raw, {"good": ids(1)})
    build(store, copy)
    good = out.head()
    put(raw, {"bad": ids(-1)})
    build(store, copy)
    delete(raw, "bad")
    out.rollback(good.id)
    build(store, copy)
    assert ids_in(out) == [1]


@pytest.mark.parametrize("edited", [{}, {"source": "/other", "options": RETENTION}])
def test_an_archive_is_kept_also_if_no_build_has_run_since_retention(store, edited):
    store.dataset("/other").append(ids(9))
    for number in (1, 2):
        store.dataset("/in").append(ids(number))
    build(store, copier(options=RETENTION))
    store.dataset("/in").retain(transactions=1)
    with pytest.raises(ContractError, match="could not be computed again"):
        build(store, copier(**edited))
    assert ids_in(store.dataset("/out")) == [1, 2]
