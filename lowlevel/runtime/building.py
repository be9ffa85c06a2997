"""`build`: runs a pipeline's stale jobs in order."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from lowlevel.contract.errors import ArgumentError, LowLevelError, StoreError
from lowlevel.contract.transactions import check_head_unchanged
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.digest.walk import hash_of
from lowlevel.declare.pipeline import Pipeline, Transforms
from lowlevel.engines.bytecode import is_library
from lowlevel.engines.sessions import SparkSetup
from lowlevel.runtime.events import Listener
from lowlevel.runtime.graph import Scheduled, check_inputs_exist, schedule
from lowlevel.runtime.jobs import Job
from lowlevel.runtime.planning import Heads, InputNotBuiltError, JobPlan, Logic, pin_plan, plan_job
from lowlevel.runtime.request import Request, check_is_store
from lowlevel.runtime.results import BuildResult, JobResult, JobStatus, attach_result
from lowlevel.store.branching import fork_missing
from lowlevel.store.leases import Lease
from lowlevel.store.records import DEFAULT_BRANCH, Head
from lowlevel.store.store import Store

_log = logging.getLogger(__name__)


def build(
    store: Store,
    transform_or_pipeline: Transforms,
    *,
    force: bool = False,
    snapshot: bool = False,
    branch: str = DEFAULT_BRANCH,
    fallback: Sequence[str] = (DEFAULT_BRANCH,),
    targets: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    spark: Mapping[str, Any] | None = None,
    profiles: Mapping[str, Mapping[str, Any]] | None = None,
    listener: Listener | None = None,
    raise_errors: bool = True,
) -> BuildResult:
    """Run what is stale, and return what happened.

    If a job fails, the jobs that do not depend on it still run. Then the first failure is raised as it was, and
    `BuildResult.of(error)` has the result.

    Args:
        store: The store that holds the datasets.
        transform_or_pipeline: A transform, a `Pipeline`, or a list of these.
        force: Run the targets even if they are up to date. It changes no input's type.
        snapshot: Drop the targets' baselines, so that each of their inputs is NEW_VIEW.
        branch: The only branch that is written.
        fallback: Where to find a dataset that `branch` lacks, in order.
        targets: Transform names or output paths, to build with what they depend on. By default, all.
        parameters: What `TransformContext.parameters()` returns.
        spark: Settings to start Spark with, if there is no session yet.
        profiles: The sets of Spark settings that `@transform_profiles` names.
        listener: Is told of each job as the build goes.
        raise_errors: With False, a job's failure is left in the result.
    """
    request = Request(force, snapshot, branch, fallback, parameters or {}, spark or {}, profiles or {})
    return build_request(store, Pipeline(transform_or_pipeline), request, targets, listener, raise_errors=raise_errors)


def build_request(
    store: Store,
    pipeline: Pipeline,
    request: Request,
    targets: Sequence[str],
    listener: Listener | None,
    *,
    raise_errors: bool,
) -> BuildResult:
    """`build`, with its choices as one value."""
    check_is_store(store)
    steps = schedule(pipeline.transforms, targets)
    transforms = [step.transform for step in steps]
    spark_settings = request.spark_start_settings(transforms)
    if not isinstance(listener, Listener | None):
        raise ArgumentError(f"listener takes an instance of Listener, but got {listener!r}.")
    with store.reader() as reader:
        check_inputs_exist(reader, transforms, request)
    # All before any job runs, or one that changes a shared value would make the others stale.
    digests = Digests()
    logics = [Logic.of(transform, request, digests) for transform in transforms]
    runner = _Runner(store, _spark_setup(spark_settings, logics), listener or Listener())
    jobs: list[JobResult] = []
    try:
        for job in runner.run_all(zip(steps, logics, strict=True), request):
            jobs.append(job)
            _log.info("%r %s: %r", job.name, job.status.value, job.reason if job.error is None else job.error)
            runner.listener.job_finished(job)
        if any(job.status is not JobStatus.SKIPPED for job in jobs):
            digests.accept_changes()
        if raise_errors and (error := next((job.error for job in jobs if job.error is not None), None)) is not None:
            raise error
    except BaseException as stop:
        attach_result(stop, BuildResult(tuple(jobs)))
        raise
    return BuildResult(tuple(jobs))


@frozen
class _Runner:
    store: Store
    spark: SparkSetup
    listener: Listener

    def run_all(self, steps: Iterable[tuple[Scheduled, Logic]], request: Request) -> Iterator[JobResult]:
        failed_by: dict[str, str] = {}
        for step, logic in steps:
            transform = step.transform
            if cause := next((failed_by[path] for path in transform.input_paths if path in failed_by), None):
                jobs = iter([JobResult(transform, JobStatus.BLOCKED, f"{cause} failed")])
            else:
                jobs = self._run(logic, request if step.is_target else request.only_if_stale())
            for job in jobs:
                yield job
                if cause or job.status is JobStatus.FAILED:
                    failed_by |= dict.fromkeys(transform.output_paths, cause or transform.name)

    def _run(self, logic: Logic, request: Request) -> Iterator[JobResult]:
        """Planning reads only the catalog, so a job that turns out to be up to date needs no lease."""
        transform = logic.transform
        try:
            with self.store.reader() as reader:
                plan = plan_job(reader, logic, Heads.read(reader, transform, request), request)
            if plan.stale_because is None and not _on_other_branches(plan, request):
                yield JobResult(transform, JobStatus.SKIPPED, "up to date")
                return
            with self.store.lease() as lease:
                yield from self._run_pinned(lease, logic, pin_plan(lease, logic, plan, request), request)
        except InputNotBuiltError as unbuilt:
            yield JobResult(transform, JobStatus.BLOCKED, str(unbuilt))
        except LowLevelError as error:
            yield JobResult(transform, JobStatus.FAILED, "it could not be planned", error=error)

    def _run_pinned(self, lease: Lease, logic: Logic, plan: JobPlan, request: Request) -> Iterator[JobResult]:
        """One job, or under a `transaction_limit` as many as it takes to reach the pinned heads."""
        transform = logic.transform
        while plan.stale_because is not None:
            _log.info("%r runs: %r", transform.name, plan.stale_because)
            self.listener.job_started(plan)
            result = Job(lease, plan, request, self.spark, self.listener).run()
            yield result
            if result.status is not JobStatus.BUILT or not any(each.has_backlog for each in plan.inputs):
                return
            with suppress(StoreError):
                lease.discard_unused()
            request = request.only_if_stale()
            outputs = tuple(lease.pin_heads(request.lookups(transform.output_paths)))
            # Another build may be past the pinned inputs by now, and going on would take the outputs back in time.
            for head, made in zip(outputs, result.transactions, strict=True):
                current = head.transaction.id if head else None
                check_head_unchanged(made.dataset, made.branch, expected=made.id, current=current)
            plan = self._plan(logic, evolve(plan.heads, outputs=outputs), request)
        if elsewhere := _on_other_branches(plan, request):
            fork_missing(lease, request.branch, elsewhere)
        yield JobResult(transform, JobStatus.SKIPPED, "up to date")

    def _plan(self, logic: Logic, heads: Heads, request: Request) -> JobPlan:
        with self.store.reader() as reader:
            return plan_job(reader, logic, heads, request)


def _spark_setup(settings: Mapping[str, str], logics: Sequence[Logic]) -> SparkSetup:
    sources = {source for logic in logics for source in logic.code.sources}
    roots = sorted(str(root) for root in {source.root for source in sources} if not is_library(root))
    digests = {source.digest for source in sources}.union(*(logic.code.data.values() for logic in logics))
    return SparkSetup(settings, tuple(roots), hash_of(*sorted(digests)))


def _on_other_branches(plan: JobPlan, request: Request) -> list[Head]:
    """The outputs that have yet to be forked to the build's branch."""
    return [head for head in plan.heads.outputs if head and head.branch != request.branch]
