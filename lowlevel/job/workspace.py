"""What one job's inputs, outputs and context share."""

from __future__ import annotations

import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from lowlevel import engines
from lowlevel.contract.errors import ContractError
from lowlevel.engines import interrupts
from lowlevel.engines.files import Attempt
from lowlevel.engines.spark import routing
from lowlevel.store.leases import Lease

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyspark.sql import SparkSession

    from lowlevel.engines.spark.session import JobSession


@frozen
class SparkSetup:
    start_with: Mapping[str, str]
    profile: Mapping[str, str]
    modules: frozenset[str]
    cancellable: bool


class Workspace:
    """A job's lease, and its engines, each of which starts on first use."""

    def __init__(self, lease: Lease, spark: SparkSetup, progress: Callable[[str], None]) -> None:
        self.lease = lease
        self.aborted = False
        self.accepted_attempts: set[Attempt] = set()
        self._spark_setup = spark
        self._progress = progress
        self._spark: JobSession | None = None
        self._duckdb: DuckDBPyConnection | None = None
        self._starting = threading.RLock()  # A transform may read its inputs from several threads.
        self._thread = threading.current_thread()
        self._cleanup = ExitStack()
        self._is_open = True
        self._interrupt: KeyboardInterrupt | None = None

    @property
    def used_spark(self) -> bool:
        return self._spark is not None

    @property
    def ignored_spark_settings(self) -> list[str]:
        return self._spark.ignored_settings if self._spark else []

    def spark(self) -> SparkSession:
        self.check_open()
        with self._starting:
            if self._spark is None:
                setup = self._spark_setup
                with self.doing("starting Spark"), routing.to(None):
                    self._spark = engines.load("spark.session").JobSession(
                        setup.start_with,
                        setup.profile,
                        setup.modules,
                        self.lease.storage.bucket,
                        cancellable=setup.cancellable,
                    )
                self._cleanup.callback(self._spark.close)
                self._watch_for_interrupts()
            if threading.current_thread() is self._thread:
                self._spark.activate()
            return self._spark.spark

    def as_current(self) -> AbstractContextManager[None]:
        """Within this, the process's Spark session stands for the job's own."""
        return routing.to(self.spark)

    def duckdb(self) -> DuckDBPyConnection:
        self.check_open()
        with self._starting:
            if self._duckdb is None:
                # DuckDB makes the folder if it has to spill, by default in the user's own.
                spill = Path(tempfile.gettempdir()) / f"lowlevel-duckdb-{secrets.token_hex(8)}"
                self._duckdb = engines.load("duckdb").connect(str(spill), self.lease.storage)
                self._cleanup.callback(shutil.rmtree, spill, ignore_errors=True)
                self._cleanup.callback(self._duckdb.close)
                self._watch_for_interrupts()
            return self._duckdb

    def _watch_for_interrupts(self) -> None:
        """DuckDB, and at times Py4J, raise an error in an interrupt's place, after which the build would go on."""
        for number in (signal.SIGINT, signal.SIGTERM):
            self._cleanup.enter_context(interrupts.observed(number, self._on_interrupt))

    def _on_interrupt(self, interrupt: KeyboardInterrupt) -> None:
        self._interrupt = interrupt
        if self._duckdb is not None:
            self._duckdb.interrupt()  # Or it may finish its query first.

    def raise_if_interrupted(self) -> None:
        if self._interrupt is not None:
            raise self._interrupt from None

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        self._progress(activity)
        yield
        self._progress("running")

    def check_open(self) -> None:
        if not self._is_open:
            raise ContractError("The job has ended, and its inputs, outputs and context with it.")

    def cancel(self) -> None:
        """Stop whatever the engines are doing. May be called from any thread."""
        if self._duckdb is not None:
            self._duckdb.interrupt()
        if self._spark is not None:
            self._spark.cancel()

    def close(self) -> None:
        self._is_open = False
        self._cleanup.close()
