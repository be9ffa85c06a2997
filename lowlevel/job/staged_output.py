"""What a job has written to one output so far, and in which mode."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lowlevel.contract import replacements, transactions, writes
from lowlevel.contract.enums import TransactionType, WriteMode, expect
from lowlevel.contract.errors import ContractError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.job.file_writing import FileSink
from lowlevel.job.staged_ranges import StagedRanges
from lowlevel.job.tracking import TrackedRanges
from lowlevel.job.workspace import Activity, Workspace
from lowlevel.store.drafts import Draft, Expected
from lowlevel.store.records import Head
from lowlevel.store.staging import Stage


class StagedOutput:
    """The state behind a `FoundryOutput`."""

    def __init__(self, workspace: Workspace, dataset: str, branch: str, head: Head | None, *, strict: bool) -> None:
        self.dataset = dataset
        self.head = head
        view = head.transaction if head else None
        self._previous = TrackedRanges(workspace, dataset, view)
        self._previous_in_rebuild = TrackedRanges(workspace, dataset, view)
        self._workspace = workspace
        self._branch = branch
        self._strict = strict
        self._lock = threading.RLock()
        self._idle_writers = 0
        self._mode: WriteMode | None = None
        self._mode_left_out = False
        self._stage: Stage | None = None
        self._sink: FileSink | None = None
        self._refusal: ContractError | None = None
        self._so_far: Draft | None = None

    def previous(self, *, in_rebuild: bool) -> TrackedRanges:
        """The output as it was committed. Reads with and without `in_rebuild` are tracked apart."""
        return self._previous_in_rebuild if in_rebuild else self._previous

    def staged(self) -> StagedRanges:
        """The output as it would be after the commit."""
        return StagedRanges(self._previous, self._draft_so_far, lambda: self._sink is not None)

    def count_idle_writers(self, change: int) -> None:
        """Note that a writer was made, or that one has written."""
        self._idle_writers += change

    def write_table(
        self, frame: object, mode: WriteMode | None, settings: DatasetFormatSettings | None, replacing: object
    ) -> None:
        """Stage a frame's rows."""
        with self._writing(mode) as stage, self._workspace.doing(Activity.WRITING, self.dataset):
            if replacing is not None:
                self._check_may_remove(mode)
            stage.write_table(frame, settings=settings, replacing=replacing)

    def file_sink(self, mode: WriteMode | None) -> FileSink:
        """Where plain files go."""
        with self._writing(mode) as stage:
            stage.check_takes_files()
            lease = self._workspace.lease
            self._sink = self._sink or FileSink(lease.storage, self.dataset, lease.new_folder())
            return self._sink

    def delete_file(self, mode: WriteMode | None, path: str) -> None:
        """Take a plain file out of the output as it was committed."""
        with self._writing(mode) as stage:
            self._check_may_remove(mode)
            if self._sink and self._sink.has_written(path):
                raise ContractError(f"This job wrote {path!r} of {self.dataset}, so it cannot delete it. Leave it out.")
            if mode is WriteMode.UPDATE:
                with self._workspace.lease.reader() as reader:
                    present = [path] if self.head and reader.file_at(self.head.transaction, path) else []
                transactions.removed_paths(self.dataset, TransactionType.UPDATE, present, added=(), deleted=[path])
                stage.delete(path)

    def refuse(self, error: ContractError) -> ContractError:
        """Remember a refusal, so that the job fails even if its code swallows the error."""
        self._refusal = error
        return error

    def use(self) -> writes.OutputUse:
        """What the job did with this output. Raises a refusal that the job swallowed."""
        if self._refusal:
            raise self._refusal
        return writes.OutputUse(
            self.dataset,
            self._mode,
            self._mode_left_out,
            self._idle_writers,
            read_previous=self._previous.opened_files() or self._previous_in_rebuild.opened_files(),
            merged_previous=self._previous.gave_rows,
        )

    def uses_of_previous(self) -> list[writes.InputUse]:
        """What the job did with `previous()`."""
        return [self._previous.use(), self._previous_in_rebuild.use()]

    def draft(self) -> Draft:
        """Finish the open files, and tell what to commit."""
        stage = self._stage or self._new_stage(None)
        for file in self._sink.finish(self._workspace.accepted_attempts) if self._sink else ():
            stage.add(file)
        return self._draft_of(stage)

    def close(self) -> None:
        """Drop the files that are still open."""
        if self._sink:
            self._sink.abandon()

    @contextmanager
    def _writing(self, stated: WriteMode | None) -> Iterator[Stage]:
        """A write that fails leaves the output as it found it: an untouched one does not become an empty SNAPSHOT."""
        self._workspace.check_open()
        mode = expect(WriteMode, writes.write_mode(stated))
        with self._lock:
            self._so_far = None
            try:
                writes.check_one_mode(self.dataset, self._mode, mode)
                stage = self._stage or self._new_stage(mode)
                yield stage
            except ContractError as error:
                self.refuse(error)
                raise
            self._stage, self._mode, self._so_far = stage, mode, None
            self._mode_left_out |= stated is None

    def _draft_so_far(self) -> Draft | None:
        self._workspace.check_open()
        with self._lock:
            if self._stage and not self._so_far:
                self._so_far = self._draft_of(self._stage)
            return self._so_far

    def _draft_of(self, stage: Stage) -> Draft:
        return stage.draft_on(self.head, self._workspace.lease.reader, Expected(self.head))

    def _check_may_remove(self, stated: WriteMode | None) -> None:
        kind = writes.transaction_type(writes.write_mode(stated), strict_append=self._strict)
        replacements.check_may_remove(self.dataset, kind, mode_left_out=stated is None)

    def _new_stage(self, mode: WriteMode | None) -> Stage:
        kind = writes.transaction_type(mode, strict_append=self._strict)
        return Stage(self._workspace.lease, self.dataset, self._branch, kind, self.head)
