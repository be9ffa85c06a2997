"""`build`: runs a pipeline's stale jobs in order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from lowlevel.contract.errors import ArgumentError
from lowlevel.contract.outcomes import JobStatus
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.digest.walk import hash_of
from lowlevel.declare.pipeline import Pipeline, Transforms
from lowlevel.engines.bytecode import is_library
from lowlevel.engines.sessions import SparkSetup
from lowlevel.runtime.events import Listener
from lowlevel.runtime.graph import Scheduled, check_inputs_exist, schedule
from lowlevel.runtime.planning import Logic
from lowlevel.runtime.request import Request, check_is_store
from lowlevel.runtime.results import BuildResult, attach_result
from lowlevel.runtime.runner import Runner
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store

MAX_JOBS = 256


def build(
    store: Store,
    transform_or_pipeline: Transforms,
    *,
    force: bool = False,
    snapshot: bool = False,
    branch: str = DEFAULT_BRANCH,
    fallback: Sequence[str] = (DEFAULT_BRANCH,),
    targets: Sequence[str] = (),
    only: bool = False,
    downstream: bool = False,
    exclude: Sequence[str] = (),
    jobs: int = 1,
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
        only: Leave out what the targets depend on.
        downstream: Make a target of all that depends on the targets, which may then be input datasets too.
        exclude: Transform names or output paths to leave out. Their outputs are read as they are.
        jobs: How many jobs may run at once, each in a thread. At most 256.
        parameters: What `TransformContext.parameters()` returns.
        spark: Settings to start Spark with, if there is no session yet.
        profiles: The sets of Spark settings that `@transform_profiles` names.
        listener: Is told of each job as the build goes.
        raise_errors: With False, a job's failure is left in the result.
    """
    request = Request(force, snapshot, branch, fallback, parameters or {}, spark or {}, profiles or {})
    steps = schedule(
        Pipeline(transform_or_pipeline).transforms, targets, only=only, downstream=downstream, exclude=exclude
    )
    return build_steps(store, steps, request, listener, jobs=jobs, raise_errors=raise_errors)


def build_steps(
    store: Store,
    steps: Sequence[Scheduled],
    request: Request,
    listener: Listener | None,
    *,
    jobs: int,
    raise_errors: bool,
) -> BuildResult:
    """`build`, for steps that are already selected."""
    check_is_store(store)
    transforms = [step.transform for step in steps]
    spark_settings = request.spark_start_settings(transforms)
    if not isinstance(listener, Listener | None):
        raise ArgumentError(f"listener takes an instance of Listener, but got {listener!r}.")
    if not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise ArgumentError(f"jobs takes a whole number from 1 to {MAX_JOBS}, but got {jobs!r}.")
    with store.reader(one_moment=False) as reader:
        check_inputs_exist(reader, transforms, request, steps)
    # All before any job runs, or one that changes a shared value would make the others stale.
    digests = Digests()
    logics = [Logic.of(transform, request, digests) for transform in transforms]
    runner = Runner(store, request, _spark_setup(spark_settings, logics), listener or Listener(), jobs)
    try:
        runner.run(dict(zip(steps, logics, strict=True)))
        if any(job.status is not JobStatus.SKIPPED for job in runner.results):
            digests.accept_changes()
        errors = [job.error for job in runner.results if job.error is not None]
        if raise_errors and errors:
            raise errors[0]
    except BaseException as stop:
        attach_result(stop, BuildResult(tuple(runner.results)))
        raise
    return BuildResult(tuple(runner.results))


def _spark_setup(settings: Mapping[str, str], logics: Sequence[Logic]) -> SparkSetup:
    sources = {source for logic in logics for source in logic.code.sources}
    roots = sorted(str(root) for root in {source.root for source in sources} if not is_library(root))
    digests = {source.digest for source in sources}.union(*(logic.code.data.values() for logic in logics))
    return SparkSetup(settings, tuple(roots), hash_of(*sorted(digests)))
