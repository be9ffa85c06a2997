"""Runs one planned job, checks what it did, and commits it."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from attrs import evolve

from lowlevel import engines
from lowlevel.contract import writes
from lowlevel.contract.enums import ReadRange, WriteMode
from lowlevel.contract.errors import ContractError, JobTimeoutError, TransformTypeError
from lowlevel.contract.jobs import Rebuild, logic_change
from lowlevel.contract.outcomes import ErrorKind, JobStatus, require_passed
from lowlevel.declare.transforms import RETURNED
from lowlevel.engines.sessions import SparkSetup
from lowlevel.job.context import JobAborted, TransformContext
from lowlevel.job.inputs import FoundryInput
from lowlevel.job.outputs import FoundryOutput
from lowlevel.job.staged_output import StagedOutput
from lowlevel.job.tracking import TrackedRanges
from lowlevel.job.workspace import Workspace
from lowlevel.runtime.deadline import deadline
from lowlevel.runtime.events import JobProgress
from lowlevel.runtime.planning import JobPlan
from lowlevel.runtime.request import Request
from lowlevel.runtime.results import JobResult
from lowlevel.store.drafts import Draft
from lowlevel.store.handles import table_scan
from lowlevel.store.leases import Lease
from lowlevel.store.reading import key_of
from lowlevel.store.records import Head, InputRecord, JobRecord, OutputRecord, Run, Transaction


class Job:
    """One run of a transform, from heads that the lease has pinned. Another thread can end it through `stop`."""

    def __init__(
        self,
        lease: Lease,
        plan: JobPlan,
        request: Request,
        spark: SparkSetup,
        progress: Callable[[JobProgress], None],
        stop: threading.Event | None,
    ) -> None:
        transform = plan.transform
        profile, cancellable = request.profile_of(transform), bool(transform.max_duration or stop)
        spark = evolve(spark, profile=profile, modules=plan.code.modules, cancellable=cancellable)
        workspace = Workspace(lease, spark, lambda *doing: progress(JobProgress(transform, *doing)))
        self._plan = plan
        self._transform = transform
        self._workspace = workspace
        self._request = request
        self._stop = stop
        self._started_at = datetime.now(timezone.utc)
        self._started = time.perf_counter()
        self._context = TransformContext(workspace, request.parameters, is_incremental=plan.is_incremental)
        self._inputs = {
            status.parameter: TrackedRanges(workspace, status.dataset, head.transaction, status)
            for status, head in zip(plan.inputs, plan.heads.inputs, strict=True)
        }
        strict = transform.guards.strict_append
        self._outputs = {
            parameter: StagedOutput(workspace, marker.path, request.branch, head, strict=strict)
            for (parameter, marker), head in zip(transform.outputs.items(), plan.heads.outputs, strict=True)
        }

    def run(self) -> JobResult:
        """Run and commit. A failure is part of the result, so that it can be shown with what the job had read."""
        lease = self._workspace.lease
        try:
            result = self._run_to_result()
        except BaseException as stop:
            lease.uncommitted = self._as_run(JobStatus.FAILED, self._input_records(), error=stop)
            raise
        if result.status is not JobStatus.BUILT:
            lease.uncommitted = self._as_run(result.status, result.inputs, result.reason, result.error)
        return result

    def _run_to_result(self) -> JobResult:
        try:
            return self._run()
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

    def _run(self) -> JobResult:
        if refusal := self._plan.refusal:
            raise refusal
        waiting = [each.dataset for each in self._plan.inputs if each.has_backlog]
        drafts = self._stage()
        if drafts is None:
            writes.check_backlog_moves(self._transform.name, waiting)
            reason = "it called abort_job()" if self._workspace.aborted else "it wrote to no output"
            return self._result(JobStatus.ABORTED, reason)
        uses = [output.use() for output in self._outputs.values()]
        record = self._record(uses, drafts)
        run = self._as_run(JobStatus.BUILT, record.inputs)
        transactions = self._workspace.lease.commit(drafts, record, run=run, last=not waiting)
        return self._result(JobStatus.BUILT, record=record, transactions=transactions)

    def _stage(self) -> list[Draft] | None:
        """What to commit; None for an abort."""
        name, limit, workspace = self._transform.name, self._transform.max_duration, self._workspace
        with ExitStack() as cleanup:
            cleanup.callback(workspace.close)
            for output in self._outputs.values():
                cleanup.callback(output.close)
            cleanup.enter_context(workspace.as_current())
            with deadline(name, limit, workspace, self._stop):
                with suppress(JobAborted):
                    self._call()
                workspace.raise_if_interrupted()
                require_passed(workspace.checks.results)
                if workspace.aborted or not self._check_writes():
                    return None
                return [output.draft() for output in self._outputs.values()]

    def _call(self) -> None:
        transform = self._transform
        arguments: dict[str, Any] = dict.fromkeys(transform.contexts, self._context)
        for parameter, ranges in self._inputs.items():
            if parameter in transform.frames:
                library, frame_class = transform.frames[parameter]
                scan = table_scan(ranges, ReadRange.ENTIRE_VIEW)
                arguments[parameter] = engines.BY_LIBRARY[library].load().read_as(self._workspace, scan, frame_class)
            else:
                arguments[parameter] = FoundryInput(ranges)
        outputs = {parameter: FoundryOutput(output) for parameter, output in self._outputs.items()}
        if transform.is_high_level:
            outputs[RETURNED].get_dataframe_writer(transform.function(**arguments)).write(WriteMode.SNAPSHOT)
        elif engines.frame_class(type(transform.function(**arguments, **outputs))):
            raise TransformTypeError(
                f"{transform.name} returned a frame, which a low-level transform must write instead: "
                "output.get_dataframe_writer(frame).write(mode)."
            )

    def _check_writes(self) -> bool:
        """Raise for a refused write, and tell whether there was any."""
        uses = [output.use() for output in self._outputs.values()]
        for use in uses:
            writes.check_writers_used(use)
        if writes.is_abort(uses):
            return False
        for use, output in zip(uses, self._outputs.values(), strict=True):
            # Gathering these facts costs queries, so it is done only where a rule could apply.
            if use.mode_left_out:
                writes.check_mode_stated(use, [each.use() for each in self._inputs.values()], output.uses_of_previous())
            if self._plan.rebuild and output.head:
                self._check_rebuild(use, self._plan.rebuild, output.head)
        return True

    def _check_rebuild(self, use: writes.OutputUse, rebuild: Rebuild, head: Head) -> None:
        with self._workspace.lease.reader() as reader:
            has_files = reader.has_files(head.transaction)
        writes.check_not_left_behind(use, rebuild, has_files=has_files)
        writes.check_kept_results_stay(
            use, rebuild, keeps_deleted=has_files and use.dataset in self._plan.keeps_deleted
        )
        if use.merged_previous:
            tracked = (self._inputs[each.parameter] for each in self._plan.inputs if not each.is_snapshot_input)
            writes.check_previous_not_merged(use, rebuild, [ranges.was_read_whole() for ranges in tracked])

    def _record(self, uses: Sequence[writes.OutputUse], drafts: Sequence[Draft]) -> JobRecord:
        return JobRecord(
            self._transform.name,
            self._plan.next,
            self._input_records(),
            tuple(map(_output_record, uses, drafts)),
            self._seconds(),
            self._request.fallback,
            self._transform.options,
            tuple(use.dataset for use in uses if use.dataset in self._plan.keeps_deleted and not use.starts_over),
            always_run=self._transform.guards.always_run,
        )

    def _input_records(self) -> tuple[InputRecord, ...]:
        records = []
        for status, ranges in zip(self._plan.inputs, self._inputs.values(), strict=True):
            files = ranges.files_read()
            rows = sum(file.rows or 0 for file in files) if ranges.view and ranges.view.table else None
            told = (status.parameter, status.dataset, status.type, status.reason)
            read = (ranges.ranges_read(), len(files), rows)
            records.append(InputRecord(*told, *read, status.rows_removed, ranges.read_removed))
        return tuple(records)

    def _result(
        self,
        status: JobStatus,
        reason: str | None = None,
        *,
        record: JobRecord | None = None,
        transactions: Sequence[Transaction] = (),
        error: Exception | None = None,
    ) -> JobResult:
        inputs, outputs = (record.inputs, record.outputs) if record else (self._input_records(), ())
        return JobResult(
            self._transform,
            status,
            reason or self._plan.stale_because or "",
            inputs,
            outputs,
            tuple(transactions),
            self._seconds(),
            tuple(self._notes(outputs, error)),
            error,
            self._workspace.used_spark,
            self._workspace.aborted,
            self._workspace.checks.results,
        )

    def _as_run(
        self, status: JobStatus, inputs: tuple[InputRecord, ...], reason: str = "", error: BaseException | None = None
    ) -> Run:
        return Run(
            self._transform.name,
            self._request.branch,
            status,
            reason or self._plan.stale_because or "",
            self._started_at,
            self._seconds(),
            inputs,
            checks=self._workspace.checks.results,
            error_kind=None if error is None else ErrorKind.of(error),
            error=None if error is None else _class_and_place(error, self._plan),
        )

    def _notes(self, outputs: Sequence[OutputRecord], error: Exception | None) -> Iterator[str]:
        for key in self._workspace.ignored_spark_settings:
            yield f"The profile setting {key} had no effect: Spark was already running, and cannot change it."
        has_new_logic = logic_change(self._plan.last, self._plan.next)
        if has_new_logic and outputs and not all(each.use().starts_over for each in self._outputs.values()):
            yield "Earlier rows stay as the old code or parameters made them. To redo them, build with --snapshot."
        if has_new_logic and (kinds := self._plan.code.unreadable):
            yield (
                f"It uses a value that cannot be checked for edits ({', '.join(sorted(kinds))}), so every new process "
                "runs it again. To avoid that, make the value inside the transform."
            )
        if error is not None:
            text = str(error)
            for ranges in self._inputs.values():
                # An engine that was handed a uri() knows the file only by its physical name.
                for file in (file for file in ranges.files_read() if not file.table and key_of(file) in text):
                    yield f"{key_of(file)} is {file.path!r} of {ranges.dataset}."

    def _seconds(self) -> float:
        return round(time.perf_counter() - self._started, 6)


def _class_and_place(error: BaseException, plan: JobPlan) -> str:
    """Never its message, which may quote a row or a secret."""
    name = "KeyboardInterrupt" if isinstance(error, KeyboardInterrupt) else type(error).__name__
    roots = {Path(source.file).absolute(): source.root for source in plan.code.sources}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = Path(frame.f_code.co_filename).absolute()
        if file in roots:
            return f"{name} at {file.relative_to(roots[file]).as_posix()}:{line}"
    return name


def _output_record(use: writes.OutputUse, draft: Draft) -> OutputRecord:
    rows = sum(file.blob.rows or 0 for file in draft.added) if draft.table else None
    return OutputRecord(
        draft.dataset,
        use.mode,
        len(draft.added),
        rows,
        sum(len(each.rows) for each in draft.replaced),
        len(draft.deleted),
    )
