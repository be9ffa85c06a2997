"""`lowlevel put`: commits users' files to a dataset."""

from __future__ import annotations

from typing import Any, get_args

import click

from lowlevel.cli.notices import say_if_output_was_reset
from lowlevel.cli.options import branch_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project, store_to_write
from lowlevel.contract.names import count, printable
from lowlevel.loading.loader import Loader
from lowlevel.loading.options import DateOrder, DecimalMark, FileFormat, PutMode, ReadOptions
from lowlevel.runtime.typos import warn_of_unknown_branches


def _split_names(_context: click.Context, _option: click.Parameter, value: str | None) -> list[str]:
    return [] if value is None else value.split(",")


def _split_types(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write it as COLUMN=TYPE, such as postcode=string.")
    return dict(value.rsplit("=", 1) for value in values)


@click.command()
@click.argument("dataset")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False))
@click.option(
    "--mode",
    type=click.Choice(get_args(PutMode), case_sensitive=False),
    default="append",
    show_default=True,
    help="Add the files, replace the whole dataset, or replace the files with the same names.",
)
@click.option("--key", metavar="COLUMN", multiple=True, help="With --mode update, replace rows by key. Repeatable.")
@click.option("--raw", is_flag=True, help="Store the files as bytes, and not as a table.")
@branch_option
@click.option("--prefix", metavar="FOLDER", help="A folder to put in front of each logical path.")
@click.option("--as", "format", type=click.Choice(get_args(FileFormat)), help="File format, whatever the extension.")
@click.option("--encoding", default="utf-8", show_default=True, help="Encoding of text files.")
@click.option("--separator", metavar="CHAR", help="Field separator, such as ';' or tab.")
@click.option("--quote", metavar="CHAR", default='"', help="Quote character; '' for none.")
@click.option("--escape", metavar="CHAR", help="Escape character for a quote inside a value.")
@click.option("--header-line", metavar="N", type=int, help="Line number of the header, from 1.")
@click.option("--columns", metavar="A,B,C", callback=_split_names, help="Column names, for a file without a header.")
@click.option("--skip-footer", metavar="N", type=int, help="Skip the last N rows.")
@click.option("--decimal", type=click.Choice(get_args(DecimalMark)), help="Decimal mark in CSV files.")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How to read 03/04/2025.")
@click.option("--earliest-year", metavar="YEAR", type=int, help="Earliest year that two digits can mean.")
@click.option("--timezone", metavar="ZONE", help="Time zone of timestamps that have none.")
@click.option("--null", "nulls", metavar="WORD", multiple=True, help="A word that means null. Repeatable.")
@click.option(
    "--type", "types", metavar="COLUMN=TYPE", multiple=True, callback=_split_types, help="A column's type. Repeatable."
)
def command(
    dataset: str,
    files: tuple[str, ...],
    mode: PutMode,
    key: tuple[str, ...],
    raw: bool,
    branch: str,
    prefix: str | None,
    **reading: Any,
) -> None:
    """Commit files or folders to DATASET, in one transaction.

    CSV, JSON Lines and Parquet files become a table. Types are inferred from all rows of the first files, and later
    files are parsed to those types. If a value does not fit or is ambiguous, nothing is committed.
    """
    # The two steps of `lowlevel.loading.put`, taken apart so that refused arguments create no store.
    loader = Loader(files, ReadOptions(**reading), mode=mode, key=key, raw=raw, prefix=prefix)
    store = store_to_write(current_project())
    target = store.dataset(dataset, branch)
    warn_of_unknown_branches(store, branch)
    with Progress(f"reading {count(len(loader.files), 'file')}"):
        result = loader.commit(target)
    for line in result.summary_lines():
        click.echo(printable(line))
    say_if_output_was_reset(store, result.transaction)
