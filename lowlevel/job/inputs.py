"""What a low-level transform reads: its inputs, and its outputs as they are staged."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType
from lowlevel.engines.protocol import Frame
from lowlevel.job.file_reading import FoundryFiles
from lowlevel.job.tracking import TrackedRanges
from lowlevel.store.handles import TableHandles
from lowlevel.store.ranges import Ranges

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType


class _JobTable(TableHandles):
    """The five table handles, with short forms for Spark's."""

    def modification_type(self) -> ModificationType:
        """How the table changed since the last successful build; for plain files, how they changed."""
        return self.as_dataframe().modification_type()

    def schema_modification_type(self) -> SchemaModificationType:
        """Whether its column names or types changed since the last successful build."""
        return self.as_dataframe().schema_modification_type()

    def read_for_range(self, range: ReadRange, *, matching: Frame | None = None) -> DataFrame:
        """Short for `as_dataframe().read_for_range(range)`.

        Args:
            range: The part of the view to read.
            matching: Keys: a frame of any engine with some of the table's columns. Only rows that equal one are read.
        """
        return self.as_dataframe().read_for_range(range, matching=matching)

    def read(self, schema: pa.Schema | StructType | None = None, *, matching: Frame | None = None) -> DataFrame:
        """Short for `as_dataframe().read(schema)`.

        Args:
            schema: Columns that the result must have. One that the table lacks is null.
            matching: Keys: a frame of any engine with some of the table's columns. Only rows that equal one are read.
        """
        return self.as_dataframe().read(schema, matching=matching)

    def read_removed(self) -> DataFrame:
        """Short for `as_dataframe().read_removed()`."""
        return self.as_dataframe().read_removed()


class FoundryInput(_JobTable):
    """A dataset as it stood when the job began. It reports how it changed; the transform picks what to read."""

    _usage = " Get a frame with read_for_range(range), or files with as_files().get_file_system(range)."
    _ranges: TrackedRanges

    def __init__(self, ranges: TrackedRanges) -> None:
        self._ranges = ranges

    def __repr__(self) -> str:
        return f"FoundryInput({self.path!r}, {self.modification_type()})"

    def as_files(self) -> FoundryFiles:
        """A handle that gives files, of a table too."""
        return FoundryFiles(self._ranges)


class StagedView(_JobTable):
    """An output as it would be after the commit. Get one from `FoundryOutput.staged`.

    UNPROCESSED is what the job has written when it reads, and PROCESSED is the committed rows that would stay.
    `read_removed()` gives those that `replacing` takes out. Its types compare it with the committed output.
    """

    _usage = " Get a frame with read_for_range(range) or read(), or from a handle, as in as_polars().read()."

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges

    def __repr__(self) -> str:
        return f"StagedView({self.path!r})"
