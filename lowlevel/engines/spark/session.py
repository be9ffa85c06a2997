"""Borrows a Spark session for one job, and gives it back with its settings as they were."""

from __future__ import annotations

import sys
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pyspark import cloudpickle
from pyspark.sql import SparkSession

from lowlevel.engines.s3 import Bucket
from lowlevel.engines.spark import defaults, s3a, shipping
from lowlevel.engines.spark.launch import get_session

# Spark's default INT96 timestamps overflow in other readers, and its rebasing shifts dates before 1582.
EXACT_PARQUET = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.writeLegacyFormat": "false",
}

_writes_lock = threading.Lock()
_writes: dict[int, tuple[int, ExitStack]] = {}


class JobSession:
    """Spark as one job sees it."""

    def __init__(
        self,
        start_with: Mapping[str, str],
        profile: Mapping[str, str],
        modules: Collection[str],
        bucket: Bucket | None,
        *,
        cancellable: bool,
    ) -> None:
        self.spark = get_session(s3a.with_jars(start_with) if bucket else start_with)
        self._tag = f"lowlevel-{uuid.uuid4().hex}"
        self.ignored_settings = [
            key for key in profile if _is_fixed(self.spark, key) and self.spark.conf.get(key, None) != profile[key]
        ]
        is_connect = _is_connect(self.spark)
        if not is_on_this_machine(self.spark):
            shipping.ship(self.spark, modules, is_connect=is_connect)
        with ExitStack() as undo:
            if bucket:
                undo.enter_context(_overridden(self.spark, s3a.job_settings(self.spark, bucket, is_connect=is_connect)))
            changeable = {key: value for key, value in profile.items() if not _is_fixed(self.spark, key)}
            undo.enter_context(_overridden(self.spark, changeable))
            undo.enter_context(_settings_restored(self.spark))
            undo.enter_context(_pickled_by_value(modules))
            if cancellable:
                undo.enter_context(self._tagged())
            self._undo = undo.pop_all()

    def cancel(self) -> None:
        """Stop the job's running Spark work. May be called from any thread."""
        spark: Any = self.spark
        if _is_connect(spark):
            spark.interruptTag(self._tag)
        else:
            spark.sparkContext.cancelJobsWithTag(self._tag)

    def close(self) -> None:
        self._undo.close()

    @contextmanager
    def _tagged(self) -> Iterator[None]:
        spark: Any = self.spark
        with ExitStack() as undo:
            if _is_connect(spark):
                spark.addTag(self._tag)
                undo.callback(spark.removeTag, self._tag)
            else:
                context, interrupt = spark.sparkContext, "spark.job.interruptOnCancel"
                undo.callback(context.setLocalProperty, interrupt, context.getLocalProperty(interrupt))
                context.setLocalProperty(interrupt, "true")
                context.addJobTag(self._tag)
                undo.callback(context.removeJobTag, self._tag)
            yield


@contextmanager
def exact_parquet(spark: SparkSession) -> Iterator[None]:
    """Threads share a session's settings, so the first write to start sets them and the last to end restores them."""
    with _writes_lock:
        running, undo = _writes.get(id(spark), (0, ExitStack()))
        if not running:
            undo.enter_context(_overridden(spark, EXACT_PARQUET))
        _writes[id(spark)] = (running + 1, undo)
    try:
        yield
    finally:
        with _writes_lock:
            running, undo = _writes.pop(id(spark))
            if running > 1:
                _writes[id(spark)] = (running - 1, undo)
            else:
                undo.close()


@contextmanager
def _overridden(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[None]:
    with ExitStack() as undo:
        for key, value in settings.items():
            before = spark.conf.get(key, None)
            if before == value:
                continue
            spark.conf.set(key, value)
            if before is None:
                undo.callback(spark.conf.unset, key)
            else:
                undo.callback(spark.conf.set, key, before)
        yield


@contextmanager
def _settings_restored(spark: SparkSession) -> Iterator[None]:
    """Undo what a transform sets, or another's result would depend on whether this one happened to be stale."""
    before = _settings(spark)
    try:
        yield
    finally:
        now = _settings(spark)
        # The JVM's maps are compared there, in one call, and fetched only if they differ.
        if now != before:
            old, new = _as_dict(spark, before), _as_dict(spark, now)
            for key in new.keys() - old.keys() - EXACT_PARQUET.keys():
                spark.conf.unset(key)
            for key in (key for key in old.keys() - EXACT_PARQUET.keys() if new.get(key) != old[key]):
                spark.conf.set(key, old[key])


def _settings(spark: Any) -> Any:
    # Spark Connect 3.5 cannot list them.
    return getattr(spark.conf, "getAll", {}) if _is_connect(spark) else spark.conf._jconf.getAll()


def _as_dict(spark: Any, settings: Any) -> dict[str, str]:
    return dict(settings if _is_connect(spark) else spark._jvm.scala.collection.JavaConverters.mapAsJavaMap(settings))


@contextmanager
def _pickled_by_value(names: Iterable[str]) -> Iterator[None]:
    """Send the project's code along with each UDF: a worker may lack the module, or hold an older copy."""
    pickler: Any = cloudpickle
    with ExitStack() as undo:
        for name in set(names) - pickler.list_registry_pickle_by_value():
            if name in sys.modules and name != "__main__":
                pickler.register_pickle_by_value(sys.modules[name])
                undo.callback(pickler.unregister_pickle_by_value, sys.modules[name])
        yield


def _is_fixed(spark: SparkSession, key: str) -> bool:
    return key.startswith("spark.") and not spark.conf.isModifiable(key)


def is_on_this_machine(spark: SparkSession) -> bool:
    """Whether its tasks see the files and modules that this process does: it is local, or it is the warm server."""
    if _is_connect(spark):
        return str(spark.conf.get("spark.python.daemon.module", None)).startswith("lowlevel.")
    return defaults.is_local(str(spark.sparkContext.master))


def _is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__
