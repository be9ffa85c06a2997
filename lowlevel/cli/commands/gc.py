"""`lowlevel gc`: deletes the data files that no view needs."""

from __future__ import annotations

from datetime import timedelta

import click

from lowlevel.cli.options import age
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import say
from lowlevel.store.upkeep.garbage import GRACE


@click.command()
@click.option(
    "--older-than",
    type=age,
    default=f"{GRACE.days}d",
    show_default=True,
    help="How long a file must have been out of every branch's view, such as 0, 12h or 30d.",
)
@click.option("--dry-run", is_flag=True, help="Only show what would be freed.")
def command(older_than: timedelta, dry_run: bool) -> None:
    """Delete the data files that no view needs any more. Files in use are always kept."""
    store = current_store()
    with Progress("collecting"):
        freed = store.gc(older_than, dry_run=dry_run)
    say(f"{'Would free' if dry_run else 'Freed'} {freed}.")
