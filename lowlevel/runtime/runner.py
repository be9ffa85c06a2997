"""Takes each transform of a build from its plan to its result."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from functools import partial

from attrs import evolve

from lowlevel.contract.errors import LowLevelError, StoreError
from lowlevel.contract.outcomes import CHECKS_LOGGER, ErrorKind, JobStatus
from lowlevel.contract.transactions import check_head_unchanged
from lowlevel.engines.sessions import SparkSetup
from lowlevel.runtime.events import JobProgress, Listener, working_on
from lowlevel.runtime.graph import Scheduled
from lowlevel.runtime.jobs import Job
from lowlevel.runtime.planning import Heads, InputNotBuiltError, JobPlan, Logic, pin_plan, plan_job
from lowlevel.runtime.request import Request
from lowlevel.runtime.results import JobResult
from lowlevel.runtime.workers import Workers
from lowlevel.store.branching import fork_missing
from lowlevel.store.claims import AlreadyClaimedError, Claim
from lowlevel.store.leases import Lease
from lowlevel.store.records import Head, Run
from lowlevel.store.store import Store

_log = logging.getLogger(__name__)


class Runner:
    """One build's jobs. `results` grows as they end."""

    def __init__(self, store: Store, request: Request, spark: SparkSetup, listener: Listener, jobs: int) -> None:
        self.results: list[JobResult] = []
        self._store = store
        self._request = request
        self._spark = spark
        self._listener = listener
        self._workers = Workers(jobs)
        self._failed_by: dict[str, str] = {}
        """For each dataset that could not be built, the transform that failed."""

    def run(self, logics: Mapping[Scheduled, Logic]) -> None:
        """Run these steps, which are in the order of their dependencies."""
        self._workers.run(list(logics), lambda step: self._run_step(step, logics[step]))

    def _run_step(self, step: Scheduled, logic: Logic) -> None:
        transform = step.transform
        if cause := next((self._failed_by[path] for path in transform.input_paths if path in self._failed_by), None):
            self._failed_by |= dict.fromkeys(transform.output_paths, cause)
            self._finish(JobResult(transform, JobStatus.BLOCKED, f"{cause} failed"))
            return
        try:
            with working_on(transform):
                last = self._bring_up_to_date(logic, self._request if step.is_target else self._request.only_if_stale())
        except InputNotBuiltError as unbuilt:
            last = JobResult(transform, JobStatus.BLOCKED, str(unbuilt))
        except LowLevelError as error:
            last = JobResult(transform, JobStatus.FAILED, "it could not be planned", error=error)
        if last.status is JobStatus.FAILED:
            self._failed_by |= dict.fromkeys(transform.output_paths, transform.name)
        self._finish(last)

    def _bring_up_to_date(self, logic: Logic, request: Request) -> JobResult:
        """Planning reads only the catalog, so a job that turns out to be up to date needs no lease."""
        transform = logic.transform
        while not self._workers.stop.is_set():
            with self._store.reader(one_moment=False) as reader:
                plan = plan_job(reader, logic, Heads.read(reader, transform, request), request)
            if plan.stale_because is None and not _on_other_branches(plan, request):
                return JobResult(transform, JobStatus.SKIPPED, "up to date")
            with self._store.lease(_claim(plan, request)) as lease:
                try:
                    plan = pin_plan(lease, logic, plan, request)
                except AlreadyClaimedError:
                    lease.wait_for_claim(partial(self._announce_wait, plan), self._workers.stop)
                else:
                    return self._run_pinned(lease, logic, plan, request)
        raise KeyboardInterrupt

    def _run_pinned(self, lease: Lease, logic: Logic, plan: JobPlan, request: Request) -> JobResult:
        """One job, or under a `transaction_limit` as many as it takes to reach the pinned heads. Returns the last."""
        transform, workers = logic.transform, self._workers
        while plan.stale_because is not None:
            _log.info("%r runs: %r", transform.name, plan.stale_because)
            workers.tell(partial(self._listener.job_started, plan))
            stop = workers.stop if workers.is_concurrent else None
            result = Job(lease, plan, request, self._spark, self._progress, stop).run()
            if result.status is not JobStatus.BUILT or not any(each.has_backlog for each in plan.inputs):
                return result
            self._finish(result)
            with suppress(StoreError):
                lease.discard_unused()
            request = request.only_if_stale()
            outputs = tuple(lease.pin_heads(request.lookups(transform.output_paths)))
            # Someone else may have taken the outputs past the pinned inputs, and going on would take them back in time.
            for head, made in zip(outputs, result.transactions, strict=True):
                current = head.transaction.id if head else None
                check_head_unchanged(made.dataset, made.branch, expected=made.id, current=current)
            with self._store.reader() as reader:
                plan = plan_job(reader, logic, evolve(plan.heads, outputs=outputs), request)
        if elsewhere := _on_other_branches(plan, request):
            fork_missing(lease, request.branch, elsewhere)
        return JobResult(transform, JobStatus.SKIPPED, "up to date")

    def _announce_wait(self, plan: JobPlan) -> None:
        _log.info("%r waits for another build that is running it", plan.transform.name)
        self._workers.tell(partial(self._listener.job_waiting, plan.transform))

    def _progress(self, event: JobProgress) -> None:
        self._workers.tell(partial(self._listener.progress, event))

    def _finish(self, job: JobResult) -> None:
        def hear() -> None:
            self.results.append(job)
            _log.info("%r %s: %r", job.name, job.status.value, job.reason if job.error is None else job.error)
            for check in (check for check in job.checks if check.warn and check.count):
                logging.getLogger(CHECKS_LOGGER).warning("%r: %s", job.name, check)
            self._listener.job_finished(job)

        self._workers.tell(hear)


def _claim(plan: JobPlan, request: Request) -> Claim:
    name, now = plan.transform.name, datetime.now(timezone.utc)
    killed = Run(name, request.branch, JobStatus.FAILED, plan.stale_because or "", now, error_kind=ErrorKind.KILLED)
    return Claim.on(plan.transform.output_paths, killed)


def _on_other_branches(plan: JobPlan, request: Request) -> list[Head]:
    """The outputs that have yet to be forked to the build's branch."""
    return [head for head in plan.heads.outputs if head and head.branch != request.branch]
