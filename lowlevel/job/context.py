"""What a transform can ask of the job that runs it."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from lowlevel.contract.errors import TransformKeyError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.outcomes import Check
from lowlevel.engines.protocol import Frame
from lowlevel.job.workspace import Activity, Workspace
from lowlevel.store.guidance import DriverObject

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyspark.sql import SparkSession


class JobAborted(BaseException):
    """Unwinds a transform after `abort_job()`, past any `except Exception`."""


class TransformContext(DriverObject):
    """What a transform can ask of its job. Any parameter of this type gets one."""

    def __init__(self, workspace: Workspace, parameters: Mapping[str, Any], *, is_incremental: bool) -> None:
        self._workspace = workspace
        self._given = parameters
        self._is_incremental = is_incremental

    @property
    def is_incremental(self) -> bool:
        """Whether there is a baseline, and every input outside `snapshot_inputs` is UNCHANGED or APPENDED.

        With `TRACK_REMOVED_ROWS`, an input may also be UPDATED.
        """
        return self._is_incremental

    def spark_session(self) -> SparkSession:
        """The job's Spark session. Spark starts on first use."""
        return self._workspace.spark()

    def duckdb(self) -> DuckDBPyConnection:
        """The connection that this job's DuckDB relations belong to."""
        return self._workspace.duckdb().connection()

    def parameters(self) -> dict[str, Any]:
        """The `[parameters]` of lowlevel.toml with those of `--param`, or what was passed to `build`.

        Each job has a copy of its own.
        """
        return _Parameters(self._parameters)

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        return {name: _copy(value) for name, value in self._given.items()}

    def check(self, name: str, offenders: Frame, *, warn: bool = False) -> Check:
        """Require that a frame has no rows.

        The job goes on either way, so that all its checks are reported. If one failed, it then commits nothing and
        fails with `CheckError`, even if it aborts.

        Args:
            name: What should hold, such as "id is unique". It is stored. Checks of one name add up.
            offenders: A frame of any engine, with the rows that break the check.
            warn: Report the offenders, but let the job commit.
        """
        self._workspace.check_open()
        with self._workspace.doing(Activity.CHECKING):
            return self._workspace.checks.make(name, offenders, warn=bool(warn))

    def abort_job(self) -> NoReturn:
        """End the job as a success that commits nothing, so that the next build sees the same input."""
        self._workspace.aborted = True
        raise JobAborted


def _copy(value: Any) -> Any:
    """What cannot be copied, as a connection cannot, is shared, but not the list or dict around it."""
    with suppress(Exception):
        return copy.deepcopy(value)
    if type(value) in (list, tuple, set):
        return type(value)(map(_copy, value))
    return {key: _copy(item) for key, item in value.items()} if type(value) is dict else value


class _Parameters(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise TransformKeyError(
            f"There is no parameter {name!r}.{did_you_mean(str(name), self)} "
            "Set it under [parameters] in lowlevel.toml, or with --param."
        )
