"""Commits files to a dataset, in one transaction."""

from __future__ import annotations

import logging
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

import attrs

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import ArgumentError, ContractError, InvalidValueError, SchemaMismatchError
from lowlevel.contract.transactions import check_table_or_files, removed_paths
from lowlevel.loading.files import InputFile, Paths, existing_paths, find_raw_files, find_table_files
from lowlevel.loading.options import (
    PutMode,
    ReadOptions,
    check_choice,
    invalid,
)
from lowlevel.loading.result import PutResult, result_of
from lowlevel.store.dataset import Dataset
from lowlevel.store.records import Transaction
from lowlevel.store.transactions import OpenTransaction

if TYPE_CHECKING:
    import pyarrow as pa

_log = logging.getLogger(__name__)


def put(
    dataset: Dataset,
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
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
) -> PutResult:
    """Commit files or folders to a dataset in one transaction, as `lowlevel put` does.

    CSV, JSON Lines and Parquet files become a table. A new column's type is inferred from all of its values, and an
    existing column keeps its type. Anything skipped or rounded is logged as a warning.

    Messages name options as the command does. Each is the keyword of the same name, so `--header-line` is
    `header_line`, except that `--as` is `format`, `--null` is `nulls` and `--type` is `types`.

    Args:
        dataset: The dataset and branch to commit to. A branch that the dataset lacks starts from master.
        paths: A file or a folder, or several. Folders are searched recursively.
        mode: "append" adds the files, and refuses one whose logical path exists. "update" lets each replace the file
            with its logical path. "snapshot" replaces the whole dataset.
        key: With "update", the columns that identify a row. The files' rows then replace the rows with the same key,
            and no file is replaced for its name.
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
        types: Type names by column, such as `{"postcode": "string", "price": "decimal(10,2)"}`. Only a snapshot can
            change the type of an existing column.

    Returns:
        The committed transaction, the changes to the dataset's columns, and the warnings.

    Raises:
        InvalidValueError: An argument is wrong, a path does not exist, or a file is malformed, is ambiguous or has a
            value that does not fit its column. Nothing was committed.
        SchemaMismatchError: A file's columns do not fit the table. Nothing was committed.
        ConflictError: Someone else committed a conflicting change first. Nothing was committed.
    """
    if not isinstance(dataset, Dataset):
        raise ArgumentError(f"{dataset!r} is not a Dataset. Get one with store.dataset(path).")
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
    )
    return Loader(paths, options, mode=mode, key=key, raw=raw, prefix=prefix).commit(dataset)


class Loader:
    """One `put`, in two steps. Creating it checks the arguments and finds the files, which needs no store."""

    def __init__(
        self, paths: Paths, options: ReadOptions, *, mode: PutMode, key: Sequence[str], raw: bool, prefix: str | None
    ) -> None:
        check_choice("--mode", mode, PutMode)
        if raw and options != ReadOptions():
            raise ArgumentError("--raw stores bytes unchanged, so it takes no option for reading them.")
        if prefix is not None and not isinstance(prefix, str):
            raise invalid("--prefix", f"{prefix!r} is not a string.")
        if not isinstance(key, list | tuple) or not all(isinstance(name, str) for name in key):
            raise invalid("--key", f"{key!r} is not a list of column names.")
        if key and (raw or mode != "update"):
            raise ArgumentError("--key replaces a table's rows, so it needs --mode update, and does not go with --raw.")
        self._key = list(key)
        self._type = TransactionType[mode.upper()]
        self._raw = raw
        self._options = options
        self._notes: list[str] = []
        existing = existing_paths(paths)
        files = find_raw_files(existing) if raw else find_table_files(existing, options.format, self._note)
        if prefix:
            files = [attrs.evolve(file, logical_path=f"{prefix.rstrip('/')}/{file.logical_path}") for file in files]
        self.files = files

    def commit(self, dataset: Dataset) -> PutResult:
        """Read the files and commit them to `dataset`."""
        base = dataset.or_fallback()
        before = base.head() if base.exists() else None
        if before and self._type is not TransactionType.SNAPSHOT:
            _check_kind(before, self._raw)
        if before and self._type is TransactionType.APPEND:
            _check_paths_are_free(base, self.files)
        with dataset.transaction(self._type) as txn:
            if self._raw:
                self._write_bytes(txn)
            else:
                self._write_tables(txn, base.schema() if before else None)
        return result_of(txn.committed, before.schema if before else None, self._key, self._notes)

    def _write_bytes(self, txn: OpenTransaction) -> None:
        for file in self.files:
            with file.path.open("rb") as stream:
                txn.write_file(file.logical_path, stream)

    def _write_tables(self, txn: OpenTransaction, schema: pa.Schema | None) -> None:
        from lowlevel.loading.tables import read_tables  # Imports pyarrow, which `--help` and `--raw` do not need.

        replacing = self._type is TransactionType.SNAPSHOT
        for file, rows in read_tables(self.files, schema, self._options, replacing=replacing, note=self._note):
            try:
                path = _unique(file.logical_path) if self._key else file.logical_path
                txn.write_table(rows, path, replacing=self._key or None)
            except SchemaMismatchError as error:
                raise SchemaMismatchError(f"{file.path}: {error}") from error

    def _note(self, text: str) -> None:
        self._notes.append(text)
        _log.warning("%s", text)


def _unique(path: str) -> str:
    """Today's corrections must not replace yesterday's just because their files have the same name."""
    name = PurePosixPath(path)
    return str(name.with_stem(f"{name.stem}-{secrets.token_hex(6)}"))


# These two put the contract's rules ahead of reading any file, and in the words of `put`.


def _check_kind(head: Transaction, raw: bool) -> None:
    try:
        check_table_or_files(head.dataset, is_table=bool(head.table) or not raw, is_plain=head.plain or raw)
    except SchemaMismatchError:
        raise InvalidValueError(
            f"{head.dataset} is a table. Leave out --raw, or start again with --mode snapshot."
            if raw
            else f"{head.dataset} holds plain files. Add --raw, or start a table with --mode snapshot."
        ) from None


def _check_paths_are_free(dataset: Dataset, files: list[InputFile]) -> None:
    present = set(dataset.files())
    for file in files:
        try:
            removed_paths(dataset.path, TransactionType.APPEND, present, added=[file.logical_path], deleted=())
        except ContractError:
            raise InvalidValueError(
                f"{dataset.path} already has {file.logical_path!r}, so {file.path} was probably put before. "
                "To replace it, pass --mode update. To add it as well, rename it or pass --prefix FOLDER."
            ) from None
