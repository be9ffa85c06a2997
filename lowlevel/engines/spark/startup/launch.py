"""Finds or starts the Spark session. Importing this module, or stopping when nothing was started, loads no PySpark."""

from __future__ import annotations

import atexit
import logging
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol, cast

from lowlevel.engines import interrupts
from lowlevel.engines.spark.startup import private_api

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

logger = logging.getLogger(__name__)


class _Started(Protocol):
    """A Spark that lowlevel started or connected to, and so must close."""

    session: SparkSession

    def is_alive(self) -> bool: ...

    def refresh(self) -> None: ...

    def close(self) -> None: ...


_lock = threading.RLock()
_started: _Started | None = None


def get_session(settings: Mapping[str, str]) -> SparkSession:
    """Find or start a Spark session. One that was started here lasts until `stop`.

    It is the first of: this process's session, unchanged; the Spark that `settings` name; the warm server; a new
    local Spark.
    """
    global _started
    with _lock:
        forget_if_dead()
        session = _existing_session() or _session_on_callers_jvm(settings)
        if session is not None:
            if _started is None:
                logger.info("Using the existing Spark session of this process")
            else:
                logger.debug("Reusing the Spark session that lowlevel started")
            return session
        with interrupts.native_handler_kept():  # PySpark sets a handler.
            _started = _start(settings)
        return _started.session


def forget_if_dead() -> None:
    """Close a session whose JVM or server has gone. PySpark would keep calling it, even to declare a UDF."""
    with _lock:
        if _started is not None and not _started.is_alive():
            logger.debug("The Spark that lowlevel started is no longer running")
            stop()


def refresh() -> None:
    """Make the next build see Spark as a new process would, but keep the JVM if possible."""
    with _lock:
        if _started is not None and _started.is_alive():
            try:
                _started.refresh()
            except Exception as error:
                logger.debug(
                    "Spark could not be refreshed (%s), so the next build starts it again", type(error).__name__
                )
                stop()


@atexit.register
def stop() -> None:
    """End the session that `get_session` started, if any, with its jobs and its JVM. A caller's is left alone."""
    global _started
    with _lock:
        started, _started = _started, None
        if started is not None:
            started.close()


def _existing_session() -> SparkSession | None:
    from pyspark.errors import PySparkRuntimeError
    from pyspark.sql import SparkSession

    connect = sys.modules.get("pyspark.sql.connect.session")
    for kind in [connect.SparkSession, SparkSession] if connect else [SparkSession]:
        with suppress(PySparkRuntimeError):  # Neither this thread nor any other has one.
            return cast(SparkSession, kind.active())
    return None


def _session_on_callers_jvm(settings: Mapping[str, str]) -> SparkSession | None:
    """Under spark-submit, or beside a bare SparkContext, whoever started the JVM has chosen where Spark runs."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    if getattr(SparkContext, "_gateway", None) is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        return None
    rest = {key: value for key, value in settings.items() if key not in ("spark.master", "spark.remote")}
    return SparkSession.builder.config(map=dict(rest)).getOrCreate()


def _start(settings: Mapping[str, str]) -> _Started:
    from lowlevel.engines.spark.startup import connect, driver

    if "spark.remote" in settings or ("SPARK_REMOTE" in os.environ and "spark.master" not in settings):
        return connect.to_remote(settings)
    if "spark.master" not in settings:
        with private_api.optional("Not using the warm server"):
            if client := connect.to_warm_server(settings):
                return client
    return driver.start_driver(settings)


def _forget_in_child() -> None:
    """A forked child that exits must not stop its parent's Spark."""
    global _lock, _started
    _lock, _started = threading.RLock(), None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_in_child)
