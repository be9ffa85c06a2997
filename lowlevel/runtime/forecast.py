"""What a build would do now, told without running any transform."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import frozen

from lowlevel.contract.enums import ReadRange
from lowlevel.declare.digest.code import Digests
from lowlevel.declare.pipeline import Pipeline
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.graph import check_inputs_exist, schedule
from lowlevel.runtime.planning import InputPlan, JobPlan, Logic, plan_job
from lowlevel.runtime.request import Request
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.store import Store


@frozen
class RangeSize:
    files: int
    rows: int | None
    """None for plain files."""
    bytes: int


@frozen
class Forecast:
    transform: Transform
    plan: JobPlan | None
    """As the store stands now; None while an input has yet to be built."""
    waits_for: tuple[str, ...]
    """Inputs that an earlier job may write first. The mode is its author's choice, so their types cannot be known."""
    sizes: Mapping[str, Mapping[ReadRange, RangeSize]]
    """By input parameter."""

    @property
    def stale_because(self) -> str | None:
        return self.plan.stale_because if self.plan else "its inputs have yet to be built"

    @property
    def may_run(self) -> bool:
        return bool(self.stale_because or self.waits_for)


def forecast(store: Store, pipeline: Pipeline, request: Request, targets: Sequence[str] = ()) -> list[Forecast]:
    """One entry for each job, in the order of a build, all from one moment of the catalog."""
    steps = schedule(pipeline.transforms, targets)
    check_inputs_exist(store, [step.transform for step in steps], request)
    entries: list[Forecast] = []
    may_change: set[str] = set()
    digests = Digests()
    logics = [Logic.of(step.transform, request, digests) for step in steps]
    with store.database.reading() as session:
        for step, logic in zip(steps, logics, strict=True):
            transform = step.transform
            plan = _plan(session, logic, request if step.is_target else request.only_if_stale())
            sizes = {each.parameter: _sizes(session, each) for each in plan.inputs} if plan else {}
            waits_for = tuple(path for path in transform.input_paths if path in may_change)
            entries.append(Forecast(transform, plan, waits_for, sizes))
            if entries[-1].may_run:
                may_change.update(transform.output_paths)
    return entries


def _plan(session: Session, logic: Logic, request: Request) -> JobPlan | None:
    transform = logic.transform
    inputs = [history.find_head(session, *address) for address in request.addresses(transform.input_paths)]
    outputs = [history.find_head(session, *address) for address in request.addresses(transform.output_paths)]
    return None if None in inputs else plan_job(session, logic, list(filter(None, inputs)), outputs, request)


def _sizes(session: Session, plan: InputPlan) -> dict[ReadRange, RangeSize]:
    view = plan.head.transaction
    totals = {part: views.totals(session, view, plan.as_table.window(part)) for part in ReadRange}
    return {part: RangeSize(files, rows if view.table else None, size) for part, (files, rows, size) in totals.items()}
