"""`lowlevel put`: commits users' files to a dataset."""

from __future__ import annotations

import sys
from typing import Any, get_args

import click

from lowlevel.cli import process
from lowlevel.cli.notices import say_if_output_was_reset
from lowlevel.cli.options import branch_option, pairs_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project, store_to_write
from lowlevel.contract.names import count, printable
from lowlevel.loading.loader import Loader
from lowlevel.loading.options import DateOrder, DecimalMark, FileFormat, PutMode, ReadOptions
from lowlevel.runtime.typos import warn_of_unknown_branches


def _split_names(_context: click.Context, _option: click.Parameter, value: str | None) -> list[str]:
    return [] if value is None else value.split(",")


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
@pairs_option("--type", "types", "COLUMN=TYPE", "A column's type; an existing column is widened to it.")
@pairs_option("--rename", "rename", "OLD=NEW", "The dataset's name for a column of the files.")
@click.option("--fill-missing", is_flag=True, help="Fill the columns that a file lacks with nulls.")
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
    """Commit files or folders to DATASET, in one transaction. A FILE of - is standard input.

    CSV, JSON Lines and Parquet files become a table. Types are inferred from all rows of the first files, and later
    files are parsed to those types. If a value does not fit or is ambiguous, nothing is committed. Files that
    were loaded before are skipped, so a folder can be put again and again.
    """
    if "-" in files and len(files) > 1:
        raise click.UsageError("Standard input cannot be put together with files.")
    # pyarrow would import both, which takes as long as loading tens of megabytes.
    process.do_without("numpy", "pandas")
    paths = sys.stdin.buffer if "-" in files else files
    # The two steps of `lowlevel.loading.put`, taken apart so that refused arguments create no store.
    with Loader(paths, ReadOptions(**reading), mode=mode, key=key, raw=raw, prefix=prefix) as loader:
        store = store_to_write(current_project())
        target = store.dataset(dataset, branch)
        warn_of_unknown_branches(store, branch)
        with Progress(f"reading {count(len(loader.files), 'file')}"):
            result = loader.commit(target)
    for line in result.summary_lines():
        click.echo(printable(line))
    say_if_output_was_reset(store, result.transaction)
