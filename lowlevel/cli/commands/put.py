"""`lowlevel put`: commits users' files to a dataset."""

from __future__ import annotations

import io
import zoneinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import click

from lowlevel.cli.notices import say_if_output_was_reset, warn_of_unknown_branches
from lowlevel.cli.options import Count, branch_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import printable
from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import InvalidValueError, SchemaMismatchError
from lowlevel.contract.names import count
from lowlevel.contract.schema import Scalar
from lowlevel.loading.options import Options
from lowlevel.loading.sources import Source, raw_sources, table_sources
from lowlevel.store.dataset import Dataset
from lowlevel.store.records import DEFAULT_BRANCH, Transaction
from lowlevel.store.transactions import OpenTransaction

if TYPE_CHECKING:
    import pyarrow as pa

_SHOWN_COLUMNS = 30


def _character(_context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    value = "\t" if value in ("tab", "\\t") else value
    if value is not None and (len(value) > 1 or value in ("\r", "\n") or not (value or option.name == "quote")):
        raise click.BadParameter("it must be one character.")
    return value


def _encoding(_context: click.Context, _option: click.Parameter, value: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), value)
    except LookupError:
        raise click.BadParameter(f"{value!r} is no text encoding. Try windows-1252, utf-16 or cp949.") from None
    return value


def _timezone(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value not in (None, "UTC") and value not in zoneinfo.available_timezones():
        raise click.BadParameter(f"{value!r} is no time zone. Try UTC or Europe/Berlin.")
    return value


def _names(_context: click.Context, _option: click.Parameter, value: str | None) -> tuple[str, ...]:
    names = () if value is None else tuple(name.strip() for name in value.split(","))
    if not all(names):
        raise click.BadParameter("a name is empty.")
    return names


def _types(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write it as COLUMN=TYPE, such as postcode=string.")
    return dict(value.rsplit("=", 1) for value in values)


@click.command()
@click.argument("dataset")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--mode",
    type=click.Choice(["append", "snapshot", "update"], case_sensitive=False),
    default="append",
    show_default=True,
    help="Add the files; let them replace everything; or let each replace the file of its name.",
)
@click.option("--raw", is_flag=True, help="Keep the files as bytes, and not as a table.")
@branch_option
@click.option("--prefix", metavar="FOLDER", help="A folder to put in front of each logical path.")
@click.option("--as", "read_as", type=click.Choice(["csv", "jsonl", "parquet"]), help="The format, whatever the name.")
@click.option("--encoding", default="utf-8", show_default=True, callback=_encoding, help="The encoding of text files.")
@click.option("--separator", metavar="CHAR", callback=_character, help="What parts CSV fields, such as ';' or tab.")
@click.option(
    "--quote", metavar="CHAR", default='"', callback=_character, help="What encloses a value; '' for nothing."
)
@click.option("--escape", metavar="CHAR", callback=_character, help="What comes before a quote inside a value.")
@click.option("--header-line", metavar="N", type=Count(1), help="The line that holds the column names.")
@click.option("--columns", metavar="A,B,C", callback=_names, help="Column names, for a file without a header.")
@click.option("--skip-footer", metavar="N", type=Count(0), help="Leave out this many last rows.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark in CSV files.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 03/04/2025.")
@click.option("--earliest-year", metavar="YEAR", type=click.IntRange(1000, 9900), help="How to read 2-digit years.")
@click.option("--timezone", metavar="ZONE", callback=_timezone, help="The zone of times that name none.")
@click.option("--null", "nulls", metavar="WORD", multiple=True, help="A word for a missing value. Repeatable.")
@click.option("--type", "types", metavar="COLUMN=TYPE", multiple=True, callback=_types, help="A type. Repeatable.")
def command(
    dataset: str, files: tuple[Path, ...], mode: str, raw: bool, branch: str, prefix: str | None, **reading: Any
) -> None:
    """Commit files or folders to DATASET, in one transaction.

    CSV, JSON Lines and Parquet files become a table. Types are found from all rows of the first files, and later files
    are parsed to them. What does not fit or could be read in two ways is refused, and then nothing is committed.
    """
    options, kind = Options(**reading), TransactionType[mode.upper()]
    if raw and options != Options():
        raise click.UsageError("--raw keeps bytes as they are, so it takes no option about reading them.")
    marks = [mark for mark in (options.separator, options.quote, options.escape) if mark]
    if len(set(marks)) < len(marks):
        raise click.UsageError("--separator, --quote and --escape must differ.")
    sources = raw_sources(files) if raw else table_sources(files, options.read_as, _note)
    if prefix:
        sources = [attrs.evolve(each, logical_path=f"{prefix.rstrip('/')}/{each.logical_path}") for each in sources]

    store = current_project().store(create=True)
    target = store.dataset(dataset, branch)
    warn_of_unknown_branches(store, branch)
    # A branch that the dataset lacks starts from master.
    base = next((each for each in (target, store.dataset(dataset)) if each.exists()), None)
    before = base.head() if base else None
    if base and kind is not TransactionType.SNAPSHOT:
        _check_kind(base.head(), raw)
    if base and kind is TransactionType.APPEND:
        _check_names_are_free(base, sources)

    with Progress(f"reading {count(len(sources), 'file')}"), target.transaction(kind) as txn:
        if raw:
            for source in sources:
                with source.file.open("rb") as stream:
                    txn.write_file(source.logical_path, stream)
        else:
            _write_tables(txn, sources, base.schema() if base else None, options)
    for line in _summary(txn.committed, before):
        click.echo(printable(line))
    say_if_output_was_reset(txn.committed)


def _note(text: str) -> None:
    click.echo(printable(text), err=True)


def _check_kind(head: Transaction, raw: bool) -> None:
    if head.plain and not raw:
        raise InvalidValueError(f"{head.dataset} holds plain files. Add --raw, or start a table with --mode snapshot.")
    if head.table and raw:
        raise InvalidValueError(f"{head.dataset} is a table. Leave out --raw, or start again with --mode snapshot.")


def _check_names_are_free(dataset: Dataset, sources: list[Source]) -> None:
    present = set(dataset.files())
    for source in sources:
        if source.logical_path in present:
            raise InvalidValueError(
                f"{dataset.path} already has {source.logical_path!r}, so {source.file} was probably put before. "
                "To replace it, pass --mode update. To add it as well, rename it or pass --prefix FOLDER."
            )


def _write_tables(txn: OpenTransaction, sources: list[Source], schema: pa.Schema | None, options: Options) -> None:
    from lowlevel.loading.tables import read_tables

    replacing = txn.type is TransactionType.SNAPSHOT
    for source, rows in read_tables(sources, schema, options, replacing=replacing, note=_note):
        try:
            txn.write_table(rows, source.logical_path)
        except SchemaMismatchError as error:
            raise SchemaMismatchError(f"{source.file}: {error}") from error


def _summary(done: Transaction, before: Transaction | None) -> list[str]:
    added = count(done.files_added, "file")
    if done.table:
        added = f"{count(done.rows_added, 'row')} in {added}"
    if done.type is TransactionType.UPDATE:
        added += f", replacing {count(done.files_removed, 'file')}" if done.files_removed else ", replacing none"
    branch = "" if done.branch == DEFAULT_BRANCH else f" on {done.branch}"
    lines = [f"{done.dataset}{branch}: {done.type} of {added} (transaction {done.id})"]

    old, new = dict((before and before.schema) or ()), dict(done.schema or ())
    changed = [name for name, kind in new.items() if old.get(name, kind) != kind]
    columns = {
        "new columns" if old else "columns": [f"{name} {kind}" for name, kind in new.items() if name not in old],
        "columns with their first values": [f"{name} {new[name]}" for name in changed if old[name] is Scalar.NULL],
        "retyped columns": [f"{n} from {old[n]} to {new[n]}" for n in changed if old[n] is not Scalar.NULL],
        "dropped columns": [name for name in old if name not in new],
    }
    for label, names in columns.items():
        if names:
            more = f", and {len(names) - _SHOWN_COLUMNS:,} more" if len(names) > _SHOWN_COLUMNS else ""
            lines.append(f"  {label}: {', '.join(names[:_SHOWN_COLUMNS])}{more}")
    return lines
