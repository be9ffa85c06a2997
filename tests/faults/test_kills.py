import os
import signal
import subprocess
import sys
from datetime import timedelta

import psutil
import pytest

from lowlevel import Store, TransformContext, build, compute
from tests.faults.kills import kill_builds
from tests.faults.pipeline import assert_no_garbage
from tests.faults.processes import PATIENCE_SECONDS, is_running, wait_until
from tests.support import In, Out, ids

ENDLESS = """
import pathlib
import threading
import time
from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, TransformContext, WriteMode, compute


@compute
def endless(
    context: TransformContext,
    data: Annotated[FoundryInput, Input("/in")],
    first: Annotated[FoundryOutput, Output("/first")],
    second: Annotated[FoundryOutput, Output("/second")],
):
    first.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
    if context.parameters()["engine"] == "spark":
        frame = context.spark_session().range(0, 10**17, 1, 1).filter("xxhash64(id) = 0")
        second.get_dataframe_writer(frame).write(WriteMode.SNAPSHOT)
    if context.parameters()["engine"] == "duckdb":
        query = context.duckdb().sql("SELECT max(hash(range)) AS id FROM range(10000000000000)")
        threading.Timer(0.3, pathlib.Path("waiting").touch).start()
        try:
            query.fetchall()
        except Exception:
            return second.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
    pathlib.Path("waiting").touch()
    while True:
        time.sleep(0.05)
"""


@pytest.mark.parametrize(("engine", "kills"), [("arrow", 6), ("spark", 1)])
def test_a_killed_build_loses_and_doubles_nothing(tmp_path, engine, kills):
    assert kill_builds(tmp_path, engine, kills, seed=1).total() == kills


@pytest.mark.parametrize(
    ("engine", "stop", "jobs"),
    [
        ("arrow", signal.SIGINT, 1),
        ("arrow", signal.SIGTERM, 1),
        ("duckdb", signal.SIGINT, 1),
        ("duckdb", signal.SIGTERM, 1),
        ("duckdb", signal.SIGINT, 2),
        ("spark", signal.SIGTERM, 1),
        pytest.param("spark", signal.SIGINT, 1, marks=pytest.mark.slow),
        pytest.param("spark", signal.SIGTERM, 2, marks=pytest.mark.slow),
        pytest.param("spark", signal.SIGINT, 2, marks=pytest.mark.slow),
    ],
)
def test_a_signal_commits_nothing_and_leaves_no_process(tmp_path, engine, stop, jobs):
    (tmp_path / "transforms.py").write_text(ENDLESS)
    (tmp_path / "lowlevel.toml").write_text(f'[parameters]\nengine = "{engine}"\n')
    store = Store.create(tmp_path / ".lowlevel")
    store.dataset("/in").append(ids(1))

    def is_in_the_middle():
        assert command.poll() is None, command.communicate()
        # Spark makes that folder once a task is writing.
        return (tmp_path / "waiting").exists() or any(tmp_path.glob(".lowlevel/data/*/*/_temporary/*/*/*"))

    with subprocess.Popen(
        [sys.executable, "-m", "lowlevel", "build", "--jobs", str(jobs)],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A shell makes its background jobs, and so their children, ignore SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            wait_until(is_in_the_middle, "the job has written its first output")
            jvms = [child for child in psutil.Process(command.pid).children(recursive=True) if child.name() == "java"]
            # A terminal sends Ctrl-C to the whole group, and a scheduler SIGTERM to the one process.
            (os.killpg if stop is signal.SIGINT else os.kill)(command.pid, stop)
            said, _ = command.communicate(timeout=PATIENCE_SECONDS)
        finally:
            command.kill()

    assert command.returncode == 128 + stop, said
    assert "Interrupted" in said and "Traceback" not in said
    assert bool(jvms) == (engine == "spark")
    assert not any(map(is_running, jvms))
    assert store.datasets() == ["/in"]
    store.gc(older_than=timedelta(0))
    assert_no_garbage(store)


def test_an_interrupt_stops_the_build_even_if_cleaning_up_fails(store, spark, request):
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, earlier))

    @compute
    def untidy(context: TransformContext, data: In, out: Out):
        context.spark_session()
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            raise ConnectionError("the engine is gone")

    store.dataset("/in").append(ids(1))

    with pytest.raises(KeyboardInterrupt):
        build(store, untidy)
    assert store.datasets() == ["/in"]
    assert signal.getsignal(signal.SIGTERM) is signal.default_int_handler
