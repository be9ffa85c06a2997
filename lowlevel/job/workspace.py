"""What one job's inputs, outputs and context share."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import Enum
from typing import TYPE_CHECKING

from lowlevel import engines
from lowlevel.engines import interrupts
from lowlevel.engines.files import Attempt
from lowlevel.engines.sessions import EngineSessions, SparkSetup
from lowlevel.engines.spark import routing
from lowlevel.job.checks import Checks
from lowlevel.store.leases import Lease

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from lowlevel.engines.duckdb_session import DuckDBSession
    from lowlevel.engines.spark.session import JobSession


class Activity(Enum):
    """What a running job is busy with."""

    RUNNING = "running"
    """The transform's own code."""
    STARTING_SPARK = "starting Spark"
    """Getting the job's Spark session."""
    WRITING = "writing"
    """Computing a frame and writing it to an output."""
    CHECKING = "checking"
    """Counting the offenders of a check."""


class Workspace(EngineSessions):
    """A job's lease, and engine sessions that it shares with no other job."""

    _closed_message = "The job has ended, and its inputs, outputs and context with it."

    def __init__(self, lease: Lease, spark: SparkSetup, progress: Callable[[Activity, str | None], None]) -> None:
        super().__init__(lease.storage, spark.start_with)
        self.lease = lease
        self.aborted = False
        self.checks = Checks()
        self.accepted_attempts: set[Attempt] = set()
        self._spark_setup = spark
        self._progress = progress
        self._job_session: JobSession | None = None
        self._thread = threading.current_thread()
        self._interrupt: KeyboardInterrupt | None = None

    @property
    def used_spark(self) -> bool:
        """Whether the job has asked for Spark."""
        return self._job_session is not None

    @property
    def ignored_spark_settings(self) -> list[str]:
        """The keys of its profiles that a running Spark could not change."""
        return self._job_session.ignored_settings if self._job_session else []

    def spark(self) -> SparkSession:
        """The job's Spark session."""
        with self._starting():
            spark = super().spark()
            if self._job_session and threading.current_thread() is self._thread:
                self._job_session.activate()
            return spark

    def as_current(self) -> AbstractContextManager[None]:
        """Within this, the process's Spark session stands for the job's own."""
        return routing.to(self.spark)

    @contextmanager
    def doing(self, activity: Activity, dataset: str | None = None) -> Iterator[None]:
        """Report an activity, and then that the transform's code runs again."""
        self._progress(activity, dataset)
        yield
        self._progress(Activity.RUNNING, None)

    def cancel(self) -> None:
        """Stop whatever the engines are doing. May be called from any thread."""
        if self._duckdb is not None:
            self._duckdb.interrupt()
        if self._job_session is not None:
            self._job_session.cancel()

    def raise_if_interrupted(self) -> None:
        """Raise an interrupt that an engine swallowed."""
        if self._interrupt is not None:
            raise self._interrupt from None

    def _start_spark(self) -> SparkSession:
        with self.doing(Activity.STARTING_SPARK), routing.to(None):
            engines.SPARK.load()  # One thread at a time.
            from lowlevel.engines.spark.session import JobSession

            self._job_session = JobSession(self._spark_setup, self._files.bucket)
            self._cleanup.callback(self._job_session.close)
        self._watch_for_interrupts()
        return self._job_session.spark

    def _start_duckdb(self) -> DuckDBSession:
        session = super()._start_duckdb()
        self._watch_for_interrupts()
        return session

    def _watch_for_interrupts(self) -> None:
        """DuckDB, and at times Py4J, raise an error in an interrupt's place, after which the build would go on."""
        for number in (signal.SIGINT, signal.SIGTERM):
            self._cleanup.enter_context(interrupts.observed(number, self._on_interrupt))

    def _on_interrupt(self, interrupt: KeyboardInterrupt) -> None:
        self._interrupt = interrupt
        if self._duckdb is not None:
            self._duckdb.interrupt()  # Or it may finish its query first.
