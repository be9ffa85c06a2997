"""`lowlevel rollback`: moves a branch to an earlier transaction."""

from __future__ import annotations

import click

from lowlevel.cli.options import branch_option
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import say


@click.command()
@click.argument("dataset")
@click.argument("transaction", type=int)
@click.option("--together", is_flag=True, help="Also roll back the transform's other outputs to that build.")
@click.option("--dry-run", is_flag=True, help="Only show what would happen.")
@click.option("--force", is_flag=True, help="Also undo builds whose input files are gone, and lose their rows.")
@branch_option
def command(dataset: str, transaction: int, together: bool, dry_run: bool, force: bool, branch: str) -> None:
    """Move a dataset back to an earlier transaction.

    To undo a rollback, run it again with the transaction that the dataset was at. That works until gc has freed
    its files.
    """
    outcome = existing_dataset(dataset, branch).rollback(transaction, together=together, dry_run=dry_run, force=force)
    verb, will = ("Would move", "would") if dry_run else ("Moved", "will")
    for move in outcome.moves:
        if move.before == move.after:
            say(f"{move.after.dataset} is already at transaction {move.after.id}, and stays there.")
        else:
            say(f"{verb} {move.after.dataset} from transaction {move.before.id} to {move.after.id}.")
    for consumer in outcome.new_view_for:
        say(f"{consumer} {will} see {consumer.seen.dataset} as NEW_VIEW.", fg="yellow")
    if outcome.left_behind:
        say(
            f"{', '.join(outcome.left_behind)} {will} stay, so the transform that writes them all {will} see every "
            "input as NEW_VIEW. --together keeps it incremental.",
            fg="yellow",
        )
