"""Which branch a consumer will read, and the upkeep that is refused because it would cost a consumer rows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from lowlevel.contract.changes import OptionSet, RemovedFile, tolerates
from lowlevel.contract.enums import Removal
from lowlevel.contract.errors import ContractError
from lowlevel.contract.names import count


def branch_read(wanted: Sequence[str], existing: Collection[str]) -> str | None:
    """The branch of a dataset that a build reads: its own, or else the first fallback that is there."""
    return next((branch for branch in wanted if branch in existing), None)


def tolerates_deletes(options: OptionSet) -> bool:
    """Whether these options tolerate any kind of delete."""
    return any(tolerates(options, cause) for cause in Removal)


def keeps_deleted_results(
    options: OptionSet, removed: Iterable[RemovedFile], *, kept_before: bool, replaced_since: bool
) -> bool:
    """Whether an output holds results of input files whose deletion was tolerated, and so could not be made again.

    `removed` are the input files that went since its last job, and `kept_before` is what that job recorded.
    """
    if replaced_since:
        return False
    return kept_before or (tolerates_deletes(options) and any(tolerates(options, file.cause) for file in removed))


def retention_may_delete(written_in: int, processed_through: Iterable[int]) -> bool:
    """Whether every consumer has processed the files of this transaction."""
    return all(written_in <= through for through in processed_through)


def check_retention_tolerated(dataset: str, deleted: int, consumers: Iterable[tuple[str, OptionSet | None]]) -> None:
    """Refuse to delete files for a consumer that would then shrink its output. None stands for unknown options."""
    harmed = [name for name, options in consumers if not (options and tolerates(options, Removal.RETENTION))]
    if deleted and harmed:
        raise ContractError(
            f"Retention would delete {count(deleted, 'file')} of {dataset}, but the last build of {', '.join(harmed)} "
            "is not known to tolerate that, so the next would shrink its output to what is left. Nothing was deleted. "
            "Give the transform IncrementalOptions.ALLOW_RETENTION and build it once, "
            "or name it in `ignore` (--ignore) if its output should shrink."
        )


def check_rollback_loses_nothing(
    output: str, source: str, gone: Sequence[RemovedFile], options: OptionSet | None, *, keeps_deleted: bool
) -> None:
    """Refuse to undo builds whose input files are `gone`, if their results were meant to outlive them.

    A user's delete counts only once a build has tolerated it. Before that, it is how a bad batch is taken back.
    """
    causes = {Removal.RETENTION, Removal.USER_DELETE} if keeps_deleted else {Removal.RETENTION}
    lost = [loss for loss in gone if loss.cause in causes and (options is None or tolerates(options, loss.cause))]
    if lost:
        raise ContractError(
            f"This rollback would take from {output} the results of {count(len(lost), 'file')} that {source} no "
            f"longer has, such as {lost[0].path!r}. The next build could not compute them again. "
            f"Roll {source} back first, or pass force=True (--force) to let them go."
        )
