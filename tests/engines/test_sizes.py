"""Batches are bounded by bytes, so that a column may pass the 2 GiB of one Arrow array."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from lowlevel import DatasetFormatSettings, ReadRange, build, compute
from lowlevel.engines.arrow.sizes import BATCH_BYTES
from tests.support import In, Out, copier

ROWS, WIDTH = 44_000, 50_000


def long_texts(rows):
    return pl.select(id=pl.int_range(rows)).with_columns(text=pl.col("id").cast(pl.String).str.pad_end(WIDTH, "x"))


def same_text(rows):
    """Small in memory and on disk, where the value is kept once."""
    return pl.select(id=pl.int_range(rows), text=pl.lit("x" * WIDTH))


def check_whole(dataset, rows=ROWS):
    numbers, size = [], 0
    with dataset.batches() as reader:
        for batch in reader:
            assert batch.nbytes <= BATCH_BYTES
            text = batch["text"].flatten() if pa.types.is_list(batch["text"].type) else batch["text"]
            numbers += batch["id"].to_pylist()
            size += pc.sum(pc.binary_length(text)).as_py()
    assert (sorted(numbers), size) == (list(range(rows)), rows * WIDTH)
    return numbers


@pytest.mark.parametrize("frame_of", [long_texts, same_text])
def test_batches_of_long_values_are_bounded_by_bytes(store, frame_of):
    @compute
    def filtered(data: In, out: Out):
        for batch in data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW, filter=pc.field("id") >= 0):
            assert batch.nbytes <= BATCH_BYTES
            out.get_dataframe_writer(batch).write()

    store.dataset("/in").append(frame_of(2000))
    build(store, filtered)
    check_whole(store.dataset("/in"), 2000)
    check_whole(store.dataset("/out"), 2000)


def in_duckdb(rows):
    return duckdb.connect().sql(f"SELECT range AS id, rpad(range::VARCHAR, {WIDTH}, 'x') AS text FROM range({rows})")


LARGE = {
    "polars": lambda: long_texts(ROWS),
    "polars, one value": lambda: same_text(ROWS),
    "polars, lists": lambda: same_text(ROWS).with_columns(pl.concat_list("text")),
    "pandas, objects": lambda: pd.DataFrame({"id": range(ROWS), "text": pd.Series(["x" * WIDTH] * ROWS, dtype=object)}),
    "pandas, Arrow": lambda: same_text(ROWS).to_arrow().to_pandas(types_mapper=pd.ArrowDtype),
    "pandas, categories": lambda: pd.DataFrame({"id": range(ROWS), "text": pd.Categorical(["x" * WIDTH] * ROWS)}),
    "duckdb": lambda: in_duckdb(ROWS),
}


@pytest.mark.slow
@pytest.mark.parametrize("source", LARGE)
def test_a_column_over_2_gib_is_written_and_read(store, source):
    store.dataset("/in").append(LARGE[source]())
    check_whole(store.dataset("/in"))
    assert store.dataset("/in").read().num_rows == ROWS


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["dataframe", "polars", "pandas", "duckdb"])
def test_a_column_over_2_gib_passes_through_each_engine(store, spark, engine):
    store.dataset("/in").append(long_texts(ROWS))
    build(store, copier(engine=engine))
    check_whole(store.dataset("/out"))


@pytest.mark.slow
def test_a_column_over_2_gib_is_sorted_and_put_in_buckets(store):
    settings = DatasetFormatSettings(num_buckets=1, bucket_columns=("text",), sort_columns=("text",))

    @compute
    def arranged(data: In, out: Out):
        reader = data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)
        out.get_dataframe_writer(reader).set_format_settings(settings).write()

    store.dataset("/in").append(long_texts(ROWS))
    build(store, arranged)
    assert check_whole(store.dataset("/out")) == sorted(range(ROWS), key=lambda number: f"{number}x")


@pytest.mark.slow
def test_a_relation_whose_batch_would_overflow_is_written_whole(store):
    query = "SELECT range::UINTEGER AS id, repeat('x', 140000) AS text FROM range(16000)"
    store.dataset("/in").append(duckdb.connect().sql(query))
    table = store.dataset("/in").read()
    assert table["id"].to_pylist() == list(range(16000))
    assert pc.unique(pc.binary_length(table["text"])).to_pylist() == [140000]
