"""Exports to Parquet, CSV, JSON Lines and plain files."""

import csv
import json
from datetime import timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel import ArgumentError, InvalidValueError, Store, StoreError, loading
from lowlevel.engines.arrow.rendering import json_value
from lowlevel.exporting import export
from tests.exporting.tables import flat, nested
from tests.support import ids, ids_in, put, replace, rows


@pytest.fixture
def data(store):
    return store.dataset("/data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def put_back(dataset, path):
    twin = dataset.store.dataset("/twin")
    twin.snapshot(dataset.schema().empty_table())
    loading.put(twin, path)
    return twin.read()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.CSV.gz", "a.ndjson.zst"])
def test_an_export_that_is_put_back_gives_the_same_rows(data, out, name):
    data.append(flat())
    result = export(data, out / name)
    assert result.rows == 7
    assert rows(put_back(data, out / name)) == rows(flat())
    assert [path.name for path in out.iterdir()] == [name]


def test_a_new_dataset_infers_the_same_types_from_a_csv_export(store, data, out):
    table = flat().drop_columns(["tiny", "float", "exact"]).append_column("whole", pa.array([1.0] * 7))
    data.append(table)
    export(data, out / "a.csv")
    loading.put(store.dataset("/new"), out / "a.csv")
    assert rows(store.dataset("/new").read()) == rows(table)


def test_csv_keeps_null_and_empty_text_apart_for_other_readers(data, out):
    data.append(nested())
    export(data, out / "a.csv")
    read = duckdb.read_csv(str(out / "a.csv"), allow_quoted_nulls=False, all_varchar=True).to_arrow_table()
    assert read["empty"].to_pylist() == ["", None, " ", "a"]
    assert read["list"].to_pylist() == [None, '["a",null,"\\""]', "[]", '[""]']
    assert read["binary"].to_pylist() == ["/wA=", "", None, "YQ=="]


@pytest.mark.parametrize("table", [flat(), nested()], ids=["flat", "nested"])
def test_json_lines_are_strict_and_spelled_as_show_spells_them(data, out, table):
    table = table.drop_columns(["float"]) if "float" in table.column_names else table
    data.append(table)
    replace(data, table.slice(0, 0), ids(0))  # The batch that is read is then a slice.
    export(data, out / "a.jsonl")
    lines = (out / "a.jsonl").read_bytes().splitlines()
    expected = [json_value(row, data.head().schema) for row in table.slice(1).to_pylist()]
    assert [json.loads(line, parse_constant=pytest.fail) for line in lines] == expected


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_nested_values_binary_and_empty_text_come_back(data, out, name):
    data.append(nested())
    export(data, out / name)
    assert rows(put_back(data, out / name)) == rows(nested())


def test_many_batches_keep_their_order_and_lose_the_replaced_rows(data, out):
    first = data.append(ids(*range(200_000)))
    replace(data, ids(), ids(5, 70_000))
    export(data, out / "a.csv")
    export(data, out / "a.parquet", at=first.id)
    assert (out / "a.csv").read_text().split()[1:] == [str(n) for n in range(200_000) if n not in (5, 70_000)]
    assert pq.read_table(out / "a.parquet") == ids(*range(200_000))


def test_a_table_without_rows_and_a_column_without_a_type(data, out):
    data.append(pa.table({"id": [1], "unknown": [None]}))
    export(data, out / "a.csv")
    assert (out / "a.csv").read_text() == '"id",unknown\n1,\n'
    data.snapshot(ids())
    for name in ("b.csv", "b.jsonl", "b.parquet"):
        assert export(data, out / name).rows == 0
    assert ((out / "b.csv").read_text(), (out / "b.jsonl").read_text()) == ('"id"\n', "")
    assert pq.read_table(out / "b.parquet") == ids()


def test_for_a_spreadsheet_no_text_begins_like_a_formula(data, out):
    formulas = ["=1+1", "+49 30", "-a", "@SUM(A1)", "\tx", "\r=1", " =1", "\uff1d1"]
    data.append(pa.table({"=name": [*formulas, "a=b é"], "n": [-1] * 9}))
    export(data, out / "a.csv", for_spreadsheet=True)
    with (out / "a.csv").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        assert list(csv.reader(file)) == [["'=name", "n"], *([f"'{each}", "-1"] for each in formulas), ["a=b é", "-1"]]


def test_only_force_overwrites_and_a_private_file_stays_private(data, tmp_path):
    data.append(ids(1))
    target = tmp_path / "a.parquet"
    target.write_text("mine")
    target.chmod(0o600)
    with pytest.raises(InvalidValueError, match="--force"):
        export(data, target)
    assert target.read_text() == "mine"
    export(data, target, force=True)
    assert ids_in(pq.read_table(target)) == [1] and target.stat().st_mode & 0o777 == 0o600


@pytest.mark.local_disk
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_failure_midway_leaves_the_old_file(store, data, out, name):
    data.append(ids(1))
    export(data, out / name)
    before = (out / name).read_bytes()
    data.append(ids(2))
    store.storage.delete(store.storage.list("data")[-1])
    with pytest.raises(StoreError, match="Cannot read"):
        export(data, out / name, force=True)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {name: before}


def test_a_date_that_has_no_text_is_refused(data, out):
    data.append(pa.table({"day": pa.array([2**31 - 1], pa.date32())}))
    with pytest.raises(InvalidValueError, match="Export as Parquet"):
        export(data, out / "a.csv")
    assert list(out.iterdir()) == []


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_plain_files_go_into_a_folder_whose_other_files_stay(store, data, out):
    put(data, {"a.txt": b"one", "deep/b [1].bin": b"\0"})
    assert str(export(data, out)) == f"Exported 2 files of /data at transaction 1 to {out}."
    (out / "mine").write_bytes(b"kept")
    put(data, {"a.txt": b"two", "0.txt": b""})
    store.gc(timedelta(0))
    with pytest.raises(InvalidValueError, match=r"a\.txt already exists"):
        export(data, out)
    assert not (out / "0.txt").exists()
    export(data, out, force=True)
    assert files_in(out) == {"a.txt": b"two", "0.txt": b"", "deep/b [1].bin": b"\0", "mine": b"kept"}


def test_a_tables_files_come_with_the_rows_that_they_have_left(data, out):
    put(data, {"a.parquet": ids(1, 2)})
    replace(data, ids(), ids(1))
    export(data, out, format="files")
    assert ids_in(pq.read_table(out / "a.parquet")) == [2]


@pytest.mark.local_disk
def test_plain_files_that_would_land_in_the_wrong_place_are_refused(data, out, tmp_path):
    put(data, {"store": b"", "store/catalog.sqlite": b""})
    with pytest.raises(InvalidValueError, match="clashes"):
        export(data, out)
    with pytest.raises(InvalidValueError, match="inside the store"):
        export(data, tmp_path, force=True)
    (out / "store").symlink_to(tmp_path / "store")
    with pytest.raises(InvalidValueError, match="leads out of"):
        export(data, out, force=True)
    with pytest.raises(InvalidValueError, match="not a table"):
        export(data, out / "a.csv")
    data.store.check()


@pytest.mark.local_disk
@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("a.xlsx", {}, ArgumentError, r"\.parquet, \.csv or \.jsonl"),
        ("a.csv", {"format": "orc"}, ArgumentError, "not a format"),
        ("a.parquet.gz", {}, ArgumentError, "compressed already"),
        ("a.jsonl", {"for_spreadsheet": True}, ArgumentError, "for CSV"),
        ("a.csv", {"options": {"region": "x"}}, ArgumentError, "on S3"),
        ("memory://a.csv", {}, ArgumentError, "local path"),
        ("-", {"format": "csv"}, ArgumentError, "standard output"),
        ("store/catalog.sqlite", {"format": "csv", "force": True}, InvalidValueError, "inside the store"),
        ("store/data/t", {"format": "delta"}, InvalidValueError, "inside the store"),
        (".", {"format": "csv", "force": True}, InvalidValueError, "not a regular file"),
    ],
)
def test_wrong_arguments(data, tmp_path, monkeypatch, name, options, error, message):
    data.append(ids(1))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        export(data, name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


def test_two_colons_are_a_part_of_a_folders_name(tmp_path):
    with Store.create(tmp_path / "a::b") as store:
        store.dataset("/data").append(ids(1))
    with Store.open(tmp_path / "a::b") as store:
        export(store.dataset("/data"), tmp_path / "c::d/out.parquet")
    assert ids_in(pq.read_table(tmp_path / "c::d/out.parquet")) == [1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a::b", "c::d"]
