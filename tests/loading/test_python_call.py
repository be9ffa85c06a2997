"""`lowlevel.loading.put`, on real files and a real store."""

import csv
import inspect
import logging
import shlex
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from lowlevel import Store, TransactionType
from lowlevel.cli.commands.put import command
from lowlevel.cli.main import cli
from lowlevel.contract.errors import InvalidValueError, SchemaMismatchError
from lowlevel.loading import put


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    folder = tmp_path / "files"
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("march.csv").write_text("id,zip,amount\n1,01067,2.5\n2,75001,NA\n")
    Path("april.csv").write_text("ID;Zip;Amount\n3;28013;7\n")


@pytest.fixture
def orders(store):
    return store.dataset("/orders")


@pytest.mark.parametrize(
    ("content", "options", "keywords"),
    [
        ("id,zip\n1,01067\n", "", {}),
        ("id\n1\n", "--mode snapshot --prefix day=3/", {"mode": "snapshot", "prefix": "day=3/"}),
        ('{"id": 1}\n', "--as jsonl --mode update", {"format": "jsonl", "mode": "update"}),
        ("name\nJosé\n", "--encoding windows-1252", {"encoding": "windows-1252"}),
        ("a,b\tc\n1,2\t3\n", "--separator tab", {"separator": "tab"}),
        ("a,b\n~x,y~,p^,q\n", "--quote ~ --escape ^", {"quote": "~", "escape": "^"}),
        ('a,b\n"x,y\n', "--quote ''", {"quote": ""}),
        ("x,y\na,b\n1,2\n3,4\n", "--header-line 2 --skip-footer 1", {"header_line": 2, "skip_footer": 1}),
        ("1,2\n", "--columns 'a, b'", {"columns": ["a", "b"]}),
        ("a;b\n1,234;03/04/2025\n", "--decimal , --date-order mdy", {"decimal": ",", "date_order": "mdy"}),
        ("a\n14/03/55\n", "--earliest-year 1950", {"earliest_year": 1950}),
        ("a\n2025-03-14 09:30\n", "--timezone Asia/Seoul", {"timezone": "Asia/Seoul"}),
        ("a,b\n-,1\n2,3\n", "--null - --type b=string", {"nulls": ["-"], "types": {"b": "string"}}),
    ],
)
def test_it_does_what_the_command_does(content, options, keywords):
    Path("lowlevel.toml").touch()
    Path("file.csv").write_bytes(content.encode("windows-1252"))
    printed = CliRunner().invoke(cli, ["put", "/orders", "file.csv", *shlex.split(options)], catch_exceptions=False)
    with Store.open(".lowlevel") as by_command, Store.create("by-call") as by_call:
        expected, actual = by_command.dataset("/orders"), by_call.dataset("/orders")
        result = put(actual, "file.csv", **keywords)
        assert actual.read() == expected.read()
        assert actual.files() == expected.files()
    assert printed.stdout == f"{result}\n"


def test_every_option_is_a_documented_keyword():
    keywords = inspect.signature(put).parameters.keys()
    assert keywords - {"paths"} == {option.name for option in command.params} - {"files", "branch"}
    assert [name for name in keywords if f"    {name}: " not in put.__doc__] == []


@pytest.mark.parametrize(
    ("paths", "stored"),
    [
        (lambda: "march.csv", ["march.parquet"]),
        (lambda: Path("march.csv"), ["march.parquet"]),
        (lambda: ["march.csv", Path("april.csv")], ["april.parquet", "march.parquet"]),
        (lambda: Path().glob("*.csv"), ["april.parquet", "march.parquet"]),
        (Path.cwd, ["april.parquet", "march.parquet"]),
    ],
    ids=["str", "Path", "list", "generator", "folder"],
)
def test_it_takes_one_path_or_several(orders, paths, stored):
    assert [put(orders, paths()).transaction] == orders.log()
    assert orders.files() == stored


def test_raw_stores_bytes(orders):
    result = put(orders, "march.csv", raw=True, columns=[], types={})
    assert orders.read_file("march.csv") == Path("march.csv").read_bytes()
    assert str(result) == f"/orders: APPEND of 1 file (transaction {result.transaction.id})"


def test_the_result_lists_the_column_changes(orders):
    Path("old.csv").write_text("id,left,gone\n1,,x\n")
    Path("new.csv").write_text("id,left,added\n2,1.5,true\n")
    assert put(orders, "old.csv").new_columns == {"id": "int64", "left": "null", "gone": "string"}
    result = put(orders, "new.csv", mode="snapshot", types={"id": "string"})
    assert result.transaction.type is TransactionType.SNAPSHOT
    assert result.new_columns == {"added": "bool"}
    assert result.first_typed_columns == {"left": "double"}
    assert result.retyped_columns == {"id": ("int64", "string")}
    assert result.dropped_columns == ("gone",)
    assert "\n  new columns: added bool\n" in str(result)


def test_notes_are_returned_and_logged_as_warnings(orders, caplog, capsys):
    Path("100%s.pdf").touch()
    Path("may.csv").write_text("Orders of May\n\nid,zip,amount\n4,75001,1\n")
    notes = put(orders, ".").notes
    assert notes == (
        "100%s.pdf: skipped, because it is not CSV, JSON Lines or Parquet.",
        "may.csv: the header is on line 3; the text above it was skipped.",
    )
    assert caplog.record_tuples == [("lowlevel.loading.loader", logging.WARNING, note) for note in notes]
    assert capsys.readouterr().out == ""


def test_a_new_branch_starts_from_master(store, orders):
    put(orders, "march.csv")
    dev = store.dataset("/orders", "dev")
    assert put(dev, "march.csv").skipped == ("march.csv",)
    assert put(dev, "april.csv").new_columns == {}
    assert sorted(dev.read()["zip"].to_pylist()) == ["01067", "28013", "75001"]
    assert orders.files() == ["march.parquet"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dataset": "/orders"}, "not a Dataset"),
        ({"paths": []}, "no file to put"),
        ({"paths": ""}, "'' does not exist"),
        ({"paths": ["march.csv", Path("may.csv")]}, "'may.csv' does not exist"),
        ({"paths": None}, "None is not a path"),
        ({"paths": b"march.csv"}, "b'march.csv' is not a path"),
        ({"mode": "overwrite"}, "--mode.*not one of 'append', 'snapshot', 'update'"),
        ({"raw": True, "format": "csv"}, "--raw"),
        ({"prefix": 2025}, "--prefix.*not a string"),
        ({"prefix": ".."}, r"\.\."),
        ({"format": "xlsx"}, "--as.*not one of"),
        ({"encoding": "rot13"}, "not a text encoding"),
        ({"encoding": None}, "not a text encoding"),
        ({"separator": ""}, "--separator.*one character"),
        ({"separator": "\n"}, "--separator.*one character"),
        ({"quote": None}, "--quote.*one character"),
        ({"escape": "ab"}, "--escape.*one character"),
        ({"separator": '"'}, "must differ"),
        ({"header_line": 0}, "--header-line.*minimum is 1"),
        ({"header_line": True}, "not an integer"),
        ({"skip_footer": -1}, "--skip-footer.*minimum is 0"),
        ({"skip_footer": 10**19}, "too large"),
        ({"earliest_year": 9901}, "limit is 9900"),
        ({"columns": "a,b,c"}, "--columns.*pass a list"),
        ({"columns": ["a", " ", "c"]}, "a name is empty"),
        ({"columns": {"a", "b", "c"}}, "not a list of strings"),
        ({"decimal": ";"}, "--decimal.*not one of"),
        ({"date_order": "ydm"}, "--date-order.*not one of"),
        ({"timezone": "Mars"}, "not a time zone"),
        ({"nulls": "NA"}, "--null.*pass a list"),
        ({"nulls": [-999]}, "not a list of strings"),
        ({"types": "zip=string"}, "pass a dict"),
        ({"types": {"zip": pa.string()}}, "pass a dict"),
        ({"types": {"zip": "strng"}}, "not a type"),
    ],
)
def test_a_bad_argument_commits_nothing(orders, arguments, message):
    with pytest.raises(InvalidValueError, match=message):
        put(**{"dataset": orders, "paths": "march.csv", **arguments})
    assert not orders.exists()


def test_a_bad_file_commits_nothing(orders):
    put(orders, "march.csv")
    pq.write_table(pa.table({"id": ["x"], "zip": ["1"], "amount": [1.0]}), "may.parquet")
    with pytest.raises(SchemaMismatchError, match=r"may\.parquet"):
        put(orders, ["april.csv", "may.parquet"])
    assert len(orders.log()) == 1


def test_a_long_value_loads_and_the_csv_module_keeps_its_limit(orders):
    limit = csv.field_size_limit()
    Path("long.csv").write_text(f'id,text\n1,"{"x" * 200_000}"\n')
    put(orders, "long.csv")
    assert len(orders.read()["text"][0].as_py()) == 200_000
    assert csv.field_size_limit() == limit
