"""A job's plan: what each input will report, and whether the job needs to run. No user code runs here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import frozen

from lowlevel.contract import changes
from lowlevel.contract.baselines import Baseline, NoBaseline, OutputHistory, OutsideWrite, Seen, usable_baseline
from lowlevel.contract.changes import Change, Delta, Report, Window
from lowlevel.contract.enums import ModificationType, SchemaModificationType
from lowlevel.contract.errors import NotFoundError
from lowlevel.contract.schema import same_columns
from lowlevel.contract.writes import Rebuild
from lowlevel.declare.digest.code import Code, Digests
from lowlevel.declare.digest.walk import hash_of
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.request import Request
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.kept_results import keeps_deleted
from lowlevel.store.leases import Lease
from lowlevel.store.records import Head, JobRecord, Transaction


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
class InputPlan:
    parameter: str
    head: Head
    as_files: Report
    as_table: Report
    """The same as `as_files` for a dataset of plain files."""
    schema_type: SchemaModificationType
    is_snapshot_input: bool
    has_changed: bool
    """Whether any file or the schema differs from the baseline's, tolerated or not."""

    @property
    def dataset(self) -> str:
        return self.head.transaction.dataset

    @property
    def change(self) -> Change:
        return self.as_table.change

    @property
    def has_backlog(self) -> bool:
        """Whether a `transaction_limit` holds files back for a later job."""
        return self.as_files.through < self.head.transaction.id

    @property
    def seen(self) -> Seen:
        return Seen(self.parameter, self.dataset, self.head.branch, self.head.transaction.id, self.as_files.through)


@frozen
class JobPlan:
    transform: Transform
    code: Code
    inputs: tuple[InputPlan, ...]
    outputs: tuple[Head | None, ...]
    """In the order of the transform's outputs; None for one without a commit."""
    last: Baseline | NoBaseline
    next: Baseline
    stale_because: str | None
    """None if the job is fresh, and will be skipped."""
    keeps_deleted: frozenset[str]
    """For a stale job, the outputs that hold results of input files whose deletion is tolerated."""

    @property
    def not_incremental_because(self) -> str | None:
        if isinstance(self.last, NoBaseline):
            return self.last.reason
        for each in self.inputs:
            if not each.is_snapshot_input and not each.change.only_adds:
                return f"{each.dataset} is {each.change.type}: {each.change.reason}"
        return None

    @property
    def is_incremental(self) -> bool:
        return self.not_incremental_because is None

    @property
    def rebuild(self) -> Rebuild | None:
        """None if the job is incremental."""
        reason = self.not_incremental_because
        return None if reason is None else Rebuild(reason, isinstance(self.last, NoBaseline) and self.last.intended)

    @property
    def has_new_logic(self) -> bool:
        """Whether the job carries on from a baseline that other code or other parameters left."""
        last, upcoming = self.last, self.next
        return isinstance(last, Baseline) and (last.code, last.parameters) != (upcoming.code, upcoming.parameters)

    @property
    def breaks_requirement(self) -> bool:
        """Whether `require_incremental` fails this job."""
        return self.transform.guards.require_incremental and self.rebuild is not None and not self.rebuild.asked_for


def pin_job(lease: Lease, transform: Transform, request: Request) -> tuple[list[Head], list[Head | None]]:
    """The heads of a transform's inputs and outputs, at one moment."""
    heads = lease.pin_heads(request.addresses([*transform.input_paths, *transform.output_paths]))
    inputs, outputs = heads[: len(transform.inputs)], heads[len(transform.inputs) :]
    if None in inputs:
        raise NotFoundError(f"{transform.input_paths[inputs.index(None)]} has no commit yet")
    return list(filter(None, inputs)), outputs


def plan_job(
    session: Session, logic: Logic, inputs: Sequence[Head], outputs: Sequence[Head | None], request: Request
) -> JobPlan:
    """Plan from these heads, which are in the order of the transform's inputs and outputs."""
    transform = logic.transform
    version = transform.guards.semantic_version
    jobs = history.jobs(session, filter(None, (head.transaction.last_job for head in outputs if head)))
    histories = [_output_history(session, *pair, jobs) for pair in zip(transform.output_paths, outputs, strict=True)]
    last = usable_baseline(histories, version, transform.options, snapshot=request.snapshot)
    plans = tuple(_plan_input(session, transform, *pair, last) for pair in zip(transform.inputs, inputs, strict=True))
    upcoming = Baseline(version, logic.code.digest, logic.settings, tuple(plan.seen for plan in plans))
    reason = _stale_because(last, upcoming, plans) or ("forced" if request.force else None)
    tracked: dict[str, Transaction | None] = dict.fromkeys(transform.input_paths)
    tracked |= {plan.dataset: plan.head.transaction for plan in plans if not plan.is_snapshot_input}
    keeping = frozenset(
        view.dataset
        for view in (head.transaction for head in outputs if head and reason)
        if view.last_job and keeps_deleted(session, view, jobs[view.last_job], tracked, transform.options)
    )
    return JobPlan(transform, logic.code, plans, tuple(outputs), last, upcoming, reason, keeping)


def _stale_because(last: Baseline | NoBaseline, upcoming: Baseline, inputs: Sequence[InputPlan]) -> str | None:
    if isinstance(last, NoBaseline):
        return last.reason
    if changed := [each.dataset for each in inputs if each.has_changed]:
        return f"{', '.join(dict.fromkeys(changed))} changed"
    if last.code != upcoming.code:
        return "its code changed"
    return "its parameters changed" if last.parameters != upcoming.parameters else None


def _output_history(session: Session, dataset: str, head: Head | None, jobs: Mapping[int, JobRecord]) -> OutputHistory:
    if head is None or head.transaction.last_job is None:
        return OutputHistory(dataset, has_commit=head is not None)
    view, job = head.transaction, head.transaction.last_job
    since = history.log(session, view, after=view.last_built) if view.last_built else []
    writes = tuple(OutsideWrite(txn.id, txn.delete_cause) for txn in since)
    return OutputHistory(dataset, True, job, jobs[job].baseline, writes)


def _plan_input(
    session: Session, transform: Transform, parameter: str, head: Head, last: Baseline | NoBaseline
) -> InputPlan:
    view = head.transaction
    seen = last.seen_by(parameter, view.dataset, transform.inputs) if isinstance(last, Baseline) else None
    before = history.ancestor(session, view, seen.transaction) if seen else None
    continues = seen if before and before.id > view.view_after else None
    taken = continues.through if continues else 0
    through = _limit(session, view, taken, transform.inputs[parameter].transaction_limit)
    delta = None
    if continues:
        written = tuple(file.transaction for file in views.files(session, view, Window(taken, through)))
        delta = Delta(written, views.losses(session, view, continues))
        files = changes.files_change(delta, transform.options)
    else:
        files = changes.new_view(_why_new(session, view, last, seen, before))
    old_schema = before.schema if before else None
    table = changes.table_change(files, old_schema, view.schema, transform.options)
    same_schema = same_columns(old_schema, view.schema)
    is_snapshot = parameter in transform.guards.snapshot_inputs
    return InputPlan(
        parameter,
        head,
        changes.report(files, taken_through=taken, through=through, is_snapshot_input=is_snapshot),
        changes.report(table, taken_through=taken, through=through, is_snapshot_input=is_snapshot),
        SchemaModificationType.UNCHANGED if same_schema else SchemaModificationType.NEW_SCHEMA,
        is_snapshot,
        has_changed=files.type is not ModificationType.UNCHANGED or bool(delta and delta.lost) or not same_schema,
    )


def _limit(session: Session, view: Transaction, taken: int, limit: int | None) -> int:
    """Where a job's share of the view ends.

    A limited job sees a part of the current view, never an older view. A file that is deleted or replaced later in the
    backlog is so never read, just as it would not be by one unlimited job.
    """
    if limit is None:
        return view.id
    upcoming = views.transactions_with_files(session, view, taken, limit + 1)
    return upcoming[limit - 1] if len(upcoming) > limit else view.id


def _why_new(
    session: Session, view: Transaction, last: Baseline | NoBaseline, seen: Seen | None, before: Transaction | None
) -> str:
    if isinstance(last, NoBaseline):
        return last.reason
    if seen is None:
        return "this input is new to the transform"
    if before is None:
        return f"transaction {seen.transaction}, which the last build saw, is no longer in its history"
    return f"transaction {history.view_start(session, view)} is a SNAPSHOT"
