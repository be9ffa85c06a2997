"""What both kinds of driver need to launch and stop a JVM."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyspark
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkContext
from pyspark.sql import SparkSession

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import defaults, installation, private_api
from lowlevel.engines.spark.startup.java import INSTALL_HINT, NO_PERF_DATA, Java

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

# Where PySpark keeps the running JVM, context and session.
PYSPARK_GLOBALS = {
    SparkContext: ("_gateway", "_jvm", "_active_spark_context"),
    SparkSession: ("_instantiatedSession", "_activeSession"),
}


def split_settings(settings: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The settings that go on spark-submit's command line, and the rest."""
    for_submit = {key: value for key, value in settings.items() if key.startswith(_SUBMIT_KEYS)}
    return for_submit, {key: value for key, value in settings.items() if key not in for_submit}


def launch_variables(
    settings: Mapping[str, str], spark_home: Path, scratch: Path, jvm_options: Sequence[str] = ()
) -> dict[str, str]:
    """Environment variables for spark-submit. They rank below spark-defaults.conf and the settings, as defaults do."""
    options = [NO_PERF_DATA, f"-Djava.io.tmpdir={scratch}", *jvm_options]
    options += defaults.jvm_options(_user_jvm_options(settings, spark_home))
    return {
        "SPARK_SUBMIT_OPTS": _prepended("SPARK_SUBMIT_OPTS", " ".join(map(_quoted, options))),
        "SPARK_LAUNCHER_OPTS": _prepended("SPARK_LAUNCHER_OPTS", f"{NO_PERF_DATA} -XX:TieredStopAtLevel=1"),
        "SPARK_DRIVER_MEMORY": os.environ.get("SPARK_DRIVER_MEMORY", defaults.driver_memory()),
        "PYSPARK_PYTHON": settings.get("spark.pyspark.python", sys.executable),
    }


def stop(gateway: Any) -> None:
    """End the JVM behind this Py4J gateway, and make PySpark launch a new one next time. Stop its context first."""
    private_api.require(SparkContext, "_gateway", "_jvm")
    if isinstance(gateway.proc, subprocess.Popen):
        # Py4J frees Java objects from a thread of its own, which would log a traceback on losing the JVM.
        gateway._gateway_client.is_connected = False
        gateway.close()
        with gateway.proc as process:
            process.kill()  # With no context running, an orderly exit has nothing left to save.
    else:
        with suppress(Py4JError, OSError):
            gateway.jvm.System.exit(0)
    if SparkContext._gateway is gateway:
        for owner, names in PYSPARK_GLOBALS.items():
            for name in vars(owner).keys() & names:
                setattr(owner, name, None)


def start_error(error: Exception, java: Java, output: str = "") -> SetupError:
    """The error to raise for a failed start, given what PySpark raised and what the JVM printed."""
    reason = error.java_exception.toString() if isinstance(error, Py4JJavaError) else output or str(error)
    if "getSubject" in reason:
        return SetupError(f"Java {java.major} is too new for Spark {pyspark.__version__}. {INSTALL_HINT}")
    return SetupError(f"Spark {pyspark.__version__} did not start on Java {java.major}:\n{reason}")


def _user_jvm_options(settings: Mapping[str, str], spark_home: Path) -> str:
    """The text of every place where options for the driver's JVM can be given."""
    variables = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS", "PYSPARK_SUBMIT_ARGS")
    texts = [installation.read_conf(name, spark_home) for name in ("spark-defaults.conf", "spark-env.sh", "java-opts")]
    return " ".join([*settings.values(), *(os.environ.get(name, "") for name in variables), *texts])


def _prepended(variable: str, options: str) -> str:
    return f"{options} {os.environ.get(variable, '')}"


def _quoted(option: str) -> str:
    """Spark's launcher splits options much like a shell, on every system."""
    return '"' + option.replace("\\", "\\\\").replace('"', '\\"') + '"'
