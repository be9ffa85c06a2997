"""`lowlevel branch`: lists, creates and deletes a dataset's branches."""

from __future__ import annotations

import click

from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import print_table, say
from lowlevel.contract.names import count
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
@click.option("--all", "everywhere", is_flag=True, help="With --delete and no DATASET: delete it from every dataset.")
@click.option("--dry-run", is_flag=True, help="With --all, only show what would be deleted.")
def command(dataset: str, name: str | None, source: str, delete: bool, everywhere: bool, dry_run: bool) -> None:
    """List a dataset's branches, or create the branch NAME.

    For outputs, `build --branch` creates the branch automatically. `branch --delete NAME --all` removes a branch
    everywhere.
    """
    if everywhere and (name is not None or not delete):
        raise click.UsageError("--all takes a branch and no dataset: lowlevel branch --delete NAME --all.")
    if dry_run and not everywhere:
        raise click.UsageError("--dry-run goes with --delete NAME --all.")
    if everywhere:
        _delete_everywhere(dataset, dry_run=dry_run)
        return
    store = current_store()
    start = store.dataset(dataset, source)
    if name is None:
        if delete:
            raise click.UsageError("Name the branch to delete after the dataset, or add --all for every dataset.")
        heads = [[branch, store.dataset(dataset, branch).head().id] for branch in start.branches() or [source]]
        print_table(["branch", "transaction"], heads)
    elif delete:
        start.delete_branch(name)
        say(f"Deleted the branch {name} of {dataset}.")
    else:
        say(f"Started the branch {name} of {dataset} at transaction {start.create_branch(name).head().id}.")


def _delete_everywhere(name: str, *, dry_run: bool) -> None:
    deleted = current_store().delete_branch(name, dry_run=dry_run)
    verb, gone = ("Would delete", "would be gone") if dry_run else ("Deleted", "is gone")
    say(f"{verb} the branch {name} of {count(len(deleted.datasets), 'dataset')}.")
    for dataset in deleted.removed:
        say(f"{dataset} had no other branch, and {gone}.", fg="yellow")
