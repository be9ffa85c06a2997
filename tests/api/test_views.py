"""`Dataset.view`: reading outside a transform."""

from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import ContractError, NotFoundError, PathNotFoundError, ReadRange, SweptError
from tests.support import ENGINES, ids, ids_in, put

NOW = timedelta(0)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_view_keeps_its_rows_through_commits_compaction_and_gc(store, engine):
    raw, result = store.dataset("/in"), store.dataset("/result")
    raw.append(ids(1))
    last = raw.append(ids(2))
    with raw.view() as view:
        frame = getattr(view, f"as_{engine}")().read()
        raw.compact()
        raw.snapshot(ids(3))
        store.gc(NOW)
        result.snapshot(frame)
        assert view.transaction == last
    assert ids_in(result) == [1, 2]
    assert store.gc(NOW).files > 0
    with pytest.raises(SweptError), raw.view(at=last.id) as view:
        view.as_arrow().read()


def test_a_view_at_an_earlier_transaction_has_that_ones_schema_and_files(store):
    raw = store.dataset("/in")
    first = put(raw, {"a": ids(1, 2)})
    raw.append(pa.table({"id": [3], "name": ["c"]}))
    with raw.view(at=first.id) as view:
        assert view.as_polars().read().collect().to_dicts() == [{"id": 1}, {"id": 2}]
        assert [(file.path, file.rows, file.transaction) for file in view.files()] == [("a", 2, first.id)]
        assert view.as_arrow().read_for_range(ReadRange.UNPROCESSED).num_rows == 0
    assert (raw.size().files, raw.size().rows) == (2, 3)


def test_a_views_spark_frames_belong_to_the_callers_session(store, spark):
    store.dataset("/in").append(ids(1, 2))
    with store.dataset("/in").view() as view:
        view.as_dataframe().read().createOrReplaceTempView("pinned")
        assert spark.sql("SELECT sum(id) FROM pinned").first()[0] == 3
    assert spark.catalog.dropTempView("pinned")


def test_plain_files_open_and_are_no_table(store):
    put(store.dataset("/in"), {"a.txt": b"text"})
    with store.dataset("/in").view() as view:
        with view.open("a.txt") as stream:
            assert stream.read() == b"text"
        with pytest.raises(PathNotFoundError):
            view.open("b.txt")
        with pytest.raises(ContractError, match="plain files"):
            view.as_arrow().read()


def test_a_closed_or_missing_view_is_refused(store):
    store.dataset("/in").append(ids(1))
    with store.dataset("/in").view() as view:
        handle = view.as_duckdb()
    with pytest.raises(ContractError, match="view is closed"):
        handle.read()
    with pytest.raises(NotFoundError, match="Did you mean '/in'"), store.dataset("/inn").view():
        pass
