"""A batch reader is written with all its rows, or refused."""

from itertools import chain, islice

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest

from lowlevel import (
    ContractError,
    ReadRange,
    SchemaMismatchError,
    WriteMode,
    build,
    compute,
    sanitize_schema_for_parquet,
)
from tests.support import In, Out, Out2, ids, ids_in


def wrapped(reader, batches):
    return pa.RecordBatchReader.from_batches(reader.schema, batches)


USES = {
    "itself": lambda reader: reader,
    "sanitized": sanitize_schema_for_parquet,
    "read_all": lambda reader: reader.read_all(),
    "read_pandas": lambda reader: reader.read_pandas(),
    "cast": lambda reader: reader.cast(reader.schema),
    "wrapped": lambda reader: wrapped(reader, (batch for batch in reader)),
    "table": pa.table,
    "scanner": lambda reader: ds.Scanner.from_batches(reader).to_reader(),
    "polars": pl.DataFrame,
    "polars.from_arrow": pl.from_arrow,
    "duckdb": lambda reader: duckdb.connect().from_arrow(reader),
}
LOOKS = {
    "any": lambda reader: any(batch.num_rows for batch in reader),
    "read_next_batch": lambda reader: reader.read_next_batch(),
    "loop": list,
    "read_all": lambda reader: reader.read_all(),
}


@pytest.fixture
def three(store):
    for number in (1, 2, 3):
        store.dataset("/in").append(ids(number))
    return store


def writing(frames_of, **options):
    @compute
    def job(data: In, out: Out):
        for frame in frames_of(data.as_arrow().batches_for_range(ReadRange.UNPROCESSED, **options)):
            out.get_dataframe_writer(frame).write(WriteMode.UPDATE)

    return job


@pytest.mark.parametrize("use", USES)
def test_a_fresh_reader_gives_all_its_rows_and_any_other_is_refused(three, use):
    def after(look):
        def frames(reader):
            look(reader)
            yield USES[use](reader)

        return frames

    for look in LOOKS.values():
        for options in ({}, {"filter": pc.field("id") > 0}):
            with pytest.raises(ContractError, match="used up"):
                build(three, writing(after(look), **options))
    assert not three.dataset("/out").exists()
    build(three, writing(after(lambda reader: reader.schema)))
    assert ids_in(three.dataset("/out")) == [1, 2, 3]


@pytest.mark.parametrize("use", USES)
def test_a_reader_that_was_written_is_refused_for_a_second_output(three, use):
    @compute
    def twice(data: In, out: Out, out2: Out2):
        reader = data.as_arrow().batches_for_range(ReadRange.UNPROCESSED)
        out.get_dataframe_writer(USES[use](reader)).write(WriteMode.UPDATE)
        out2.get_dataframe_writer(USES[use](reader)).write(WriteMode.UPDATE)

    with pytest.raises(ContractError, match="used up"):
        build(three, twice)
    assert three.datasets() == ["/in"]


def first_then_rest(reader):
    yield reader.read_next_batch()
    yield from reader


def first_put_back(reader):
    yield wrapped(reader, chain([next(iter(reader))], reader))


def in_pairs(reader):
    batches = iter(reader)
    while pair := list(islice(batches, 2)):
        yield pa.Table.from_batches(pair)


@pytest.mark.parametrize("frames_of", [first_then_rest, first_put_back, in_pairs])
def test_a_reader_can_be_stepped_through_by_hand(three, frames_of):
    build(three, writing(frames_of))
    assert ids_in(three.dataset("/out")) == [1, 2, 3]


def test_a_second_loop_over_a_reader_is_refused(three):
    with pytest.raises(ContractError, match="used up"):
        build(three, writing(lambda reader: reader if sum(batch.num_rows for batch in reader) else ()))


@pytest.mark.parametrize("again", [USES["itself"], USES["sanitized"]])
def test_anothers_reader_is_written_only_once(store, again):
    reader = ids(1, 2).to_reader()
    store.dataset("/in").append(reader)
    with pytest.raises(ContractError, match="used up"):
        store.dataset("/in").snapshot(again(reader))
    assert ids_in(store.dataset("/in")) == [1, 2]


def test_a_relation_that_was_partly_fetched_is_written_whole(store):
    relation = duckdb.connect().sql("SELECT range::UINTEGER AS id FROM range(5000)")
    relation.to_arrow_reader(10).read_next_batch()
    store.dataset("/in").append(relation)
    assert ids_in(store.dataset("/in")) == list(range(5000))


def test_a_refused_relation_leaves_its_connection_usable(store):
    connection = duckdb.connect()
    store.dataset("/in").append(ids(1))
    with pytest.raises(SchemaMismatchError, match="'id'") as refusal:
        store.dataset("/in").append(connection.sql("SELECT 'text' AS id FROM range(1000000)"))
    store.dataset("/in").append(connection.sql("SELECT 2 AS id"))
    assert ids_in(store.dataset("/in")) == [1, 2], refusal
