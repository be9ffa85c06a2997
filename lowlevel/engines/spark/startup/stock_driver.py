"""A Spark driver that is started with `SparkSession.builder` and stopped with `stop()`."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from lowlevel.engines.environment import variables_set
from lowlevel.engines.spark.startup import defaults, installation, jvm, private_api
from lowlevel.engines.spark.startup.java import Java


class StockDriver:
    """A JVM and its session, with the settings of a `FastDriver`. It is slower, and Spark's log is not hidden."""

    def __init__(self, java: Java, settings: Mapping[str, str]) -> None:
        with ExitStack() as undo:
            scratch = Path(tempfile.mkdtemp(prefix="lowlevel-spark-"))
            undo.callback(shutil.rmtree, scratch, ignore_errors=True)
            undo.callback(_stop_jvm)
            began_ms = int(time.time() * 1000)
            try:
                self.session = _create_session(settings, scratch)
            except (Py4JError, PySparkException) as error:
                raise jvm.start_error(error, java) from error
            # An older context is the caller's, which the builder has picked up.
            if self.session.sparkContext.startTime >= began_ms:
                undo.callback(self._stop_session)
            self._undo = undo.pop_all()

    def is_alive(self) -> bool:
        """Whether the JVM answers and the context has not been stopped."""
        try:
            return bool(self.session.sparkContext.applicationId)
        except (AttributeError, Py4JError, OSError):  # A stopped context raises the first.
            return False

    def refresh(self) -> None:
        """Stop Spark, which is the only public way to get new Python workers."""
        self.close()

    def close(self) -> None:
        """Stop the session and the JVM, and delete the scratch folder."""
        self._undo.close()

    def _stop_session(self) -> None:
        with suppress(Py4JError, OSError):  # The JVM has died.
            self.session.stop()


def _create_session(settings: Mapping[str, str], scratch: Path) -> SparkSession:
    """The builder puts its options on the JVM's command line, so most settings go through a properties file."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--properties-file", type=Path)
    parser.add_argument("--master")
    given, arguments = parser.parse_known_args(shlex.split(os.environ.get("PYSPARK_SUBMIT_ARGS", "pyspark-shell")))
    if given.properties_file:
        user_file = given.properties_file.read_text(encoding="utf-8", errors="replace")
    else:
        user_file = installation.read_conf("spark-defaults.conf")
    if given.master:
        arguments = ["--master", given.master, *arguments]

    known = {**installation.parse_properties(user_file), **settings}
    master = given.master or known.get("spark.master") or os.environ.get("MASTER", "local")
    for_submit, rest = jvm.split_settings(settings)
    ours = defaults.for_session(master, settings, scratch, _cores())

    # The last line for a key wins.
    properties = scratch / "spark.properties"
    properties.write_text("\n\n".join([_as_properties(ours), user_file, _as_properties(rest)]), encoding="utf-8")
    variables = {
        **jvm.launch_variables(settings, installation.spark_home(), scratch),
        "PYSPARK_SUBMIT_ARGS": shlex.join(["--properties-file", str(properties), *arguments]),
        "PYSPARK_PYTHON": known.get("spark.pyspark.python", defaults.worker_python(master)),
        "SPARK_REMOTE": None,  # The builder would prefer it to spark.master.
    }
    not_a_shell = {key: settings.get(key, value) for key, value in defaults.NOT_A_SHELL.items()}
    try:
        with variables_set(variables):
            SparkSession.builder.config(map={**not_a_shell, **for_submit}).getOrCreate()
            # spark-submit drops the keys that do not start with "spark.".
            return SparkSession.builder.config(map={**rest}).getOrCreate()
    finally:
        properties.unlink()


def _as_properties(settings: Mapping[str, str]) -> str:
    return "\n".join(f"{_escaped(key)}={_escaped(value)}" for key, value in settings.items())


def _escaped(text: str) -> str:
    return re.sub(r"[\\\s=:#!]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _stop_jvm() -> None:
    """`stop()` leaves the JVM running."""
    with private_api.optional("Leaving Spark's JVM to exit with this process"):
        if SparkContext._gateway is not None:
            jvm.stop(SparkContext._gateway)
