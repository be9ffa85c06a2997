"""Table handles: a pinned view, as the frames of one engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from lowlevel import engines
from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType
from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.schema import Schema
from lowlevel.engines.files import Scan
from lowlevel.engines.protocol import Frame
from lowlevel.store import reading
from lowlevel.store.guidance import DriverObject
from lowlevel.store.matching import collect_keys
from lowlevel.store.ranges import Ranges

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc
    from duckdb import DuckDBPyRelation
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType

FrameT = TypeVar("FrameT")


class TableHandle(DriverObject, Generic[FrameT]):
    """A table as the frames of one engine. Getting a handle reads nothing and starts no engine."""

    _usage = " It is a handle: get a frame from it with read_for_range(range) or read()."

    def __init__(self, ranges: Ranges, engine: engines.Entry[FrameT]) -> None:
        self._ranges = ranges
        self._engine = engine

    def modification_type(self) -> ModificationType:
        """How the table changed since the last successful build."""
        return self._ranges.modification_type()

    def schema_modification_type(self) -> SchemaModificationType:
        """Whether its column names or types changed since the last successful build."""
        return self._ranges.schema_modification_type()

    def read_for_range(self, range: ReadRange, *, matching: Frame | None = None) -> FrameT:
        """The rows of a range, under the current schema.

        Args:
            range: The part of the view to read.
            matching: Keys: a frame of any engine with some of the table's columns. Only rows that equal one are read.
        """
        return self._read(self._scan(range, None, matching))

    def read(
        self, schema: pa.Schema | pl.Schema | StructType | None = None, *, matching: Frame | None = None
    ) -> FrameT:
        """The entire view.

        Args:
            schema: Columns that the result must have. One that the table lacks is null, so that an output that was
                never built reads as an empty table.
            matching: Keys: a frame of any engine with some of the table's columns. Only rows that equal one are read.
        """
        if isinstance(schema, ReadRange):
            raise TransformTypeError(f"read() takes no range. Write read_for_range({schema!r}).")
        wanted = None if schema is None else engines.stored_schema(schema)
        return self._read(self._scan(ReadRange.ENTIRE_VIEW, wanted, matching))

    def read_removed(self) -> FrameT:
        """The rows that the last successful build had, and that are gone, under the current schema.

        They are replaced rows, and the old rows of replaced or deleted files. Tolerated deletes are left out. It is
        empty for a NEW_VIEW and for a snapshot input. The transform needs `IncrementalOptions.TRACK_REMOVED_ROWS`.
        """
        ranges = self._ranges
        return self._read(reading.scan(ranges.lease.storage, ranges.removed_rows(), ranges.schema(None)))

    def _scan(self, part: ReadRange, wanted: Schema | None, matching: Frame | None) -> Scan:
        ranges = self._ranges
        if matching is None:
            return table_scan(ranges, part, wanted)
        from lowlevel.engines.arrow.keys import Keys

        schema, storage = ranges.schema(wanted), ranges.lease.storage
        keys = Keys(collect_keys(matching), ranges.dataset, schema)
        workers = self._engine.load().workers(ranges.sessions, storage)
        return reading.scan(storage, ranges.matching_rows(part, keys, workers), schema)

    def _read(self, scan: Scan) -> FrameT:
        return self._engine.load().read(self._ranges.sessions, scan)


class ArrowHandle(TableHandle["pa.Table"]):
    """The table handle for Arrow, which can also stream."""

    def batches_for_range(
        self,
        range: ReadRange,
        columns: Sequence[str] | None = None,
        filter: pc.Expression | None = None,
        *,
        matching: Frame | None = None,
    ) -> pa.RecordBatchReader:
        """The rows of a range as a stream, which can be read once.

        Args:
            range: The part of the view to read.
            columns: Read only these columns.
            filter: Give only the rows that match, and skip the row groups that cannot hold any.
            matching: Keys: a frame of any engine with some of the table's columns. Only rows that equal one are read.
        """
        scan = self._scan(range, None, matching)
        if filter is None:
            from lowlevel.engines.arrow.reading import read_batches

            return read_batches(scan, columns)
        from lowlevel.engines.arrow.filtering import read_filtered

        return read_filtered(scan, columns, filter)


class TableHandles(DriverObject):
    """The five table handles, as an input and a view both have them."""

    _ranges: Ranges

    @property
    def path(self) -> str:
        """The dataset's path."""
        return self._ranges.dataset

    def as_dataframe(self) -> TableHandle[DataFrame]:
        """A handle that gives Spark frames."""
        return TableHandle(self._ranges, engines.SPARK)

    def as_arrow(self) -> ArrowHandle:
        """A handle that gives Arrow tables and streams."""
        return ArrowHandle(self._ranges, engines.ARROW)

    def as_polars(self) -> TableHandle[pl.LazyFrame]:
        """A handle that gives lazy Polars frames."""
        return TableHandle(self._ranges, engines.POLARS)

    def as_pandas(self) -> TableHandle[pd.DataFrame]:
        """A handle that gives pandas frames, with columns backed by Arrow."""
        return TableHandle(self._ranges, engines.PANDAS)

    def as_duckdb(self) -> TableHandle[DuckDBPyRelation]:
        """A handle that gives DuckDB relations."""
        return TableHandle(self._ranges, engines.DUCKDB)


def table_scan(ranges: Ranges, part: ReadRange, wanted: Schema | None = None) -> Scan:
    """What an engine needs to read a range, with the `wanted` columns added."""
    schema = ranges.schema(wanted)
    return reading.scan(ranges.lease.storage, ranges.table_files(part), schema)
