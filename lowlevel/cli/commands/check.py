"""`lowlevel check`: finds missing and damaged data files."""

from __future__ import annotations

import click

from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import say
from lowlevel.contract.names import count


@click.command()
def command() -> None:
    """Check every file's size and checksum against the catalog."""
    store = current_store()
    with Progress("checking"):
        store.check()
    say(f"No damage in {count(len(store.datasets()), 'dataset')}.")
