"""mypy accepts correct use of the API, and finds each mistake. A line that it must refuse ends in `# refused`."""

import re

from mypy import api

from tests.support import ROOT

PROGRAM = """
from typing import Annotated

import polars as pl

from lowlevel import *
from lowlevel import engines
from lowlevel.engines.files import Scan
from lowlevel.engines.sessions import EngineSessions
from lowlevel.loading import put


@compute(always_run=True)
def copy(data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out")]) -> None:
    out.get_dataframe_writer(data.read()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(data.as_polars().read()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(data.as_polars().read().collect()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(data.as_pandas().read()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(data.as_duckdb().read()).write(WriteMode.UPDATE)
    out.get_dataframe_writer("oops")  # refused
    out.get_dataframe_writer(data)  # refused
    out.get_dataframe_writer(data.as_polars())  # refused
    out.get_dataframe_writer(data.read()).write("UPDATE")  # refused
    data.as_polars().reed()  # refused
    data.as_polars().read().fliter()  # refused


store = Store.open("store")
transform: LowLevelTransform = LowLevelTransform.builder().compute_function_instance(copy).build()
other: LowLevelTransform = HighLevelTransform.builder().build()  # refused
build(store, copy)
build(store, [copy, transform, Pipeline(copy)])
build(store, 42)  # refused
build(store, "copy")  # refused
plan(store, 42)  # refused
names: list[str] = [job.name for job in Project.open(".").plan(["copy"])]
store.dataset("/in").append([{"id": 1}])  # refused
put(store.dataset("/in"), "a.csv", mode="apend")  # refused
with store.dataset("/in").view() as view:
    frame: pl.LazyFrame = view.as_polars().read()
    number: int = view.as_polars().read()  # refused


def inside_lowlevel(sessions: EngineSessions, scan: Scan) -> pl.LazyFrame:
    engines.POLARS.load().reed(sessions, scan)  # refused
    engines.POLARS.load().read(scan)  # refused
    return engines.POLARS.load().read(sessions, scan)
"""


def test_mypy_refuses_exactly_the_mistakes(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (tmp_path / "program.py").write_text(PROGRAM)
    report, _, _ = api.run([str(tmp_path / "program.py"), "--cache-dir", str(tmp_path / "cache")])
    found = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    marked = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# refused")}
    assert found == marked, report
