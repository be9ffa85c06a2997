"""`lowlevel export`: writes a dataset to a file, a folder or a Delta table."""

from __future__ import annotations

from typing import Any

import click

from lowlevel.cli import process
from lowlevel.cli.options import branch_option, location_options
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import say
from lowlevel.exporting.exporter import FORMATS, export


@click.command()
@click.argument("dataset")
@click.argument("destination")
@click.option("--format", type=click.Choice(FORMATS), help="By default, the extension decides; plain files stay files.")
@click.option("--at", type=int, metavar="TRANSACTION", help="Export the view as it was after this transaction.")
@click.option("--force", is_flag=True, help="Overwrite existing files, or a Delta export of another dataset.")
@click.option("--for-spreadsheet", is_flag=True, help="In a CSV file, keep text that begins like a formula as text.")
@location_options
@branch_option
def command(dataset: str, destination: str, branch: str, **options: Any) -> None:
    """Write a dataset to a file, a folder or a Delta table.

    DESTINATION ends in .parquet, .csv or .jsonl for a table, and is a folder for plain files. With --format delta it
    is a folder or s3://BUCKET/FOLDER, and each run sends only what has changed.
    """
    process.do_without("numpy", "pandas")
    say(str(export(existing_dataset(dataset, branch), destination, **options)))
