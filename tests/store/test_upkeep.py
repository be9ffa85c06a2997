"""Compaction, retention, gc and check."""

import io
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel import (
    DamageError,
    DatasetFormatSettings,
    IncrementalOptions,
    ModificationType,
    ReadRange,
    SweptError,
    WriteMode,
    build,
    compute,
)
from tests.support import ENGINES, In, Out, copier, delete, ids, ids_in, put, told

NOW = timedelta(0)


def data_files(store):
    return store.storage.list("data")


def ids_on_disk(store):
    found = []
    for key in data_files(store):
        with store.storage.open(key) as stream:
            found += ids_in(pq.read_table(stream))
    return sorted(found)


def numbered(store, *numbers):
    for number in numbers:
        put(store.dataset("/in"), {f"{number}.parquet": ids(number, -number)})
    return store.dataset("/in")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_consumer_in_the_middle_of_a_merged_file_gets_exactly_its_rows(store, engine):
    raw, copy = numbered(store, 1, 2), copier(engine=engine)
    build(store, copy)
    numbered(store, 3, 4, 5, 6, 7, 8)
    paths = raw.files()
    assert (raw.compact().merged, raw.files()) == (8, paths)
    store.gc(NOW)
    delete(raw, "4.parquet", "7.parquet")
    numbered(store, 9)

    [job] = build(store, copy)

    assert (job.inputs[0].type, job.outputs[0].rows) == (ModificationType.APPENDED, 10)
    assert ids_in(store.dataset("/out")) == sorted(n * sign for n in (1, 2, 3, 5, 6, 8, 9) for sign in (1, -1))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_lagging_consumer_of_many_compacted_partitions_gets_exactly_its_rows(store, engine):
    partitioning = copier("/raw", "/in", settings=DatasetFormatSettings(partition_columns=("part",)))
    for numbers, consumers in ((range(7), [copier(engine=engine)]), (range(7, 20), [])):
        store.dataset("/raw").append(pa.table({"id": numbers, "part": [n % 5 for n in numbers]}))
        build(store, [partitioning, *consumers])
    assert store.dataset("/in").compact().written == 5
    assert build(store, copier(engine=engine)).jobs[0].outputs[0].rows == 13
    assert ids_in(store.dataset("/out")) == list(range(20))


def test_ranges_are_exact_across_row_groups(store):
    raw, size = store.dataset("/in"), 100_001
    for number in range(7):
        put(raw, {str(number): ids(*range(number * size, (number + 1) * size))})
    raw.compact()
    delete(raw, "0", "2", "5")
    for engine in ENGINES:
        build(store, copier("/in", f"/{engine}", engine=engine))
        assert ids_in(store.dataset(f"/{engine}")) == [n for n in range(7 * size) if n // size in (1, 3, 4, 6)]


def test_a_merged_file_still_opens_by_itself_and_nothing_is_stale(store):
    @compute
    def by_uri(data: In, out: Out):
        files = data.as_files().get_file_system(ReadRange.ENTIRE_VIEW)
        table = files.read_from("2.parquet", pq.read_table)
        assert files.uri("2.parquet") != files.uri("1.parquet")
        out.get_dataframe_writer(table).write(WriteMode.SNAPSHOT)

    raw = numbered(store, 1, 2, 3)
    build(store, by_uri)
    log = raw.log()
    raw.compact()
    assert (raw.log(), build(store, by_uri).built) == (log, [])
    build(store, by_uri, force=True)
    assert ids_in(store.dataset("/out")) == ids_in(pq.read_table(io.BytesIO(raw.read_file("2.parquet")))) == [-2, 2]


def test_compaction_keeps_to_its_target_and_to_like_schemas(store):
    raw = numbered(store, *range(1, 9))
    raw.append(pa.table({"id": [0], "more": ["x"]}))
    before, size = raw.read(), max(store.storage.inventory("data").values())
    assert raw.compact(target_bytes=3 * size).written > 1
    assert raw.compact().written == 1
    assert raw.compact().written == 0
    store.gc(NOW)
    assert (raw.read(), len(data_files(store))) == (before, 2)


def test_rows_that_were_deleted_after_compaction_leave_the_disk(store):
    raw = numbered(store, 1, 2, 3)
    raw.compact()
    delete(raw, "2.parquet")
    assert store.gc().files == 0
    assert store.gc(NOW, dry_run=True).rewritten == 1
    assert 2 in ids_on_disk(store)
    store.gc(NOW)
    assert ids_on_disk(store) == ids_in(raw) == [-3, -1, 1, 3]
    store.check()


def test_gc_frees_only_what_no_branch_has_and_changes_no_type(store):
    raw = numbered(store, 1)
    old = raw.head()
    build(store, copier())
    raw.create_branch("dev")
    put(raw, {"1.parquet": ids(2)})
    assert store.gc(NOW).files == 0
    raw.delete_branch("dev")
    assert store.gc().files == 0
    assert ids_in(raw.read(at=old.id)) == [-1, 1]
    assert store.gc(NOW, dry_run=True) == store.gc(NOW)
    for reach_back in (raw.read, raw.rollback):
        with pytest.raises(SweptError, match=r"gc has freed '1\.parquet'"):
            reach_back(old.id)
    assert told(build(store, copier())) is ModificationType.UPDATED


def test_gc_leaves_files_that_are_not_ours(store):
    with store.storage.create("data/20240101/notes.txt") as stream:
        stream.write(b"mine")
    store.gc(NOW)
    assert data_files(store) == ["data/20240101/notes.txt"]


def test_retention_spares_what_a_consumer_has_not_processed_and_says_so(store):
    raw = numbered(store, 1)
    build(store, copier(options=[IncrementalOptions.ALLOW_RETENTION]))
    numbered(store, 2, 3)
    outcome = raw.retain(transactions=1)
    assert (outcome.deleted, outcome.spared) == (("1.parquet",), ("2.parquet",))
    assert "Spared 1 file not yet processed by copy on master" in str(outcome)
    build(store, copier(options=[IncrementalOptions.ALLOW_RETENTION]))
    assert raw.retain(newer_than=timedelta(hours=1)).transaction is None
    for _ in range(2):
        raw.retain(transactions=1)
    assert raw.files() == ["3.parquet"]
    numbered(store, 4)
    assert raw.retain(newer_than=NOW).deleted == ("3.parquet",)
    assert raw.retain(newer_than=NOW, ignore=["/out"]).deleted == ("4.parquet",)


@pytest.mark.parametrize(("content", "problem"), [(None, "missing"), (b"1", "has 1 byte, not 2"), (b"13", "checksum")])
def test_check_names_the_dataset_and_transaction_of_any_damage(store, content, problem):
    txn = put(store.dataset("/raw"), {"a.txt": b"12"})
    [key] = data_files(store)
    store.storage.delete(key)
    if content:
        with store.storage.create(key) as stream:
            stream.write(content)
    with pytest.raises(DamageError, match=rf"/raw, transaction {txn.id}, 'a\.txt': .*{problem}"):
        store.check()
