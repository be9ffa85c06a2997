"""What a promotion or a downstream rollback may undo, and when each is refused."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from lowlevel.contract.baselines import Baseline, InputPosition
from lowlevel.contract.changes import FileRemoval, OptionSet, tolerates
from lowlevel.contract.errors import ContractError
from lowlevel.contract.names import count


@frozen
class Write:
    """A transaction, with what made it."""

    transaction: int
    baseline: Baseline | None = None
    """Its job's, if a build made it."""
    always_run: bool = False
    by_retention: bool = False


@frozen
class InputProgress:
    """How far the branch's last build of a dataset got in one input, next to master."""

    dataset: str
    is_on_master: bool = True
    """Whether what it read will be in master's history of that input."""
    is_caught_up: bool = True
    """Whether it has processed all that master's last build had."""
    missed: tuple[str, ...] = ()
    """Deleted files whose results only master's builds have."""


@frozen
class PromotionFacts:
    """What decides whether master may move to the branch's head in one dataset."""

    only_on_master: tuple[Write, ...] = ()
    """The transactions that master would leave."""
    revived: tuple[int, ...] = ()
    """Transactions of the branch's view that were made elsewhere, and that master has had and undone."""
    shared: Baseline | None = None
    """That of the last build that both have."""
    baseline: Baseline | None = None
    """That of the branch's last build."""
    view_start: int = 0
    """The first transaction of the branch's view."""
    inputs: tuple[InputProgress, ...] = ()
    left_behind: tuple[str, ...] = ()
    """Other outputs of the branch's last build, which master would have from another build."""
    stranded: tuple[str, ...] = ()
    """Datasets that stay on master, and were built from the transactions that it would leave."""


def why_not_repeatable(writes: Iterable[Write]) -> str | None:
    """Why undoing these would lose something. Retention can run again, and so can a build that read only the store."""
    for write in writes:
        if write.baseline is None and not write.by_retention:
            return f"transaction {write.transaction} was not made by a build"
        if write.baseline and (write.always_run or not write.baseline.inputs):
            return f"transaction {write.transaction} was built from data outside the store"
    return None


def check_undo_loses_nothing(undone: Mapping[str, Sequence[Write]]) -> None:
    """Refuse to take datasets back, besides the one that was named, over writes that no build would make again."""
    reasons = {dataset: why for dataset, writes in undone.items() if (why := why_not_repeatable(writes))}
    if reasons:
        raise ContractError(
            f"This would undo writes that the next build cannot make again. Nothing was moved.\n{_listed(reasons)}\n"
            "To let them go, pass force=True (--force)."
        )


def is_promoted(head: int, shared_with_master: int) -> bool:
    """Whether master moves to a branch's head. It does not if it already has that transaction."""
    return head != shared_with_master


def missed_files(
    removals: Iterable[FileRemoval], options: OptionSet, master: Sequence[InputPosition], own: Sequence[InputPosition]
) -> tuple[str, ...]:
    """The files whose deletion is tolerated, and that one of master's builds took but none of the branch's `own`."""

    def took(builds: Sequence[InputPosition], file: FileRemoval) -> bool:
        return any(file.written_in <= seen.through and seen.transaction < file.transaction for seen in builds)

    tolerated = (file for file in removals if tolerates(options, file.cause))
    return tuple(file.path for file in tolerated if took(master, file) and not took(own, file))


def why_not_promoted(facts: PromotionFacts) -> str | None:
    """What master would lose in a dataset, or why its next build could not go on from the branch's baseline."""
    if why := why_not_repeatable(facts.only_on_master):
        return f"master's {why}"
    if facts.revived:
        return f"master has rolled back transaction {facts.revived[0]}, which the branch still has"
    builds = {write.transaction: write.baseline for write in facts.only_on_master if write.baseline}
    if builds and facts.baseline is None:
        return "master has built it, and the branch has not"
    for each in facts.inputs:
        if not each.is_on_master:
            return f"it was built from a version of {each.dataset} that master would not have"
        if not each.is_caught_up:
            return f"master has processed more of {each.dataset}. Build the branch again"
        if each.missed:
            files = f"{count(len(each.missed), 'deleted file')} of {each.dataset}"
            return f"only master has the results of {files}, such as {each.missed[0]!r}"
    if facts.shared and facts.baseline:
        known = (_logic(facts.shared), _logic(facts.baseline))
        edited = [txn for txn, baseline in builds.items() if _logic(baseline) not in known]
        if edited and min(edited) > facts.view_start:
            return "master has since been built with other code or parameters. Build the branch with --snapshot"
    if facts.left_behind:
        return f"{facts.left_behind[0]}, which the same transform writes, would come from another build"
    if facts.stranded:
        return (
            f"{', '.join(facts.stranded)} would lose the baseline from master's version. Build that on the branch too"
        )
    return None


def check_promotion(branch: str, facts: Mapping[str, PromotionFacts]) -> None:
    """Refuse the whole promotion if any dataset stands in its way, and name them all."""
    reasons = {dataset: why for dataset, each in facts.items() if (why := why_not_promoted(each))}
    if reasons:
        raise ContractError(
            f"The branch {branch!r} cannot be promoted. Nothing was moved.\n{_listed(reasons)}\n"
            "To replace master's versions all the same, pass force=True (--force)."
        )


def _logic(baseline: Baseline) -> tuple[int, str, str]:
    return baseline.semantic_version, baseline.code, baseline.parameters


def _listed(reasons: Mapping[str, str]) -> str:
    return "\n".join(f"  {dataset}: {why}." for dataset, why in sorted(reasons.items()))
