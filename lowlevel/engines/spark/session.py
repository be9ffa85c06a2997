"""Spark for one job: a session of its own, with its profile, its keys and its code."""

from __future__ import annotations

import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from types import ModuleType
from typing import Any

from pyspark import cloudpickle
from pyspark.sql import SparkSession

from lowlevel.engines.s3 import Bucket
from lowlevel.engines.sessions import SparkSetup
from lowlevel.engines.spark import isolation, s3a, shipping
from lowlevel.engines.spark.sharing import Shared
from lowlevel.engines.spark.startup import connect, defaults
from lowlevel.engines.spark.startup.launch import get_session

# Spark's default INT96 timestamps overflow in other readers, and its rebasing shifts dates before 1582.
EXACT_PARQUET = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.writeLegacyFormat": "false",
}

_writes = Shared()
_by_value = Shared()
_bucket_access = Shared()
_worker_imports = Shared()


class JobSession:
    """Spark as one job sees it."""

    def __init__(self, setup: SparkSetup, bucket: Bucket | None) -> None:
        start_with, profile, modules = setup.start_with, setup.profile, setup.modules
        shared = get_session(s3a.with_jars(start_with) if bucket else start_with)
        self._tag = f"lowlevel-{uuid.uuid4().hex}"
        self._is_active = False
        fixed = [key for key in profile if _is_fixed(shared, key)]
        self.ignored_settings = [key for key in fixed if shared.conf.get(key, None) != profile[key]]
        is_connect, is_here = isolation.is_connect(shared), is_on_this_machine(shared)
        if not is_here:
            shipping.ship(shared, modules, is_connect=is_connect)
        with ExitStack() as undo:
            self.spark: SparkSession = undo.enter_context(isolation.own_session(shared))
            if is_connect and is_here and self.spark is not shared:
                undo.enter_context(connect.import_path_shared(self.spark))
            if is_here and not is_connect:
                context = shared.sparkContext
                undo.enter_context(_worker_imports.held(context, lambda: _importing_from(context, setup)))
            settings = s3a.job_settings(self.spark, bucket, is_connect=is_connect) if bucket else {}
            for key, value in {**settings, **profile}.items():
                if key not in fixed:
                    self.spark.conf.set(key, value)
            for module in (sys.modules[name] for name in modules if name in sys.modules and name != "__main__"):
                undo.enter_context(_by_value.held(module, partial(_pickled_by_value, module)))
            if setup.cancellable:
                undo.enter_context(self._tagged())
            self._undo = undo.pop_all()

    def activate(self) -> None:
        """Make it the JVM's active session for this thread, which must be the one that closes it."""
        if not self._is_active:
            self._is_active = True
            self._undo.enter_context(isolation.activated(self.spark))

    def cancel(self) -> None:
        """Stop the job's running Spark work. May be called from any thread."""
        spark: Any = self.spark
        if isolation.is_connect(spark):
            spark.interruptTag(self._tag)
        else:
            spark.sparkContext.cancelJobsWithTag(self._tag)

    def close(self) -> None:
        """Undo what the job set up and cached. The shared Spark keeps running."""
        self._undo.close()

    @contextmanager
    def _tagged(self) -> Iterator[None]:
        spark: Any = self.spark
        with ExitStack() as undo:
            if isolation.is_connect(spark):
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
def shared_session(start_with: Mapping[str, str], bucket: Bucket | None) -> Iterator[SparkSession]:
    """The process's own session, with access to the bucket for as long as the block lasts."""
    spark = get_session(s3a.with_jars(start_with) if bucket else start_with)
    with ExitStack() as undo:
        if bucket:
            settings = s3a.job_settings(spark, bucket, is_connect=isolation.is_connect(spark))
            undo.enter_context(_bucket_access.held((spark, bucket), lambda: _overridden(spark, settings)))
        yield spark


def exact_parquet(spark: SparkSession) -> AbstractContextManager[None]:
    """A job's threads share its session's settings, so these hold until the last of their writes has ended."""
    return _writes.held(spark, lambda: _overridden(spark, EXACT_PARQUET))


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
def _pickled_by_value(module: ModuleType) -> Iterator[None]:
    """Send the project's code along with each UDF: a worker may lack the module, or hold an older copy."""
    pickler: Any = cloudpickle
    with ExitStack() as undo:
        if module.__name__ not in pickler.list_registry_pickle_by_value():
            pickler.register_pickle_by_value(module)
            undo.callback(pickler.unregister_pickle_by_value, module)
        yield


@contextmanager
def _importing_from(context: Any, setup: SparkSetup) -> Iterator[None]:
    """Let a UDF's own import statements find the project as it is now, also on a Spark that was started earlier."""
    before = context.environment
    paths = filter(None, [*setup.import_roots, before.get("PYTHONPATH")])
    # Spark reuses a Python worker, with the modules that it has imported, only under the same variables.
    context.environment = {**before, "PYTHONPATH": os.pathsep.join(paths), "LOWLEVEL_CODE": setup.code_version}
    try:
        yield
    finally:
        context.environment = before


def _is_fixed(spark: SparkSession, key: str) -> bool:
    return key.startswith("spark.") and not spark.conf.isModifiable(key)


def is_on_this_machine(spark: SparkSession) -> bool:
    """Whether its tasks see the files and modules that this process does: it is local, or it is the warm server."""
    if isolation.is_connect(spark):
        return str(spark.conf.get("spark.python.daemon.module", None)).startswith("lowlevel.")
    return defaults.is_local(str(spark.sparkContext.master))
