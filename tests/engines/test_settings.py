"""Format settings are checked in the value, and a write has a limited number of partitions."""

import pyarrow as pa
import pytest
from attrs import evolve

from lowlevel import (
    DatasetFormatSettings,
    InvalidValueError,
    TransformContext,
    build,
    compute,
    max_allowed_duration,
)
from lowlevel.contract.formats import stored_settings
from lowlevel.engines import partitions
from lowlevel.engines.spark import watching
from tests.support import ENGINES, Out, copier, ids, ids_in

BY_ID = DatasetFormatSettings(partition_columns=("id",))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"format": "avro"}, "not one of"),
        ({"format": None}, "not one of"),
        ({"partition_columns": "site"}, "a tuple or a list"),
        ({"sort_columns": (1,)}, "as a string"),
        ({"num_buckets": 4}, "both"),
        ({"bucket_columns": ("id",)}, "both"),
        ({"num_buckets": -1, "bucket_columns": ("id",)}, "from 1 to 10,000"),
        ({"num_buckets": 10_001, "bucket_columns": ("id",)}, "from 1 to 10,000"),
    ],
)
def test_settings_are_checked_however_they_are_made(values, message):
    with pytest.raises(InvalidValueError, match=message):
        DatasetFormatSettings(**values)
    with pytest.raises(InvalidValueError, match=message):
        evolve(DatasetFormatSettings(), **values)


def test_the_constructor_and_the_builder_give_one_value():
    built = DatasetFormatSettings.builder().format("csv").add_sort_columns("a").add_sort_columns("b", "a").build()
    assert DatasetFormatSettings("CSV", sort_columns=["a", "b", "a"]) == built


def test_settings_that_were_stored_unchecked_still_open(store):
    store.dataset("/in").append(ids(1))
    build(store, copier(settings=stored_settings({"format": "avro", "num_buckets": 3})))
    store.dataset("/in").append(ids(2))
    build(store, copier())
    out = store.dataset("/out")
    assert (ids_in(out), out.head().table.settings.format) == ([1, 2], "avro")
    assert [path.rpartition(".")[2] for path in out.files()] == ["parquet"] * 2


def test_too_many_partitions_are_refused_before_a_file_is_written(store):
    store.dataset("/in").append(ids(*range(10_001)))
    with pytest.raises(InvalidValueError, match=r"'id' would make more than the limit of 10,000 partitions"):
        build(store, copier(settings=BY_ID))
    assert len(store.storage.list("data")) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_writes_up_to_the_limit_of_partitions(store, spark, monkeypatch, engine):
    monkeypatch.setattr(partitions, "MAX_PARTITIONS", 3)
    store.dataset("/in").append(ids(1, 2, 3, 3))
    build(store, copier(engine=engine, settings=BY_ID))
    store.dataset("/in").append(ids(4, 5, 6, None))
    with pytest.raises(InvalidValueError, match="limit of 3 partitions"):
        build(store, copier(engine=engine, settings=BY_ID))
    assert ids_in(store.dataset("/out")) == [1, 2, 3, 3]


def test_spark_is_stopped_once_it_is_past_the_limit(store, spark, monkeypatch):
    monkeypatch.setattr(partitions, "MAX_PARTITIONS", 3)
    monkeypatch.setattr(watching, "_POLL_SECONDS", 0.1)

    @max_allowed_duration("PT2M")
    @compute
    def endless(context: TransformContext, out: Out):
        out.get_dataframe_writer(context.spark_session().range(500_000)).set_format_settings(BY_ID).write()

    with pytest.raises(InvalidValueError, match="limit of 3 partitions"):
        build(store, endless)
    assert store.datasets() == []


@pytest.mark.parametrize("engine", ["dataframe", "arrow"])
def test_a_partition_value_that_is_too_long_is_refused(store, spark, engine):
    store.dataset("/in").append(pa.table({"id": ["é" * 61]}))
    with pytest.raises(InvalidValueError, match="'id' is longer than the limit of 120 bytes"):
        build(store, copier(engine=engine, settings=BY_ID))


def test_equal_keys_share_a_bucket_whatever_their_type(store):
    table = pa.table({"a.b": [0.0, -0.0], "day": pa.array([4_000_000] * 2, pa.date32())})
    settings = DatasetFormatSettings(num_buckets=1000, bucket_columns=("a.b", "day"), sort_columns=("a.b",))
    store.dataset("/in").append(table)
    build(store, copier(settings=settings))
    assert (len(store.dataset("/out").files()), store.dataset("/out").read()) == (1, table)
