from __future__ import annotations

import sys
from contextlib import redirect_stdout

import click

from lowlevel.cli.notices import warn_of_unknown_branches
from lowlevel.cli.options import Count, branch_option, fallback_option, format_option
from lowlevel.cli.project import Project, current_project
from lowlevel.cli.rows_output import show_files, show_rows
from lowlevel.contract.changes import Window
from lowlevel.contract.enums import ReadRange
from lowlevel.contract.errors import NotFoundError
from lowlevel.declare.digest.code import Digests
from lowlevel.runtime.graph import schedule
from lowlevel.runtime.planning import Logic, pin_job, plan_job
from lowlevel.runtime.request import Request
from lowlevel.store.catalog import views
from lowlevel.store.leases import Lease
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import Transaction

_TABLE_ROWS = 50


@click.command()
@click.argument("dataset")
@click.option("--at", type=int, metavar="TRANSACTION", help="The view as it was after this transaction.")
@click.option(
    "--range",
    "part",
    type=click.Choice(ReadRange, case_sensitive=False),
    help="Only this range, as the transform of --for would get it now.",
)
@click.option("--for", "reader", metavar="TRANSFORM", help="A transform's name, or the path of one of its outputs.")
@click.option("--files", "as_files", is_flag=True, help="A table's logical files, and not its rows.")
@click.option("--limit", type=Count(0), help=f"How many to show; 0 for all.  [default: {_TABLE_ROWS}; all as JSON]")
@branch_option
@fallback_option
@format_option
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
    """Print a dataset's rows, or list its files."""
    if (part is None) != (reader is None) or (part and at is not None):
        raise click.UsageError("--range and --for go together, and without --at.")
    if limit is None and output_format == "table":
        limit = _TABLE_ROWS
    project = current_project()
    store = project.store()
    with store.lease() as lease:
        if part and reader:
            warn_of_unknown_branches(store, branch, *fallback)
            view, window = _range(
                lease, project, project.request(branch=branch, fallback=fallback), dataset, reader, part
            )
        else:
            view, window = lease.pin(dataset, branch, at), None
        with lease.database.reading() as session:
            files = check_unswept(view, views.files(session, view, window))
        if as_files or view.schema is None:
            show_files(files, output_format, limit or None)
        else:
            show_rows(lease.storage, files, view.schema, output_format, limit or None)


def _range(
    lease: Lease, project: Project, request: Request, dataset: str, reader: str, part: ReadRange
) -> tuple[Transaction, Window]:
    with redirect_stdout(sys.stderr):
        named = [step.transform for step in schedule(project.pipeline().transforms, [reader]) if step.is_target]
    readers = [transform for transform in named if dataset in transform.input_paths]
    if not readers:
        raise NotFoundError(f"{reader} does not read {dataset}. It reads: {', '.join(named[0].input_paths)}.")
    if len(readers) > 1:
        raise click.UsageError(f"Several transforms are called {reader}. Give --for the path of an output.")
    inputs, outputs = pin_job(lease, readers[0], request)
    with lease.database.reading() as session:
        plan = plan_job(session, Logic.of(readers[0], request, Digests()), inputs, outputs, request)
    chosen = next(each for each in plan.inputs if each.dataset == dataset)
    return chosen.head.transaction, chosen.as_table.window(part)
