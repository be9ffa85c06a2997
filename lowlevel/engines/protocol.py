"""What an engine implements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.schema import Schema
from lowlevel.engines.files import Destination, Files, Scan, Workers, Written, local_workers

if TYPE_CHECKING:
    import pyarrow as pa

    from lowlevel.engines.sessions import EngineSessions

_Frame = TypeVar("_Frame")


class _HasColumns(Protocol):
    @property
    def columns(self) -> Any: ...


class _HasSchema(Protocol):
    @property
    def schema(self) -> Any: ...


# By shape, since a union of the engines' classes would accept anything once one of them is untyped or not installed.
Frame: TypeAlias = _HasColumns | _HasSchema
"""A Spark, Polars or pandas frame, a DuckDB relation, or an Arrow table, batch or batch reader."""

Counted: TypeAlias = tuple[int, Callable[[], Iterable[Mapping[str, object]]]]
"""A number of rows, and a function that gives the first few."""


class Rows(Protocol):
    """A frame that is about to be written."""

    @property
    def schema(self) -> Schema:
        """Its columns, in stored types."""

    def write(self, destination: Destination) -> list[Written]:
        """Write Parquet files that hold exactly `destination.schema.on_disk()`."""

    def workers(self, files: Files) -> Workers:
        """Where to read the files that these rows are written to or compared with."""


class Engine(Protocol[_Frame]):
    """Reads files as one library's frames, and writes those frames."""

    def read(self, sessions: EngineSessions, scan: Scan) -> _Frame:
        """The rows of a scan."""

    def rows_of(self, frame: _Frame) -> Rows:
        """Prepare to write a frame of any of the engine's classes."""

    def collect_keys(self, frame: _Frame) -> pa.Table:
        """A frame's rows in memory. It may leave out repeats."""

    def count_rows(self, frame: _Frame, first: int) -> Counted:
        """Count a frame's rows without holding them all. Its columns need not be storable."""

    def column_names(self, frame: _Frame) -> list[str]:
        """A frame's column names, in order."""

    def rename(self, frame: _Frame, names: list[str]) -> _Frame:
        """The frame with these column names."""

    def read_as(self, sessions: EngineSessions, scan: Scan, frame_class: str) -> object:
        """The rows of a scan in the class that a high-level transform asks for, if the engine has several."""
        return self.read(sessions, scan)

    def workers(self, sessions: EngineSessions, files: Files) -> Workers:
        """Where to search the files for rows that the engine is then to read."""
        return local_workers(files)

    def stored_schema(self, schema: Any) -> Schema:
        """The stored types of the engine's own schema object, if it has a class for one."""
        raise TransformTypeError(f"{type(schema)} is not a schema.")
