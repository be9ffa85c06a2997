"""What a build remembers, and when the next build may rely on it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import frozen

from lowlevel.contract.changes import OptionSet, tolerates
from lowlevel.contract.enums import Removal


@frozen
class InputPosition:
    """How far a build got in one input."""

    parameter: str
    """The name of the transform's parameter."""
    dataset: str
    """The input's path."""
    branch: str
    """The branch that it was read from."""
    transaction: int
    """The newest transaction of that branch at the time."""
    through: int
    """The build took the files of that view up to this transaction: an earlier one only under a `transaction_limit`."""


@frozen
class Baseline:
    """What a successful job stores with its outputs."""

    semantic_version: int
    code: str
    parameters: str
    inputs: tuple[InputPosition, ...]

    def seen_by(self, parameter: str, dataset: str, current_parameters: Collection[str]) -> InputPosition | None:
        """What this input had seen. It may have been renamed, but swapping two inputs makes both new."""
        same_name = [seen for seen in self.inputs if seen.parameter == parameter]
        renamed = [seen for seen in self.inputs if seen.parameter not in current_parameters]
        return next((seen for seen in same_name or renamed if seen.dataset == dataset), None)


@frozen
class OutsideWrite:
    """A transaction on an output that no build made."""

    transaction: int
    delete: Removal | None


@frozen
class OutputHistory:
    """The facts about an output that decide whether its baseline is usable."""

    dataset: str
    has_commit: bool = False
    last_job: int | None = None
    baseline: Baseline | None = None
    written_since: tuple[OutsideWrite, ...] = ()


@frozen
class NoBaseline:
    """Why every input is NEW_VIEW."""

    reason: str
    intended: bool = False
    """Whether `require_incremental` lets the job run all the same."""


def usable_baseline(
    outputs: Sequence[OutputHistory], semantic_version: int, options: OptionSet, *, snapshot: bool
) -> Baseline | NoBaseline:
    """The baseline that a job can continue from, or why there is none."""
    if not any(output.has_commit for output in outputs):
        return NoBaseline("first build", intended=True)
    if snapshot:
        return NoBaseline("a snapshot was asked for", intended=True)
    baselines = [output.baseline for output in outputs if output.baseline]
    for baseline in baselines:
        if baseline.semantic_version != semantic_version:
            reason = f"semantic_version went from {baseline.semantic_version} to {semantic_version}"
            return NoBaseline(reason, intended=True)
    for output in outputs:
        if output.baseline is None:
            return NoBaseline(f"the output {output.dataset} was never built")
        if output.last_job != outputs[0].last_job:
            return NoBaseline(f"the outputs {outputs[0].dataset} and {output.dataset} come from different builds")
        for write in output.written_since:
            if resets_baseline(write.delete, options):
                return NoBaseline(f"transaction {write.transaction} wrote to {output.dataset} outside a build")
    return baselines[0]


def resets_baseline(delete: Removal | None, options: OptionSet) -> bool:
    """Whether a write to an output from outside a build costs it its baseline. Only a tolerated delete does not."""
    return delete is None or not tolerates(options, delete)


def processed_through(seen: InputPosition, *, is_in_history: bool, view_after: int) -> int:
    """The last transaction of a view whose files a baseline has taken; 0 if a SNAPSHOT or a rollback came since."""
    return seen.through if is_in_history and seen.transaction > view_after else 0
