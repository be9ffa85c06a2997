"""`lowlevel schema`: shows a table's columns, and changes them."""

from __future__ import annotations

import contextlib
import sys

import click

from lowlevel.cli.notices import say_if_output_was_reset
from lowlevel.cli.options import branch_option, format_option, pairs_option
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import print_records, warn
from lowlevel.loading.schemas import change_schema


@click.command()
@click.argument("dataset")
@pairs_option(
    "--type", "types", "COLUMN=TYPE", "Widen a column, such as from int64 to double, decimal(12,2) or string."
)
@pairs_option("--add", "add", "COLUMN=TYPE", "Add a column, which is null in the stored rows.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="Drop a column. Repeatable.")
@branch_option
@format_option
def command(
    dataset: str, types: dict[str, str], add: dict[str, str], drop: tuple[str, ...], branch: str, output_format: str
) -> None:
    """Show the columns of DATASET, or change them in one transaction.

    No file is rewritten, and a change that would alter a stored value is refused. A COLUMN such as device.cores is a
    field of a struct. `rollback` undoes a change.
    """
    target = existing_dataset(dataset, branch)
    done = change_schema(target, types=types, add=add, drop=drop)
    columns = (done or target.head()).schema or ()
    print_records([{"column": name, "type": str(kind)} for name, kind in columns], output_format)
    if done:
        warn(f"Changed the columns of {dataset} in transaction {done.id}.")
        with contextlib.redirect_stdout(sys.stderr):
            say_if_output_was_reset(target.store, done)
