"""Keeps Spark's logs out of the terminal. Whatever failed is raised as well as logged."""

from __future__ import annotations

import logging
import os
import tempfile
import warnings
from pathlib import Path
from typing import IO

LOG_VARIABLE = "LOWLEVEL_SPARK_LOG"


def open_jvm_log() -> IO[bytes]:
    """Where the JVM and its Python workers print: the file that the user named, or one that has no name."""
    path = os.environ.get(LOG_VARIABLE)
    return Path(path).open("ab") if path else tempfile.TemporaryFile()


def read_jvm_log(log: IO[bytes]) -> str:
    """The lines of a failed start that say why, without the banners and stack frames around them."""
    if not log.readable():
        return f"See {log.name}."
    log.seek(0)
    lines = log.read().decode(errors="replace").splitlines()
    noise = ("\tat ", "\t... ", "WARNING: ", "Using Spark's default", "Setting default log", "To adjust logging")
    return "\n".join([line for line in lines if line.strip() and not line.startswith(noise)][-12:])


def silence_python_side() -> None:
    import pyspark

    if not pyspark.__version__.startswith("3."):
        from pyspark.logger import PySparkLogger

        # These print each failed query as a page of JSON.
        for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
            PySparkLogger.getLogger(name).disabled = True
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    logging.getLogger().addFilter(_is_not_from_py4j)


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    """Py4J reports an interrupted call, with its traceback, partly straight to the root logger."""
    return Path(record.pathname).parent.name != "py4j"
