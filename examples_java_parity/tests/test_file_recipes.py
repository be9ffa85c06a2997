"""The recipes that read plain files."""

import pytest

from examples_java_parity.recipes.raw_csv import raw_csv
from examples_java_parity.recipes.unzip import unzip
from examples_java_parity.samples import zipped
from lowlevel import InvalidValueError, WriteMode

EXPORTS = "/Raw/exports"


def test_raw_csv(scenario):
    scenario.snapshot(EXPORTS, {})
    assert scenario.build(raw_csv).status == "aborted"
    assert scenario.content("/Clean/raw_csv") is None

    scenario.append(EXPORTS, {"a.csv": b"ID,Hair Colour\n001,Brown\n"})
    scenario.build(raw_csv)
    as_excel_saves_it = b'\xef\xbb\xbfNote (long),id\r\n"says ""hi"",\nand waves",002\r\n'
    scenario.append(EXPORTS, {"b.csv": as_excel_saves_it, "c.csv": b"id\n003\n", "empty.csv": b""})
    assert scenario.build(raw_csv).modes == {"output": WriteMode.UPDATE}
    assert scenario.build(raw_csv, force=True).status == "aborted"
    scenario.assert_holds(
        "/Clean/raw_csv",
        [
            {"id": "001", "haircolour": "Brown", "notelong": None},
            {"id": "002", "haircolour": None, "notelong": 'says "hi",\nand waves'},
            {"id": "003", "haircolour": None, "notelong": None},
        ],
    )

    scenario.delete(EXPORTS, "a.csv", "b.csv")
    scenario.build(raw_csv)
    assert scenario.rows("/Clean/raw_csv") == [{"id": "003"}]

    scenario.delete(EXPORTS, "c.csv", "empty.csv")
    scenario.build(raw_csv)
    assert scenario.rows("/Clean/raw_csv") == []


def test_unzip(scenario):
    scenario.snapshot("/Raw/archives", {"a.zip": zipped({"n.txt": b"1", "d/": b"", "d/e.txt": b""})})
    scenario.build(unzip)

    scenario.append("/Raw/archives", {"b.zip": zipped({"n.txt": b"2"}), "c.zip": zipped({"n.txt": b"3"})})
    assert scenario.build(unzip).modes == {"output": WriteMode.UPDATE}
    others = {"b.zip/n.txt": b"2", "c.zip/n.txt": b"3"}
    scenario.assert_holds("/Clean/unzipped", {"a.zip/n.txt": b"1", "a.zip/d/e.txt": b"", **others})

    scenario.update("/Raw/archives", {"a.zip": zipped({"m.txt": b"4"})})
    scenario.build(unzip)
    scenario.assert_holds("/Clean/unzipped", {"a.zip/m.txt": b"4", **others})


def test_unzip_refuses_an_entry_that_leaves_its_folder(scenario):
    scenario.snapshot("/Raw/archives", {"a.zip": zipped({"fine.txt": b"1", "../x": b"2"})})
    with pytest.raises(InvalidValueError, match=r"a\.zip/\.\./x"):
        scenario.build(unzip)
    assert scenario.content("/Clean/unzipped") is None
