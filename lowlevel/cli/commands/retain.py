"""`lowlevel retain`: applies retention to a dataset."""

from __future__ import annotations

from datetime import timedelta

import click

from lowlevel.cli.notices import say_if_output_was_reset
from lowlevel.cli.options import Count, age, branch_option
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import say


@click.command()
@click.argument("dataset")
@click.option("--transactions", type=Count(0), metavar="N", help="Keep the files of the last N writes.")
@click.option("--newer-than", type=age, help="Keep the files that are newer than this, such as 12h or 30d.")
@click.option("--ignore", multiple=True, metavar="CONSUMER", help="Ignore this consuming transform. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
@branch_option
def command(
    dataset: str,
    transactions: int | None,
    newer_than: timedelta | None,
    ignore: tuple[str, ...],
    dry_run: bool,
    branch: str,
) -> None:
    """Delete a dataset's older files, except those that a consumer has not processed.

    It is refused if a consumer does not tolerate retention, since that consumer's output would shrink too.
    """
    if (transactions is None) == (newer_than is None):
        raise click.UsageError("Give either --transactions or --newer-than.")
    target = existing_dataset(dataset, branch)
    outcome = target.retain(transactions=transactions, newer_than=newer_than, ignore=ignore, dry_run=dry_run)
    say(f"{dataset}: {outcome}")
    say_if_output_was_reset(target.store, outcome.transaction)
    for path in outcome.deleted if dry_run else ():
        say(f"  {path}")
