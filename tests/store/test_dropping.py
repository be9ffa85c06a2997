"""A dropped dataset is gone for every reader, and its bytes go by the usual rules of gc."""

from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import (
    ConflictError,
    ContractError,
    InvalidValueError,
    ModificationType,
    NotFoundError,
    PipelineError,
    Store,
    SweptError,
    WriteMode,
    build,
    compute,
)
from tests.support import In, Out, copier, ids, ids_in, replace, told

NOW = timedelta(0)


@pytest.fixture
def raw(store):
    dataset = store.dataset("/in")
    dataset.append(ids(1, 2))
    return dataset


def test_it_is_gone_on_every_branch_and_gc_frees_it_after_the_grace_period(store, raw):
    raw.create_branch("dev").append(ids(3))
    replace(raw, ids(2), ["id"])
    store.dataset("/kept").append(ids(9))

    assert raw.drop(dry_run=True).branches == ("dev", "master") and raw.exists()
    raw.drop()

    assert store.datasets() == ["/kept"] and store.branches() == ["master"] and raw.log() == []
    with pytest.raises(NotFoundError, match="no dataset '/in'"):
        raw.read()
    assert store.gc().files == 0
    store.gc(NOW)
    assert len(store.storage.list("data")) == 1
    assert ids_in(store.dataset("/kept")) == [9]
    store.check()


def test_consumers_on_any_branch_are_named_and_stop_it(store, raw):
    build(store, copier(), branch="dev")
    with pytest.raises(ContractError, match="read by copy on dev"):
        raw.drop()
    assert raw.exists()
    assert list(map(str, raw.drop(force=True).consumers)) == ["copy on dev"]
    assert ids_in(store.dataset("/out", "dev")) == [1, 2]
    with pytest.raises(PipelineError, match="does not exist"):
        build(store, copier(), branch="dev")


def test_the_name_starts_afresh(store, raw):
    build(store, copier())
    raw.drop(force=True)
    raw.append(pa.table({"id": ["a"]}))
    store.gc(NOW)
    assert len(raw.log()) == 1
    assert told(build(store, copier())) is ModificationType.NEW_VIEW
    assert ids_in(store.dataset("/out")) == ["a"]


def test_a_dropped_output_is_no_consumer_and_is_built_again(store, raw):
    build(store, copier())
    assert store.dataset("/out").drop().producers == ("copy",)
    assert raw.consumers() == []
    assert told(build(store, copier())) is ModificationType.NEW_VIEW
    assert ids_in(store.dataset("/out")) == [1, 2]


def test_a_running_job_does_not_bring_its_output_back(store, raw):
    @compute
    def overtaken(data: In, out: Out):
        store.dataset("/out").drop()
        out.get_dataframe_writer(ids(3)).write(WriteMode.UPDATE)

    build(store, copier())
    with pytest.raises(ConflictError):
        build(store, overtaken)
    assert store.datasets() == ["/in"]


def test_an_open_view_keeps_its_rows(store, raw):
    with raw.view() as view:
        raw.drop()
        store.gc(NOW)
        assert ids_in(view.as_arrow().read()) == [1, 2]


def test_undrop_brings_back_the_last_heads_and_consumers_stay_incremental(store, raw):
    raw.create_branch("old")
    raw.delete_branch("old")
    raw.create_branch("dev").append(ids(3))
    build(store, copier())
    raw.drop(force=True)
    store.gc()

    assert raw.undrop() == ["dev", "master"]
    raw.append(ids(4))
    assert told(build(store, copier())) is ModificationType.APPENDED
    assert ids_in(store.dataset("/out")) == [1, 2, 4] and ids_in(store.dataset("/in", "dev")) == [1, 2, 3]


def test_what_cannot_be_dropped_or_brought_back(store, raw):
    with pytest.raises(NotFoundError, match="Did you mean '/in'"):
        store.dataset("/inn").drop()
    with pytest.raises(NotFoundError, match="has been dropped"):
        store.dataset("/inn").undrop()
    with pytest.raises(InvalidValueError, match="no drop to undo"):
        raw.undrop()
    raw.drop()
    store.gc(NOW)
    with pytest.raises(SweptError):
        raw.undrop()
    assert store.datasets() == []


@pytest.mark.sqlite
def test_a_copy_carries_the_drop(store, raw, tmp_path):
    store.copy_to(tmp_path / "copy")
    raw.drop()
    assert store.copy_to(tmp_path / "copy").datasets == 0
    with Store.open(tmp_path / "copy") as copy:
        assert copy.datasets() == []
        copy.dataset("/in").undrop()
        assert ids_in(copy.dataset("/in")) == [1, 2]
