"""Eight independent jobs that each wait a second, with `--jobs 8`."""

import time
from functools import partial

from lowlevel import Store
from tests.benchmarks.measuring import LOWLEVEL, Call, Row, take_turns
from tests.benchmarks.measuring import run as run_process
from tests.benchmarks.readings import readings

JOBS = 8
HEADER = """
import time
from typing import Annotated
from lowlevel import FoundryInput, FoundryOutput, Input, Output, WriteMode, compute
"""
TRANSFORM = """
@compute
def wait{n}(data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out{n}")]):
    time.sleep({seconds})
    out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
"""


def run(folder, quick):
    seconds = 0.1 if quick else 1
    (folder / "lowlevel.toml").touch()
    (folder / "transforms.py").write_text(HEADER + "".join(TRANSFORM.format(n=n, seconds=seconds) for n in range(JOBS)))
    Store.create(folder / ".lowlevel").dataset("/in").append(readings(0, 10))

    def build():
        said = run_process(*LOWLEVEL, "build", "--force", "--jobs", str(JOBS), cwd=folder).stdout
        assert said.endswith(f"{JOBS} built.\n"), said

    peers = {"build": Call(build), "wait": Call(partial(time.sleep, seconds))}
    took = take_turns(peers, rounds=1 if quick else 5, warm_up=0 if quick else 1)
    work = f"`lowlevel build --jobs {JOBS}`, {JOBS} jobs that each wait {seconds} s, whole process"
    return [Row(work, took["build"], "one such wait", took["wait"], at_most=2)]
