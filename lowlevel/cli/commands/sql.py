"""`lowlevel sql`: runs a query over the datasets."""

from __future__ import annotations

import click

from lowlevel.cli import process
from lowlevel.cli.csv_output import print_csv
from lowlevel.cli.options import TABLE_ROWS, Count, branch_option, fallback_option, rows_format_option
from lowlevel.cli.project import current_store
from lowlevel.cli.rows_output import show_rows
from lowlevel.exporting import sql_batches


@click.command()
@click.argument("query")
@click.option("--limit", type=Count(0), help=f"Number of rows to show; 0 for all.  [default: {TABLE_ROWS} in a table]")
@branch_option
@fallback_option
@rows_format_option
def command(query: str, limit: int | None, branch: str, fallback: tuple[str, ...], output_format: str) -> None:
    """Run a SQL query over the datasets, on DuckDB.

    A dataset's path goes in double quotes: 'SELECT * FROM "/Clean/orders"'. With - for QUERY, it is read from standard
    input. A query cannot change the store.
    """
    process.do_without("numpy", "pandas")
    from lowlevel.engines.arrow.types import conform, from_arrow, to_arrow

    if query == "-":
        query = click.open_file("-", encoding="utf-8-sig").read()
    if limit is None and output_format == "table":
        limit = TABLE_ROWS
    with sql_batches(current_store(), query, branch=branch, fallback=fallback) as reader:
        schema = from_arrow(reader.schema)
        batches = (conform(batch, to_arrow(schema)) for batch in reader)
        if output_format == "csv":
            print_csv(batches, schema, limit or None)
        elif output_format == "json":
            show_rows(batches, schema, 0, output_format, limit or None)
        else:
            first, total = [], 0
            for batch in batches:
                if not limit or total < limit:
                    first.append(batch)
                total += batch.num_rows
            show_rows(first, schema, total, output_format, limit or None)
