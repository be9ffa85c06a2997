"""Commands that have nothing to compute, in a project of 200 transforms. They must import no engine."""

import sys
from functools import partial

from lowlevel import Store
from tests.benchmarks.measuring import LOWLEVEL, Call, Row, take_turns
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import readings

ENGINES = {"pyspark", "py4j", "pyarrow", "polars", "pandas", "numpy", "duckdb"}

MODULE = """
from typing import Annotated
from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute

@compute
def step{n}(data: Annotated[FoundryInput, Input("/step{before}")], out: Annotated[FoundryOutput, Output("/step{n}")]):
    out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
"""


def project(folder, transforms):
    folder.mkdir()
    (folder / "lowlevel.toml").touch()
    (folder / "transforms").mkdir()
    for n in range(1, transforms + 1):
        (folder / "transforms" / f"step{n}.py").write_text(MODULE.format(n=n, before=n - 1))
    Store.create(folder / ".lowlevel").dataset("/step0").append(readings(0, 10))
    run_process(*LOWLEVEL, "build", cwd=folder)
    return folder


def run(folder, quick):
    transforms = 5 if quick else 200
    folder, larger = project(folder / "some", transforms), project(folder / "many", 10 * transforms)
    commands = {"build": ["build"], "ls": ["ls"], "log": ["log", "/step1"], "--help": ["--help"]}
    for arguments in commands.values():
        report = run_process(sys.executable, "-X", "importtime", *LOWLEVEL[1:], *arguments, cwd=folder).stderr
        assert not ENGINES & {line.rpartition("|")[2].strip() for line in report.splitlines()}, arguments
    peers = {name: Call(partial(run_process, *LOWLEVEL, *each, cwd=folder)) for name, each in commands.items()}
    peers["engines"] = Call(partial(run_process, sys.executable, "-c", "import pyspark.sql, pyarrow.parquet"))
    peers["larger"] = Call(partial(run_process, *LOWLEVEL, "build", cwd=larger))
    took = take_turns(peers, rounds=1 if quick else 7, warm_up=0 if quick else 1)
    for name in commands:
        work = f"`lowlevel {name}`, {transforms} up-to-date transforms; no JVM, no engine imported"
        yield Row(work, took[name], "importing PySpark and pyarrow", took["engines"], 1.2 if name == "build" else None)
    work = f"`lowlevel build`, {10 * transforms:,} up-to-date transforms"
    yield Row(work, took["larger"], f"itself at {transforms}", took["build"], at_most=10)
