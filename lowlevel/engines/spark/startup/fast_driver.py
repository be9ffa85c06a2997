"""A Spark driver that uses PySpark's private attributes to start and stop faster, and to hide Spark's log."""

from __future__ import annotations

import logging
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import pyspark
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from lowlevel.contract.errors import SetupError
from lowlevel.engines.environment import variables_set
from lowlevel.engines.spark.startup import defaults, jvm, jvm_log, private_api
from lowlevel.engines.spark.startup.archive import Archive
from lowlevel.engines.spark.startup.java import Java

logger = logging.getLogger(__name__)

# What a running driver needs, as attributes of a FastDriver.
_NEEDED_LATER = (
    "_gateway.proc.poll",
    "session._jsparkSession",
    "session.sparkContext._jsc",
    "session.sparkContext._accumulatorServer.server_shutdown",
    "session.sparkContext._accumulatorServer._BaseServer__shutdown_request",
)


def start(java: Java, settings: Mapping[str, str]) -> FastDriver:
    """Start a driver from the class-data archive, or without it while it is built for the next time.

    If PySpark lacks a name that the driver needs, this raises AttributeError or ImportError and leaves nothing running.
    """
    private_api.require(SparkContext, "_ensure_initialized")
    for owner, names in jvm.PYSPARK_GLOBALS.items():
        private_api.require(owner, *names)

    archive = Archive.of(java, _spark_home())
    if archive is None:
        return FastDriver(java, settings)
    if options := archive.use():
        try:
            return FastDriver(java, settings, options)
        except SetupError as error:
            if isinstance(error.__cause__, Py4JJavaError):
                raise  # The JVM ran, so the archive is not the cause.
            logger.debug("The JVM did not start with %s. Trying without it", archive.path)
    driver = FastDriver(java, settings)
    if options:
        archive.delete()
    archive.build_in_background()
    return driver


class FastDriver:
    """A JVM and its session. The JVM exits, and deletes its scratch folder, as soon as this process is gone."""

    def __init__(self, java: Java, settings: Mapping[str, str], jvm_options: Sequence[str] = ()) -> None:
        with ExitStack() as undo:
            self._scratch = Path(tempfile.mkdtemp(prefix="lowlevel-spark-"))
            undo.callback(shutil.rmtree, self._scratch, ignore_errors=True)
            log = undo.enter_context(jvm_log.open_log())
            try:
                self._gateway = self._launch(settings, jvm_options, log)
                undo.callback(jvm.stop, self._gateway)
                self.session = self._create_session(settings)
            except (Py4JError, PySparkException) as error:
                raise jvm.start_error(error, java, jvm_log.read_errors(log)) from error
            try:
                private_api.require(self, *_NEEDED_LATER)
            except AttributeError:
                self.session.stop()
                raise
            undo.callback(_stop_python_side, self.session.sparkContext)
            self._undo = undo.pop_all()

    @property
    def jvm(self) -> Any:
        """Py4J's view of the JVM."""
        return self._gateway.jvm

    def is_alive(self) -> bool:
        """Whether the JVM is running and the context has not been stopped."""
        return self._gateway.proc.poll() is None and self.session.sparkContext._jsc is not None

    def refresh(self) -> None:
        """Drop what earlier builds left: cached frames, views, settings, and the modules in Python workers."""
        self.session.catalog.clearCache()
        self._stop_python_workers()
        SparkSession._instantiatedSession = None
        self.session = SparkSession(self.session.sparkContext, self.session._jsparkSession.newSession())

    def close(self) -> None:
        """Stop the session and the JVM, and delete the scratch folder."""
        with self._undo, suppress(Py4JError):
            if self.is_alive():
                self._close_thread_connection()
                self.session.sparkContext._jsc.stop()

    def _launch(self, settings: Mapping[str, str], jvm_options: Sequence[str], log: IO[bytes]) -> Any:
        from pyspark.java_gateway import launch_gateway

        for_submit, _ = jvm.split_settings(settings)
        conf = SparkConf(loadDefaults=False).setAll([*for_submit.items()])
        home = _spark_home()
        variables = {"SPARK_HOME": str(home), **jvm.launch_variables(settings, home, self._scratch, jvm_options)}
        with variables_set(variables), ThreadPoolExecutor() as background:
            # PySpark 4 imports this, and pandas with it, on its first call into the JVM.
            if not pyspark.__version__.startswith("3."):
                background.submit(import_module, "pyspark.testing.utils")
            return launch_gateway(conf, {"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]

    def _create_session(self, settings: Mapping[str, str]) -> SparkSession:
        scratch = self.jvm.java.io.File(str(self._scratch))
        self.jvm.org.apache.spark.util.ShutdownHookManager.registerShutdownDeleteDir(scratch)
        SparkContext._ensure_initialized(gateway=self._gateway)

        conf = SparkConf()
        master, cores = conf.get("spark.master", "local"), self.jvm.Runtime.getRuntime().availableProcessors()
        for key, value in defaults.for_session(master, settings, self._scratch, cores).items():
            conf.setIfMissing(key, value)
        _, rest = jvm.split_settings(settings)
        conf.setAll([*defaults.NOT_A_SHELL.items(), *rest.items()])

        with variables_set({"PYSPARK_PYTHON": conf.get("spark.pyspark.python", defaults.worker_python(master))}):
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

    def _close_thread_connection(self) -> None:
        """A signal can leave this thread's connection waiting on a job. The next call then opens a new one."""
        client = self._gateway._gateway_client
        connection = client.get_thread_connection() if hasattr(client, "get_thread_connection") else None
        if connection is not None:
            connection.close()


def _spark_home() -> Path:
    from pyspark.find_spark_home import _find_spark_home

    return Path(_find_spark_home())


def _stop_python_side(context: Any) -> None:
    """The Python half of `SparkContext.stop`, without the second that it spends waiting for two polling loops."""
    context._jsc = None
    server, context._accumulatorServer = context._accumulatorServer, None
    if server is not None:
        server.handle_error = lambda *_: None  # It is about to lose the JVM.
        server.server_shutdown = server._BaseServer__shutdown_request = True
