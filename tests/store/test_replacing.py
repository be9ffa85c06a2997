"""Replacing rows by key, and reading by key, in every engine."""

import math
import multiprocessing
import random
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from lowlevel import (
    ContractError,
    DatasetFormatSettings,
    SchemaMismatchError,
    Store,
    StoreError,
    SweptError,
    TransactionType,
    TransformTypeError,
    build,
)
from tests.support import ENGINES, copier, ids, ids_in, put, replace, rows

NOW = timedelta(0)
NAN = math.nan


def as_frame(store, table, engine, blocks):
    """A table as a frame of this engine."""
    dataset = store.dataset(f"/frames/{len(store.datasets())}")
    dataset.snapshot(table)
    return getattr(blocks.enter_context(dataset.view()), f"as_{engine}")().read()


def read_by(dataset, engine, **choices):
    """What an engine reads of a dataset, as an Arrow table."""
    result = dataset.store.dataset("/result")
    with dataset.view() as view:
        result.snapshot(getattr(view, f"as_{engine}")().read(**choices))
    return result.read()


def versions(numbers, version):
    return pa.table({"id": pa.array(numbers, pa.int64()), "version": pa.array([version] * len(numbers), pa.int64())})


@pytest.mark.parametrize("engine", ENGINES)
def test_upserts_and_deletes_through_compaction_rollback_and_gc(store, engine):
    table, chance = store.dataset("/t"), random.Random(0)
    expected, states = {}, []

    def check():
        assert rows(read_by(table, engine)) == rows(pa.Table.from_pylist(list(expected.values())))
        assert table.size().rows == len(expected)

    for start in range(0, 300, 100):
        table.append(first := versions(range(start, start + 100), 0))
        expected |= {row["id"]: row for row in first.to_pylist()}
    for version, after in enumerate(["", "compact", "", "gc", "", "compact", "rollback", "compact", "gc"], 1):
        states.append((table.head().id, dict(expected)))
        keys = chance.sample(range(320), 40)
        done = replace(table, written := versions(keys[:30], version), ids(*keys))
        assert (done.rows_added, done.rows_removed) == (30, len(expected.keys() & set(keys)))
        expected = {key: row for key, row in expected.items() if key not in keys}
        expected |= {row["id"]: row for row in written.to_pylist()}
        if after == "rollback":
            table.rollback(states[-3][0])
            expected = states[-3][1]
        elif after:
            table.compact() if after == "compact" else store.gc(NOW)
        check()
    wanted = [*range(0, 320, 7)]
    assert ids_in(read_by(table, engine, matching=ids(*wanted, *wanted))) == sorted(expected.keys() & set(wanted))
    assert read_by(table, engine, matching=ids()).num_rows == 0
    store.check()


KEY_VALUES = {
    "int8": (pa.int8(), [-128, -1, 0, 127]),
    "int64": (pa.int64(), [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]),
    "bool": (pa.bool_(), [False, True]),
    "double": (pa.float64(), [NAN, 0.0, 1.5, math.inf]),
    "float": (pa.float32(), [NAN, 0.0, -1.5]),
    "small decimal": (pa.decimal128(5, 2), [Decimal("-1.10"), Decimal("0.07"), Decimal("999.99")]),
    "decimal": (pa.decimal128(38, 10), [Decimal("-1e27"), Decimal("-1e-10"), Decimal("1.1"), Decimal("1e27")]),
    "string": (pa.string(), ["", "a", "A", "é", "\U0001f600", "x" * 100 + "1", "x" * 100 + "2", "y" * 5000]),
    "binary": (pa.binary(), [b"", b"\0", b"\x7f", b"\x80", b"\xff" * 100]),
    "date": (pa.date32(), [date(1, 1, 1), date(1969, 12, 31), date(9999, 12, 31)]),
    "instant": (pa.timestamp("us", "UTC"), [datetime(y, 1, 1, 0, 0, 0, 1, timezone.utc) for y in (1500, 1969, 2300)]),
    "zoneless": (pa.timestamp("us"), [datetime(2024, 3, 31, 2, 30), datetime(2024, 3, 31, 2, 30, 0, 1)]),
    "list": (pa.list_(pa.float64()), [[], [NAN], [1.0, None]]),
    "struct": (pa.struct([("a", pa.string())]), [{"a": None}, {"a": "None"}]),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_value_matches_itself_alone_whichever_engine_wrote_its_file(store, engine, blocks):
    """Each file holds one value of each type beside a null, so its bounds are as tight as bounds can be."""
    longest = max(len(values) for _, values in KEY_VALUES.values())
    columns = {
        name: pa.array((values + [None] * longest)[:longest], kind) for name, (kind, values) in KEY_VALUES.items()
    }
    whole, table = pa.table({"id": range(longest), **columns}), store.dataset("/t")
    for number in range(longest):
        table.append(as_frame(store, whole.slice(number, 1), engine, blocks))
    with table.view() as view:
        for name, (_, values) in KEY_VALUES.items():
            for number in range(min(len(values) + 1, longest)):
                expected = [number] if number < len(values) else [*range(number, longest)]
                found = view.as_arrow().read(matching=whole.select([name]).slice(number, 1))
                assert ids_in(found) == expected, (name, number)
        keys = as_frame(store, whole.drop_columns("id").take([1, 3]), engine, blocks)
        assert ids_in(view.as_arrow().read(matching=keys)) == [1, 3]


def test_keys_of_several_columns_match_as_rows_and_zeros_and_nans_are_alike(store):
    table = store.dataset("/t")
    other_nan = -NAN
    table.append(pa.table({"id": range(5), "a": [1, 1, 2, None, None], "b": [-0.0, other_nan, 0.0, None, 0.0]}))
    keys = pa.table({"b": [0.0, NAN, None, NAN], "a": [1, 1, None, 2]})
    assert ids_in(read_by(table, "arrow", matching=keys)) == [0, 1, 3]


@pytest.mark.parametrize(
    ("stored", "key", "is_exact"),
    [
        (pa.array([1], pa.int32()), pa.array([1]), True),
        (pa.array([1], pa.int32()), pa.array([1.0]), True),
        (pa.array([1], pa.int32()), pa.array([1], pa.uint64()), True),
        (pa.array([Decimal("1.00")]), pa.array([1]), True),
        (pa.array(["a"]), pa.array(["a"]).dictionary_encode(), True),
        (pa.array([date(2024, 1, 1)]), pa.array(["2024-01-01"]), True),
        (pa.array([date(2024, 1, 1)]), pa.array([datetime(2024, 1, 1)], pa.timestamp("ns")), True),
        (pa.array([1], pa.int32()), pa.array([1.5]), False),
        (pa.array([1], pa.int32()), pa.array([2**40]), False),
        (pa.array([1]), pa.array(["01"]), False),
        (pa.array([0.1], pa.float32()), pa.array([0.1]), False),
        (pa.array([2.0**53]), pa.array([2**53 + 1]), False),
        (pa.array([date(1970, 1, 2)]), pa.array([1], pa.int32()), False),
        (pa.array([date(2024, 1, 1)]), pa.array([datetime(2024, 1, 1, 12)]), False),
        (pa.array([datetime(2024, 1, 1)]), pa.array([datetime(2024, 1, 1, tzinfo=timezone.utc)]), False),
    ],
)
def test_keys_are_cast_without_loss_or_refused(store, stored, key, is_exact):
    table = store.dataset("/t")
    table.append(pa.table({"k": stored}))
    if is_exact:
        assert read_by(table, "arrow", matching=pa.table({"k": key})).num_rows == 1
    else:
        with pytest.raises(SchemaMismatchError, match="without loss"):
            read_by(table, "arrow", matching=pa.table({"k": key}))


def test_keys_find_older_files_under_the_current_schema(store):
    table = store.dataset("/t")
    table.append(pa.table({"id": pa.array([1, 2], pa.int32()), "later": pa.nulls(2)}))
    assert read_by(table, "arrow", matching=pa.table({"later": ["a"]})).num_rows == 0
    assert read_by(table, "arrow", matching=pa.table({"later": [None]})).num_rows == 2
    table.set_schema(pa.schema([("id", pa.decimal128(12, 2)), ("later", pa.string())]))
    table.append(pa.table({"id": pa.array([3], pa.int32()), "later": ["a"], "new": [7]}))
    assert ids_in(read_by(table, "arrow", matching=pa.table({"id": [Decimal("2.00"), Decimal("2.50")]}))) == [2]
    assert ids_in(read_by(table, "arrow", matching=pa.table({"new": pa.array([None], pa.int64())}))) == [1, 2]
    assert ids_in(read_by(table, "arrow", matching=pa.table({"new": [7]}))) == [3]


@pytest.mark.parametrize(
    ("keys", "kind", "error", "words"),
    [
        (ids(1), "UPDATE", ContractError, "1 row written to /t would match none"),
        (ids(1), "SNAPSHOT", ContractError, "would match none"),
        (["id"], "APPEND", ContractError, "APPEND cannot"),
        (["idd"], "UPDATE", SchemaMismatchError, "Did you mean 'id'"),
        ([], "UPDATE", SchemaMismatchError, "at least one column"),
        ([1, 2], "UPDATE", TransformTypeError, "column names"),
        ("id", "UPDATE", TransformTypeError, "Keys are a frame"),
    ],
)
def test_a_bad_replacement_commits_nothing(store, keys, kind, error, words):
    table = store.dataset("/t")
    first = table.append(ids(1, 2))
    with pytest.raises(error, match=words):
        replace(table, ids(1, 2), keys, TransactionType[kind])
    assert (table.head(), len(store.storage.list("data"))) == (first, 1)


def test_a_transaction_keeps_its_own_rows_and_may_also_replace_a_path(store):
    table = store.dataset("/t")
    put(table, {"a": versions([1, 2], 0), "b": versions([3, 4], 0), "c": versions([5], 0)})
    with table.transaction(TransactionType.UPDATE) as txn:
        txn.write_table(versions([1, 3], 1), "a", replacing=["id"])
        txn.write_table(versions([3], 2), "d", replacing=ids(3, 5))
    assert rows(table.read()) == rows(pa.table({"id": [1, 3, 3, 4], "version": [1, 1, 2, 0]}))
    assert (table.files(), txn.committed.files_removed, txn.committed.rows_removed) == (["a", "b", "d"], 2, 4)
    assert pa.parquet.read_table(pa.BufferReader(table.read_file("b"))) == versions([4], 0)


def test_a_replacement_applies_to_the_head_that_its_commit_finds(store, monkeypatch):
    table = store.dataset("/t")
    table.append(versions([1, 2], 0))
    seal_names = type(store.storage).seal_names

    def after_the_search(storage, keys):
        monkeypatch.undo()
        replace(table, versions([1, 3], 2), ["id"])
        table.compact()
        seal_names(storage, keys)

    with table.transaction(TransactionType.UPDATE) as txn:
        txn.write_table(versions([1, 2, 3], 3), replacing=["id"])
        table.append(versions([2, 4], 1))
        monkeypatch.setattr(type(store.storage), "seal_names", after_the_search)
    assert rows(table.read()) == rows(pa.table({"id": [1, 2, 3, 4], "version": [3, 3, 3, 1]}))


def upsert_often(location, version):
    with Store.open(location) as store:
        for _ in range(25):
            replace(store.dataset("/t"), versions(range(version, version + 20), version), ["id"])


@pytest.mark.sqlite
def test_processes_that_upsert_the_same_keys_leave_one_row_for_each(store):
    with multiprocessing.get_context("spawn").Pool(3) as pool:
        pool.starmap(upsert_often, [(store.location, version) for version in range(3)])
    assert ids_in(store.dataset("/t")) == [*range(22)]
    assert len(store.dataset("/t").log()) == 75


def destroy_data_files(store, keep=lambda key: False):
    for key in store.storage.list("data"):
        if not keep(key):
            store.storage.delete(key)


@pytest.mark.parametrize("engine", ["arrow", "polars", "duckdb", "dataframe"])
def test_files_that_cannot_hold_a_key_are_not_opened(store, engine, blocks):
    table = store.dataset("/t")
    frames = [
        as_frame(store, pa.table({"id": [start, start + 5], "name": [f"n{start}"] * 2, "x": [0.5, 1]}), engine, blocks)
        for start in (10, 20, 30)
    ]
    before = set(store.storage.list("data"))
    table.append(frames[1])
    needed = set(store.storage.list("data")) - before
    table.append(frames[0])
    table.append(frames[2])
    destroy_data_files(store, keep=needed.__contains__)
    assert ids_in(read_by(table, "arrow", matching=ids(5, 17, 25, 99))) == [25]
    assert ids_in(read_by(table, "arrow", matching=pa.table({"name": ["n20", None]}))) == [20, 25]
    with pytest.raises(StoreError):
        read_by(table, "arrow", matching=pa.table({"x": [0.5]}))


def test_a_table_too_wide_for_bounds_on_every_column_is_still_searched(store):
    table = store.dataset("/t")
    for number in range(3):
        table.append(pa.table({"id": [number], **{f"c{column}": [number] for column in range(40)}}))
    assert ids_in(read_by(table, "arrow", matching=pa.table({"c39": [1]}))) == [1]


@pytest.mark.parametrize("engine", ["arrow", "dataframe"])
def test_replacing_whole_partitions_reads_no_data(store, engine):
    days = [date(2024, 1, 1), date(2024, 1, 2), None]
    store.dataset("/in").append(pa.table({"id": range(6), "day": days * 2, "flag": [True] * 6}))
    build(store, copier(engine=engine, settings=DatasetFormatSettings(partition_columns=("day", "flag"))))
    destroy_data_files(store)
    table = store.dataset("/out")
    done = replace(table, pa.table({"id": [7], "day": days[:1], "flag": [True]}), pa.table({"day": days}))
    assert (done.rows_removed, done.files_removed, ids_in(table)) == (6, 3, [7])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("files", [1, 2])
def test_columns_named_as_an_engine_numbers_rows_do_no_harm(store, engine, files):
    names = ["id", "_metadata", "__metadata", "file_row_number", "file_index", "index", "c0", "#"]
    table = store.dataset("/t")
    for start in range(0, 4 * files, 4):
        table.append(pa.table({name: range(start, start + 4) for name in names}))
    replace(table, table.read().slice(0, 0), ids(1, 6))
    kept = [number for number in range(4 * files) if number not in (1, 6)]
    assert rows(read_by(table, engine)) == rows(pa.table(dict.fromkeys(names, kept)))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_large_file_is_read_exactly_around_its_gaps(store, engine):
    size, table = 2_600_000, store.dataset("/t")
    table.append(pa.table({"id": pa.array(range(size), pa.int32())}))
    gone = [0, 63, 64, 65, 262_143, 262_144, 1_048_576, size - 1]
    replace(table, table.schema().empty_table(), ids(*gone))
    wanted = [1, 62, 64, 66, 1_048_577, 1_048_600, size - 2]
    for _ in range(2):
        assert ids_in(read_by(table, engine, matching=ids(*wanted))) == [each for each in wanted if each not in gone]
        found = read_by(table, engine)["id"]
        assert (len(found), pa.compute.sum(found).as_py()) == (size - len(gone), sum(range(size)) - sum(gone))
        store.gc(NOW)


def test_compact_folds_replaced_rows_away_and_older_views_keep_theirs(store):
    table = store.dataset("/t")
    first = table.append(versions(range(10), 0))
    replace(table, versions([], 1), ids(3))
    assert (table.compact().merged, table.compact().merged) == (1, 0)
    assert (len(table.read(at=first.id)), len(table.read())) == (10, 9)
    store.gc()
    assert len(table.read(at=first.id)) == 10
    store.gc(NOW)
    with pytest.raises(SweptError, match="freed rows of"):
        table.read(at=first.id)
    with pytest.raises(SweptError):
        table.rollback(first.id)
    assert len(store.storage.list("data")) == 1


@pytest.mark.sqlite
@pytest.mark.parametrize("compacts", [False, True])
def test_after_gc_the_old_values_are_in_no_file_on_disk(store, compacts):
    """Each secret is its file's least value, so the catalog has it too."""
    table, chance = store.dataset("/t"), random.Random(1)
    secrets = [f"a{chance.getrandbits(96):024x}" for _ in range(300)]
    for number, secret in enumerate(secrets):
        table.append(pa.table({"id": [2 * number, 2 * number + 1], "email": [secret, f"z{number}"]}))

    def on_disk():
        content = b"".join(path.read_bytes() for path in Path(store.location).rglob("*") if path.is_file())
        return [secret for secret in secrets if secret.encode() in content]

    assert on_disk() == secrets
    replace(table, pa.table({"id": range(0, 600, 2), "email": ["erased"] * 300}), ["id"])
    if compacts:
        table.compact()
    store.gc(NOW)
    assert on_disk() == []
    assert ids_in(read_by(table, "arrow", matching=pa.table({"email": ["z7"]}))) == [15]
    store.check()


@pytest.mark.parametrize("engine", ENGINES)
def test_rising_columns_that_later_leap_and_have_nulls_are_read_and_matched_exactly(store, engine, blocks):
    """The first rows decide how a column is encoded."""
    columns = {}
    for bits in (16, 32, 64):
        ends = [2 ** (bits - 1) - 1, -(2 ** (bits - 1)), None, 0] * 50
        columns[f"int{bits}"] = pa.array([*range(-9_000, 9_000), *ends], f"int{bits}")
    times = pa.array([*range(18_000), *[2**57, -(2**55), None, 0] * 50])
    table = pa.table({**columns, "at": times.cast(pa.timestamp("us", "UTC"))})
    store.dataset("/in").append(table)
    build(store, copier(engine=engine))
    order = [(name, "ascending") for name in table.column_names]
    assert store.dataset("/out").read().sort_by(order) == table.sort_by(order)
    keys = pa.table({"int64": [-(2**63), -5, 2**16 - 5, 7]})
    found = blocks.enter_context(store.dataset("/in").view()).as_arrow().read(matching=keys)
    assert sorted(found["int64"].to_pylist()) == [-(2**63)] * 50 + [-5, 7]


def test_a_file_that_several_threads_read_keeps_its_rows_and_their_order(store):
    data = store.dataset("/in")
    data.append(pa.table({"id": pa.array(range(2_500_000))}))
    replace(data, ids(), ids(0, 2**20, 2_499_999))
    assert data.read()["id"].to_pylist() == [n for n in range(1, 2_499_999) if n != 2**20]
