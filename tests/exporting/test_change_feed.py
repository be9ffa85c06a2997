"""The recipe that follows a Delta table's change feed."""

import shutil

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from lowlevel import build
from tests.exporting.recipes import recipe
from tests.support import rows


def people(**names):
    return pa.table({"id": list(names.values()), "name": list(names)})


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("CUSTOMERS_TABLE", str(tmp_path / "source"))
    write_deltalake(tmp_path / "source", people(a=1, b=2, c=3), configuration={"delta.enableChangeDataFeed": "true"})
    return tmp_path / "source"


@pytest.fixture
def follow(store, source, tmp_path):
    transform = recipe("customers", tmp_path)

    def follow():
        build(store, transform)
        copy = store.dataset("/Raw/customers")
        assert rows(copy.read()) == rows(DeltaTable(source).to_pyarrow_table(engine="datafusion"))
        return copy.head()

    return follow


def test_inserts_updates_and_deletes_arrive_as_replacements(source, follow):
    assert follow() == follow()
    write_deltalake(source, people(d=4, e=5), mode="append")
    DeltaTable(source).update(new_values={"name": "B"}, predicate="id = 2")
    DeltaTable(source).update(new_values={"id": 30}, predicate="id = 3")
    DeltaTable(source).delete("id = 4")
    head = follow()
    assert (head.type.name, head.rows_added, head.rows_removed) == ("UPDATE", 3, 2)
    DeltaTable(source).optimize.compact()
    assert follow().rows_added == 0
    DeltaTable(source).delete("id = 1")
    assert follow().rows_removed == 1
    write_deltalake(source, people(x=2, y=9), mode="overwrite")
    assert follow().type.name == "UPDATE"


def test_it_starts_over_when_it_cannot_go_on(store, source, follow):
    first = follow()
    write_deltalake(source, people(d=4), mode="append")
    follow()
    store.dataset("/Raw/customers").rollback(first.id)
    assert follow().type.name == "SNAPSHOT"
    write_deltalake(source, people(e=5).append_column("age", [[7]]), mode="append", schema_mode="merge")
    assert follow().type.name == "SNAPSHOT"
    shutil.rmtree(source)
    write_deltalake(source, people(z=1).append_column("age", [[7]]))
    assert follow().type.name == "SNAPSHOT"


def test_changes_that_were_vacuumed_fail_the_job(store, source, follow):
    first = follow()
    write_deltalake(source, people(d=4), mode="append")
    write_deltalake(source, people(e=5), mode="overwrite")
    DeltaTable(source).vacuum(0, dry_run=False, enforce_retention_duration=False)
    with pytest.raises(Exception, match=r"(?i)not found"):
        follow()
    assert store.dataset("/Raw/customers").head() == first
