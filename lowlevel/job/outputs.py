"""An output of a low-level transform."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lowlevel import engines
from lowlevel.contract import writes
from lowlevel.contract.changes import Change, Report
from lowlevel.contract.enums import ModificationType, SchemaModificationType, WriteMode, expect
from lowlevel.contract.errors import ContractError, TransformTypeError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.job.file_writing import FileSink, WriteOnlyLogicalFileSystem
from lowlevel.job.guidance import DriverObject
from lowlevel.job.inputs import FoundryInput
from lowlevel.job.sources import Source
from lowlevel.job.tables import TableHandle
from lowlevel.job.workspace import Workspace
from lowlevel.store.catalog.commits import Draft, Expected
from lowlevel.store.records import Head
from lowlevel.store.staging import Stage


class FoundryOutput(DriverObject):
    """A dataset that the job writes. Nothing is visible until the whole job has succeeded."""

    _usage = " Write with get_dataframe_writer(frame).write(mode) or get_file_system(mode); read with previous()."

    def __init__(self, target: Target) -> None:
        self._target = target

    def __repr__(self) -> str:
        return f"FoundryOutput({self.path!r})"

    @property
    def path(self) -> str:
        return self._target.dataset

    def get_dataframe_writer(self, frame: object) -> DataFrameWriter:
        """A writer for a Spark, Polars or pandas frame, a DuckDB relation, or an Arrow table or batch reader."""
        if isinstance(frame, FoundryInput | TableHandle):
            raise TransformTypeError("A writer takes a frame, not an input or its handle. Call read_for_range(range).")
        engines.engine_of(frame)
        return DataFrameWriter(self._target, frame)

    def get_file_system(self, mode: WriteMode | None = None) -> WriteOnlyLogicalFileSystem:
        """A place for plain files. Asking counts as a write, even if no file follows. No mode means SNAPSHOT."""
        return WriteOnlyLogicalFileSystem(self._target.file_sink(mode))

    def previous(self, *, in_rebuild: bool = False) -> FoundryInput:
        """This output as it was committed when the build began, whether or not the job is incremental.

        Args:
            in_rebuild: The job means to use these rows even when it reads its inputs whole and writes a SNAPSHOT.
                Without it such a job is refused, as merging them would count old rows twice.
        """
        return FoundryInput(self._target.previous_in_rebuild if in_rebuild else self._target.previous)


class DataFrameWriter:
    def __init__(self, target: Target, frame: object) -> None:
        self._target = target
        self._frame = frame
        self._settings: DatasetFormatSettings | None = None
        self._is_used = False
        target.idle_writers += 1

    def set_format_settings(self, settings: DatasetFormatSettings) -> DataFrameWriter:
        """Without settings, a SNAPSHOT writes plain Parquet, and an UPDATE keeps those of the output."""
        if not isinstance(settings, DatasetFormatSettings):
            raise TransformTypeError("Expected format settings. End DatasetFormatSettings.builder() with .build().")
        if self._is_used:
            raise ContractError(f"The writer for {self._target.dataset} has already written. Set its format first.")
        self._settings = settings
        return self

    def write(self, mode: WriteMode | None = None) -> None:
        """Compute the frame and stage its rows. No mode means SNAPSHOT."""
        if self._is_used:
            raise self._target.refuse(ContractError(f"A writer for {self._target.dataset} was told to write twice."))
        self._is_used = True
        self._target.idle_writers -= 1
        self._target.write_table(self._frame, mode, self._settings)


class Target:
    """The runtime's side of an output: what the job has staged for it, and in which mode."""

    def __init__(self, workspace: Workspace, dataset: str, branch: str, head: Head | None, *, strict: bool) -> None:
        self.dataset = dataset
        self.idle_writers = 0
        view = head.transaction if head else None
        whole = Report(Change(ModificationType.UNCHANGED, "as committed"), *[view.id if view else 0] * 2)
        self.previous, self.previous_in_rebuild = (
            Source(workspace, dataset, view, whole, whole, SchemaModificationType.UNCHANGED) for _ in range(2)
        )
        self._workspace = workspace
        self._branch = branch
        self._head = head
        self._strict = strict
        self._lock = threading.RLock()
        self._mode: WriteMode | None = None
        self._mode_left_out = False
        self._stage: Stage | None = None
        self._sink: FileSink | None = None
        self._refusal: ContractError | None = None

    def use(self) -> writes.OutputUse:
        if self._refusal:
            raise self._refusal
        return writes.OutputUse(
            self.dataset,
            self._mode,
            self._mode_left_out,
            self.idle_writers,
            read_previous=self.previous.opened_files() or self.previous_in_rebuild.opened_files(),
            merged_previous=self.previous.gave_rows,
        )

    def write_table(self, frame: object, mode: WriteMode | None, settings: DatasetFormatSettings | None) -> None:
        with self._writing(mode) as stage, self._workspace.doing(f"writing {self.dataset}"):
            stage.write_table(frame, settings=settings)

    def file_sink(self, mode: WriteMode | None) -> FileSink:
        with self._writing(mode) as stage:
            stage.check_takes_files()
            lease = self._workspace.lease
            self._sink = self._sink or FileSink(lease.storage, self.dataset, lease.new_folder())
            return self._sink

    def refuse(self, error: ContractError) -> ContractError:
        """Remember a refusal, so that the job fails even if its code swallows the error."""
        self._refusal = error
        return error

    def draft(self) -> Draft:
        stage = self._stage or self._new_stage(None)
        for file in self._sink.finish(self._workspace.accepted_attempts) if self._sink else ():
            stage.add(file)
        return stage.draft(Expected(self._head))

    def close(self) -> None:
        if self._sink:
            self._sink.abandon()

    @contextmanager
    def _writing(self, stated: WriteMode | None) -> Iterator[Stage]:
        """A write that fails leaves the output as it found it: an untouched one does not become an empty SNAPSHOT."""
        self._workspace.check_open()
        mode = WriteMode.SNAPSHOT if stated is None else expect(WriteMode, stated)
        with self._lock:
            try:
                writes.check_one_mode(self.dataset, self._mode, mode)
                stage = self._stage or self._new_stage(mode)
                yield stage
            except ContractError as error:
                self.refuse(error)
                raise
            self._stage, self._mode = stage, mode
            self._mode_left_out |= stated is None

    def _new_stage(self, mode: WriteMode | None) -> Stage:
        kind = writes.transaction_type(mode, strict_append=self._strict)
        return Stage(self._workspace.lease, self.dataset, self._branch, kind, self._head)
