"""`lowlevel drop`: removes a dataset."""

from __future__ import annotations

import shlex

import click

from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import say


@click.command()
@click.argument("dataset")
@click.option("--force", is_flag=True, help="Drop it even though transforms read it.")
@click.option("--dry-run", is_flag=True, help="Only show what would be dropped, and who reads it.")
@click.option("--undo", is_flag=True, help="Bring a dropped dataset back.")
def command(dataset: str, force: bool, dry_run: bool, undo: bool) -> None:
    """Remove a dataset, with all its branches.

    It is refused if a transform reads the dataset. gc frees the files after its grace period, and until then the drop
    can be undone.
    """
    if undo and (force or dry_run):
        raise click.UsageError("--undo takes no other option.")
    target = current_store().dataset(dataset)
    if undo:
        say(f"{dataset} is back on {', '.join(target.undrop())}.")
        return
    dropped = target.drop(force=force, dry_run=dry_run)
    for consumer in dropped.consumers:
        say(f"{consumer} reads {dataset}, and cannot build without it.", fg="yellow")
    for transform in dropped.producers:
        say(f"{transform} writes {dataset}, and its next build makes it again.", fg="yellow")
    say(f"{'Would drop' if dry_run else 'Dropped'} {dataset} on {', '.join(dropped.branches)}.")
    if not dry_run:
        say(f"To undo it before gc frees its files: {shlex.join(['lowlevel', 'drop', dataset, '--undo'])}")
