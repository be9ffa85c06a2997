"""`lowlevel rollback`: moves a branch to an earlier transaction."""

from __future__ import annotations

import click

from lowlevel.cli.moves_output import show_rollback
from lowlevel.cli.options import branch_option
from lowlevel.cli.project import existing_dataset


@click.command()
@click.argument("dataset")
@click.argument("transaction", type=int)
@click.option("--together", is_flag=True, help="Also roll back the transform's other outputs to that build.")
@click.option("--downstream", is_flag=True, help="Also roll back every dataset that was built from what is undone.")
@click.option("--dry-run", is_flag=True, help="Only show what would happen.")
@click.option("--force", is_flag=True, help="Also undo what no build can make again, and lose those rows.")
@branch_option
def command(
    dataset: str, transaction: int, together: bool, downstream: bool, dry_run: bool, force: bool, branch: str
) -> None:
    """Move a dataset back to an earlier transaction.

    To undo a rollback, run it again with the transaction that the dataset was at. That works until gc has freed
    its files.
    """
    start = existing_dataset(dataset, branch)
    outcome = start.rollback(transaction, together=together, downstream=downstream, dry_run=dry_run, force=force)
    show_rollback(outcome, branch, dry_run=dry_run)
