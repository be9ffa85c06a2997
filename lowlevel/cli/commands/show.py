"""`lowlevel show`: prints the rows or files of a view or a read range."""

from __future__ import annotations

import sys
from contextlib import ExitStack, redirect_stdout

import click

from lowlevel.cli.csv_output import print_csv, print_files_csv
from lowlevel.cli.options import TABLE_ROWS, Count, branch_option, fallback_option, rows_format_option
from lowlevel.cli.project import current_project, imported
from lowlevel.cli.rows_output import show_files, show_rows
from lowlevel.contract.enums import ReadRange


@click.command()
@click.argument("dataset")
@click.option("--at", type=int, metavar="TRANSACTION", help="Show the view as it was after this transaction.")
@click.option(
    "--range",
    "part",
    type=click.Choice(ReadRange, case_sensitive=False),
    help="Show only this read range, as the transform named by --for would get it now.",
)
@click.option("--for", "reader", metavar="TRANSFORM", help="The transform for --range: its name or an output's path.")
@click.option("--files", "as_files", is_flag=True, help="List a table's logical files instead of its rows.")
@click.option(
    "--limit", type=Count(0), help=f"Number of rows or files to show; 0 for all.  [default: {TABLE_ROWS} in a table]"
)
@branch_option
@fallback_option
@rows_format_option
def command(
    dataset: str,
    at: int | None,
    part: ReadRange | None,
    reader: str | None,
    as_files: bool,
    limit: int | None,
    branch: str,
    fallback: tuple[str, ...],
    output_format: str,
) -> None:
    """Print a dataset's rows, or list its files. --fallback applies only with --for."""
    if (part is None) != (reader is None) or (part and at is not None):
        raise click.UsageError("--range and --for go together, and without --at.")
    if limit is None and output_format == "table":
        limit = TABLE_ROWS
    project = current_project()
    with ExitStack() as stack:
        if reader:
            with redirect_stdout(sys.stderr), imported(project):
                view = stack.enter_context(project.input_view(reader, dataset, branch=branch, fallback=fallback))
        else:
            view = stack.enter_context(project.existing_store().dataset(dataset, branch).view(at))
        part = part or ReadRange.ENTIRE_VIEW
        files, schema = view.files(part), view.transaction.schema
        if as_files or schema is None:
            if output_format == "csv":
                print_files_csv(files, limit or None)
            else:
                show_files(files, output_format, limit or None)
        elif output_format == "csv":
            print_csv(view.as_arrow().batches_for_range(part), schema, limit or None)
        else:
            total = sum(file.rows or 0 for file in files)
            show_rows(view.as_arrow().batches_for_range(part), schema, total, output_format, limit or None)
