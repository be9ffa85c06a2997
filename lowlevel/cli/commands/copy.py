"""`lowlevel copy`: backs up, moves or restores a store."""

from __future__ import annotations

import click

from lowlevel.cli.options import location_options
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import say
from lowlevel.store.store import Store


@click.command()
@click.argument("location")
@click.option("--catalog", metavar="URL", help="The PostgreSQL catalog of the store at LOCATION. By default, SQLite.")
@location_options
@click.option("--restore", is_flag=True, help="Copy the other way: from LOCATION to the project's store.")
def command(location: str, catalog: str | None, options: dict[str, str], restore: bool) -> None:
    """Move or back up the store, with its history.

    LOCATION is a folder, s3://BUCKET/FOLDER or another fsspec URL. Run it again to resume, or to bring the copy up to
    date. A destination that has history of its own is never overwritten.
    """
    project = current_project()
    source = Store.open(location, catalog, options=options) if restore else project.existing_store()
    with source, Progress("copying") as progress:

        def report(activity: str) -> None:
            progress.activity = activity

        if restore:
            config = project.config
            copied = source.copy_to(config.store_location, config.catalog, options=config.options, progress=report)
        else:
            copied = source.copy_to(location, catalog, options=options, progress=report)
    say(f"Copied {copied}.")
