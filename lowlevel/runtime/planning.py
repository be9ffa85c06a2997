"""A job's plan: the store's facts, put to the contract's rules. No user code runs here, and nothing is written."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import field, frozen

from lowlevel.contract import jobs
from lowlevel.contract.baselines import Baseline, NoBaseline, usable_baseline
from lowlevel.contract.errors import ContractError, NotFoundError
from lowlevel.contract.inputs import InputStatus, input_status, position_after
from lowlevel.declare.digest.code import Code, Digests
from lowlevel.declare.digest.walk import hash_of
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.request import Request
from lowlevel.store.leases import Lease
from lowlevel.store.reader import Reader
from lowlevel.store.records import Head, Transaction


class InputNotBuiltError(NotFoundError):
    """An input has no commit yet."""


@frozen
class Logic:
    """A transform with the digests of all but its inputs that decides its result."""

    transform: Transform
    code: Code
    settings: str
    """Of its parameters, and of the SQL settings of its profiles. They may be secrets, so no more is stored."""

    @classmethod
    def of(cls, transform: Transform, request: Request, digests: Digests) -> Logic:
        """As they are now."""
        profile = {key: value for key, value in request.profile_of(transform).items() if key.startswith("spark.sql.")}
        # Parameters mean nothing to a transform that cannot ask for them.
        parameters = digests.value(request.parameters, "parameters") if transform.contexts else ""
        return cls(
            transform,
            transform.code_in(digests),
            parameters + (hash_of(ascii(sorted(profile.items()))) if profile else ""),
        )


@frozen
class Heads:
    """Where a transform's inputs and outputs stand, each in the order of its parameters."""

    inputs: tuple[Head, ...]
    outputs: tuple[Head | None, ...]
    """None for an output without a commit."""

    @classmethod
    def read(cls, reader: Reader, transform: Transform, request: Request) -> Heads:
        """As the reader sees them. Raises `InputNotBuiltError` if an input has no commit."""
        return cls._of(transform, reader.find_heads(request.lookups(transform.input_paths + transform.output_paths)))

    @classmethod
    def pin(cls, lease: Lease, transform: Transform, request: Request, baselines: Collection[tuple[str, int]]) -> Heads:
        """As they are now, with their files kept from `gc`. Raises `InputNotBuiltError` if an input has no commit."""
        lookups = request.lookups(transform.input_paths + transform.output_paths)
        return cls._of(transform, lease.pin_heads(lookups, baselines))

    @classmethod
    def _of(cls, transform: Transform, heads: Sequence[Head | None]) -> Heads:
        inputs, outputs = heads[: len(transform.inputs)], heads[len(transform.inputs) :]
        if None in inputs:
            raise InputNotBuiltError(f"{transform.input_paths[inputs.index(None)]} has no commit yet")
        return cls(tuple(filter(None, inputs)), tuple(outputs))


@frozen
class JobPlan:
    """What a job will be told, and why it runs."""

    transform: Transform
    """The job's transform."""
    inputs: tuple[InputStatus, ...]
    """What each input reports."""
    stale_because: str | None
    """Why it runs; None if it is up to date, and will be skipped."""
    code: Code = field(repr=False)
    heads: Heads = field(repr=False)
    last: Baseline | NoBaseline = field(repr=False)
    next: Baseline = field(repr=False)
    rebuild: jobs.Rebuild | None = field(repr=False)
    keeps_deleted: frozenset[str] = field(repr=False)
    """For a stale job, the outputs that hold results of input files whose deletion is tolerated."""

    @property
    def is_incremental(self) -> bool:
        """What `context.is_incremental` will be."""
        return self.rebuild is None

    @property
    def refusal(self) -> ContractError | None:
        """The error with which `require_incremental` will fail the job, if any."""
        if not self.transform.guards.require_incremental:
            return None
        return jobs.require_incremental_error(self.transform.name, self.rebuild)


def pin_plan(lease: Lease, logic: Logic, plan: JobPlan, request: Request) -> JobPlan:
    """Pin all that a plan reads, and plan again if anything changed before the pin took hold."""
    while True:
        baselines = _tracked_baselines(plan)
        heads = Heads.pin(lease, logic.transform, request, baselines)
        # Until now, `gc` was free to take removed rows.
        if baselines or heads != plan.heads:
            with lease.reader() as reader:
                plan = plan_job(reader, logic, heads, request)
        if _tracked_baselines(plan) <= baselines:
            return plan


def _tracked_baselines(plan: JobPlan) -> set[tuple[str, int]]:
    tracked = (each for each in plan.inputs if each.tracks_removed_rows and each.rows_removed)
    return {(each.dataset, each.as_table.removed.since) for each in tracked}


def plan_job(reader: Reader, logic: Logic, heads: Heads, request: Request) -> JobPlan:
    """Plan a job that starts from these heads."""
    transform, options = logic.transform, logic.transform.options
    version = transform.guards.semantic_version
    records = reader.jobs(head.transaction.last_job for head in heads.outputs if head)
    outputs = zip(transform.output_paths, heads.outputs, strict=True)
    histories = [reader.output_history(path, head, records) for path, head in outputs]
    last = usable_baseline(histories, version, options, snapshot=request.snapshot)
    inputs = tuple(_status(reader, transform, *pair, last) for pair in zip(transform.inputs, heads.inputs, strict=True))
    upcoming = Baseline(version, logic.code.digest, logic.settings, tuple(map(position_after, inputs)))
    reason = jobs.stale_because(last, upcoming, inputs, force=request.force, always_run=transform.guards.always_run)
    keeping: frozenset[str] = frozenset()
    if reason:
        tracked: dict[str, Transaction | None] = dict.fromkeys(transform.input_paths)
        pairs = zip(inputs, heads.inputs, strict=True)
        tracked |= {status.dataset: head.transaction for status, head in pairs if not status.is_snapshot_input}
        keeping = reader.outputs_keeping_deleted(heads.outputs, records, tracked, options)
    rebuild = jobs.rebuild_cause(last, inputs, options)
    return JobPlan(transform, inputs, reason, logic.code, heads, last, upcoming, rebuild, keeping)


def _status(
    reader: Reader, transform: Transform, parameter: str, head: Head, last: Baseline | NoBaseline
) -> InputStatus:
    seen = last.seen_by(parameter, head.transaction.dataset, transform.inputs) if isinstance(last, Baseline) else None
    facts = reader.input_facts(head, seen, transform.inputs[parameter].transaction_limit, transform.options)
    is_snapshot_input = parameter in transform.guards.snapshot_inputs
    return input_status(parameter, facts, last, transform.options, is_snapshot_input=is_snapshot_input)
