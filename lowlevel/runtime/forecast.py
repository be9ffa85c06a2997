"""`plan`: what a build would do now, found without running any transform or writing anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import field, frozen

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.inputs import InputStatus
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.pipeline import Pipeline, Transforms
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.graph import Scheduled, check_inputs_exist, schedule
from lowlevel.runtime.planning import Heads, InputNotBuiltError, JobPlan, Logic, plan_job
from lowlevel.runtime.request import Request, check_is_store
from lowlevel.store.reader import Reader
from lowlevel.store.records import DEFAULT_BRANCH, Size
from lowlevel.store.store import Store


@frozen
class PlannedJob:
    """What a build would do with one transform, as the store stands now."""

    transform: Transform
    """The transform."""
    waits_for: tuple[str, ...]
    """Inputs that an earlier job may write first. That job picks its write mode, so their types are not known yet."""
    sizes: Mapping[str, Mapping[ReadRange, Size]]
    """The size of each read range, by input parameter."""
    plan: JobPlan | None = field(repr=False)
    """None while an input has yet to be built."""

    @property
    def name(self) -> str:
        """The transform's name."""
        return self.transform.name

    @property
    def inputs(self) -> tuple[InputStatus, ...]:
        """What each input would report; empty while one has yet to be built."""
        return self.plan.inputs if self.plan else ()

    @property
    def stale_because(self) -> str | None:
        """Why it would run; None if it is up to date."""
        return self.plan.stale_because if self.plan else "its inputs have yet to be built"

    @property
    def may_run(self) -> bool:
        """Whether it is stale, or may be once the jobs before it have run."""
        return bool(self.stale_because or self.waits_for)

    @property
    def is_incremental(self) -> bool:
        """What `context.is_incremental` would be."""
        return bool(self.plan and self.plan.is_incremental)

    @property
    def would_fail(self) -> bool:
        """Whether `require_incremental` would fail it."""
        return bool(self.plan and self.plan.stale_because and self.plan.refusal)


def plan(
    store: Store,
    transforms: Transforms,
    *,
    force: bool = False,
    snapshot: bool = False,
    branch: str = DEFAULT_BRANCH,
    fallback: Sequence[str] = (DEFAULT_BRANCH,),
    targets: Sequence[str] = (),
    only: bool = False,
    downstream: bool = False,
    exclude: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    spark: Mapping[str, Any] | None = None,
    profiles: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[PlannedJob]:
    """Report what `build` would do with the same arguments. It runs no transform, and writes nothing.

    Args:
        store: The store that holds the datasets.
        transforms: A transform, a `Pipeline`, or a list of these.
        force: As for `build`.
        snapshot: As for `build`.
        branch: The branch that the build would write.
        fallback: Where to find a dataset that `branch` lacks, in order.
        targets: Transform names or output paths, to plan with what they depend on. By default, all.
        only: As for `build`.
        downstream: As for `build`.
        exclude: As for `build`.
        parameters: Those that the build would get. A job whose parameters changed is stale.
        spark: Those that the build would get. They make no job stale.
        profiles: Those that the build would get.

    Returns:
        One entry for each transform, in the order of a build, all from one moment of the store.
    """
    request = Request(force, snapshot, branch, fallback, parameters or {}, spark or {}, profiles or {})
    steps = schedule(Pipeline(transforms).transforms, targets, only=only, downstream=downstream, exclude=exclude)
    return plan_steps(store, steps, request)


def plan_steps(store: Store, steps: Sequence[Scheduled], request: Request) -> list[PlannedJob]:
    """`plan`, for steps that are already selected."""
    check_is_store(store)
    entries: list[PlannedJob] = []
    may_change: set[str] = set()
    digests = Digests()
    logics = [Logic.of(step.transform, request, digests) for step in steps]
    with store.reader() as reader:
        check_inputs_exist(reader, [step.transform for step in steps], request, steps)
        for step, logic in zip(steps, logics, strict=True):
            transform, job_plan = step.transform, None
            asked = request if step.is_target else request.only_if_stale()
            with suppress(InputNotBuiltError):
                job_plan = plan_job(reader, logic, Heads.read(reader, transform, asked), asked)
            waits_for = tuple(path for path in transform.input_paths if path in may_change)
            entries.append(PlannedJob(transform, waits_for, _sizes(reader, job_plan) if job_plan else {}, job_plan))
            if entries[-1].may_run:
                may_change.update(transform.output_paths)
    return entries


def _sizes(reader: Reader, job_plan: JobPlan) -> dict[str, dict[ReadRange, Size]]:
    return {
        status.parameter: {part: reader.size(head.transaction, status.as_table.window(part)) for part in ReadRange}
        for status, head in zip(job_plan.inputs, job_plan.heads.inputs, strict=True)
    }
