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


def run(folder, quick):
    transforms = 5 if quick else 200
    (folder / "lowlevel.toml").touch()
    (folder / "transforms").mkdir()
    for n in range(1, transforms + 1):
        (folder / "transforms" / f"step{n}.py").write_text(MODULE.format(n=n, before=n - 1))
    Store.create(folder / ".lowlevel").dataset("/step0").append(readings(0, 10))
    run_process(*LOWLEVEL, "build", cwd=folder)

    commands = {"build": ["build"], "ls": ["ls"], "log": ["log", "/step1"], "--help": ["--help"]}
    for arguments in commands.values():
        report = run_process(sys.executable, "-X", "importtime", *LOWLEVEL[1:], *arguments, cwd=folder).stderr
        assert not ENGINES & {line.rpartition("|")[2].strip() for line in report.splitlines()}, arguments
    peers = {name: Call(partial(run_process, *LOWLEVEL, *each, cwd=folder)) for name, each in commands.items()}
    peers["engines"] = Call(partial(run_process, sys.executable, "-c", "import pyspark.sql, pyarrow.parquet"))
    took = take_turns(peers, rounds=1 if quick else 5, warm_up=0)
    return [
        Row(
            f"`lowlevel {name}`, {transforms} up-to-date transforms; no JVM, no engine imported",
            took[name],
            "importing PySpark and pyarrow",
            took["engines"],
        )
        for name in commands
    ]
