"""The Python call for `lowlevel put`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO, Literal

from lowlevel.loading.loader import Loader
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.result import PutResult
from lowlevel.store.dataset import Dataset, check_is_dataset


def put(
    dataset: Dataset,
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | BinaryIO,
    *,
    mode: Literal["append", "snapshot", "update"] = "append",
    key: Sequence[str] = (),
    raw: bool = False,
    prefix: str | None = None,
    format: Literal["csv", "jsonl", "parquet"] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quote: str = '"',
    escape: str | None = None,
    header_line: int | None = None,
    columns: Sequence[str] = (),
    skip_footer: int | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    earliest_year: int | None = None,
    timezone: str | None = None,
    nulls: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
    fill_missing: bool = False,
) -> PutResult:
    """Commit files or folders to a dataset in one transaction, as `lowlevel put` does.

    CSV, JSON Lines and Parquet files become a table. A new column's type is inferred from all of its values, and an
    existing column keeps its type, unless it is an integer that has to widen. Files that were loaded before are
    skipped. Anything else that is skipped or rounded is logged as a warning.

    Messages name options as the command does. Each is the keyword of the same name, so `--header-line` is
    `header_line`, except that `--as` is `format`, `--null` is `nulls` and `--type` is `types`.

    Args:
        dataset: The dataset and branch to commit to. A branch that the dataset lacks starts from master.
        paths: A file or a folder, or several. Folders are searched recursively. Or one binary stream.
        mode: "append" adds the files, and refuses one that has changed. "update" lets each replace the file with its
            logical path. "snapshot" replaces the whole dataset.
        key: With "update", the columns that identify a row. The files' rows then replace the rows with the same key,
            those of earlier files included, and no file is replaced for its name.
        raw: Store the files as bytes, and not as a table. None of the keywords from `format` on can be used with it.
        prefix: A folder to put in front of each logical path.
        format: The format of all the files. By default, each file's extension decides.
        encoding: The encoding of text files.
        separator: The CSV field separator: one character, or "tab". By default it is detected.
        quote: The CSV quote character, or "" if nothing is quoted.
        escape: The CSV escape character. By default, a quote inside a value is doubled.
        header_line: The line with the column names, counted from 1. By default it is detected.
        columns: Column names for a CSV file without a header. With `header_line`, they replace the header's.
        skip_footer: Rows to skip at the end of each CSV file. By default a row of totals is refused; 0 keeps it.
        decimal: The decimal mark in CSV files. By default it is detected.
        date_order: The order of day, month and year in dates such as 03/04/2025. By default it is detected.
        earliest_year: The earliest year that two digits can mean, from 1000 to 9900. 1950 gives 1950 to 2049.
        timezone: The time zone of timestamps that have none, such as "Europe/Berlin".
        nulls: Words that mean null in every column.
        types: Type names by column, such as `{"postcode": "string", "price": "decimal(10,2)"}`. An existing column is
            widened to it. Any other change takes a snapshot.
        rename: The dataset's names for columns that the files call otherwise, such as `{"Qty": "quantity"}`.
        fill_missing: Fill the columns that a file lacks with nulls.

    Returns:
        The committed transaction if there was anything new, the changes to the dataset's columns, and the warnings.

    Raises:
        InvalidValueError: An argument is wrong, a path does not exist, or a file is malformed, is ambiguous or has a
            value that does not fit its column. Nothing was committed.
        SchemaMismatchError: A file's columns do not fit the table. Nothing was committed.
        ConflictError: Someone else committed a conflicting change first. Nothing was committed.
    """
    check_is_dataset(dataset)
    options = ReadOptions(
        format=format,
        encoding=encoding,
        separator=separator,
        quote=quote,
        escape=escape,
        header_line=header_line,
        columns=columns,
        skip_footer=skip_footer,
        decimal=decimal,
        date_order=date_order,
        earliest_year=earliest_year,
        timezone=timezone,
        nulls=nulls,
        types=types,
        rename=rename,
        fill_missing=fill_missing,
    )
    with Loader(paths, options, mode=mode, key=key, raw=raw, prefix=prefix) as loader:
        return loader.commit(dataset)
