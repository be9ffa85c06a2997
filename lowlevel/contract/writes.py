"""The writes that are refused, because they would lose rows or leave outputs out of step."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from lowlevel.contract.enums import TransactionType, WriteMode
from lowlevel.contract.errors import ContractError


@frozen
class OutputUse:
    """What a finished job did with one output."""

    dataset: str
    mode: WriteMode | None
    """None if the output was left untouched."""
    mode_left_out: bool
    idle_writers: int


def check_one_mode(dataset: str, earlier: WriteMode | None, mode: WriteMode) -> None:
    if earlier not in (None, mode):
        raise ContractError(
            f"{dataset} was written with both {earlier} and {mode}. A build commits one transaction on an output: "
            "pick one mode, and pass it to every write."
        )


def written_twice(dataset: str, path: str) -> ContractError:
    return ContractError(f"The path {path!r} of {dataset} was written twice. Give each file a path of its own.")


def check_writers_used(output: OutputUse) -> None:
    if output.idle_writers:
        raise ContractError(
            f"A writer for {output.dataset} was made but never told to write. "
            "End the line with .write(WriteMode.UPDATE) or .write(WriteMode.SNAPSHOT)."
        )


def check_mode_stated(output: OutputUse, partly_read: Sequence[str]) -> None:
    """`partly_read` names the inputs whose earlier rows the job saw neither directly nor through `previous()`."""
    if output.mode_left_out and partly_read:
        raise ContractError(
            f"{output.dataset} was written with no mode, which means SNAPSHOT, but the job read only the UNPROCESSED "
            f"part of {partly_read[0]}, so all earlier rows would be lost. Pass WriteMode.UPDATE to add to the output, "
            "or WriteMode.SNAPSHOT if you mean to replace it."
        )


def left_behind(dataset: str, why_not_incremental: str) -> ContractError:
    return ContractError(
        f"The job is not incremental ({why_not_incremental}) and wrote other outputs, but left {dataset} untouched, "
        "so that it would keep rows from older inputs. Write it too: with WriteMode.SNAPSHOT to replace it, or "
        "with WriteMode.UPDATE and no rows to keep it."
    )


def transaction_type(mode: WriteMode | None, *, strict_append: bool) -> TransactionType:
    if mode is WriteMode.SNAPSHOT:
        return TransactionType.SNAPSHOT
    return TransactionType.APPEND if strict_append else TransactionType.UPDATE
