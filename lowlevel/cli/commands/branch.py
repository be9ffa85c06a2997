"""`lowlevel branch`: lists, creates and deletes a dataset's branches."""

from __future__ import annotations

import click

from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import print_table, say
from lowlevel.store.records import DEFAULT_BRANCH


@click.command()
@click.argument("dataset")
@click.argument("name", required=False)
@click.option(
    "--from",
    "source",
    default=DEFAULT_BRANCH,
    show_default=True,
    metavar="BRANCH",
    help="The branch to create it from.",
)
@click.option("--delete", is_flag=True, help="Delete the branch. gc frees the files that only it had.")
def command(dataset: str, name: str | None, source: str, delete: bool) -> None:
    """List a dataset's branches, or create the branch NAME.

    For outputs, `build --branch` creates the branch automatically.
    """
    store = current_store()
    start = store.dataset(dataset, source)
    if name is None:
        if delete:
            raise click.UsageError("Name the branch to delete.")
        heads = [[branch, store.dataset(dataset, branch).head().id] for branch in start.branches() or [source]]
        print_table(["branch", "transaction"], heads)
    elif delete:
        start.delete_branch(name)
        say(f"Deleted the branch {name} of {dataset}.")
    else:
        say(f"Started the branch {name} of {dataset} at transaction {start.create_branch(name).head().id}.")
