"""`lowlevel rm`: deletes logical files from a dataset."""

from __future__ import annotations

import click

from lowlevel.cli.notices import say_if_output_was_reset
from lowlevel.cli.options import branch_option
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import say
from lowlevel.contract.names import count


@click.command()
@click.argument("dataset")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@branch_option
def command(dataset: str, paths: tuple[str, ...], branch: str) -> None:
    """Delete files from a dataset, in one DELETE transaction.

    A PATH is a logical path, as `show --files` lists them. `rollback` undoes the delete.
    """
    target = existing_dataset(dataset, branch)
    done = target.delete_files(*paths)
    say(f"Deleted {count(done.files_removed, 'file')} from {dataset} in transaction {done.id}.")
    say_if_output_was_reset(target.store, done)
