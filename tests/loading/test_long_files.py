"""A file is read by Arrow on a guess from its start. That must give what our own rules make of all its rows."""

import json
import re
from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowlevel import InvalidValueError, LowLevelError
from lowlevel.loading import jsonl, splitting
from lowlevel.loading.sources import TextFile

USUAL = ["7", "-2.5", "1.234", "true", "2025-03-14", "2025-03-14 09:30:00", "2025-03-14T09:30:00Z", "05/05/2025", "NA"]
USUAL += ["", "text", '"a,b"', '"two\nlines"']
ODD = [*USUAL, "007", "-07", "0x1F", "+3", "0", "-0.5", "1e3", "12E3", "1.", ".5", "-", "1-2", "12.50-", "nan", "NAN"]
ODD += ['"1,234"', '"2,5"', "1.234.567", "9007199254740993", "0.12345678901234567891", "1e999", "3000000000", " 7 "]
ODD += ["03/04/2025", "13/04/2025", "2025-02-30", "2025-03-14T09", '"open', '"a"b', ' "a"', '5" disk', "a,b", "-999"]
JSON = ["7", "-2.5", "1.0", "true", "null", '"7"', '""', '"NA"', '"2025-03-14"', '"2024.1.5"', '"text"', "[]", "[1]"]
JSON += ["[0.5]", "{}", '{"a":1}', '{"a":null}', '{"b":"c"}', "9007199254740993", "0.30000000000000004", "1e-999"]
JSON += ["0.12345678901234567891", "123456789012345678901", "NaN", "-999", '1,"x":2', '1,"late":2', "01"]
STORED = [None, None, None, pa.int32(), pa.float64(), pa.float32(), pa.decimal128(9, 3), pa.date32(), pa.string()]


@pytest.fixture
def check_same(load, notes, monkeypatch):
    def outcome(*arguments, **options):
        notes.clear()
        try:
            table = load(*arguments, **options)
            found = [str(table.schema), repr(table.to_pylist()), *(note for note in notes if "is text" not in note)]
        except LowLevelError as error:
            assert "changed while" not in str(error)
            found = ["refused"]
        return [re.sub(r"^/\S+", "", text) for text in found]

    def check_same(content, kind, nulls, name):
        arguments = (content, kind and {"n": pa.int64(), "x": kind})
        with monkeypatch.context() as patch:
            for setting in ("text.BLOCK_BYTES", "text.SAMPLE_BLOCK_BYTES"):
                patch.setattr(f"lowlevel.loading.{setting}", 40)
            patch.setattr("lowlevel.loading.delimited._HEAD_ROWS", 3)
            guessed = outcome(*arguments, name=name, nulls=nulls)
        with monkeypatch.context() as patch:
            for fast in (
                "splitting.Splitter._by_arrow",
                "jsonl._by_arrow",
                "columns.cast_plain",
                "converting.cast_plain",
            ):
                patch.setattr(f"lowlevel.loading.{fast}", lambda *_: None)
            expected = outcome(*arguments, name=name, nulls=nulls)
        assert guessed == expected

    return check_same


def columns(usual, odd):
    """Many of one value, and then a few others."""
    late = st.lists(st.sampled_from(odd), min_size=1, max_size=2)
    return st.builds(lambda first, others: [first] * 30 + others, st.sampled_from(usual), late)


OPTIONS = {"kind": st.sampled_from(STORED), "nulls": st.sampled_from([[], [], ["-999"]])}


@settings(max_examples=3 * settings().max_examples)
@given(values=columns(USUAL, ODD), end=st.sampled_from(["\n", "\r\n", "\r"]), **OPTIONS)
def test_csv(check_same, values, end, kind, nulls):
    check_same(end.join(["n,x", *(f"{n},{value}" for n, value in enumerate(values))]), kind, nulls, "file.csv")


@settings(max_examples=2 * settings().max_examples)
@given(values=columns(JSON[:18], JSON), **OPTIONS)
def test_json(check_same, values, kind, nulls):
    check_same("".join(f'{{"n":{n},"x":{value}}}\n' for n, value in enumerate(values)), kind, nulls, "file.jsonl")


@pytest.mark.parametrize(("usual", "last"), [("7", '"1,234"'), ("2025-03-14", "03/04/2025")])
def test_an_ambiguous_value_on_the_last_line_is_refused(load, usual, last):
    with pytest.raises(InvalidValueError, match=r"line 300002, column 'x'.*could be"):
        load("n,x\n" + f"1,{usual}\n" * 300_000 + f"1,{last}\n")


@pytest.mark.parametrize("name", ["file.csv", "file.jsonl"])
def test_a_clean_file_is_read_once_and_by_arrow(load, monkeypatch, name):
    record = {"id": 7, "price": -0.25, "ratio": 0.1 + 0.2, "paid": True, "day": "2025-03-14", "note": "a, b"}
    row = '7,-0.25,0.30000000000000004,true,2025-03-14,"a, b"\n' if name == "file.csv" else json.dumps(record) + "\n"
    scans, by_python, scan = [], [], TextFile.scan
    monkeypatch.setattr(TextFile, "scan", lambda self, whole: scans.append(whole) or scan(self, whole=whole))
    for module, function in ((jsonl, "_record"), (splitting, "CsvRow")):
        real = getattr(module, function)
        monkeypatch.setattr(module, function, lambda *given, real=real: by_python.append(1) or real(*given))
    table = load((",".join(record) + "\n") * (name == "file.csv") + row * 100_000, name=name)
    assert table.group_by(table.column_names).aggregate([([], "count_all")]).to_pylist() == [
        record | {"day": date(2025, 3, 14), "count_all": 100_000}
    ]
    assert scans == [False]
    assert len(by_python) < 1000


def test_an_export_is_read_once(load, monkeypatch):
    scans, scan = [], TextFile.scan
    monkeypatch.setattr(TextFile, "scan", lambda self, whole: scans.append(whole) or scan(self, whole=whole))
    assert load('"n","x",y\n' + '1.5,"7",""\n' * 300_000).slice(299_999).to_pylist() == [{"n": 1.5, "x": "7", "y": ""}]
    assert scans == [False]


def test_it_says_which_late_value_made_a_column_text(load, notes, small_blocks):
    small_blocks(100)
    load("n,x\n" + "1,2\n" * 500 + "1,none\n")
    assert [note.rpartition(": ")[2] for note in notes] == ["'x' is text, because line 502 has 'none'."]


def test_a_footer_and_empty_rows_may_span_blocks(load, notes, small_blocks):
    small_blocks(20)
    content = "n,x\n" + "1,2\n" * 50 + "\n,\n" + "1,2\n" * 50 + "the,end\n" * 9 + "\n" * 30
    assert load(content, skip_footer=9).to_pylist() == [{"n": 1, "x": 2}] * 100
    assert [note.rpartition(": ")[2] for note in notes] == ["skipped 2 empty rows, the first on line 52."]
