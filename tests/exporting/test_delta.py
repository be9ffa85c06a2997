"""A Delta table that is kept equal to a dataset, read by delta-rs, by Polars and by Delta on Spark."""

import os
import random
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import DeltaTable, TableFeatures, write_deltalake

from lowlevel import ConflictError, InvalidValueError, Store, StoreError, SweptError
from lowlevel.exporting import delta, delta_layout, export
from tests.exporting.tables import TEXTS, flat, nested
from tests.support import ROOT, delete, ids, ids_in, put, replace, rows

SPARK_PYTHON = "LOWLEVEL_DELTA_PYTHON"


@pytest.fixture
def data(store):
    return store.dataset("/data")


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "the lake"


def sync(data, lake, **options):
    """Export, check that two readers find the dataset's rows, and return how many were sent."""
    result = export(data, lake, format="delta", **options)
    expected, table = data.read(options.get("at")), DeltaTable(lake)
    assert table.version() == result.delta_version
    for found in (table.to_pyarrow_table(engine="datafusion"), pl.read_delta(str(lake)).to_arrow()):
        assert found.column_names == expected.column_names
        assert rows(found) == rows(expected)
    return result.rows


@pytest.mark.parametrize("table", [flat(), nested(), ids()], ids=["flat", "nested", "empty"])
def test_every_stored_type_arrives(data, lake, table):
    data.append(table)
    assert sync(data, lake) == len(table)
    assert sync(data, lake) == 0 and DeltaTable(lake).version() == 0


def test_an_export_sends_what_changed(store, data, lake):
    first = put(data, {"a.parquet": ids(*range(100))})
    assert sync(data, lake) == 100
    put(data, {"b.parquet": ids(100, 101, 102)})
    assert sync(data, lake) == 3
    data.compact()
    assert sync(data, lake) == 0
    replace(data, ids(101), ["id"])
    store.gc(timedelta(0))
    assert sync(data, lake) == 3  # The file that held the row, and the new row.
    delete(data, "b.parquet")
    assert sync(data, lake) == 1
    data.append(pa.table({"id": [7], "note": ["new"]}))
    assert sync(data, lake) == 1
    assert next(DeltaTable(lake).history())["userMetadata"] == f"/data at transaction {data.head().id}"
    assert sync(data, lake, at=first.id) == 100  # It has lost a column.
    data.snapshot(ids(1))
    assert sync(data, lake) == 1


def test_a_large_file_is_sent_again_only_around_a_replaced_row(data, lake, monkeypatch):
    data.append(ids(*range(1000)))
    monkeypatch.setattr(delta_layout, "FILE_BYTES", data.size().bytes // 10 + 1)
    assert sync(data, lake) == 1000
    replace(data, ids(), ids(555))
    assert sync(data, lake) == 99


def test_columns_that_come_go_and_return(data, lake):
    full = data.append(pa.table({"id": pa.array([1], pa.int32()), "unknown": [None], "note": ["a"]}))
    sync(data, lake)
    data.set_schema(pa.schema({"id": pa.int32(), "unknown": pa.null()}))
    sync(data, lake)
    data.rollback(full.id)
    sync(data, lake)
    data.append(data.read().set_column(1, "unknown", pa.array([1.5])))
    sync(data, lake)
    data.set_schema(pa.schema({"note": pa.string(), "id": pa.int64(), "unknown": pa.float64()}))
    sync(data, lake)


@pytest.mark.parametrize("write", ["append", "snapshot"])
def test_a_first_timestamp_without_a_zone_brings_the_feature_that_it_needs(data, lake, write):
    data.append(ids(1))
    sync(data, lake)
    getattr(data, write)(flat().select(["id", "zoneless"]))
    assert sync(data, lake) == 7


@pytest.mark.parametrize("seed", range(3))
def test_any_history_leaves_the_two_equal(store, data, lake, seed, monkeypatch):
    monkeypatch.setattr(delta_layout, "FILE_BYTES", 400 * (seed + 1))
    chance = random.Random(seed)

    def some():
        return ids(*chance.sample(range(40), chance.randint(0, 8)))

    steps = [
        lambda: data.append(some()),
        lambda: put(data, {f"{chance.randrange(3)}.parquet": some()}),
        lambda: replace(data, some(), ["id"]),
        lambda: replace(data, ids(), some()),
        lambda: data.files() and delete(data, chance.choice(data.files())),
        lambda: data.rollback(chance.choice(data.log()[-4:]).id),
        data.compact,
    ] * 3 + [lambda: data.snapshot(some()), lambda: store.gc(timedelta(0))]
    data.append(some())
    for _ in range(20):
        for step in chance.sample(steps, 2):
            try:
                step()
            except SweptError:
                continue
        sync(data, lake)


def test_filters_find_every_row_despite_the_statistics(data, lake):
    table = flat().set_column(1, "text", pa.array(["z" * 100, *TEXTS[1:]]))
    for start, length in [(0, 2), (2, 1), (3, 1), (4, 2), (6, 1)]:
        data.append(table.slice(start, length))
        export(data, lake, format="delta")
    frame, files = pl.from_arrow(table), DeltaTable(lake).to_pyarrow_dataset()
    for name in ("id", "text", "long", "double", "day", "zoneless", "instant"):
        for condition in (pl.col(name).is_null(), *(pl.col(name) == value for value in frame[name].drop_nulls())):
            found = pl.scan_delta(str(lake)).filter(condition).collect()
            assert sorted(found["id"]) == sorted(frame.filter(condition)["id"]), condition
        for condition in (pc.field(name).is_null(), *(pc.field(name) == value for value in table[name].drop_null())):
            assert ids_in(files.to_table(filter=condition)) == ids_in(table.filter(condition)), condition
    assert sorted(DeltaTable(lake).get_add_actions(flatten=True)["max.id"].to_pylist()) == [1, 2, 3, 5, 6]


def test_it_refuses_what_it_did_not_make(store, data, lake, tmp_path):
    data.append(ids(1))
    write_deltalake(lake, ids(9))
    with pytest.raises(InvalidValueError, match="did not make"):
        export(data, lake, format="delta", force=True)
    assert DeltaTable(lake).version() == 0 and len(list(lake.iterdir())) == 2
    with pytest.raises(InvalidValueError, match="holds other files"):
        export(data, tmp_path, format="delta")
    put(store.dataset("/scans"), {"a.png": b""})
    with pytest.raises(InvalidValueError, match="not a table"):
        export(store.dataset("/scans"), tmp_path / "new", format="delta")


def test_only_force_takes_over_the_export_of_another_source(store, data, lake, tmp_path):
    data.append(ids(1))
    sync(data, lake)
    with Store.create(tmp_path / "another") as another:
        for source in (data.create_branch("dev"), store.dataset("/other"), another.dataset("/data"), data):
            source.append(ids(2))
            with pytest.raises(InvalidValueError, match="--force"):
                export(source, lake, format="delta")
            sync(source, lake, force=True)
            assert sync(source, lake) == 0


def test_what_another_program_changed_is_put_right_or_refused(data, lake):
    data.append(ids(1, 2))
    sync(data, lake)
    write_deltalake(lake, ids(9), mode="append")
    assert "Another program had written 1 file" in export(data, lake, format="delta").notes[0]
    DeltaTable(lake).delete("id = 1")
    assert sync(data, lake) == 2
    DeltaTable(lake).create_checkpoint()
    DeltaTable(lake).vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert sync(data, lake) == 0
    DeltaTable(lake).alter.add_feature(TableFeatures.DeletionVectors, allow_protocol_versions_increase=True)
    with pytest.raises(InvalidValueError, match="deletion vectors"):
        export(data, lake, format="delta")


@pytest.mark.parametrize("exists", [False, True])
def test_of_two_exports_at_once_one_fails_and_nothing_is_doubled(data, lake, exists, monkeypatch):
    data.append(ids(1))
    if exists:
        sync(data, lake)
    data.append(ids(2))
    write = delta.write_data_file

    def overtaken(*arguments):
        monkeypatch.setattr(delta, "write_data_file", write)
        export(data, lake, format="delta")
        return write(*arguments)

    monkeypatch.setattr(delta, "write_data_file", overtaken)
    with pytest.raises(ConflictError, match="Run it again"):
        export(data, lake, format="delta")
    assert sync(data, lake) == 0


KILLED = """
import os, sys
from lowlevel import Store
from lowlevel.exporting import delta, export
delta._Table.commit = lambda *_: os._exit(9)
export(Store.open(sys.argv[1]).dataset("/data"), sys.argv[2], format="delta")
"""


@pytest.mark.sqlite
def test_a_kill_before_the_commit_doubles_nothing(store, data, lake):
    for value in (1, 2):
        data.append(ids(value))
        assert subprocess.run([sys.executable, "-c", KILLED, store.location, lake], cwd=ROOT).returncode == 9
        assert sync(data, lake) == 1


@pytest.mark.local_disk
def test_a_failure_leaves_the_table_as_it_was(store, data, lake):
    data.append(ids(1))
    sync(data, lake)
    before = sorted(lake.rglob("*"))
    data.append(ids(2))
    store.storage.delete(store.storage.list("data")[-1])
    with pytest.raises(StoreError, match="Cannot read the data file"):
        export(data, lake, format="delta")
    assert sorted(lake.rglob("*")) == before and ids_in(DeltaTable(lake).to_pyarrow_table(engine="datafusion")) == [1]


def test_a_column_that_is_widened(data, lake):
    data.append(pa.table({"id": pa.array([1], pa.int8())}))
    for kind in (pa.int8(), pa.int32(), pa.float64()):
        data.set_schema(pa.schema({"id": kind}))
        assert sync(data, lake) == 1


@pytest.mark.parametrize("name", ["a%20b", "a#b?c", "[a] é", "a::b"])
def test_a_folder_with_any_name(data, tmp_path, name):
    for value in (1, 2):
        data.append(ids(value))
        assert export(data, tmp_path / "in" / name, format="delta").rows == 1
    assert [path.name for path in (tmp_path / "in").iterdir()] == [name]
    assert ids_in(
        DeltaTable((tmp_path / "in" / name).rename(tmp_path / "plain")).to_pyarrow_table(engine="datafusion")
    ) == [1, 2]


@pytest.mark.slow
def test_delta_on_spark_reads_the_same_rows(store, tmp_path):
    if not os.environ.get(SPARK_PYTHON):
        reason = f"needs a Python that has delta-spark and pyarrow: set {SPARK_PYTHON}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    expected = {}
    for name, table in {"flat": flat(), "nested": nested()}.items():
        data, lake = store.dataset(name), tmp_path / "lakes" / name
        data.append(ids(100, 101))
        sync(data, lake)
        for row in range(len(table)):
            data.append(table.slice(row, 1))
            sync(data, lake)
        replace(data, data.schema().empty_table(), ids(100))
        sync(data, lake)
        expected[name] = data.read()

    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK_", "SPARK_HOME"))}
    command = [os.environ[SPARK_PYTHON], ROOT / "tests/exporting/read_on_spark.py", *(tmp_path / "lakes").iterdir()]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr[-3000:]
    for name, table in expected.items():
        assert rows(pa.ipc.open_file(tmp_path / f"{name}.arrow").read_all()) == rows(table)
