"""Runs one planned job, checks what it did, and commits it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from typing import Any

from lowlevel import engines
from lowlevel.contract import writes
from lowlevel.contract.enums import WriteMode
from lowlevel.contract.errors import ContractError, JobTimeoutError, TransformTypeError
from lowlevel.declare.transforms import RETURNED
from lowlevel.job.context import JobAborted, TransformContext
from lowlevel.job.inputs import FoundryInput, entire_frame
from lowlevel.job.outputs import FoundryOutput, Target
from lowlevel.job.sources import Source, partly_read
from lowlevel.job.workspace import SparkSetup, Workspace
from lowlevel.runtime.deadline import deadline
from lowlevel.runtime.planning import JobPlan
from lowlevel.runtime.request import Request
from lowlevel.runtime.results import JobResult, JobStatus, Listener
from lowlevel.store.catalog import views
from lowlevel.store.catalog.commits import Draft
from lowlevel.store.leases import Lease
from lowlevel.store.records import Head, InputRecord, JobRecord, OutputRecord


class Job:
    def __init__(
        self, lease: Lease, plan: JobPlan, request: Request, spark_settings: Mapping[str, str], listener: Listener
    ) -> None:
        transform = plan.transform
        spark = SparkSetup(
            spark_settings, request.profile_of(transform), plan.code.modules, bool(transform.max_duration)
        )
        workspace = Workspace(lease, spark, listener.progress)
        self._plan = plan
        self._transform = transform
        self._workspace = workspace
        self._fallback = request.fallback
        self._started = time.perf_counter()
        self._context = TransformContext(workspace, request.parameters, is_incremental=plan.is_incremental)
        self._sources = {
            each.parameter: Source(
                workspace, each.dataset, each.head.transaction, each.as_files, each.as_table, each.schema_type
            )
            for each in plan.inputs
        }
        self._targets = {
            parameter: Target(workspace, marker.path, request.branch, head, strict=transform.guards.strict_append)
            for (parameter, marker), head in zip(transform.outputs.items(), plan.outputs, strict=True)
        }

    def run(self) -> JobResult:
        """A failure is part of the result, so that it can be shown with what the job was told and had read."""
        try:
            drafts = self._stage()
            if drafts is None:
                waiting = [each.dataset for each in self._plan.inputs if each.has_backlog]
                writes.check_backlog_moves(self._transform.name, waiting)
                reason = "it called abort_job()" if self._workspace.aborted else "it wrote to no output"
                return self._result(JobStatus.ABORTED, reason)
            outputs = tuple(map(_output_record, self._targets.values(), drafts))
            transactions = tuple(self._workspace.lease.commit(drafts, self._record(outputs)))
            return self._result(JobStatus.BUILT, outputs=outputs, transactions=transactions)
        except Exception as error:
            if not isinstance(error, JobTimeoutError):
                self._workspace.raise_if_interrupted()
            return self._result(JobStatus.FAILED, error=error)
        except SystemExit as stop:
            # With a status it is left to end the process. Without, a build that was cut short would pass for a success.
            if stop.code:
                raise
            refusal = ContractError(f"{self._transform.name} called exit(). To end a job early, call abort_job().")
            return self._result(JobStatus.FAILED, error=refusal.with_traceback(stop.__traceback__))

    def _stage(self) -> list[Draft] | None:
        """What to commit; None for an abort."""
        name, limit, workspace = self._transform.name, self._transform.max_duration, self._workspace
        if self._plan.breaks_requirement:
            raise ContractError(
                f"{name} has require_incremental, but would not be incremental: {self._plan.not_incremental_because}. "
                "To rebuild on purpose, raise its semantic_version or build with --snapshot."
            )
        with ExitStack() as cleanup:
            cleanup.callback(workspace.close)
            for target in self._targets.values():
                cleanup.callback(target.close)
            cleanup.enter_context(workspace.as_current())
            with deadline(name, limit, workspace.cancel) if limit else nullcontext():
                with suppress(JobAborted):
                    self._call()
                workspace.raise_if_interrupted()
                if workspace.aborted or not self._check_writes():
                    return None
                return [target.draft() for target in self._targets.values()]

    def _call(self) -> None:
        transform = self._transform
        arguments: dict[str, Any] = dict.fromkeys(transform.contexts, self._context)
        for parameter, source in self._sources.items():
            frame_class = transform.frames.get(parameter)
            arguments[parameter] = (
                entire_frame(FoundryInput(source), frame_class) if frame_class else FoundryInput(source)
            )
        outputs = {parameter: FoundryOutput(target) for parameter, target in self._targets.items()}
        if transform.is_high_level:
            outputs[RETURNED].get_dataframe_writer(transform.function(**arguments)).write(WriteMode.SNAPSHOT)
        elif engines.frame_class(type(transform.function(**arguments, **outputs))):
            raise TransformTypeError(
                f"{transform.name} returned a frame, which a low-level transform must write instead: "
                "output.get_dataframe_writer(frame).write(mode)."
            )

    def _check_writes(self) -> bool:
        """Raise for a refused write, and tell whether there was any."""
        uses = [target.use() for target in self._targets.values()]
        for use in uses:
            writes.check_writers_used(use)
        if all(use.mode is None for use in uses):
            return False
        rebuild, sources = self._plan.rebuild, list(self._sources.values())
        for use, target, head in zip(uses, self._targets.values(), self._plan.outputs, strict=True):
            if use.mode_left_out:
                writes.check_mode_stated(use, partly_read(sources, [target.previous, target.previous_in_rebuild]))
            if rebuild and head:
                self._check_rebuild(use, rebuild, head)
        return True

    def _check_rebuild(self, use: writes.OutputUse, rebuild: writes.Rebuild, head: Head) -> None:
        with self._workspace.lease.database.reading() as session:
            has_files = views.has_files(session, head.transaction)
        writes.check_not_left_behind(use, rebuild, has_files=has_files)
        writes.check_kept_results_stay(
            use, rebuild, keeps_deleted=has_files and use.dataset in self._plan.keeps_deleted
        )
        if use.merged_previous:
            tracked = (self._sources[each.parameter] for each in self._plan.inputs if not each.is_snapshot_input)
            writes.check_previous_not_merged(use, rebuild, [source.was_read_whole() for source in tracked])

    def _record(self, outputs: tuple[OutputRecord, ...]) -> JobRecord:
        uses = [target.use() for target in self._targets.values()]
        return JobRecord(
            self._transform.name,
            self._plan.next,
            self._inputs(),
            outputs,
            self._seconds(),
            self._fallback,
            self._transform.options,
            tuple(use.dataset for use in uses if use.dataset in self._plan.keeps_deleted and not use.starts_over),
        )

    def _inputs(self) -> tuple[InputRecord, ...]:
        records = []
        for each, source in zip(self._plan.inputs, self._sources.values(), strict=True):
            files = source.files_read()
            rows = sum(file.rows or 0 for file in files) if each.head.transaction.table else None
            told = (each.change.type, each.change.reason)
            records.append(InputRecord(each.parameter, each.dataset, *told, source.ranges_read(), len(files), rows))
        return tuple(records)

    def _result(self, status: JobStatus, reason: str | None = None, **outcome: Any) -> JobResult:
        notes = tuple(self._notes(outcome.get("outputs", ()), outcome.get("error")))
        reason = reason or self._plan.stale_because or ""
        outcome |= {"seconds": self._seconds(), "notes": notes, "used_spark": self._workspace.used_spark}
        return JobResult(self._transform, status, reason, self._inputs(), **outcome)

    def _notes(self, outputs: Sequence[OutputRecord], error: Exception | None) -> Iterator[str]:
        for key in self._workspace.ignored_spark_settings:
            yield f"The profile setting {key} had no effect: Spark was already running, and cannot change it."
        if self._plan.has_new_logic and outputs and not all(each.use().starts_over for each in self._targets.values()):
            yield "Earlier rows stay as the old code or parameters made them. To redo them, build with --snapshot."
        if self._plan.has_new_logic and (kinds := self._plan.code.unreadable):
            yield (
                f"It uses a value that cannot be checked for edits ({', '.join(sorted(kinds))}), so every new process "
                "runs it again. To avoid that, make the value inside the transform."
            )
        if error is not None:
            text = str(error)
            for source in self._sources.values():
                # An engine that was handed a uri() knows the file only by its physical name.
                for file in (file for file in source.files_read() if not file.table and str(file.key) in text):
                    yield f"{file.key} is {file.path!r} of {source.dataset}."

    def _seconds(self) -> float:
        return round(time.perf_counter() - self._started, 6)


def _output_record(target: Target, draft: Draft) -> OutputRecord:
    rows = sum(file.blob.rows or 0 for file in draft.files) if draft.table else None
    return OutputRecord(draft.dataset, target.use().mode, len(draft.files), rows)
