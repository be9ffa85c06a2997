"""When a job runs, and whether it is incremental."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from lowlevel.contract.baselines import Baseline, NoBaseline
from lowlevel.contract.changes import OptionSet
from lowlevel.contract.enums import IncrementalOptions, ModificationType
from lowlevel.contract.errors import ContractError
from lowlevel.contract.inputs import InputStatus


@frozen
class Rebuild:
    """Why a job is not incremental."""

    reason: str
    asked_for: bool = False
    """Whether it is a first build, has a new `semantic_version`, or runs with `snapshot=True`."""


def rebuild_cause(last: Baseline | NoBaseline, inputs: Sequence[InputStatus], options: OptionSet) -> Rebuild | None:
    """None if the job is incremental: its baseline is usable, and its inputs, snapshot inputs aside, only grew.

    A transform that tracks removed rows can also follow an UPDATED input.
    """
    harmless = [ModificationType.UNCHANGED, ModificationType.APPENDED]
    if IncrementalOptions.TRACK_REMOVED_ROWS in options:
        harmless.append(ModificationType.UPDATED)
    if isinstance(last, NoBaseline):
        return Rebuild(last.reason, last.intended)
    for each in inputs:
        if not each.is_snapshot_input and each.type not in harmless:
            return Rebuild(f"{each.dataset} is {each.type}: {each.reason}")
    return None


def require_incremental_error(transform: str, rebuild: Rebuild | None) -> ContractError | None:
    """The error with which `require_incremental` fails a job, if it does."""
    if rebuild is None or rebuild.asked_for:
        return None
    return ContractError(
        f"{transform} has require_incremental, but would not be incremental: {rebuild.reason}. "
        "To rebuild on purpose, raise its semantic_version or build with --snapshot."
    )


def stale_because(
    last: Baseline | NoBaseline, upcoming: Baseline, inputs: Sequence[InputStatus], *, force: bool, always_run: bool
) -> str | None:
    """Why a job must run; None if it is skipped."""
    if isinstance(last, NoBaseline):
        return last.reason
    if changed := [each.dataset for each in inputs if each.has_changed]:
        return f"{', '.join(dict.fromkeys(changed))} changed"
    if reason := logic_change(last, upcoming):
        return reason
    if force:
        return "forced"
    return "it always runs" if always_run else None


def logic_change(last: Baseline | NoBaseline, upcoming: Baseline) -> str | None:
    """What differs, if a job continues from a baseline that other code or other parameters left."""
    if isinstance(last, NoBaseline):
        return None
    if last.code != upcoming.code:
        return "its code changed"
    return "its parameters changed" if last.parameters != upcoming.parameters else None
