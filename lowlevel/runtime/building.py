"""`build`: runs a pipeline's stale jobs in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from lowlevel.contract.errors import ConflictError, LowLevelError, NotFoundError, StoreError
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.pipeline import Pipeline
from lowlevel.runtime.graph import Step, check_inputs_exist, schedule
from lowlevel.runtime.jobs import Job
from lowlevel.runtime.planning import Logic, pin_job, plan_job
from lowlevel.runtime.request import Request, Settings
from lowlevel.runtime.results import BuildResult, JobResult, JobStatus, Listener
from lowlevel.store.branching import fork_missing
from lowlevel.store.leases import Lease
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store


def build(
    store: Store,
    transform_or_pipeline: object,
    *,
    force: bool = False,
    snapshot: bool = False,
    branch: str = DEFAULT_BRANCH,
    fallback: Sequence[str] = (DEFAULT_BRANCH,),
    targets: Sequence[str] = (),
    parameters: Settings | None = None,
    spark: Settings | None = None,
    profiles: Mapping[str, Settings] | None = None,
    listener: Listener | None = None,
) -> BuildResult:
    """Run what is stale, and return what happened.

    If a job fails, the jobs that do not depend on it still run, and then the first failure is raised as it was.

    Args:
        transform_or_pipeline: A `Pipeline`, or anything that `Pipeline.register` takes.
        force: Run the targets even if they are fresh. It changes no input's type.
        snapshot: Drop the targets' baselines, so that each of their inputs is NEW_VIEW.
        branch: The only branch that is written.
        fallback: Where to find a dataset that `branch` lacks, in order.
        targets: Transform names or output paths, to build with what they depend on. By default, all.
        parameters: What `TransformContext.parameters()` returns.
        spark: Settings to start Spark with, if there is no session yet.
        profiles: The sets of Spark settings that `@transform_profiles` names.
    """
    request = Request(force, snapshot, branch, fallback, parameters or {}, spark or {}, profiles or {})
    result = run_build(store, Pipeline(transform_or_pipeline), request, targets, listener or Listener())
    for job in result:
        if job.error is not None:
            raise job.error
    return result


def run_build(
    store: Store, pipeline: Pipeline, request: Request, targets: Sequence[str], listener: Listener
) -> BuildResult:
    """`build`, with the jobs' failures left in the result."""
    steps = schedule(pipeline.transforms, [targets] if isinstance(targets, str) else targets)
    transforms = [step.transform for step in steps]
    spark_settings = request.spark_start_settings(transforms)
    check_inputs_exist(store, transforms, request)
    # All before any job runs, or one that changes a shared value would make the others stale.
    digests = Digests()
    logics = [Logic.of(transform, request, digests) for transform in transforms]
    results: list[JobResult] = []
    for job in _run_steps(store, zip(steps, logics, strict=True), request, spark_settings, listener):
        results.append(job)
        listener.job_finished(job)
    if any(job.status is not JobStatus.SKIPPED for job in results):
        digests.accept_changes()
    return BuildResult(tuple(results))


def _run_steps(
    store: Store,
    steps: Iterable[tuple[Step, Logic]],
    request: Request,
    spark_settings: Mapping[str, str],
    listener: Listener,
) -> Iterator[JobResult]:
    broken: dict[str, str] = {}
    for step, logic in steps:
        transform = step.transform
        if culprit := next((broken[path] for path in transform.input_paths if path in broken), None):
            jobs = iter([JobResult(transform, JobStatus.BLOCKED, f"{culprit} failed")])
        else:
            asked = request if step.is_target else request.only_if_stale()
            jobs = _jobs(store, logic, asked, spark_settings, listener)
        for job in jobs:
            yield job
            if culprit or job.status is JobStatus.FAILED:
                broken |= dict.fromkeys(transform.output_paths, culprit or transform.name)


def _jobs(
    store: Store, logic: Logic, request: Request, spark_settings: Mapping[str, str], listener: Listener
) -> Iterator[JobResult]:
    try:
        with store.lease() as lease:
            yield from _jobs_under(lease, logic, request, spark_settings, listener)
    except LowLevelError as error:
        yield JobResult(logic.transform, JobStatus.FAILED, "it could not be planned", error=error)


def _jobs_under(
    lease: Lease, logic: Logic, request: Request, spark_settings: Mapping[str, str], listener: Listener
) -> Iterator[JobResult]:
    """One job, or under a `transaction_limit` as many as it takes to reach the heads that were pinned at the start."""
    transform = logic.transform
    try:
        inputs, outputs = pin_job(lease, transform, request)
    except NotFoundError as unbuilt:
        yield JobResult(transform, JobStatus.BLOCKED, str(unbuilt))
        return
    while True:
        with lease.database.reading() as session:
            plan = plan_job(session, logic, inputs, outputs, request)
        if plan.stale_because is None:
            if elsewhere := [head for head in outputs if head and head.branch != request.branch]:
                fork_missing(lease.database, request.branch, elsewhere)
            yield JobResult(transform, JobStatus.SKIPPED, "up to date")
            return
        listener.job_started(plan)
        result = Job(lease, plan, request, spark_settings, listener).run()
        yield result
        if result.status is not JobStatus.BUILT or not any(each.has_backlog for each in plan.inputs):
            return
        with suppress(StoreError):
            lease.discard_unused()
        request = request.only_if_stale()
        outputs = lease.pin_heads(request.addresses(transform.output_paths))
        # Another build may be past the pinned inputs by now, and going on would take the outputs back in time.
        if tuple(head and head.transaction for head in outputs) != result.transactions:
            raise ConflictError(f"Someone else wrote to the outputs of {transform.name} between two of its jobs.")
