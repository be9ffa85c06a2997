"""Names and values stay text in Spark, or are refused when they are first stored."""

import io

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as f
from pyspark.sql import types as t

from lowlevel import (
    DatasetFormatSettings,
    ReadRange,
    SchemaMismatchError,
    Store,
    WriteMode,
    build,
    compute,
    transform_profiles,
)
from tests.support import ENGINES, In, Out, copier, ids, put, rows

VARIABLE = "${env.PATH}"


@pytest.mark.parametrize(
    "table",
    [
        pa.table({VARIABLE: [1]}),
        pa.table({"a ${user.name} b": [1]}),
        pa.table({"struct": [{VARIABLE: 1}]}),
        pa.table({"list": [[{VARIABLE: 1}]]}),
        pa.table({"map": pa.array([[(1, {VARIABLE: 1})]], pa.map_(pa.int8(), pa.struct({VARIABLE: pa.int8()})))}),
        pa.table({"_tmp_metadata_row_index": [1]}),
    ],
)
def test_a_name_that_spark_would_misread_is_refused(store, table):
    raw = store.dataset("/in")
    wider = table.append_column("id", [[1]])
    with pytest.raises(SchemaMismatchError, match="Rename it first"):
        raw.append(table)
    raw.append(ids(1))
    for change in (raw.append, raw.snapshot, lambda frame: raw.set_schema(frame.schema)):
        with pytest.raises(SchemaMismatchError, match="Rename it first"):
            change(wider)
    assert raw.read() == ids(1)


def test_a_spark_frame_with_a_variable_for_a_name_is_refused(store, spark):
    with pytest.raises(SchemaMismatchError, match="for a variable"):
        store.dataset("/in").append(spark.range(1).toDF(VARIABLE))


def test_a_variable_in_a_comment_is_not_expanded_into_the_file(store, spark):
    noted = {"comment": VARIABLE}
    inner = t.StructType([t.StructField("n", t.LongType(), metadata=noted)])
    frame = spark.range(1).select(f.col("id").alias("id", metadata=noted), f.struct("id").cast(inner).alias("inner"))
    raw = store.dataset("/in")
    raw.append(frame)
    [path] = raw.files()
    assert b"comment" not in b"".join(pq.read_metadata(io.BytesIO(raw.read_file(path))).metadata.values())
    assert raw.read().to_pylist() == [{"id": 0, "inner": {"n": 0}}]


def test_a_variable_in_a_path_or_a_partition_value_stays_text(tmp_path, spark):
    table = pa.table({"site": [VARIABLE, "${spark.app.name}"], "$a{b}": ["${env:PATH}", VARIABLE]})
    with Store.create(tmp_path / VARIABLE) as store:
        put(store.dataset(f"/{VARIABLE}"), {f"{VARIABLE}.parquet": table})
        by_site = DatasetFormatSettings(partition_columns=("site",))
        build(store, copier(f"/{VARIABLE}", "/parts", engine="dataframe", settings=by_site))
        build(store, copier("/parts", engine="dataframe"))
        assert rows(store.dataset("/out").read()) == rows(table)


def test_a_name_is_no_pattern_whatever_spark_is_set_to(store, spark):
    table = pa.table({"a.*": ["x"], "ab": ["y"], "n (x)": [1]})
    store.dataset("/in").append(table)

    @transform_profiles("patterns")
    @compute
    def copy(data: In, out: Out):
        out.get_dataframe_writer(data.read()).write()

    build(store, copy, profiles={"patterns": {"spark.sql.parser.quotedRegexColumnNames": True}})
    assert store.dataset("/out").read() == table


@pytest.mark.parametrize("writer", ["dataframe", "arrow"])
def test_a_column_with_the_name_of_a_folder_keeps_its_values(store, spark, writer):
    table = pa.table(
        {"lowlevel_p0": ["a", "b"], "LOWLEVEL_P00": [1, 2], "lowlevel_write": [3, 4], "lowlevel_p1": [5, 6]}
    )
    settings = DatasetFormatSettings(partition_columns=("lowlevel_p1", "lowlevel_p0"))
    for _ in range(2):
        store.dataset("/in").append(table)
        build(store, copier("/in", "/parts", engine=writer, settings=settings))
    parts = store.dataset("/parts")
    assert parts.files()[0].startswith("lowlevel_p1=5/lowlevel_p0=a/")
    for engine in ENGINES:
        build(store, copier("/parts", f"/{engine}", engine=engine))
        assert rows(store.dataset(f"/{engine}").read()) == rows(pa.concat_tables([table] * 2)), engine
    assert parts.compact().written == 2
    build(store, copier("/parts", engine="dataframe"))
    assert rows(store.dataset("/out").read()) == rows(pa.concat_tables([table] * 2))


@pytest.mark.parametrize("name", ["__filename", ".dotted"])
def test_a_filtered_read_takes_any_name(store, name):
    @compute
    def filtered(data: In, out: Out):
        reader = data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW, filter=pc.field("id") > 1)
        out.get_dataframe_writer(reader).write()

    store.dataset("/in").append(pa.table({"id": [1, 2], name: ["a", "b"]}))
    build(store, filtered)
    assert store.dataset("/out").read().to_pylist() == [{"id": 2, name: "b"}]


def test_the_previous_output_is_read_under_a_polars_schema(store):
    schema = pl.Schema({"id": pl.Int64, "tags": pl.List(pl.String)})

    @compute
    def gathered(data: In, out: Out):
        before = out.previous().as_polars().read(schema)
        assert before.collect_schema() == schema
        new = data.as_polars().read_for_range(ReadRange.UNPROCESSED)
        out.get_dataframe_writer(pl.concat([before, new], how="diagonal")).write(WriteMode.SNAPSHOT)

    for number in (1, 2):
        store.dataset("/in").append(ids(number))
        build(store, gathered)
    assert store.dataset("/out").read().to_pydict() == {"id": [1, 2], "tags": [None, None]}
