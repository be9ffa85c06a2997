"""An output of a low-level transform."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lowlevel import engines
from lowlevel.contract.enums import WriteMode
from lowlevel.contract.errors import ContractError, TransformTypeError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.engines.protocol import Frame
from lowlevel.job.file_writing import WriteOnlyLogicalFileSystem
from lowlevel.job.inputs import FoundryInput, StagedView
from lowlevel.job.staged_output import StagedOutput
from lowlevel.store.guidance import DriverObject
from lowlevel.store.handles import TableHandle


class FoundryOutput(DriverObject):
    """A dataset that the job writes. Nothing is visible until the whole job has succeeded."""

    _usage = " Write with get_dataframe_writer(frame).write(mode) or get_file_system(mode); read with previous()."

    def __init__(self, output: StagedOutput) -> None:
        self._output = output

    def __repr__(self) -> str:
        return f"FoundryOutput({self.path!r})"

    @property
    def path(self) -> str:
        """The dataset's path."""
        return self._output.dataset

    def get_dataframe_writer(self, frame: Frame) -> DataFrameWriter:
        """A writer for some rows. Nothing is written until its `write` is called.

        Args:
            frame: A Spark, Polars or pandas frame, a DuckDB relation, or an Arrow table or batch reader.
        """
        if isinstance(frame, FoundryInput | StagedView | TableHandle):
            raise TransformTypeError("A writer takes a frame, not an input or its handle. Call read_for_range(range).")
        engines.entry_for(frame).load()
        return DataFrameWriter(self._output, frame)

    def get_file_system(self, mode: WriteMode | None = None) -> WriteOnlyLogicalFileSystem:
        """A place for plain files. Asking counts as a write, even if no file follows.

        Args:
            mode: Whether the files replace the output or add to it. None means SNAPSHOT.
        """
        return WriteOnlyLogicalFileSystem(self._output.file_sink(mode), partial(self._output.delete_file, mode))

    def previous(self, *, in_rebuild: bool = False) -> FoundryInput:
        """This output as it was committed when the build began, whether or not the job is incremental.

        Args:
            in_rebuild: The job means to use these rows even when it reads its inputs whole and writes a SNAPSHOT.
                Without it such a job is refused, as merging them would count old rows twice.
        """
        return FoundryInput(self._output.previous(in_rebuild=in_rebuild))

    def staged(self) -> StagedView:
        """This table as it would be after the commit, for checks. Before the first write, it counts as `previous()`."""
        return StagedView(self._output.staged())


class DataFrameWriter:
    """Writes one frame to an output, once."""

    def __init__(self, output: StagedOutput, frame: Frame) -> None:
        self._output = output
        self._frame = frame
        self._settings: DatasetFormatSettings | None = None
        self._keys: Frame | Sequence[str] | None = None
        self._is_used = False
        output.count_idle_writers(1)

    def set_format_settings(self, settings: DatasetFormatSettings) -> DataFrameWriter:
        """Choose the layout of the files. Without this, a SNAPSHOT writes plain Parquet and an UPDATE keeps the layout.

        Args:
            settings: The format, partitions, buckets and sort order.
        """
        if not isinstance(settings, DatasetFormatSettings):
            raise TransformTypeError("Expected format settings. End DatasetFormatSettings.builder() with .build().")
        if self._is_used:
            raise ContractError(f"The writer for {self._output.dataset} has already written. Set its format first.")
        self._settings = settings
        return self

    def replacing(self, keys: Frame | Sequence[str]) -> DataFrameWriter:
        """Have the write take the rows that match these keys out of the output, in the same transaction.

        A key with no written row is a delete. A written row that matches no key is refused. Null matches null, and NaN
        matches NaN. The write must state its mode.

        Args:
            keys: A frame of any engine with some of the table's columns. Or a list of column names, which stands for
                the keys of the rows that are written.
        """
        if self._is_used or self._keys is not None:
            message = f"Call `replacing` once, and before `write`, on a writer for {self._output.dataset}."
            raise self._output.refuse(ContractError(message))
        if keys is None or isinstance(keys, str):
            raise TransformTypeError(f"`replacing` takes a frame of keys, or column names in a list, not {keys!r}.")
        self._keys = keys
        return self

    def write(self, mode: WriteMode | None = None) -> None:
        """Compute the frame and stage its rows for the job's commit.

        Args:
            mode: Whether the rows replace the output or add to it. None means SNAPSHOT.
        """
        if self._is_used:
            raise self._output.refuse(ContractError(f"A writer for {self._output.dataset} was told to write twice."))
        self._is_used = True
        self._output.count_idle_writers(-1)
        self._output.write_table(self._frame, mode, self._settings, self._keys)
