"""What one engine commits, all five can read. Any other value is refused."""

import math
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel import DatasetFormatSettings, SchemaMismatchError, build, compute, transform_profiles
from tests.support import ENGINES, In, Out, copier, put, rows

NOT_UTF8 = pa.array([b"fine", b"\xff"]).view(pa.string())
TWICE = pa.array([[("a", 1)], [("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int8()))
BAD_TEXT = "CAST(unhex(concat('f', id + 8)) AS STRING)"


def check_all_read(store, source):
    for engine in ENGINES:
        build(store, copier(source, f"/{engine}", engine=engine))
        assert rows(store.dataset(f"/{engine}").read()) == rows(store.dataset(source).read()), engine


@pytest.mark.parametrize(
    "value",
    [
        BAD_TEXT,
        f"array(named_struct('a b', {BAD_TEXT}))",
        f"map({BAD_TEXT}, 1)",
        f"map(1, array({BAD_TEXT}))",
        "concat(CAST(unhex('eda080') AS STRING), id)",
    ],
)
def test_spark_refuses_text_that_is_not_utf8(store, spark, value):
    with pytest.raises(SchemaMismatchError, match=r"column 'x'.*not valid UTF-8"):
        store.dataset("/in").append(spark.range(1).selectExpr("'fine' AS first", f"{value} AS x"))
    assert store.datasets() == []


@pytest.mark.parametrize("value", ["m", "array(named_struct('inner', m))", "map(1, m)"])
def test_spark_refuses_a_repeated_key(store, spark, tmp_path, value):
    pq.write_table(pa.table({"m": TWICE}), tmp_path / "maps.parquet")
    with pytest.raises(SchemaMismatchError, match=r"column 'x'.*one key twice"):
        store.dataset("/in").append(spark.read.parquet(str(tmp_path / "maps.parquet")).selectExpr(f"{value} AS x"))


def test_spark_takes_a_frame_that_drops_its_bad_rows(store, spark):
    frame = spark.range(2).selectExpr("id", f"IF(id = 0, {BAD_TEXT}, '\ufffd') AS x").join(spark.range(1, 2), "id")
    store.dataset("/in").append(frame)
    assert store.dataset("/in").read().to_pylist() == [{"id": 1, "x": "\ufffd"}]


@pytest.mark.parametrize("settings", [None, DatasetFormatSettings(partition_columns=("site",))])
def test_the_checks_cost_spark_no_job(store, spark, settings):
    @compute
    def copy(data: In, out: Out):
        writer = out.get_dataframe_writer(data.read())
        spark.sparkContext.setJobGroup(str(store.location), "a write")
        try:
            writer.set_format_settings(settings or DatasetFormatSettings()).write()
        finally:
            spark.sparkContext.setLocalProperty("spark.jobGroup.id", None)

    store.dataset("/in").append(pa.table({"site": ["north"], "map": TWICE[:1]}))
    build(store, copy)
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    assert len(spark.sparkContext.statusTracker().getJobIdsForGroup(str(store.location))) == 1


def test_whatever_parquet_spark_is_set_to_write_all_engines_read_it(store, spark):
    @transform_profiles("odd")
    @compute
    def copy(data: In, out: Out):
        out.get_dataframe_writer(data.read()).write()

    store.dataset("/in").append(pa.table({"id": range(100), "text": ["a"] * 100, "x": [1.5] * 100, "is": [True] * 100}))
    odd = {"spark.sql.parquet.compression.codec": "lz4", "parquet.writer.version": "v2"}
    build(store, copy, profiles={"odd": odd})
    assert store.dataset("/out").read() == store.dataset("/in").read()
    check_all_read(store, "/out")


FRAMES = {
    "arrow": lambda table: table,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}


@pytest.mark.parametrize("engine", FRAMES)
@pytest.mark.parametrize(
    "column",
    [
        NOT_UTF8,
        LATE := NOT_UTF8.take([0] * 299_999 + [1]),
        pa.ListArray.from_arrays([0, 2], NOT_UTF8),
        pa.ListArray.from_arrays([0, 1, 300_000], pa.StructArray.from_arrays([pa.array(range(300_000)), LATE], "ab")),
        pa.MapArray.from_arrays([0, 2], pa.array([1, 2]), NOT_UTF8),
    ],
)
def test_other_engines_refuse_text_that_is_not_utf8(store, engine, column):
    with pytest.raises(SchemaMismatchError, match=r"column 'x'.*not valid UTF-8"):
        store.dataset("/in").append(FRAMES[engine](pa.table({"x": column})))


@pytest.mark.parametrize("engine", ["arrow", "pandas", "polars"])
def test_other_engines_refuse_a_repeated_key(store, engine):
    with pytest.raises(SchemaMismatchError, match=r"column 'x'.*one key twice"):
        store.dataset("/in").append(FRAMES[engine](pa.table({"x": TWICE})))


def test_only_the_rows_of_a_slice_are_checked(store):
    maps = pa.concat_arrays([TWICE[1:], TWICE[:1], pa.nulls(1, TWICE.type), TWICE[:1], TWICE[1:]])
    table = pa.table({"map": maps, "text": pa.concat_arrays([NOT_UTF8[1:], pa.array(["a"] * 3), NOT_UTF8[1:]])})[1:4]
    store.dataset("/in").append(table)
    assert store.dataset("/in").read() == table


@pytest.mark.parametrize("keys", [[0.0, -0.0], [math.nan, -math.nan], [[0.0], [-0.0]]])
def test_keys_that_engines_take_for_equal_are_one_key(store, keys):
    with pytest.raises(SchemaMismatchError, match="one key twice"):
        store.dataset("/in").append(pa.table({"x": pa.MapArray.from_arrays([0, 2], pa.array(keys), pa.array([1, 2]))}))


@pytest.mark.parametrize("engine", ["arrow", "polars"])
def test_a_decimal_with_too_many_digits_is_refused(store, engine):
    column = pa.array([Decimal(1000)], pa.decimal128(4, 0)).view(pa.decimal128(2, 0))
    with pytest.raises(SchemaMismatchError, match="more digits"):
        store.dataset("/in").append(FRAMES[engine](pa.table({"x": column})))


def test_a_time_inside_a_pandas_object_is_not_cut_off(store):
    with pytest.raises(SchemaMismatchError, match="'x' would not keep its values"):
        store.dataset("/in").append(pd.DataFrame({"x": [[date(2020, 1, 1), datetime(2020, 1, 2, 12, 30)]]}))
    kept = [{"a": [1.5, 2], "b": b"x"}, {"a": None, "b": None}]
    store.dataset("/in").append(pd.DataFrame({"x": kept}))
    assert store.dataset("/in").read()["x"].to_pylist() == kept


@pytest.mark.parametrize(
    ("kind", "fits", "misfit"),
    [
        ("long", 2, 2.5),
        ("date", date(2020, 1, 1), datetime(2020, 1, 1, 12)),
        ("struct<a: long>", {"a": 1}, {"a": 1, "b": 2}),
        ("array<string>", ["ab"], "ab"),
    ],
)
def test_flat_map_refuses_a_value_that_would_be_cut(store, spark, kind, fits, misfit):
    def yielding(value):
        @compute
        def parse(data: In, out: Out):
            files = data.as_files().get_file_system().files_as_dataset()
            out.get_dataframe_writer(files.flat_map(lambda _: [(value,)], f"x {kind}")).write()

        return parse

    put(store.dataset("/in"), {"a": b""})
    build(store, yielding(fits))
    with pytest.raises(SchemaMismatchError, match="'x'"):
        build(store, yielding(misfit), force=True)
    assert store.dataset("/out").read()["x"].to_pylist() == [fits]
