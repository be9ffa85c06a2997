"""Starts and stops a Spark driver of our own."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import pyspark
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.find_spark_home import _find_spark_home
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import defaults, quiet
from lowlevel.engines.spark.startup.archive import Archive
from lowlevel.engines.spark.startup.java import INSTALL, NO_PERF_DATA, Java, find_java

# spark-submit acts on these itself. The rest, passwords among them, stay off its command line, which anyone can read.
_SUBMIT_KEYS = (
    "spark.archives",
    "spark.driver.",
    "spark.files",
    "spark.jars",
    "spark.kerberos.",
    "spark.master",
    "spark.submit.",
)


def start_driver(settings: Mapping[str, str]) -> Driver:
    """Start one from the class-data archive, or without it while it is built for the next time."""
    java = find_java(pyspark.__version__)
    archive = Archive.of(java, Path(_find_spark_home()))
    if archive is None:
        return Driver(java, settings)
    if options := archive.use():
        try:
            return Driver(java, settings, options)
        except SetupError as error:
            if isinstance(error.__cause__, Py4JJavaError):
                raise  # The JVM ran, so the archive is not to blame.
    driver = Driver(java, settings)
    if options:
        archive.discard()
    archive.build_in_background()
    return driver


class Driver:
    """A JVM and its session. The JVM exits, and clears its scratch folder, as soon as this process is gone."""

    def __init__(self, java: Java, settings: Mapping[str, str], jvm_options: Sequence[str] = ()) -> None:
        with ExitStack() as undo:
            self._scratch = Path(tempfile.mkdtemp(prefix="lowlevel-spark-"))
            undo.callback(shutil.rmtree, self._scratch, ignore_errors=True)
            log = undo.enter_context(quiet.open_jvm_log())
            try:
                self._gateway = self._launch(settings, jvm_options, log)
                undo.callback(self._end_jvm)
                self.session = self._open_session(settings)
                undo.callback(_release, self.session.sparkContext)
            except (Py4JError, PySparkException) as error:
                raise SetupError(_explain(error, java, log)) from error
            self._undo = undo.pop_all()

    @property
    def jvm(self) -> Any:
        return self._gateway.jvm

    def is_alive(self) -> bool:
        return self._gateway.proc.poll() is None and self.session.sparkContext._jsc is not None

    def refresh(self) -> None:
        """Forget what earlier builds left: cached frames, views, settings, and the modules in Python workers."""
        self.session.catalog.clearCache()
        self._stop_python_workers()
        SparkSession._instantiatedSession = None
        self.session = SparkSession(self.session.sparkContext, self.session._jsparkSession.newSession())

    def close(self) -> None:
        with self._undo, suppress(Py4JError):
            if self.is_alive():
                self._abandon_interrupted_call()
                self.session.sparkContext._jsc.stop()

    def _launch(self, settings: Mapping[str, str], jvm_options: Sequence[str], log: IO[bytes]) -> Any:
        conf = SparkConf(loadDefaults=False)
        conf.setAll([(key, value) for key, value in settings.items() if key.startswith(_SUBMIT_KEYS)])
        options = [NO_PERF_DATA, f"-Djava.io.tmpdir={self._scratch}", *jvm_options]
        options += defaults.jvm_options(_users_options(settings))
        # Variables rank below spark-defaults.conf and the project's settings, as defaults should.
        variables = {
            "SPARK_HOME": _find_spark_home(),
            "SPARK_SUBMIT_OPTS": _before("SPARK_SUBMIT_OPTS", " ".join(map(_quoted, options))),
            "SPARK_LAUNCHER_OPTS": _before("SPARK_LAUNCHER_OPTS", f"{NO_PERF_DATA} -XX:TieredStopAtLevel=1"),
            "SPARK_DRIVER_MEMORY": os.environ.get("SPARK_DRIVER_MEMORY", defaults.driver_memory()),
            "PYSPARK_PYTHON": settings.get("spark.pyspark.python", sys.executable),
        }
        with _environment(variables), ThreadPoolExecutor() as meanwhile:
            # PySpark 4 imports this, and pandas with it, on its first call into the JVM.
            if not pyspark.__version__.startswith("3."):
                meanwhile.submit(import_module, "pyspark.testing.utils")
            return launch_gateway(conf, {"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]

    def _open_session(self, settings: Mapping[str, str]) -> SparkSession:
        scratch = self.jvm.java.io.File(str(self._scratch))
        self.jvm.org.apache.spark.util.ShutdownHookManager.registerShutdownDeleteDir(scratch)
        SparkContext._ensure_initialized(gateway=self._gateway)

        conf = SparkConf()
        ours = dict(defaults.EVERYWHERE)
        python = os.environ.get("PYSPARK_PYTHON", "python3")
        if defaults.is_local(conf.get("spark.master", "local")):
            ours |= defaults.on_this_machine(self._scratch, self.jvm.Runtime.getRuntime().availableProcessors())
            if "spark.pyspark.python" not in settings:  # Another interpreter may not have lowlevel.
                ours["spark.python.daemon.module"] = f"{__package__}.worker_daemon"
            python = sys.executable
        for key, value in ours.items():
            conf.setIfMissing(key, value)
        conf.setAll([*defaults.NOT_A_SHELL.items()])
        conf.setAll([(key, value) for key, value in settings.items() if not key.startswith(_SUBMIT_KEYS)])

        with _environment({"PYSPARK_PYTHON": conf.get("spark.pyspark.python", python)}):
            return SparkSession(SparkContext(conf=conf))

    def _stop_python_workers(self) -> None:
        """Spark has no call for this. It keeps a daemon for every session that it has served, until it exits."""
        environment = self.session._jsparkSession.sparkContext().env()
        field = self.jvm.java.lang.Class.forName("org.apache.spark.SparkEnv").getDeclaredField("pythonWorkers")
        field.setAccessible(True)
        factories = field.get(environment)
        each = factories.valuesIterator()
        while each.hasNext():
            each.next().stop()
        factories.clear()

    def _abandon_interrupted_call(self) -> None:
        """A signal can leave this thread's connection waiting on a job. The next call then opens a new one."""
        client = self._gateway._gateway_client
        connection = client.get_thread_connection() if hasattr(client, "get_thread_connection") else None
        if connection is not None:
            connection.close()

    def _end_jvm(self) -> None:
        # The context is stopped or never ran, so the JVM's own orderly exit has nothing left to save.
        self._gateway.close()
        with self._gateway.proc as process:
            process.kill()
        if SparkContext._gateway is self._gateway:
            SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
            SparkSession._instantiatedSession = SparkSession._activeSession = None


def _release(context: Any) -> None:
    """The Python half of `SparkContext.stop`, less the second that it spends waiting for two polling loops."""
    context._jsc = None
    server, context._accumulatorServer = context._accumulatorServer, None
    if server is not None:
        server.handle_error = lambda *_: None  # It is about to lose the JVM.
        server.server_shutdown = server._BaseServer__shutdown_request = True


def _explain(error: Exception, java: Java, log: IO[bytes]) -> str:
    if isinstance(error, Py4JJavaError):
        reason = error.java_exception.toString()
    else:
        reason = quiet.read_jvm_log(log) or str(error)
    if "getSubject" in reason:
        return f"Java {java.major} is too new for Spark {pyspark.__version__}. {INSTALL}"
    return f"Spark {pyspark.__version__} did not start on Java {java.major}:\n{reason}"


def _users_options(settings: Mapping[str, str]) -> str:
    """The text of every place where options for the driver's JVM can be given."""
    variables = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS", "PYSPARK_SUBMIT_ARGS")
    conf = Path(os.environ.get("SPARK_CONF_DIR") or Path(_find_spark_home(), "conf"))
    files = [path for name in ("spark-defaults.conf", "spark-env.sh", "java-opts") if (path := conf / name).is_file()]
    texts = [path.read_text(errors="replace") for path in files]
    return " ".join([*settings.values(), *(os.environ.get(name, "") for name in variables), *texts])


def _before(variable: str, options: str) -> str:
    return f"{options} {os.environ.get(variable, '')}"


def _quoted(option: str) -> str:
    """As Spark's launcher splits options: much like a shell, on every system."""
    return '"' + option.replace("\\", "\\\\").replace('"', '\\"') + '"'


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """PySpark takes these from this process's environment and from nowhere else."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
