"""`lowlevel put`, from the command line to the store."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lowlevel import Store, TransactionType
from lowlevel.cli.main import cli

MARCH = "id,zip,amount\n1,01067,2.5\n2,75001,NA\n"
APRIL = "ID;Zip;Amount\n3;28013;7\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "lowlevel.toml").touch()
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"march.csv": MARCH, "april.csv": APRIL})
    return tmp_path


@pytest.fixture
def orders(project):
    with Store.create(project / ".lowlevel") as store:
        yield store.dataset("/orders")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def put(*arguments, **options):
    return run("put", *arguments, **options)


def run(command, *arguments, code=0, input=None):
    result = CliRunner().invoke(cli, [command, "/orders", *arguments], input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_files_land_in_one_transaction_under_their_names(orders):
    output = put("march.csv", "april.csv")
    assert "APPEND of 3 rows in 2 files" in output
    assert "columns: id int64, zip string, amount double" in output
    assert [txn.type for txn in orders.log()] == [TransactionType.APPEND]
    assert orders.files() == ["april.parquet", "march.parquet"]


def test_a_later_file_takes_the_stored_types(orders):
    put("march.csv")
    assert "columns" not in put("april.csv")
    assert orders.read().sort_by("id").to_pylist()[2] == {"id": 3, "zip": "28013", "amount": 7.0}


def test_one_bad_file_commits_nothing(project, orders):
    put("march.csv")
    write(project, {"may.csv": "id,zip,amount\n4,1,2\n5,1,lots\n"})
    assert "may.csv: line 3, column 'amount'" in put("april.csv", "may.csv", code=1)
    assert len(orders.log()) == 1


def test_a_file_is_not_appended_twice(project, orders):
    put("march.csv")
    assert put("march.csv") == "Nothing new: skipped 1 file that was loaded before.\n"
    put("march.csv", "--prefix", "again")
    write(project, {"march.csv": "id,zip,amount\n9,01067,1\n"})
    assert "--mode update" in put("march.csv", code=1)
    assert "replacing 1 file" in put("march.csv", "--mode", "update")
    assert orders.files() == ["again/march.parquet", "march.parquet"]
    assert sorted(orders.read()["id"].to_pylist()) == [1, 2, 9]


def test_a_snapshot_may_drop_columns_and_says_so(project, orders):
    put("march.csv")
    write(project, {"few.jsonl": '{"zip": 75001}'})
    assert "dropped columns: id, amount" in put("few.jsonl", "--mode", "snapshot")
    assert orders.read().to_pylist() == [{"zip": "75001"}]


def test_a_column_without_values_takes_its_type_from_a_later_file(project, orders):
    write(project, {"a.csv": "id,left\n1,\n", "b.csv": "id,left\n2,2024-01-31\n"})
    put("a.csv")
    assert "left date32" in put("b.csv")
    assert orders.read()["left"].null_count == 1


def test_a_new_branch_starts_from_master(project, orders):
    put("march.csv")
    put("april.csv", "--branch", "dev")
    with Store.open(project / ".lowlevel") as store:
        assert sorted(store.dataset("/orders", "dev").read()["zip"].to_pylist()) == ["01067", "28013", "75001"]
    assert orders.files() == ["march.parquet"]


def test_raw_keeps_a_folder_byte_for_byte(project, orders):
    files = {"a.csv": b"\xff\x00", "deep/.hidden": b"", "deep/er/b[1].bin": b"x"}
    write(project / "scans", files)
    put("scans", "--raw")
    assert {path: orders.read_file(path) for path in orders.files()} == files
    assert "Add --raw" in put("march.csv", code=1)


def test_another_encoding_must_be_named(project, orders):
    write(project, {"old.csv": "name,n\nJosé €,1\n".encode("windows-1252")})
    assert "--encoding" in put("old.csv", code=1)
    put("old.csv", "--encoding", "windows-1252")
    assert orders.read()["name"].to_pylist() == ["José €"]


def test_names_and_values_cannot_drive_the_terminal(project):
    write(project, {"odd.csv": "n\x1b[2J,x\n1,2\n3,4\n5,\x1b[31m\n"})
    assert "\x1b" not in put("odd.csv")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--encoding", "rot13"],
        ["--separator", ""],
        ["--separator", '"'],
        ["--quote", "''"],
        ["--timezone", "Mars"],
        ["--type", "zip"],
        ["--rename", "zip="],
        ["-"],
        ["--columns", "a,,b"],
        ["--raw", "--decimal", ","],
        ["--header-line", "0"],
        ["--skip-footer", str(10**19)],
        ["--earliest-year", "50"],
        ["missing.csv"],
        [""],
    ],
)
def test_a_wrong_option_is_a_usage_error(project, arguments):
    put("march.csv", *arguments, code=2)
    assert not (project / ".lowlevel").exists()


def test_a_file_of_an_unknown_format_creates_no_store(project):
    write(project, {"book.xlsx": "x"})
    assert "--as" in put("book.xlsx", code=1)
    assert not (project / ".lowlevel").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["put", "/scans", "march.csv", "--raw"]])
def test_pyarrow_is_imported_only_for_tables(arguments):
    code = "import sys; from lowlevel.cli.main import cli; cli(standalone_mode=False); "
    code += "assert 'pyarrow' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)


def test_a_process_of_its_own_loads_a_pipe_without_pandas_or_numpy(orders):
    command = [sys.executable, "-X", "importtime", "-m", "lowlevel", "put", "/orders", "-"]
    text = "id,zip,amount\n" + "1,01067,2.5\n" * 200
    imports = subprocess.run(command, input=text, text=True, check=True, capture_output=True).stderr
    assert orders.read().to_pylist() == [{"id": 1, "zip": "01067", "amount": 2.5}] * 200
    assert "pyarrow.csv" in imports
    assert "pandas.core" not in imports
    assert "numpy._core" not in imports


def test_standard_input_is_csv_or_json_and_is_loaded_once(orders):
    put("-", input=MARCH)
    put("-", input='{"id": 3, "zip": "28013", "amount": 7}')
    assert "Nothing new" in put("-", input=MARCH)
    assert "standard input: line 2, column 'amount'" in put("-", input="id,zip,amount\n4,1,lots\n", code=1)
    assert sorted(orders.read()["id"].to_pylist()) == [1, 2, 3]


def test_a_column_may_be_renamed_or_missing(project, orders):
    put("march.csv")
    write(project, {"may.csv": "Orders of May\n\nID,Post Code\n4,10115\n"})
    assert "--rename OLD=NEW" in put("may.csv", code=1)
    assert "--fill-missing" in put("may.csv", "--rename", "post_code=zip", code=1)
    assert "'postal', which is not a column" in put("may.csv", "--rename", "postal=zip", "--fill-missing", code=1)
    assert "two columns would be called 'id'" in put("may.csv", "--rename", "Post Code=id", code=1)
    put("may.csv", "--rename", "post_code=zip", "--fill-missing")
    assert orders.read().to_pylist()[2] == {"id": 4, "zip": "10115", "amount": None}


def test_schema_shows_and_changes_the_columns(project, orders):
    write(project, {"a.jsonl": '{"id": 7, "kg": 2, "old": "x", "parts": [{"n": 1}]}'})
    put("a.jsonl")
    assert run("schema").splitlines()[:2] == ["column  type", "id      int64"]
    changes = ["--type", "id=string", "--type", "kg=decimal(4,1)", "--add", "parts.on=date", "--drop", "old"]
    assert "in transaction 2" in run("schema", *changes, "--type", "parts.n=double", "--add", "note=string")
    assert {each["column"]: each["type"] for each in json.loads(run("schema", "--format", "json"))} == {
        "id": "string",
        "kg": "decimal(4, 1)",
        "parts": "list<struct<n: double, on: date32>>",
        "note": "string",
    }
    assert orders.read().to_pylist() == [{"id": "7", "kg": 2, "parts": [{"n": 1.0, "on": None}], "note": None}]
    run("schema", "--type", "id=string", "--add", "note=string")
    assert "Did you mean 'note'" in run("schema", "--drop", "notes", code=1)
    assert "already there" in run("schema", "--add", "id=int64", code=1)
    assert "cannot become" in run("schema", "--type", "id=int64", code=1)
    assert len(orders.log()) == 2


def test_show_prints_dates_that_python_lacks(project, orders):
    write(project, {"far.jsonl": '{"to": "9999-12-31T23:59:59-05:00", "from": [{"day": "0000-02-29"}]}'})
    put("far.jsonl")
    assert "+10000-01-01 04:59:59+00:00" in run("show")
    assert json.loads(run("show", "--format", "json")) == [
        {"to": "+10000-01-01T04:59:59+00:00", "from": [{"day": "+0000-02-29"}]}
    ]
