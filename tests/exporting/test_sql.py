"""SQL over the datasets."""

import signal
import threading
from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import ArgumentError, ContractError, InvalidValueError, NotFoundError, Store
from lowlevel.exporting import sql, sql_batches
from tests.exporting.tables import flat, nested
from tests.support import ids, ids_in, put, replace, rows


@pytest.fixture
def orders(store):
    dataset = store.dataset("/Clean/orders")
    dataset.append(ids(1, 2, 3))
    return dataset


def test_a_join_sees_no_replaced_row(store, orders):
    replace(orders, ids(4), ids(2, 4))
    store.dataset("""/it's "odd".csv""").append(pa.table({"id": [1, 2, 4], "name": list("abc")}))
    query = """SELECT name FROM "/Clean/orders" JOIN "/it's ""odd"".csv" USING (id) ORDER BY id DESC; -- é;"""
    assert sql(store, query).to_pydict() == {"name": ["c", "a"]}


@pytest.mark.parametrize(
    "table", [flat(), nested(), pa.table({"a": [1], "b": [None]})], ids=["flat", "nested", "untyped"]
)
def test_every_stored_type_comes_through(store, table):
    store.dataset("plain").append(table)
    assert rows(sql(store, "FROM plain")) == rows(table)


def test_other_types_come_as_text_and_repeated_names_are_numbered(store):
    query = "SELECT INTERVAL 1 DAY AS a, [TIME '10:00'] AS a, sum(1) AS s, NULL AS n, row(1, 2) AS r, ';' AS t"
    assert sql(store, query).to_pylist() == [
        {"a": "1 day", "a_1": "['10:00:00']", "s": 1, "n": None, "r": "(1, 2)", "t": ";"}
    ]


def test_duckdbs_own_kinds_of_query(store, orders):
    assert sql(store, 'DESCRIBE "/Clean/orders"')["column_name"].to_pylist() == ["id"]
    assert sql(store, 'PIVOT "/Clean/orders" ON id USING count(*)').to_pylist() == [{"1": 1, "2": 1, "3": 1}]
    assert ids_in(sql(store, "WITH o AS (FROM '/Clean/orders') FROM o WHERE id > 2")) == [3]


def test_a_branch_falls_back_as_a_build_does(store, orders):
    orders.create_branch("dev").append(ids(4))
    store.dataset("/more").append(ids(9))
    query = 'FROM "/Clean/orders" UNION ALL FROM "/more"'
    assert ids_in(sql(store, query)) == [1, 2, 3, 9]
    assert ids_in(sql(store, query, branch="dev")) == [1, 2, 3, 4, 9]
    with pytest.raises(NotFoundError, match="/more is not on dev"):
        sql(store, query, branch="dev", fallback=[])
    with pytest.raises(NotFoundError, match="Did you mean 'dev'"):
        sql(store, query, branch="deve")


def test_a_stream_is_pinned_until_its_block_ends(store, orders):
    orders.append(ids(*range(300_000)))
    with sql_batches(store, 'FROM "/Clean/orders"') as batches:
        orders.snapshot(ids(0))
        assert store.gc(timedelta(0)).files == 0
        assert batches.read_all().num_rows == 300_003
    with sql_batches(store, 'FROM "/Clean/orders"') as batches:
        pass
    with pytest.raises(ContractError, match="closed"):
        batches.read_all()
    assert store.gc(timedelta(0)).files == 2


@pytest.mark.parametrize(
    "query",
    [
        "",
        'DELETE FROM "/Clean/orders"',
        "SELECT 1; SELECT 2",
        "SET enable_external_access = true",
        "COPY (FROM \"/Clean/orders\") TO '{file}'",
        "EXPLAIN ANALYZE COPY (FROM \"/Clean/orders\") TO '{file}'",
        "WITH c AS (COPY (FROM \"/Clean/orders\" LIMIT 1) TO '{file}' (USE_TMP_FILE false)) FROM c",
        "FROM json_execute_serialized_sql(json_serialize_sql('SELECT 1'))",
        "FROM read_parquet('{file}')",
    ],
)
def test_it_only_reads_and_only_datasets(store, orders, query):
    [key] = store.storage.list("data")
    with pytest.raises(InvalidValueError):
        sql(store, query.format(file=store.storage.uri(key)))
    store.check()
    assert ids_in(orders) == [1, 2, 3]


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        ('FROM "/Clean/order"', NotFoundError, "no dataset '/Clean/order'. Did you mean"),
        ('FROM "/Clean/Orders"', NotFoundError, "Did you mean"),
        ('FROM "/Clean/orders", "/clean/orders"', InvalidValueError, "letter case"),
        ('FROM "/scans"', InvalidValueError, "/scans is not a table"),
        ("SELECT * FROM /Clean/orders", InvalidValueError, "double quotes"),
        ('SELECT idd FROM "/Clean/orders"', InvalidValueError, '"idd" not found'),
        ("SELECT CASE WHEN range > 900000 THEN error('late') END FROM range(1000000)", InvalidValueError, "late"),
        ("DROP TABLE a", ArgumentError, "Give one query"),
    ],
)
def test_errors_name_their_cause(store, orders, query, error, message):
    put(store.dataset("/scans"), {"a.png": b""})
    store.dataset("/clean/orders").append(ids(7))
    with pytest.raises(error, match=message):
        sql(store, query)


def test_a_store_whose_folder_looks_like_a_glob(tmp_path):
    with Store.create(tmp_path / "it's [a] *") as store:
        store.dataset("/a").append(ids(1))
        assert ids_in(sql(store, 'FROM "/a"')) == [1]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_a_signal_stops_a_long_query(store, blocks):
    blocks.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, signal.default_int_handler))
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    blocks.callback(timer.cancel)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        sql(store, "SELECT sum(hash(range)) FROM range(1000000000000)")
