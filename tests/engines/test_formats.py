"""Format settings, pushdown and column names."""

import io
import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from lowlevel import (
    ContractError,
    DatasetFormatSettings,
    InvalidValueError,
    ReadRange,
    SchemaMismatchError,
    build,
    compute,
    sanitize_schema_for_parquet,
)
from tests.support import ENGINES, In, Out, copier, ids, ids_in

TABLE = pa.table(
    {
        "text": ['a,"b"\n', "", None],
        "day": [date(2024, 2, 29), None, None],
        "cost": [Decimal("1.50"), None, None],
    }
)
WRITERS = ["arrow", "dataframe"]


def settings():
    return DatasetFormatSettings.builder()


@pytest.mark.parametrize("name", ["csv", "json", "orc"])
def test_files_open_in_their_format_and_rows_stay_exact(store, name):
    store.dataset("/in").append(TABLE)
    build(store, copier(settings=settings().format(name).build()))
    out = store.dataset("/out")
    [path] = out.files()
    data = out.read_file(path)

    assert path.endswith(f".{name}")
    assert out.read() == TABLE
    if name == "csv":
        assert data == b'"text","day","cost"\n"a,""b""\n",2024-02-29,1.50\n"",,\n,,\n'
    elif name == "json":
        assert json.loads(data.splitlines()[0]) == {"text": 'a,"b"\n', "day": "2024-02-29", "cost": "1.50"}
    else:
        assert pyarrow.orc.read_table(io.BytesIO(data)) == TABLE


def test_settings_carry_over_to_updates_and_change_only_with_a_snapshot(store):
    raw = store.dataset("/in")
    raw.append(ids(1))
    build(store, copier(settings=settings().format("csv").build()))
    raw.append(ids(2))
    with pytest.raises(ContractError, match="Only a SNAPSHOT can change the format"):
        build(store, copier(settings=settings().format("json").build()))
    build(store, copier())
    assert [path[-4:] for path in store.dataset("/out").files()] == [".csv", ".csv"]


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        (settings().add_partition_columns("cots"), "Did you mean 'cost'"),
        (settings().add_partition_columns("cost"), "Use a string, integer, date or boolean"),
        (settings().format("csv"), "CSV cannot hold 'tags'"),
        (settings().num_buckets(2), "need both"),
        (settings().add_partition_columns("long"), "limit of 120 bytes"),
    ],
)
def test_settings_that_cannot_work_are_refused(store, builder, message):
    store.dataset("/in").append(pa.table({"cost": [1.5], "tags": [["a"]], "long": ["x" * 121]}))
    with pytest.raises((ContractError, InvalidValueError), match=message):
        build(store, copier(settings=builder.build()))


@pytest.mark.parametrize("engine", WRITERS)
def test_a_key_is_in_one_bucket_and_each_file_is_sorted(store, engine):
    numbers = [(n * 37) % 200 for n in range(200)]
    store.dataset("/in").append(pa.table({"id": numbers, "key": [n % 11 for n in numbers], "p": [0, 1] * 100}))
    layout = settings().add_partition_columns("p").num_buckets(3).add_bucket_columns("key").add_sort_columns("id")
    build(store, copier(engine=engine, settings=layout.build()))
    out = store.dataset("/out")
    files = [pq.read_table(io.BytesIO(out.read_file(path))).to_pydict() for path in out.files() if "p=0/" in path]

    assert 1 < len(files) <= 3
    assert all(file["id"] == sorted(file["id"]) for file in files)
    assert sum(len(set(file["key"])) for file in files) == 11
    assert ids_in(out) == sorted(numbers)


def damage(store, key, *, keep_footer):
    with store.storage.open(key) as stream:
        data = stream.read()
    footer = int.from_bytes(data[-8:-4], "little") + 8 if keep_footer else 0
    with store.storage.create(key) as stream:
        stream.write(data[:4] + b"\xff" * (len(data) - footer - 4) + data[len(data) - footer :])


READ_RED = {
    "dataframe": lambda data: data.read().where("hair = 'Red'"),
    "arrow": lambda data: data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW, filter=pc.field("hair") == "Red"),
    "polars": lambda data: data.as_polars().read().filter(hair="Red"),
    "duckdb": lambda data: data.as_duckdb().read().filter("hair = 'Red'"),
}


@pytest.mark.parametrize("engine", READ_RED)
def test_a_filter_on_a_partition_column_reads_no_other_partition(store, engine):
    @compute
    def only_red(data: In, out: Out):
        out.get_dataframe_writer(READ_RED[engine](data)).write()

    store.dataset("/raw").append(pa.table({"id": [1, 2], "hair": ["Red", "Blond"]}))
    build(store, copier("/raw", "/in", settings=settings().add_partition_columns("hair").build()))
    [blond] = [key for key in store.storage.list("data") if b"Blond".hex() in key]
    # Spark skips a file by its folder; the others, by the statistics in its footer.
    damage(store, blond, keep_footer=engine != "dataframe")
    build(store, only_red)
    assert ids_in(store.dataset("/out")) == [1]


def test_arrow_batches_are_read_on_demand_and_by_column(store):
    @compute
    def first_batch(data: In, out: Out):
        reader = data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW, columns=["id"])
        out.get_dataframe_writer(reader.read_next_batch()).write()

    for number in (1, 2):
        store.dataset("/in").append(pa.table({"id": [number], "other": ["x"]}))
    damage(store, store.storage.list("data")[1], keep_footer=False)
    build(store, first_batch)
    assert store.dataset("/out").read() == ids(1)


@pytest.mark.parametrize("engine", ENGINES)
def test_sanitizing_cleans_names_and_keeps_their_case(store, engine):
    @compute
    def clean(data: In, out: Out):
        out.get_dataframe_writer(sanitize_schema_for_parquet(getattr(data, f"as_{engine}")().read())).write()

    store.dataset("/in").append(pa.table({"Total (EUR)": [1], "a,b;{c}=\t\n.d": [2]}))
    build(store, clean)
    assert store.dataset("/out").read().to_pylist() == [{"TotalEUR": 1, "abc.d": 2}]


def test_sanitizing_names_both_columns_of_a_collision():
    with pytest.raises(SchemaMismatchError, match="'a b' and 'a=b'"):
        sanitize_schema_for_parquet(pa.table({"a b": [1], "a=b": [2]}))
