"""Table handles: one input, as the frames of one engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from attrs import evolve

from lowlevel import engines
from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType
from lowlevel.contract.errors import ContractError, SchemaMismatchError, TransformTypeError
from lowlevel.contract.schema import Schema, widens
from lowlevel.contract.tables import check_table
from lowlevel.engines.files import Files, Piece
from lowlevel.job.guidance import DriverObject
from lowlevel.job.sources import Source
from lowlevel.store import reading

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc
    from duckdb import DuckDBPyRelation
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType

_Frame = TypeVar("_Frame")


class TableHandle(DriverObject, ABC, Generic[_Frame]):
    _usage = " It is a handle: get a frame from it with read_for_range(range) or read()."

    def __init__(self, source: Source) -> None:
        self._source = source

    def modification_type(self) -> ModificationType:
        """How the table changed since the last successful build."""
        return self._source.as_table.change.type

    def schema_modification_type(self) -> SchemaModificationType:
        return self._source.schema_type

    def read_for_range(self, range: ReadRange) -> _Frame:
        """The rows of a range, under the current schema."""
        return self._frame(*self._select(range))

    def read(self, schema: pa.Schema | pl.Schema | StructType | None = None) -> _Frame:
        """The entire view. A column of `schema` that the table lacks, as a never-built output lacks all, is null."""
        return self._frame(*self._select(ReadRange.ENTIRE_VIEW, schema))

    @abstractmethod
    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> _Frame: ...

    def _select(self, part: ReadRange, wanted: object = None) -> tuple[Files, list[Piece], Schema]:
        source = self._source
        schema = self._schema(None if wanted is None else _stored_schema(wanted))
        return source.workspace.lease.storage, reading.pieces(source.read_table(part)), schema

    def _schema(self, wanted: Schema | None) -> Schema:
        dataset, view = self._source.dataset, self._source.view
        if view is None or not (view.table or view.plain):
            if wanted is None:
                raise ContractError(
                    f"{dataset} has never had rows. To read it as an empty table, use read(schema=...)."
                )
            return wanted
        stored = reading.table_schema(view)
        if wanted is None or view.table is None:
            return stored
        types = dict(wanted)
        for name, kind in stored:
            if not widens(kind, types.setdefault(name, kind)):
                raise SchemaMismatchError(f"Column {name!r} of {dataset} is {kind}, but `schema` says {types[name]}.")
        return check_table(evolve(view.table, schema=Schema(tuple(types.items())))).schema


class SparkTable(TableHandle["DataFrame"]):
    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> DataFrame:
        spark = self._source.workspace.spark()
        return cast("DataFrame", engines.load("spark.frames").read(spark, files, pieces, schema))


class ArrowTable(TableHandle["pa.Table"]):
    def batches_for_range(
        self, range: ReadRange, columns: Sequence[str] | None = None, filter: pc.Expression | None = None
    ) -> pa.RecordBatchReader:
        """The rows of a range as a stream. Only these `columns`, and row groups that may match `filter`, are read."""
        if filter is None:
            return engines.load("arrow.reading").read_batches(*self._select(range), columns)
        return engines.load("arrow.filtering").read_matching(*self._select(range), columns, filter)

    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> pa.Table:
        return engines.load("arrow.reading").read_table(files, pieces, schema)


class PolarsTable(TableHandle["pl.LazyFrame"]):
    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> pl.LazyFrame:
        return cast("pl.LazyFrame", engines.load("polars").read(files, pieces, schema))


class PandasTable(TableHandle["pd.DataFrame"]):
    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> pd.DataFrame:
        return engines.load("pandas").read(files, pieces, schema)


class DuckDBTable(TableHandle["DuckDBPyRelation"]):
    def _frame(self, files: Files, pieces: list[Piece], schema: Schema) -> DuckDBPyRelation:
        connection = self._source.workspace.duckdb()
        return cast("DuckDBPyRelation", engines.load("duckdb").read(connection, files, pieces, schema))


def _stored_schema(schema: object) -> Schema:
    if isinstance(schema, ReadRange):
        raise TransformTypeError(f"read() takes no range. Write read_for_range({schema!r}).")
    return engines.stored_schema(schema)
