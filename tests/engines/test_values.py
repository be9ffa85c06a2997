"""Every value is the same in every engine, whichever wrote it, in a zone far from UTC."""

import itertools
import math
import os
import time
from datetime import date, datetime, timezone
from decimal import Decimal
from functools import reduce
from typing import Annotated
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as f

from lowlevel import (
    DatasetFormatSettings,
    FoundryInput,
    FoundryOutput,
    Input,
    ModificationType,
    Output,
    ReadRange,
    SchemaMismatchError,
    TransformContext,
    WriteMode,
    build,
    compute,
)
from tests.support import ENGINES, In, Out, copier, ids, rows, told

UTC = timezone.utc
INSTANT = pa.timestamp("us", "UTC")
HARD = pa.table(
    {
        "instant": pa.array([datetime(9999, 12, 31, tzinfo=UTC), datetime(1500, 1, 1, tzinfo=UTC), None], INSTANT),
        "zoneless": [datetime(9999, 12, 31, 23, 59, 59, 999999), datetime(1582, 10, 10), None],
        "day": [date(1, 1, 1), date(1582, 10, 10), date(9999, 12, 31)],
        "big": [2**53 + 1, None, -(2**63)],
        "float": [float("nan"), None, float("-inf")],
        "money": pa.array([Decimal("1.50"), None, Decimal("-99999999.99")], pa.decimal128(10, 2)),
        "all null": pa.array([None] * 3, pa.int16()),
        "untyped": [None] * 3,
        "a.b": ["", None, "한글"],
        "back`tick 'and' \"quote\"": [b"\0\xff", b"", None],
        "한글": [True, False, None],
        "*": [[1, None], [], None],
        "^a.*$": [{"x y": 1, "z.z": ["a"]}, {"x y": None, "z.z": None}, None],
        "map": pa.array([[("k", 1.5), ("", None)], [], None], pa.map_(pa.string(), pa.float64())),
        "deep": [reduce(lambda inner, _: [inner], range(24), 1), None, None],
    }
)
if duckdb.__version__.startswith("1."):
    # It has no type for a column of nothing but nulls, and makes it an integer.
    HARD = HARD.drop_columns("untyped")
PARTITIONS = ["a/b", "x y", "12:30", "50%", "%3A", "한글", "007", "", None]


@pytest.fixture(scope="module", autouse=True)
def in_seoul(spark):
    zone = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Seoul")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "TZ", "Asia/Seoul")
        time.tzset()
        yield
    time.tzset()
    spark.conf.set("spark.sql.session.timeZone", zone)


def check_every_pair(store, table, prefix="", format_settings=None):
    """Each engine writes the table into one dataset, and each then reads the files of all five."""
    source, mixed = f"{prefix}/in", f"{prefix}/mixed"
    store.dataset(source).append(table)
    for engine in ENGINES:
        append_through(store, engine, source, mixed, format_settings)
    for engine in ENGINES:
        build(store, copier(mixed, f"{prefix}/{engine}", engine=engine))
        result = store.dataset(f"{prefix}/{engine}").read()
        assert result.schema == table.schema, engine
        assert rows(result) == rows(pa.concat_tables([table] * len(ENGINES))), engine


def append_through(store, engine, source, target, format_settings):
    @compute
    def append(data: Annotated[FoundryInput, Input(source)], out: Annotated[FoundryOutput, Output(target)]):
        writer = out.get_dataframe_writer(getattr(data, f"as_{engine}")().read())
        writer.set_format_settings(format_settings or DatasetFormatSettings()).write(WriteMode.UPDATE)

    assert build(store, append).built


def test_hard_values_survive_every_pair_of_engines(store):
    check_every_pair(store, HARD)


def test_no_rows_keep_their_schema_in_every_engine(store):
    check_every_pair(store, HARD.slice(0, 0))


def test_partition_values_survive_every_pair_of_engines(store):
    table = pa.table(
        {"p/q": PARTITIONS, "day": [date(1500, 1, 1), None, date(2024, 2, 29)] * 3, "n": [-7] * 9, "is": [True] * 9}
    )
    check_every_pair(store, table, format_settings=DatasetFormatSettings(partition_columns=tuple(table.column_names)))
    assert store.dataset("/mixed").compact().written == len(PARTITIONS)
    build(store, copier("/mixed", "/compacted", engine="dataframe"))
    assert rows(store.dataset("/compacted").read()) == rows(pa.concat_tables([table] * len(ENGINES)))


def test_files_of_older_schemas_are_read_under_the_current_one(store):
    raw = store.dataset("/in")
    raw.append(pa.table({"gone": [1], "*": pa.array([[1]], pa.list_(pa.int8())), "later typed": [None]}))
    raw.set_schema(pa.schema({"later typed": pa.null(), "*": pa.list_(pa.int64())}))
    raw.append(HARD.append_column("later typed", [["a", "b", "c"]]))
    expected = raw.read()
    assert expected.slice(0, 1).select(["*", "later typed", "map"]).to_pylist() == [
        {"*": [1], "later typed": None, "map": None}
    ]
    for engine in ENGINES:
        build(store, copier("/in", f"/{engine}", engine=engine))
        assert rows(store.dataset(f"/{engine}").read()) == rows(expected), engine


SCALARS = {
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int32(): st.integers(-(2**31), 2**31 - 1),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float32(): st.floats(width=32),
    pa.float64(): st.floats(),
    pa.string(): st.text(max_size=5),
    pa.binary(): st.binary(max_size=5),
    pa.date32(): st.dates(),
    pa.timestamp("us"): st.datetimes(),
    INSTANT: st.datetimes(timezones=st.just(UTC)),
    pa.decimal128(5, 2): st.decimals("-999.99", "999.99", places=2),
    pa.decimal128(38, 0): st.integers(1 - 10**38, 10**38 - 1).map(Decimal),
}
NAMES = st.text("aB .`'\"한$-_", min_size=1, max_size=4)


def fields_of(types, least):
    return st.lists(st.tuples(NAMES, types), min_size=least, max_size=least * 2, unique_by=lambda pair: pair[0].lower())


TYPES = st.recursive(
    st.sampled_from(list(SCALARS)),
    lambda inner: st.one_of(
        inner.map(pa.list_),
        fields_of(inner, 1).map(pa.struct),
        st.builds(pa.map_, st.sampled_from([pa.string(), pa.int32()]), inner),
    ),
    max_leaves=4,
)


def values_of(kind):
    if pa.types.is_map(kind):
        present = st.dictionaries(SCALARS[kind.key_type], values_of(kind.item_type), max_size=2)
    elif pa.types.is_list(kind):
        present = st.lists(values_of(kind.value_type), max_size=2)
    elif pa.types.is_struct(kind):
        present = st.fixed_dictionaries({field.name: values_of(field.type) for field in kind})
    else:
        present = SCALARS[kind]
    return present | st.none()


@st.composite
def tables(draw):
    schema = pa.schema(draw(fields_of(TYPES, 5)))
    return pa.Table.from_pylist(
        draw(st.lists(values_of(pa.struct(schema)).filter(bool), min_size=2, max_size=4)), schema
    )


def test_generated_schemas_survive_every_pair_of_engines(store):
    prefixes = (f"/{number}" for number in itertools.count())

    @settings(max_examples=settings().max_examples // 5)
    @given(tables())
    def check(table):
        check_every_pair(store, table, next(prefixes))

    check()


def test_one_instant_from_three_engines_is_one_type_and_no_new_view(store, spark):
    instant = datetime(2024, 3, 1, 12, tzinfo=UTC)
    raw = store.dataset("/in")
    raw.append(pa.table({"at": pa.array([instant], INSTANT)}))
    build(store, copier())
    raw.append(pd.DataFrame({"at": pd.Series([instant.astimezone(ZoneInfo("Asia/Seoul"))]).dt.as_unit("ns")}))
    raw.append(spark.sql("SELECT TIMESTAMP '2024-03-01 21:00:00' AS at"))
    raw.append(pl.DataFrame({"at": [instant]}).select(pl.col("at").dt.convert_time_zone("America/Lima")))
    assert told(build(store, copier())) is ModificationType.APPENDED
    assert store.dataset("/out").read()["at"].to_pylist() == [instant] * 4


def test_spark_rows_are_cast_or_refused_like_any_others(store, spark):
    raw = store.dataset("/in")
    raw.append(ids(1))
    for fits in (f.lit(2), f.lit(None), f.lit(None).cast("string")):
        raw.append(spark.range(1).select(fits.alias("id")))
    assert raw.read() == ids(1, 2, None, None)
    for misfit, message in [
        (f.lit("3"), "int64, but the new rows have string"),
        (f.expr("INTERVAL 1 DAY"), "interval"),
    ]:
        with pytest.raises(SchemaMismatchError, match=message):
            raw.append(spark.range(1).select(misfit.alias("id")))


def test_types_that_engines_make_by_themselves_are_kept_exactly(store):
    @compute
    def summed(ctx: TransformContext, out: Out):
        query = f"SELECT sum(n) AS total, 'a'::ENUM('a') AS kind FROM (VALUES ({2**62}), ({2**62 + 1})) t(n)"
        out.get_dataframe_writer(ctx.duckdb().sql(query)).write()
        out.get_dataframe_writer(ctx.duckdb().sql(query).project("total, 'b' AS kind")).write()
        out.get_dataframe_writer(pl.select(total=pl.lit(7, pl.UInt32), kind=pl.lit("c", pl.Categorical))).write()

    build(store, summed)
    assert store.dataset("/out").read().to_pydict() == {"total": [2**63 + 1, 2**63 + 1, 7], "kind": ["a", "b", "c"]}


def test_the_pandas_index_is_not_stored_nor_silently_lost(store):
    frame = pd.DataFrame({"id": [1, 2]}, index=[10, 20])
    store.dataset("/in").append(frame)
    assert store.dataset("/in").read() == ids(1, 2)
    with pytest.raises(SchemaMismatchError, match=r"'id' would be lost.*reset_index"):
        store.dataset("/counts").append(frame.groupby("id").size().to_frame("n"))
    for labelled in (frame.describe(), frame.set_axis(pd.date_range("2024-01-01", periods=2))):
        with pytest.raises(SchemaMismatchError, match=r"its labels would be lost.*reset_index"):
            store.dataset("/labelled").append(labelled)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [date(2020, 1, 1), datetime(2020, 1, 2, 12, 30)]}, dtype=object),
        pd.DataFrame({"x": [datetime(2020, 1, 1), datetime(2020, 1, 1, tzinfo=UTC)]}, dtype=object),
        pd.DataFrame({"x": [pd.Timestamp(123)]}, dtype=object),
        pd.DataFrame({"x": [7, 7]}).groupby("x").agg(x=("x", "count")),
        pl.DataFrame({"x": [object()]}),
        pl.DataFrame({"x": [[1]]}, {"x": pl.List(pl.Int128)}),
    ],
)
def test_a_value_that_would_be_damaged_is_refused(store, frame):
    with pytest.raises(SchemaMismatchError, match="'x'"):
        store.dataset("/in").append(frame)


def test_a_pushed_down_filter_keeps_nan_whoever_wrote_it(store):
    @compute
    def not_one(data: In, out: Out):
        for frame in (
            data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW, filter=pc.field("x") != 1.0),
            data.as_duckdb().read().filter("x != 1"),
            data.as_polars().read().filter(pl.col("x") != 1),
            data.read().filter("x > 1"),
        ):
            out.get_dataframe_writer(frame).write()

    store.dataset("/raw").append(pa.table({"x": [1.0, math.nan]}))
    writers = [engine for engine in ENGINES if engine != "pandas"]
    for engine in writers:
        append_through(store, engine, "/raw", "/in", None)
    build(store, not_one)
    assert [math.isnan(x) for x in store.dataset("/out").read()["x"].to_pylist()] == [True] * 4 * len(writers)
