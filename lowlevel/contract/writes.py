"""The writes that are refused, because they would lose rows, double them or leave outputs out of step."""

from __future__ import annotations

from collections.abc import Container, Sequence

from attrs import frozen

from lowlevel.contract.enums import ReadRange, TransactionType, WriteMode
from lowlevel.contract.errors import ContractError
from lowlevel.contract.jobs import Rebuild


@frozen
class OutputUse:
    """What a finished job did with one output."""

    dataset: str
    mode: WriteMode | None
    """None if the output was left untouched."""
    mode_left_out: bool = False
    idle_writers: int = 0
    read_previous: bool = False
    """Whether the job read any rows or bytes of `previous()`."""
    merged_previous: bool = False
    """Whether it read rows of `previous()` as a table, and did not pass `in_rebuild=True`."""

    @property
    def starts_over(self) -> bool:
        """Whether nothing of the output's earlier content can be in it after this job."""
        return self.mode is WriteMode.SNAPSHOT and not self.read_previous


@frozen
class InputUse:
    """What a finished job did with one input, or with an output's `previous()`."""

    dataset: str
    listed: frozenset[ReadRange] = frozenset()
    """The ranges that it asked for, if only to list their paths."""
    opened: frozenset[ReadRange] = frozenset()
    """The ranges whose rows or bytes it asked for."""
    has_earlier_files: bool = False
    """Whether PROCESSED is not empty."""


def write_mode(stated: WriteMode | None) -> WriteMode:
    """The mode of a write. As in Java, none means SNAPSHOT."""
    return WriteMode.SNAPSHOT if stated is None else stated


def is_abort(outputs: Sequence[OutputUse]) -> bool:
    """Whether a job commits nothing, as it wrote to no output."""
    return all(output.mode is None for output in outputs)


def check_one_mode(dataset: str, earlier: WriteMode | None, mode: WriteMode) -> None:
    """Refuse a second mode on one output."""
    if earlier not in (None, mode):
        raise ContractError(
            f"{dataset} was written with both {earlier} and {mode}. A build commits one transaction on an output: "
            "pick one mode, and pass it to every write."
        )


def check_path_unused(dataset: str, path: str, written: Container[str]) -> None:
    """Refuse a path that this transaction has already written."""
    if path in written:
        raise written_twice(dataset, path)


def written_twice(dataset: str, path: str) -> ContractError:
    """The refusal of a second file at one path."""
    return ContractError(f"The path {path!r} of {dataset} was written twice. Give each file a path of its own.")


def check_writers_used(output: OutputUse) -> None:
    """Refuse a writer that never wrote."""
    if output.idle_writers:
        raise ContractError(
            f"A writer for {output.dataset} was made but never told to write. "
            "End the line with .write(WriteMode.UPDATE) or .write(WriteMode.SNAPSHOT)."
        )


def check_mode_stated(output: OutputUse, inputs: Sequence[InputUse], previous: Sequence[InputUse]) -> None:
    """Refuse a write with no mode if the job saw an input's earlier rows neither there nor in this `previous()`.

    Listing paths, say for a log line, counts as reading only in a job that opens nothing.
    """
    opens = any(each.opened for each in inputs)
    only_new = {ReadRange.UNPROCESSED}
    if not output.mode_left_out or any((each.opened if opens else each.listed) - only_new for each in previous):
        return
    partly_read = [
        each.dataset for each in inputs if (each.opened or each.listed) == only_new and each.has_earlier_files
    ]
    if partly_read:
        raise ContractError(
            f"{output.dataset} was written with no mode, which means SNAPSHOT, but the job read only the UNPROCESSED "
            f"part of {partly_read[0]}, so all earlier rows would be lost. Pass WriteMode.UPDATE to add to the output, "
            "or WriteMode.SNAPSHOT if you mean to replace it."
        )


def check_not_left_behind(output: OutputUse, rebuild: Rebuild, *, has_files: bool) -> None:
    """Refuse a rebuild that wrote other outputs, but not this one."""
    if output.mode is None and has_files:
        raise ContractError(
            f"The job is not incremental ({rebuild.reason}) and wrote other outputs, but left {output.dataset} "
            "untouched, so that it would keep rows from older inputs. Write it too: with WriteMode.SNAPSHOT to "
            "replace it, or with WriteMode.UPDATE and no rows to keep it."
        )


def check_previous_not_merged(output: OutputUse, rebuild: Rebuild, read_whole: Sequence[bool]) -> None:
    """Refuse a rebuild that merges all its input with the output's earlier rows.

    `read_whole` tells, for each input outside `snapshot_inputs`, whether the job read its whole view.
    """
    if output.mode is WriteMode.SNAPSHOT and output.merged_previous and read_whole and all(read_whole):
        raise ContractError(
            f"The job is not incremental ({rebuild.reason}) and read its inputs whole, but it also read the earlier "
            f"rows of {output.dataset} and wrote a SNAPSHOT. That would count old rows twice, or subtract them all: "
            "previous() is not empty in a rebuild. Read it only if context.is_incremental, "
            "or write previous(in_rebuild=True) if the rebuild needs those rows."
        )


def check_kept_results_stay(output: OutputUse, rebuild: Rebuild, *, keeps_deleted: bool) -> None:
    """Refuse an unplanned SNAPSHOT over an output that holds results of input files whose deletion was tolerated."""
    if keeps_deleted and output.starts_over and not rebuild.asked_for:
        raise ContractError(
            f"The job is not incremental ({rebuild.reason}) and wrote a SNAPSHOT over {output.dataset}, which holds "
            "the results of input files that have since been deleted. Those could not be computed again. "
            "To keep them, keep the job incremental: USE_SCHEMA_MODIFICATION_TYPE does that over a new column. "
            "To let them go, build with --snapshot or raise semantic_version."
        )


def check_backlog_moves(transform: str, waiting: Sequence[str]) -> None:
    """Refuse an abort if a `transaction_limit` holds back files of the `waiting` inputs."""
    if waiting:
        raise ContractError(
            f"{transform} aborted or wrote nothing, while later transactions of {waiting[0]} wait behind its "
            "transaction_limit. Every build would be offered the same files again. To move past them, "
            "write an empty frame, or ask the output for its file system."
        )


def transaction_type(mode: WriteMode | None, *, strict_append: bool) -> TransactionType:
    """What a job commits on an output that it wrote in this mode."""
    if mode is WriteMode.SNAPSHOT:
        return TransactionType.SNAPSHOT
    return TransactionType.APPEND if strict_append else TransactionType.UPDATE
