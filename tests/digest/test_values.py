"""An edit to any value that a transform uses makes it stale, and nothing else does."""

import gc
import json
import os
import random
import subprocess
import sys

import pytest

from lowlevel import Pipeline, WriteMode, build, compute
from tests.digest.values import CLIENTS, LIBRARIES, OF_LIBRARIES, PRELUDE, STANDARD, UNREADABLE
from tests.support import ROOT, Out

FACTORY = """
from typing import Annotated
from lowlevel import FoundryOutput, Output, WriteMode, compute

def captured(path, value):
    @compute
    def job(out: Annotated[FoundryOutput, Output(path)]):
        assert value is not None
        out.get_file_system(WriteMode.SNAPSHOT)
    return job
"""

# How a value reaches its transform: as the argument of a factory, an attribute, a default, or a global.
WAYS = [
    "JOBS.append(captured('/{i}', V{i})); del V{i}",
    """
class Job{i}:
    def __init__(self, value): self.value = value
    @compute
    def run(self, out: Annotated[FoundryOutput, Output('/{i}')]): out.get_file_system(WriteMode.SNAPSHOT)
JOBS.append(Job{i}(V{i})); del V{i}""",
    """
@compute
def job{i}(out: Annotated[FoundryOutput, Output('/{i}')], value=V{i}): out.get_file_system(WriteMode.SNAPSHOT)
JOBS.append(job{i}); del V{i}""",
    """
def helper{i}(): return [V{i} for _ in range(1)]
@compute
def job{i}(out: Annotated[FoundryOutput, Output('/{i}')]): helper{i}(); out.get_file_system(WriteMode.SNAPSHOT)
JOBS.append(job{i})""",
]

BUILD = """
import json, os, jobs
from lowlevel import Store, build
result = build((Store.open if os.path.exists("store") else Store.create)("store"), jobs.JOBS)
print(json.dumps(sorted(int(job.transform.output_paths[0][1:]) for job in result.built)))
"""


def write_project(folder, kinds, seed, number="int(str(i) in os.environ['EDITED'].split()) + 1"):
    """By default no source changes with the numbers, so only the values themselves can tell an edit."""
    chance = random.Random(seed)
    lines = [
        PRELUDE,
        LIBRARIES if set(kinds) - set(STANDARD) else "",
        "import os",
        "from factory import *",
        "JOBS = []",
    ]
    for i, kind in enumerate(kinds):
        lines += [f"i = {i}", f"V{i} = (lambda N: {kind})({number})", chance.choice(WAYS).format(i=i)]
    (folder / "factory.py").write_text(FACTORY)
    (folder / "jobs.py").write_text("\n".join(lines))
    (folder / "run.py").write_text(BUILD)


def built(folder, edited=(), python=sys.executable):
    variables = {"PYTHONPATH": str(ROOT), "EDITED": " ".join(map(str, edited)), "PYTHONHASHSEED": "random"}
    done = subprocess.run([python, "run.py"], cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("seed", range(2))
def test_a_job_is_stale_in_a_new_process_just_when_its_value_was_edited(tmp_path, seed):
    kinds = STANDARD + OF_LIBRARIES
    write_project(tmp_path, kinds, seed)
    every = list(range(len(kinds)))
    half = sorted(random.Random(seed).sample(every, len(every) // 2))
    assert built(tmp_path) == every
    assert [kinds[i] for i in built(tmp_path, half)] == [kinds[i] for i in half]
    assert [kinds[i] for i in built(tmp_path, every)] == [kinds[i] for i in every if i not in half]


def test_one_edit_at_a_time_among_many_captured_values_is_always_seen(store):
    names = {}
    exec(PRELUDE + LIBRARIES + FACTORY, names)
    kinds = STANDARD + OF_LIBRARIES + CLIENTS + UNREADABLE
    makers = [eval(f"lambda N: {kind}", names) for kind in kinds]
    values = [make(1) for make in makers]
    assert build(store, names["captured"]("/out", list(values))).built
    for position in random.Random(0).sample(range(len(makers)), len(makers)):
        assert not build(store, names["captured"]("/out", list(values))).built
        values[position] = makers[position](2)
        assert build(store, names["captured"]("/out", list(values))).built, kinds[position]


def test_collecting_garbage_is_no_edit(store):
    """A dataclass with slots replaces a first class, and from Python 3.14 its annotations keep that one's members."""
    names = {}
    exec(PRELUDE + FACTORY, names)
    gc.disable()
    try:
        job = names["captured"]("/out", [eval(f"lambda N: {kind}", names)(1) for kind in STANDARD])
        assert build(store, job).built
    finally:
        gc.enable()
    gc.collect()
    assert not build(store, job).built


def test_a_client_goes_by_the_source_that_made_it(tmp_path):
    write_project(tmp_path, CLIENTS * 3, seed=1, number="1")
    every = list(range(3 * len(CLIENTS)))
    assert (built(tmp_path), built(tmp_path)) == (every, [])
    write_project(tmp_path, CLIENTS * 3, seed=1, number="2")
    assert built(tmp_path) == every


def test_a_query_that_cannot_be_read_is_never_taken_for_fresh(tmp_path, store):
    write_project(tmp_path, UNREADABLE, seed=0)
    assert built(tmp_path) == built(tmp_path, edited=range(len(UNREADABLE))) == list(range(len(UNREADABLE)))
    names = {}
    exec(FACTORY, names)
    notes = [job.notes for _ in range(2) for job in build(store, names["captured"]("/out", (n for n in [1])))]
    assert ["cannot be checked for edits (generator)" in str(each) for each in notes] == [False, True]


@pytest.mark.slow
def test_with_no_edit_every_job_is_fresh_on_another_python(tmp_path):
    other = os.environ.get("LOWLEVEL_OTHER_PYTHON") or pytest.skip("Set LOWLEVEL_OTHER_PYTHON to one with lowlevel.")
    for seed in range(3):
        (folder := tmp_path / str(seed)).mkdir()
        write_project(folder, STANDARD, seed)
        assert len(built(folder)) == len(STANDARD)
        assert [STANDARD[i] for i in built(folder, python=other)] == []


def test_an_edit_in_place_counts_but_a_jobs_own_changes_do_not(store):
    allowed, calls = ["a"], []

    @compute
    def job(out: Out):
        calls.append(len(allowed))
        out.get_file_system(WriteMode.SNAPSHOT)

    for edit in (None, None, "b", None):
        allowed += [edit] if edit else []
        build(store, job)
    assert calls == [1, 2]


def test_each_object_of_a_dense_graph_is_visited_once():
    visits = []

    class Site:
        def __getstate__(self):
            visits.append(None)
            return vars(self)

    class Job:
        @compute
        def run(self, out: Out): ...

    job = Job()
    job.sites = [Site() for _ in range(60)]
    for site in job.sites:
        site.neighbours = list(job.sites)
    assert Pipeline(job).transforms[0].code.digest
    assert len(visits) == 60
