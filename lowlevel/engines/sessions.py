"""The Spark and DuckDB sessions behind some frames. Each starts on first use."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from attrs import field, frozen

from lowlevel import engines
from lowlevel.contract.errors import ContractError
from lowlevel.engines.files import Files

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from lowlevel.engines.duckdb_session import DuckDBSession


@frozen
class SparkSetup:
    """What a job's Spark session needs. The first three fields are the same for all jobs of a build."""

    start_with: Mapping[str, str]
    import_roots: tuple[str, ...]
    """The folders that the build's own modules were imported from."""
    code_version: str
    """Changes whenever one of those modules does."""
    profile: Mapping[str, str] = field(factory=dict)
    modules: frozenset[str] = frozenset()
    cancellable: bool = False


class EngineSessions:
    """Those of a view, which uses the process's own Spark session. A job extends this to have one to itself."""

    _closed_message = "The view is closed. Read it inside its `with` block."

    def __init__(self, files: Files, spark_settings: Mapping[str, str]) -> None:
        self.is_busy = False
        """Whether an engine is starting. Interrupting that would leave the process unfit for other work."""
        self._files = files
        self._spark_settings = spark_settings
        self._spark: SparkSession | None = None
        self._duckdb: DuckDBSession | None = None
        self._lock = threading.RLock()  # Inputs may be read from several threads.
        self._cleanup = ExitStack()
        self._is_open = True

    def spark(self) -> SparkSession:
        """The Spark session."""
        with self._starting():
            if self._spark is None:
                self._spark = self._start_spark()
            return self._spark

    def duckdb(self) -> DuckDBSession:
        """The DuckDB session."""
        with self._starting():
            if self._duckdb is None:
                self._duckdb = self._start_duckdb()
            return self._duckdb

    def check_open(self) -> None:
        """Refuse any use after `close`."""
        if not self._is_open:
            raise ContractError(self._closed_message)

    def close(self) -> None:
        """End what was started."""
        self._is_open = False
        self._cleanup.close()

    def _start_spark(self) -> SparkSession:
        from lowlevel.engines.spark.session import shared_session

        return self._cleanup.enter_context(shared_session(self._spark_settings, self._files.bucket))

    def _start_duckdb(self) -> DuckDBSession:
        engines.DUCKDB.load()  # This explains a missing library.
        from lowlevel.engines.duckdb_session import DuckDBSession

        return self._cleanup.enter_context(closing(DuckDBSession(self._files)))

    @contextmanager
    def _starting(self) -> Iterator[None]:
        self.check_open()
        with self._lock:
            was_busy, self.is_busy = self.is_busy, True
            try:
                yield
            finally:
                self.is_busy = was_busy
