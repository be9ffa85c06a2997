"""`lowlevel promote`: moves master to a branch's heads."""

from __future__ import annotations

import click

from lowlevel.cli.moves_output import show_promotion, show_rollback
from lowlevel.cli.project import current_store
from lowlevel.store.records import DEFAULT_BRANCH


@click.command()
@click.argument("branch")
@click.option("--undo", is_flag=True, help="Take master back to before the branch's last promotion.")
@click.option("--dry-run", is_flag=True, help="Only show what would happen.")
@click.option("--force", is_flag=True, help="Move master even if it loses something.")
def command(branch: str, undo: bool, dry_run: bool, force: bool) -> None:
    """Move master to where a branch stands, in all its datasets at once.

    Nothing is computed again, and the next build is incremental. The branch stays until
    `branch --delete BRANCH --all`.
    """
    store = current_store()
    if undo:
        show_rollback(store.undo_promotion(branch, dry_run=dry_run, force=force), DEFAULT_BRANCH, dry_run=dry_run)
    else:
        show_promotion(store.promote(branch, dry_run=dry_run, force=force), branch, dry_run=dry_run)
