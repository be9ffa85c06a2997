"""Parquet files as pandas, Spark and DuckDB write them."""

from datetime import date, datetime, time, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel import InvalidValueError, LowLevelError, SchemaMismatchError
from lowlevel.loading import put
from tests.support import ENGINES

UTC = timezone.utc
KEY = "5d1c0a52-7b3e-4c11-9a40-00000000beef"
NANOSECONDS = pa.array([1_000_001_999], pa.timestamp("ns"))


def saved(table, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(table if isinstance(table, pa.Table) else pa.table({"x": table}), sink, **options)
    return sink.getvalue().to_pybytes()


@pytest.fixture
def parquet(load):
    return lambda content, *schema, **options: load(content, *schema, name="file.parquet", **options)


@pytest.mark.parametrize(
    ("index", "added"),
    [
        (pd.RangeIndex(3), {}),
        (pd.Index([0, 2, 3]), {}),
        (pd.RangeIndex(501, 495, -2, name="ticket"), {"ticket": [501, 499, 497]}),
        (pd.Index([7, 1, 3], name="ticket"), {"ticket": [7, 1, 3]}),
        (pd.Index(["a", "b", "c"]), {"index": ["a", "b", "c"]}),
    ],
)
def test_a_pandas_index_is_a_column_unless_it_only_numbers_the_rows(parquet, index, added):
    content = pd.DataFrame({"n": [4, 5, 6]}, index).to_parquet(row_group_size=2)
    assert parquet(content).to_pydict() == {"n": [4, 5, 6], **added}


def test_pandas_periods_are_refused(parquet):
    with pytest.raises(SchemaMismatchError, match="'month' holds pandas periods"):
        parquet(pd.DataFrame({"month": pd.period_range("2025-03", periods=2, freq="M")}).to_parquet())


def test_files_from_spark_are_read_as_spark_reads_them(spark, new_dataset, tmp_path):
    def load(sql, mode):
        folder, dataset = str(tmp_path / str(len(list(tmp_path.iterdir())))), new_dataset()
        session = spark.newSession()
        session.conf.set("spark.sql.parquet.outputTimestampType", "INT96")
        for name in ("datetime", "int96"):
            session.conf.set(f"spark.sql.parquet.{name}RebaseModeInWrite", mode)
        session.sql(f"SELECT {sql}").write.parquet(folder)
        put(dataset, folder)
        return dataset.read().to_pylist()

    instant, local = "TIMESTAMP'2025-06-01 08:30:00Z'", "TIMESTAMP_NTZ'2025-06-01 08:30'"
    seen = datetime(2025, 6, 1, 8, 30, tzinfo=UTC)
    assert load(f"{local} a, {instant} b, array(named_struct('at', {instant})) c", "LEGACY") == [
        {"a": seen.replace(tzinfo=None), "b": seen, "c": [{"at": seen}]}
    ]
    assert load("DATE'0001-01-01' day", "CORRECTED") == [{"day": date.min}]
    for old in ("array(DATE'0001-01-01')", "TIMESTAMP'1500-01-01 00:00:00Z'"):
        with pytest.raises(InvalidValueError, match=r"column 'since'.*old calendar"):
            load(f"{old} since", "LEGACY")


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (pa.array([time(9, 30)], pa.time32("ms")), "string", ["09:30:00.000"]),
        (NANOSECONDS, "timestamp", [datetime(1970, 1, 1, 0, 0, 1, 1)]),
        (NANOSECONDS, "int64", [1_000_001_999]),
        (pa.array([Decimal("1.5")], pa.decimal256(76, 38)), "decimal(4,2)", [Decimal("1.50")]),
    ],
    ids=str,
)
def test_type_casts_a_column(parquet, values, kind, expected):
    assert parquet(saved(values), types={"x": kind})["x"].to_pylist() == expected


@pytest.mark.parametrize(
    ("values", "stored", "expected"),
    [
        (pa.array([Decimal("1.5")], pa.decimal128(38, 18)), pa.decimal128(4, 2), pa.array([Decimal("1.50")])),
        (pa.array([Decimal("1.5")], pa.decimal256(50, 2)), None, pa.array([Decimal("1.50")])),
        (pa.array([2.0, None]), pa.int64(), pa.array([2, None])),
        (pa.array([2.5]), pa.int64(), pa.array([2.5])),
        (pa.array([2**40]), pa.int32(), pa.array([2**40])),
        (pa.array([2]), pa.float64(), pa.array([2.0])),
        (pa.array([2]), pa.string(), pa.array(["2"])),
        (pa.array([{"b": 1}]), pa.struct({"a": pa.string()}), pa.array([{"a": None, "b": 1}])),
    ],
    ids=str,
)
def test_values_that_fit_need_no_option(parquet, values, stored, expected):
    read = parquet(saved(values), stored and {"x": stored})["x"].to_pylist()
    assert repr(read) == repr(expected.to_pylist())


@pytest.mark.parametrize(
    ("values", "kind", "message"),
    [
        (pa.array([time(9, 30)]), None, "--type x=string"),
        (NANOSECONDS, None, "--type x=timestamp"),
        (pa.array([Decimal("1.234")]), "decimal(4,2)", "without loss"),
        (pa.array([0.125]), "decimal(4,2)", "without loss"),
        (pa.array([2**53 + 1]), "double", "without loss"),
        (pa.array([2]), "bool", "without loss"),
        (pa.array([datetime(2025, 1, 1, 9)]), "date", "without loss"),
        (pa.array([datetime(2025, 1, 1, 9)]), "timestamptz", "--timezone"),
    ],
    ids=str,
)
def test_a_cast_that_would_change_a_value_is_refused(parquet, values, kind, message):
    with pytest.raises(SchemaMismatchError, match=rf"file\.parquet: Column 'x'.*{message}"):
        parquet(saved(values), types={"x": kind} if kind else None)


def test_a_uuid_is_text(parquet, tmp_path):
    duckdb.sql(f"SELECT unnest([NULL, '{KEY}'::UUID]) AS session").write_parquet(str(tmp_path / "keys.parquet"))
    for options in ({}, {"types": {"session": "string"}}):
        assert parquet((tmp_path / "keys.parquet").read_bytes(), **options)[0].to_pylist() == [None, KEY]


def test_columns_are_renamed_and_filled(parquet):
    schema = {"n": pa.int64(), "absent": pa.date32()}
    assert parquet(saved([1]), schema, rename={"x": "n"}, fill_missing=True).to_pylist() == [{"n": 1, "absent": None}]


@pytest.fixture
def large(monkeypatch):
    """Rows whose file is large enough to be stored as it is."""
    monkeypatch.setattr("lowlevel.engines.arrow.copying.SMALLEST_BYTES", 0)
    numbers = pa.array(np.arange(20_000))
    return pa.table(
        {
            "id": numbers,
            "text": numbers.cast(pa.string()),
            "same": pa.repeat("a", len(numbers)),
            "float": numbers.cast(pa.float64()),
            "money": numbers.cast(pa.decimal128(21, 2)).cast(pa.decimal128(9, 2)),
            "at": numbers.cast(pa.timestamp("us", "UTC")),
        }
    )


@pytest.mark.local_disk
@pytest.mark.parametrize("engine", ENGINES)
def test_a_large_file_is_stored_as_it_is(store, large, tmp_path, engine):
    table, folder = store.dataset("/t"), tmp_path / "files"
    folder.mkdir()
    pq.write_table(large.cast(pa.schema(f.with_nullable(False) for f in large.schema)), folder / "arrow.parquet")
    pl.from_arrow(large).write_parquet(folder / "polars.parquet")
    put(table, folder)
    assert all(table.read_file(path) == (folder / path).read_bytes() for path in table.files())
    duckdb.from_arrow(large).write_parquet(str(folder / "duckdb.parquet"))
    put(table, folder)
    assert table.read().schema.equals(large.schema, check_metadata=True)
    with table.view() as view:
        store.dataset("/read").append(getattr(view, f"as_{engine}")().read())
        assert view.as_arrow().read(matching=pa.table({"id": [7]})).num_rows == 3
    assert store.dataset("/read").read().sort_by("id") == pa.concat_tables([large] * 3).sort_by("id")


@pytest.mark.parametrize("oddity", ["NaN", "lz4", "swapped names"])
def test_any_other_is_encoded_again(new_dataset, large, tmp_path, oddity):
    if oddity == "NaN":
        large = large.set_column(3, "float", pa.array(np.append(np.arange(len(large) - 1), np.nan)))
    pq.write_table(large, tmp_path / "a.parquet", compression="lz4" if oddity == "lz4" else "snappy")
    table = new_dataset()
    table.set_schema(large.schema)
    put(table, tmp_path / "a.parquet", rename={"text": "same", "same": "text"} if oddity == "swapped names" else None)
    assert table.read_file("a.parquet") != (tmp_path / "a.parquet").read_bytes()
    assert table.read()["same" if oddity == "swapped names" else "text"] == large["text"]


def test_a_large_file_that_is_damaged_is_refused(parquet, large):
    content = saved(large)
    with pytest.raises(LowLevelError, match=r"file\.parquet"):
        parquet(content[:4] + b"\xff" * 64 + content[68:])
    not_text = pa.repeat(b"\xff", len(large)).view(pa.string())
    with pytest.raises(SchemaMismatchError, match="not valid UTF-8"):
        parquet(saved(large.set_column(2, "same", not_text)))
