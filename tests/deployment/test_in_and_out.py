"""The recipe for a PostgreSQL table, SQL over a store on S3, and Delta exports to S3."""

from decimal import Decimal

import polars as pl
import psycopg
import pytest
from deltalake import DeltaTable, write_deltalake

from lowlevel import ConflictError, InvalidValueError, Store, StoreError, build
from lowlevel.exporting import delta, export, sql
from tests.deployment import servers
from tests.exporting.recipes import recipe
from tests.support import ROOT, ids, ids_in, replace


def test_the_postgresql_recipe_takes_each_row_once(postgres, store, tmp_path, monkeypatch, blocks):
    monkeypatch.setenv("SHOP_DATABASE", postgres.url())
    shop, slow = (blocks.enter_context(psycopg.connect(postgres.url(), autocommit=each)) for each in (True, False))
    shop.execute("CREATE TABLE orders (id bigserial PRIMARY KEY, amount numeric(10, 2))")
    shop.execute("INSERT INTO orders (amount) VALUES (2.5)")
    shop.execute((ROOT / "docs/sources.md").read_text().partition("```sql")[2].partition("```")[0])
    transform, orders = recipe("orders", tmp_path), store.dataset("/Raw/orders")

    def follow(**options):
        build(store, transform, **options)
        return orders.head()

    first = follow()
    assert follow() == first and orders.read().to_pylist() == [{"id": 1, "amount": Decimal("2.50")}]

    slow.execute("INSERT INTO orders (amount) VALUES (1)")  # The earlier id commits later.
    shop.execute("INSERT INTO orders (amount) VALUES (1)")
    assert follow() == first
    slow.commit()
    assert follow().rows_added == 2

    shop.execute("INSERT INTO orders (amount) SELECT 1 FROM generate_series(1, 60000)")
    shop.execute("INSERT INTO orders (amount) VALUES ('NaN')")
    with pytest.raises(Exception, match=r"(?i)nan|decimal"):
        follow()
    shop.execute("UPDATE orders SET amount = NULL WHERE amount = 'NaN'")
    assert follow().rows_added == 60_001

    orders.rollback(first.id, together=True)
    assert follow().rows_added == 60_003
    assert ids_in(orders) == list(range(1, 60_005))
    shop.execute("TRUNCATE orders")
    follow(snapshot=True)
    assert ids_in(orders) == []


def test_sql_and_a_file_export_read_a_store_on_s3(lake, tmp_path):
    data = lake.dataset("/in")
    data.append(ids(1, 2))
    replace(data, ids(3), ids(2, 3))
    assert ids_in(sql(lake, 'FROM "/in"')) == [1, 3]
    export(data, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().split() == ['"id"', "1", "3"]


def test_sql_reads_another_fsspec_store(catalog, tmp_path):
    with Store.create(f"memory://{tmp_path.name}", catalog) as store:
        store.dataset("/in").append(ids(1))
        assert ids_in(sql(store, 'FROM "/in"')) == [1]


@pytest.fixture
def reach(s3):
    return {**servers.aws_variables(s3.endpoint), "AWS_ALLOW_HTTP": "true"}


def test_a_delta_table_on_s3_follows_the_dataset(relayed, s3, reach, monkeypatch):
    # Polars escapes a space in a Delta table's location twice.
    data, location = relayed.dataset("/in"), s3.new_location().replace(" ", "-")

    def sync():
        with monkeypatch.context() as patch:
            for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
                patch.setenv(name, f"http://{servers.HOST}:1")
            sent = export(data, location, format="delta", options={"endpoint": s3.endpoint}).rows
        table = DeltaTable(location, storage_options=reach)
        assert ids_in(table.to_pyarrow_table(engine="datafusion")) == ids_in(data)
        assert ids_in(pl.read_delta(location, storage_options=reach).to_arrow()) == ids_in(data)
        return sent

    data.append(ids(1, 2))
    assert (sync(), sync()) == (2, 0)
    data.append(ids(3, 4))
    assert sync() == 2
    replace(data, ids(), ids(3))
    assert sync() == 1


@pytest.mark.parametrize("exists", [False, True])
def test_of_two_exports_to_s3_one_fails(store, s3, reach, exists, monkeypatch):
    data, location, write = store.dataset("/in"), s3.new_location(), delta.write_data_file
    data.append(ids(1))
    if exists:
        export(data, location, format="delta")
    data.append(ids(2))

    def overtaken(*arguments):
        monkeypatch.setattr(delta, "write_data_file", write)
        export(data, location, format="delta")
        return write(*arguments)

    monkeypatch.setattr(delta, "write_data_file", overtaken)
    with pytest.raises(ConflictError):
        export(data, location, format="delta")
    assert ids_in(DeltaTable(location, storage_options=reach).to_pyarrow_table(engine="datafusion")) == [1, 2]


def test_places_on_s3_that_are_refused(lake, s3, reach, monkeypatch):
    data, foreign, taken = lake.dataset("/in"), s3.new_location(), s3.new_location()
    data.append(ids(1))
    write_deltalake(foreign, ids(9), storage_options=reach)
    s3.client.pipe(f"{taken}/mine.txt", b"a")
    for location, message in {foreign: "did not make", taken: "other files", f"{lake.location}/t": "inside"}.items():
        with pytest.raises(InvalidValueError, match=message):
            export(data, location, format="delta")


def test_a_wrong_key_is_an_error_that_does_not_show_it(store, s3, monkeypatch):
    store.dataset("/in").append(ids(1))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-s3cret")
    monkeypatch.setattr("s3fs.S3FileSystem.cachable", False)  # Or an earlier test's client would have the right key.
    with pytest.raises(StoreError, match="Cannot export") as caught:
        export(store.dataset("/in"), s3.new_location(), format="delta")
    assert "s3cret" not in str(caught.value)
