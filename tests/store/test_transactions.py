import io

import pyarrow as pa
import pytest

from lowlevel import ContractError, NotFoundError, PathNotFoundError, SchemaMismatchError, TransactionType
from tests.support import delete, ids, ids_in, put

SNAPSHOT, APPEND, UPDATE, DELETE = TransactionType


def test_a_view_is_the_replay_since_the_last_snapshot(store):
    raw = store.dataset("/raw")
    made = [
        raw.append(ids(0)),
        put(raw, {"a": ids(1), "b": ids(2)}, SNAPSHOT),
        put(raw, {"2024/c.parquet": ids(3)}, APPEND),
        put(raw, {"a": ids(4)}, UPDATE),
        delete(raw, "b"),
    ]
    assert raw.log() == made
    assert [txn.type for txn in made] == [APPEND, SNAPSHOT, APPEND, UPDATE, DELETE]
    assert [ids_in(raw.read(at=txn.id)) for txn in made] == [[0], [1, 2], [1, 2, 3], [2, 3, 4], [3, 4]]
    assert raw.files() == ["2024/c.parquet", "a"]


def test_plain_files_keep_their_bytes(store):
    raw = store.dataset("/raw")
    with raw.transaction(APPEND) as txn:
        txn.write_file("empty", b"")
        txn.write_file("stream.bin", io.BytesIO(bytes(range(256))))
    assert (raw.read_file("empty"), raw.read_file("stream.bin"), raw.schema()) == (b"", bytes(range(256)), None)
    with pytest.raises(ContractError, match="holds plain files"):
        raw.read()


@pytest.mark.parametrize(
    ("kind", "action", "error"),
    [
        (APPEND, lambda txn: txn.write_table(ids(2), "a"), ContractError),
        (UPDATE, lambda txn: [txn.write_table(ids(2), "b") for _ in range(2)], ContractError),
        (UPDATE, lambda txn: txn.delete("a"), ContractError),
        (DELETE, lambda txn: txn.write_table(ids(2)), ContractError),
        (DELETE, lambda txn: (txn.delete("a"), txn.delete("b")), PathNotFoundError),
        (APPEND, lambda txn: txn.write_file("b", b""), SchemaMismatchError),
        (SNAPSHOT, lambda txn: (txn.write_file("b", b""), txn.write_table(ids(2))), SchemaMismatchError),
        (SNAPSHOT, lambda txn: (txn.write_table(ids(2)), 1 / 0), ZeroDivisionError),
    ],
)
def test_a_refused_transaction_leaves_no_trace(store, kind, action, error):
    raw = store.dataset("/raw")
    first = put(raw, {"a": ids(1)})
    with pytest.raises(error), raw.transaction(kind) as txn:
        action(txn)
    assert raw.log() == [first]
    assert len(store.storage.list("data")) == 1


def test_only_a_snapshot_turns_files_into_a_table(store):
    raw = store.dataset("/raw")
    put(raw, {"a": b"1"})
    delete(raw, "a")
    for change in (lambda: raw.append(ids(1)), lambda: raw.set_schema(ids().schema)):
        with pytest.raises(SchemaMismatchError, match="Only a SNAPSHOT"):
            change()
    raw.snapshot(ids(1))
    assert ids_in(raw) == [1]


def test_rows_are_checked_against_the_schema_at_their_commit(store):
    raw = store.dataset("/raw")
    with pytest.raises(SchemaMismatchError, match="'id' is string"), raw.transaction(APPEND) as txn:
        txn.write_table(ids(1))
        raw.append(pa.table({"id": ["first"]}))
    assert raw.read().to_pylist() == [{"id": "first"}]


def test_what_is_missing_is_named(store):
    other = store.dataset("/Plant/other").append(ids(1))
    raw = store.dataset("/Plant/readings")
    assert (raw.exists(), raw.log()) == (False, [])
    raw.append(ids(1))
    with pytest.raises(NotFoundError, match="Did you mean '/Plant/readings'"):
        store.dataset("/plant/reading").read()
    with pytest.raises(NotFoundError, match="no branch 'dev'"):
        store.dataset("/Plant/readings", "dev").files()
    with pytest.raises(NotFoundError, match=f"no transaction {other.id}"):
        raw.read(at=other.id)
    with pytest.raises(FileNotFoundError, match="no file 'a'"):
        raw.read_file("a")
