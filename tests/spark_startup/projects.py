"""A project folder, and real processes that work in it."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import dedent

import psutil

from lowlevel import Store
from tests.support import ids_in

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 180

HEADER = """
from typing import Annotated
from lowlevel import *

In = Annotated[FoundryInput, Input("/in")]
Out = Annotated[FoundryOutput, Output("/out")]

def range_and_mode(handle):
    if handle.modification_type() in (ModificationType.UNCHANGED, ModificationType.APPENDED):
        return ReadRange.UNPROCESSED, WriteMode.UPDATE
    return ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT
"""

# One UDF holds a helper module that was imported on the driver, and the other imports one on the worker.
UDFS = """
from pyspark.sql import functions as F
from pyspark.sql.types import LongType
import early

@F.udf(LongType())
def add_early(n):
    return n + early.STEP

@F.udf(LongType())
def add_late(n):
    import late
    return n + late.STEP

@compute
def add(data: In, out: Out, context: TransformContext):
    data.read_for_range(ReadRange.ENTIRE_VIEW).createTempView("numbers")
    added = context.spark_session().table("numbers").select(add_late(add_early("id")).alias("id"))
    out.get_dataframe_writer(added).write(WriteMode.SNAPSHOT)
"""

ENDLESS = """
import pathlib, time
from pyspark.sql import functions as F

@compute
def endless(data: In, out: Out):
    started = pathlib.Path("started").absolute()
    wait = F.udf(lambda n: started.touch() or time.sleep(600), useArrow=False)
    out.get_dataframe_writer(data.read_for_range(ReadRange.ENTIRE_VIEW).select(wait("id").alias("id"))).write()
"""


class Project:
    def __init__(self, root, **environment):
        self.folder, self.temp = root / "project", root / "temp"
        self.folder.mkdir()
        self.temp.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temp), **environment}
        self.write("lowlevel.toml", "")
        self.store = Store.create(self.folder / ".lowlevel")

    def write(self, name, text):
        """In one step, so that a watcher never sees half a file."""
        path, draft = self.folder / name, self.folder / ".draft"
        path.parent.mkdir(exist_ok=True)
        draft.write_text(dedent(text))
        draft.replace(path)

    def write_transforms(self, text):
        self.write("transforms.py", HEADER + dedent(text))

    def output(self):
        return ids_in(self.store.dataset("/out"))

    def run(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def python(self, script, status=0):
        return self.run(sys.executable, "-c", dedent(script), status=status)

    def lowlevel(self, *arguments, status=0):
        return self.run(sys.executable, "-m", "lowlevel", *arguments, status=status)

    @contextmanager
    def started(self, *arguments):
        with subprocess.Popen(
            [sys.executable, "-m", "lowlevel", *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A test run that a shell put in the background would hand down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            running = Running(process)
            try:
                yield running
            finally:
                process.kill()
                running.read_until(None)


class Running:
    def __init__(self, process):
        self.process = process
        self._lines = queue.Queue()
        self._ended = False
        threading.Thread(target=lambda: [*map(self._lines.put, process.stdout), self._lines.put(None)]).start()

    def read_until(self, text):
        """What it prints up to a line that holds `text`; for None, up to its end."""
        printed = ""
        while not self._ended and (text is None or text not in printed):
            line = self._lines.get(timeout=PATIENCE)
            self._ended = line is None
            printed += line or ""
        assert text is None or text in printed, printed
        return printed

    def wait_for(self, path):
        eventually(lambda: path.exists() or self.process.poll() is not None)
        assert path.exists(), self.read_until(None)

    def next_build(self):
        return self.read_until("Watching")

    def spark_processes(self):
        """Its JVM and Python workers, but not a builder of the class-data archive."""
        jvms = [child for child in psutil.Process(self.process.pid).children() if child.name() == "java"]
        return [each for jvm in jvms for each in (jvm, *jvm.children(recursive=True))]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def have_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            # A process shows as a zombie once its first thread is gone.
            if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                return False
    return True


def listening_addresses(process):
    sockets = process.net_connections("tcp")
    return {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == psutil.CONN_LISTEN}
