"""Commits files to a dataset, in one transaction."""

from __future__ import annotations

import contextlib
import io
import logging
import secrets
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

import attrs

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import ArgumentError, ContractError, InvalidValueError, SchemaMismatchError
from lowlevel.contract.schema import Schema
from lowlevel.contract.transactions import check_table_or_files
from lowlevel.contract.widening import merged
from lowlevel.loading import repeats
from lowlevel.loading.files import InputFile, Paths, existing_paths, find_raw_files, find_table_files, saved_stream
from lowlevel.loading.options import PutMode, ReadOptions, check_choice, invalid
from lowlevel.loading.result import PutResult, result_of
from lowlevel.loading.text import FileError
from lowlevel.store.dataset import Dataset
from lowlevel.store.records import Load, Transaction
from lowlevel.store.transactions import OpenTransaction

_log = logging.getLogger(__name__)
_ValueFormats = dict[InputFile, tuple[str, ...]]


class Loader(contextlib.ExitStack):
    """One `put`, for a `with` block. Creating it checks the arguments and finds the files, which needs no store."""

    def __init__(
        self,
        paths: Paths | BinaryIO,
        options: ReadOptions,
        *,
        mode: PutMode,
        key: Sequence[str],
        raw: bool,
        prefix: str | None,
    ) -> None:
        super().__init__()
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
        # A plain file's name is a part of the data, and a prefix asks for another name.
        self._follow_moves = not (raw or prefix)
        self._options = options
        self._notes: dict[str, None] = {}
        files = self._find(paths)
        if prefix:
            files = [attrs.evolve(file, logical_path=f"{prefix.rstrip('/')}/{file.logical_path}") for file in files]
        self.files = files

    def _find(self, paths: Paths | BinaryIO) -> list[InputFile]:
        if isinstance(paths, io.TextIOBase):
            raise ArgumentError("A stream must be a binary one, such as sys.stdin.buffer.")
        if hasattr(paths, "read"):
            folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="lowlevel-")))
            # By key, rows that were once sent and then changed may be sent again. So only the last stream is a repeat.
            stream = cast(BinaryIO, paths)
            return [saved_stream(stream, folder, self._options.format, raw=self._raw, by_content=not self._key)]
        existing = existing_paths(paths)
        return find_raw_files(existing) if self._raw else find_table_files(existing, self._options.format, self._note)

    def commit(self, dataset: Dataset) -> PutResult:
        """Read the files that are new, and commit them to `dataset`."""
        base = dataset.or_fallback()
        before = base.head() if base.exists() else None
        if before and self._type is not TransactionType.SNAPSHOT:
            _check_kind(before, self._raw)
        elif not self.files:
            raise InvalidValueError("There is no file to put.")
        files, options = self.files, repeats.describe(self._options, self._key)
        if before:
            files = repeats.new_files(
                dataset.store, before, files, self._type, options, self._note, follow_moves=self._follow_moves
            )
        try:
            committed = self._load(dataset, before, files, options) if files else None
        except ContractError:
            if not dataset.exists() or dataset.head() == before:
                raise
            return self.commit(dataset)  # Another `put` may have loaded some of these files meanwhile.
        loaded = {file.path for file in files}
        skipped = [file.name for file in self.files if file.path not in loaded]
        return result_of(committed, before.schema if before else None, self._key, list(self._notes), skipped)

    def _load(self, dataset: Dataset, before: Transaction | None, files: list[InputFile], options: str) -> Transaction:
        stamps = {file: (stamp := repeats.Stamp.of(file.path), stamp.text()) for file in files}
        pool, has_ended = ThreadPoolExecutor(1), threading.Event()
        self.callback(pool.shutdown, cancel_futures=True)
        self.callback(has_ended.set)
        contents = {file: pool.submit(repeats.content_of, file.path, has_ended.is_set) for file in files}

        def attempt(*, whole: bool) -> Transaction:
            paths = {file: _unique(file.logical_path) if self._key else file.logical_path for file in files}
            loads = []
            with dataset.transaction(self._type) as txn:
                formats = (
                    _write_bytes(txn, files) if self._raw else self._write_tables(txn, dataset, before, paths, whole)
                )
                for file, (stamp, kept) in stamps.items():
                    content = contents[file].result()
                    if repeats.Stamp.of(file.path) != stamp:
                        raise InvalidValueError(f"{file.name} changed while it was being read. Try again.")
                    source = repeats.source_of(file) if self._follow_moves and not file.is_stream else None
                    read = (content, kept, options, formats.get(file, ()))
                    loads.append(Load(file.logical_path, paths[file], *read, source))
                txn.stage.remember(loads)
            return txn.committed

        with contextlib.suppress(FileError):
            return attempt(whole=False)
        return attempt(whole=True)

    def _write_tables(
        self,
        txn: OpenTransaction,
        dataset: Dataset,
        before: Transaction | None,
        paths: dict[InputFile, str],
        whole: bool,
    ) -> _ValueFormats:
        # These import pyarrow, which `--help`, `--raw` and a put with nothing new do not need.
        from lowlevel.loading.tables import Tables, name_in_mismatch
        from lowlevel.loading.upserts import LaterKeys

        def remembered() -> set[str]:
            with dataset.store.reader() as reader:
                return reader.value_formats(before) if before else set()

        schema, replacing = before.schema if before else None, self._type is TransactionType.SNAPSHOT
        tables = Tables(
            list(paths), schema, self._options, whole=whole, replacing=replacing, remembered=remembered, note=self._note
        )
        if schema and not replacing:
            _widen(txn, schema, tables.schema)
        later = LaterKeys(dataset.path, tables.schema, self._key) if self._key and len(paths) > 1 else None
        for file in reversed(paths) if later else paths:
            rows = tables.rows(file)
            with name_in_mismatch(file):
                txn.write_table(later.left_out(rows) if later else rows, paths[file], replacing=self._key or None)
        for note in tables.column_notes():
            self._note(note)
        return {file: tables.value_formats(file) for file in paths}

    def _note(self, text: str) -> None:
        if text not in self._notes:  # A file is read more than once.
            self._notes[text] = None
            _log.warning("%s", text)


def _write_bytes(txn: OpenTransaction, files: list[InputFile]) -> _ValueFormats:
    for file in files:
        with file.path.open("rb") as stream:
            txn.write_file(file.logical_path, stream)
    return {}


def _widen(txn: OpenTransaction, stored: Schema, needed: Schema) -> None:
    """Change the types that the rows alone would not: they only add columns and fields, and type what had no type."""
    types = dict(needed)
    wider = {name: types[name] for name, kind in stored if merged(kind, types[name]) != types[name]}

    def change(schema: Schema | None) -> Schema:
        return Schema(tuple((name, wider.get(name, kind)) for name, kind in schema or stored))

    if wider:
        txn.stage.change_schema(change, on_this_head=True)


def _unique(path: str) -> str:
    """Today's corrections must not replace yesterday's just because their files have the same name."""
    name = PurePosixPath(path)
    return str(name.with_stem(f"{name.stem}-{secrets.token_hex(6)}"))


def _check_kind(head: Transaction, raw: bool) -> None:
    """The contract's rule, ahead of reading any file and in the words of `put`."""
    try:
        check_table_or_files(head.dataset, is_table=bool(head.table) or not raw, is_plain=head.plain or raw)
    except SchemaMismatchError:
        raise InvalidValueError(
            f"{head.dataset} is a table. Leave out --raw, or start again with --mode snapshot."
            if raw
            else f"{head.dataset} holds plain files. Add --raw, or start a table with --mode snapshot."
        ) from None
