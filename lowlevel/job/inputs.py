"""An input of a low-level transform."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType
from lowlevel.job.file_reading import FoundryFiles
from lowlevel.job.guidance import DriverObject
from lowlevel.job.sources import Source
from lowlevel.job.tables import ArrowTable, DuckDBTable, PandasTable, PolarsTable, SparkTable

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType


class FoundryInput(DriverObject):
    """A dataset as it stood when the job began. It tells how it changed; the transform picks what to read."""

    _usage = " Get a frame with read_for_range(range), or files with as_files().get_file_system(range)."

    def __init__(self, source: Source) -> None:
        self._source = source

    def __repr__(self) -> str:
        return f"FoundryInput({self.path!r}, {self.modification_type()})"

    @property
    def path(self) -> str:
        return self._source.dataset

    def as_dataframe(self) -> SparkTable:
        return SparkTable(self._source)

    def as_arrow(self) -> ArrowTable:
        return ArrowTable(self._source)

    def as_polars(self) -> PolarsTable:
        return PolarsTable(self._source)

    def as_pandas(self) -> PandasTable:
        return PandasTable(self._source)

    def as_duckdb(self) -> DuckDBTable:
        return DuckDBTable(self._source)

    def as_files(self) -> FoundryFiles:
        return FoundryFiles(self._source)

    def modification_type(self) -> ModificationType:
        """The table's type; for a dataset of plain files, the files'. Asking starts no engine."""
        return self.as_dataframe().modification_type()

    def schema_modification_type(self) -> SchemaModificationType:
        return self.as_dataframe().schema_modification_type()

    def read_for_range(self, range: ReadRange) -> DataFrame:
        """Short for `as_dataframe().read_for_range(range)`."""
        return self.as_dataframe().read_for_range(range)

    def read(self, schema: pa.Schema | StructType | None = None) -> DataFrame:
        """Short for `as_dataframe().read(schema)`."""
        return self.as_dataframe().read(schema)


def entire_frame(source: FoundryInput, frame_class: tuple[str, str]) -> object:
    """What a high-level transform gets for an input that it annotates with this class."""
    match frame_class:
        case "pyarrow", "RecordBatchReader":
            return source.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)
        case "pyarrow", _:
            return source.as_arrow().read()
        case "polars", "DataFrame":
            return source.as_polars().read().collect()
        case "polars", _:
            return source.as_polars().read()
        case "pandas", _:
            return source.as_pandas().read()
        case "duckdb", _:
            return source.as_duckdb().read()
    return source.read()
