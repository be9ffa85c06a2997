"""Several jobs at once in one build, and several builds that want the same job."""

import multiprocessing
import os
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import pytest

from lowlevel import (
    ArgumentError,
    BuildResult,
    ErrorKind,
    FoundryInput,
    FoundryOutput,
    Input,
    JobTimeoutError,
    Listener,
    Output,
    Store,
    StoreError,
    build,
    compute,
    max_allowed_duration,
)
from lowlevel.store.catalog import pins
from tests.faults.processes import PATIENCE_SECONDS, context, together, wait_until
from tests.support import ENGINES, copier, ids, ids_in, range_and_mode, run_python


def step(source, target, during=lambda target: None):
    """An incremental copy that calls `during` before it ends."""

    @compute
    def copy(data: Annotated[FoundryInput, Input(source)], out: Annotated[FoundryOutput, Output(target)]):
        part, mode = range_and_mode(data)
        out.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)
        during(target)

    return copy


def hooked(source, target):
    """Its hook is no part of its code, so builds with different hooks agree on whether it is stale."""
    return step(source, target, lambda target: getattr(threading.current_thread(), "hook", lambda _: None)(target))


def build_with(hook, store, transforms, **options):
    thread = threading.current_thread()
    thread.hook = hook
    try:
        return build(store, transforms, **options)
    finally:
        del thread.hook


def place_of(store):
    """How another process opens it, on whichever stack."""
    return store.location, os.environ.get("LOWLEVEL_CATALOG")


class OnWait(Listener):
    def __init__(self, action):
        self.job_waiting = lambda transform: action()


@pytest.fixture(autouse=True)
def raw(store):
    store.dataset("/in").append(ids(1))


def test_independent_jobs_run_at_once_and_no_more_than_asked(store):
    three, lock, running, peaks = threading.Barrier(3), threading.Lock(), set(), []

    def meet(target):
        with lock:
            running.add(target)
            peaks.append(len(running))
        three.wait(PATIENCE_SECONDS)
        running.remove(target)

    class Noting(Listener):
        def job_finished(self, result):
            heard.append(threading.current_thread())

    heard = []
    transforms = [step(f"/a{n}", f"/b{n}") for n in range(6)] + [step("/in", f"/a{n}", meet) for n in range(6)]
    assert str(build(store, transforms, jobs=3, listener=Noting())) == "12 built."
    assert (max(peaks), heard) == (3, [threading.current_thread()] * 12)
    assert [ids_in(store.dataset(f"/b{n}")) for n in range(6)] == [[1]] * 6


def test_a_failure_blocks_only_what_depends_on_it(store):
    transforms = [step("/in", "/a", lambda _: 1 / 0), step("/a", "/b"), step("/b", "/c"), copier("/in", "/d", limit=1)]
    store.dataset("/in").append(ids(2))
    with pytest.raises(ZeroDivisionError) as raised:
        build(store, transforms, jobs=4)
    assert str(BuildResult.of(raised.value)) == "2 built, 1 failed, 2 blocked."


@pytest.mark.parametrize("jobs", [0, -1, 257, 1.5, "2"])
def test_jobs_is_a_small_positive_number(store, jobs):
    with pytest.raises(ArgumentError, match="from 1 to 256"):
        build(store, copier(), jobs=jobs)


def test_a_maximum_duration_holds_among_other_jobs(store):
    endless = max_allowed_duration("PT0.05S")(step("/in", "/a", lambda _: wait_until(lambda: False, "it is stopped")))
    with pytest.raises(JobTimeoutError) as raised:
        build(store, [endless, copier()], jobs=2)
    assert str(BuildResult.of(raised.value)) == "1 built, 1 failed."


def test_an_interrupt_stops_every_job_and_one_that_cannot_be_stopped_never_commits(store, monkeypatch):
    monkeypatch.setattr("lowlevel.runtime.workers._STOP_SECONDS", 0.05)
    all_run, wake = threading.Barrier(3), threading.Event()

    def stubborn(_):
        all_run.wait(PATIENCE_SECONDS)
        while not wake.is_set():
            with suppress(KeyboardInterrupt):
                wake.wait(PATIENCE_SECONDS)

    def busy(_):
        all_run.wait(PATIENCE_SECONDS)
        wait_until(lambda: False, "it is stopped")

    def interrupted(_):
        all_run.wait(PATIENCE_SECONDS)
        raise KeyboardInterrupt

    transforms = [step("/in", f"/{each.__name__}", each) for each in (stubborn, busy, interrupted)]
    with pytest.raises(KeyboardInterrupt):
        build(store, [*transforms, copier()], jobs=3)
    wake.set()
    wait_until(lambda: len(store.runs()) == 3, "all three have ended")
    assert {run.error_kind for run in store.runs()} == {ErrorKind.INTERRUPTED}
    assert store.datasets() == ["/in"]


@pytest.mark.sqlite
@pytest.mark.parametrize("engines", [ENGINES[1:], pytest.param(ENGINES, marks=pytest.mark.slow)], ids=["four", "spark"])
def test_a_new_process_starts_its_engines_from_many_jobs_at_once(store, tmp_path, engines):
    script = f"""
from lowlevel import Store, build
from tests.support import copier
transforms = [copier("/in", f"/{{engine}}{{n}}", engine=engine) for n in range(2) for engine in {engines}]
print(build(Store.open({store.location!r}), transforms, jobs=10))
"""
    assert run_python(script, tmp_path) == f"{2 * len(engines)} built.\n"
    assert {tuple(ids_in(store.dataset(path))) for path in store.datasets()} == {(1,)}


def _build_target(place, number, log):
    def note(target):
        with Path(log).open("a") as lines:
            lines.write(f"{target}\n")
        time.sleep(0.1)

    transforms = [hooked("/in", "/shared")]
    transforms += [hooked("/shared", f"/half{n}") for n in range(2)]
    transforms += [hooked(f"/half{n % 2}", f"/leaf{n}") for n in range(8)]
    targets = [f"/leaf{number}", f"/leaf{(number + 1) % 8}"]
    return len(build_with(note, Store.open(*place), transforms, targets=targets).built)


def test_eight_processes_with_overlapping_targets_all_succeed_and_each_job_runs_once(store, tmp_path):
    log = tmp_path / "log"
    for expected in ([1], [1, 2]):
        log.write_text("")
        assert sum(together(_build_target, [(place_of(store), number, log) for number in range(8)])) == 11
        assert list(Counter(log.read_text().split()).values()) == [1] * 11
        assert [ids_in(store.dataset(f"/leaf{n}")) for n in range(8)] == [expected] * 8
        store.dataset("/in").append(ids(2))
    assert [run.status.value for run in store.runs()] == ["built"] * 22


@pytest.mark.parametrize(
    ("meanwhile", "then", "rows_read"),
    [("nothing", "skipped", None), ("append", "built", 1), ("fail", "built", 1)],
)
def test_a_build_waits_for_the_same_job_and_plans_again(store, meanwhile, then, rows_read):
    has_started, is_awaited, transform = threading.Event(), threading.Event(), hooked("/in", "/out")

    def hold(_):
        has_started.set()
        assert is_awaited.wait(PATIENCE_SECONDS) and meanwhile != "fail"
        if meanwhile == "append":
            store.dataset("/in").append(ids(2))

    with ThreadPoolExecutor() as pool:
        first = pool.submit(build_with, hold, store, transform, raise_errors=False)
        has_started.wait(PATIENCE_SECONDS)
        assert str(build(store, transform, branch="dev", listener=OnWait(pytest.fail))) == "1 built."
        [job] = build(store, transform, listener=OnWait(is_awaited.set))
    assert len(first.result().failed) == (meanwhile == "fail")
    assert (job.status.value, job.inputs[0].rows_read if job.inputs else None) == (then, rows_read)
    assert ids_in(store.dataset("/out")) == ids_in(store.dataset("/in"))


def _hang(place, has_started, child):
    def hang(_):
        # A forked helper, as of a process pool, outlives a parent that is killed.
        helper = multiprocessing.get_context("fork").Process(target=time.sleep, args=(PATIENCE_SECONDS,))
        helper.start()
        child.value = helper.pid
        has_started.set()
        time.sleep(PATIENCE_SECONDS)

    build_with(hang, Store.open(*place), hooked("/in", "/out"))


@pytest.mark.parametrize("found_by", ["a waiting build", "a later build", "gc"])
def test_a_killed_process_leaves_nothing_to_unlock_and_is_recorded(store, found_by):
    has_started, child = context.Event(), context.Value("i")
    victim = context.Process(target=_hang, args=(place_of(store), has_started, child))
    victim.start()
    try:
        assert has_started.wait(PATIENCE_SECONDS)
        assert store.runs() == []
        if found_by != "a waiting build":
            victim.kill()
            wait_until(store.runs, "the job is listed as killed")
        if found_by == "gc":
            store.gc(timedelta(0))
        build(store, hooked("/in", "/out"), listener=OnWait(victim.kill))
        os.kill(child.value, 0)
    finally:
        victim.kill()
        if child.value:
            os.kill(child.value, signal.SIGKILL)
        victim.join()
    assert [(run.status.value, run.error_kind) for run in store.runs()] == [
        ("failed", ErrorKind.KILLED),
        ("built", None),
    ]


def _build_without_waiting(place):
    return str(build(Store.open(*place), copier(), listener=OnWait(lambda: 1 / 0)))


def test_a_live_process_that_could_not_end_its_lease_keeps_no_one_waiting(store, monkeypatch):
    def outage(*_):
        raise StoreError("The catalog is away.")

    with monkeypatch.context() as patch:
        patch.setattr(pins, "delete_lease", outage)
        assert build(store, copier(), raise_errors=False).failed
    assert together(_build_without_waiting, [(place_of(store),)]) == ["1 built."]
