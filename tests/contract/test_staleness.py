"""Edits that must make a job stale, and transforms that binding must not leave out."""

import re
import textwrap
import uuid
from datetime import time
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from lowlevel import TransformContext, build, compute
from tests.support import Out, run_python


class Settings:
    def __init__(self, limit):
        self.limit = limit


VALUES = [
    lambda n: time(n),
    lambda n: uuid.UUID(int=n),
    lambda n: range(n),
    lambda n: np.int64(n),
    lambda n: np.insert(np.zeros(5000), 2500, n),
    lambda n: re.compile("a" * n),
    lambda n: pl.col("x") > n,
    lambda n: SimpleNamespace(limit=n),
    lambda n: {"nested": [Settings(n)]},
]


@pytest.mark.parametrize("make", VALUES)
def test_another_parameter_or_captured_value_makes_a_job_stale(store, make):
    def capturing(value):
        @compute
        def job(out: Out, ctx: TransformContext):
            out.get_file_system().write_to("value", lambda stream: stream.write(str(value).encode()))

        return job

    steps = [(1, 1), (1, 1), (2, 1), (2, 2)]
    ran = [bool(build(store, capturing(make(a)), parameters={"p": make(b)}).built) for a, b in steps]
    assert ran == [True, False, True, True]


PRELUDE = """
import importlib, sys
from pathlib import Path
from lowlevel import *
from tests.support import Out
sys.dont_write_bytecode = True
store = Store.create("store")
def ran(transform): print(int(bool(build(store, transform).built)), end="")
"""


def write(folder, **modules):
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(
            "from lowlevel import *\nfrom tests.support import *\n" + textwrap.dedent(text)
        )


def test_a_notebook_cell_that_a_job_uses_is_part_of_its_code(tmp_path):
    cells = """
LIMIT = 1
class Rules:
    def keep(self, n): return n > LIMIT

@compute
def job(out: Out):
    [Rules().keep(n) for n in range(2)]
    out.get_file_system()

ran(job); ran(job)
LIMIT = 2
ran(job)
Rules.keep = lambda self, n: n < LIMIT
ran(job); ran(job)
"""
    assert run_python(PRELUDE + cells, tmp_path) == "10110"


def test_a_helper_counts_as_it_was_loaded_also_behind_a_factory(tmp_path):
    write(
        tmp_path,
        rules="LIMIT = 1",
        factory="def make(logic):\n    @compute\n    def job(out: Out): logic(out)\n    return job",
        jobs="import factory, rules\njob = factory.make(lambda out: out.get_file_system())",
    )
    session = """
import jobs, rules
ran(jobs.job)
Path("rules.py").write_text("LIMIT = 2")
ran(importlib.reload(jobs).job)
importlib.reload(rules)
ran(importlib.reload(jobs).job)
"""
    assert run_python(PRELUDE + session, tmp_path) == "101"


def test_binding_finds_a_transform_or_says_what_is_wrong_with_it(tmp_path):
    write(
        tmp_path,
        bare="@compute\ndef job(out: Output('/out')): ...",
        default="@compute\ndef job(out: FoundryOutput = Output('/out')): ...",
        unmarked="@compute\ndef job(out: FoundryOutput): ...",
        hidden="@(lambda inner: lambda **given: inner(**given))\n@compute\ndef job(out: Out): ...",
        built="""
            @compute
            def job(out: FoundryOutput): ...
            builder = LowLevelTransform.builder().compute_function_instance(job)
            JOB = builder.put_parameter_to_output_alias("out", "/a").build()
        """,
        classes="""
            class Outer:
                class Nested:
                    @classmethod
                    @compute
                    def run(cls, out: Out): ...

            class Sized:
                def __init__(self, size): self.size = size
                @compute
                def run(self, out: Out2): ...
            JOBS = [Sized(1)]
        """,
    )
    script = """
for name in "bare", "default", "unmarked", "hidden", "built", "classes":
    try:
        print(*(each.name for each in Pipeline().auto_bind_from_package(name).transforms))
    except TransformTypeError as error:
        print(str(error).partition(".")[0])
"""
    assert run_python(PRELUDE + script, tmp_path).splitlines() == [
        *["job has a badly annotated parameter, 'out'"] * 3,
        "A decorator above @compute hides the transform job",
        "job",
        "Nested Sized",
    ]
