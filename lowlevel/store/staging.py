"""Writes the files of one transaction, ahead of its commit."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, BinaryIO

from attrs import evolve

from lowlevel import engines
from lowlevel.contract import replacements, tables
from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import TransformTypeError
from lowlevel.contract.formats import FORMATS, DatasetFormatSettings, stored_settings
from lowlevel.contract.names import check_path
from lowlevel.contract.schema import Scalar, Schema, Struct
from lowlevel.contract.tables import TableSpec
from lowlevel.contract.transactions import check_table_or_files
from lowlevel.contract.writes import check_path_unused
from lowlevel.engines import partitions
from lowlevel.engines.files import Destination, FileSlice, Scan, Workers, Written, in_parallel
from lowlevel.store.drafts import Draft, Expected
from lowlevel.store.leases import Lease
from lowlevel.store.matching import OpenReader, Replacement, collect_keys, replaced_rows
from lowlevel.store.records import Head, Load, StagedFile
from lowlevel.store.widening import check_values_fit

if TYPE_CHECKING:
    import pyarrow as pa

_EXTENSION = re.compile(r"(\.[A-Za-z0-9]{1,10}){1,2}\Z")


class Stage:
    """The files that one transaction has written so far, and the table that they make."""

    def __init__(self, lease: Lease, dataset: str, branch: str, kind: TransactionType, head: Head | None) -> None:
        base = head.transaction if head and kind is not TransactionType.SNAPSHOT else None
        self._lease = lease
        self._head = head
        self._draft = Draft(dataset, branch, kind)
        self._table = base.table if base else None
        self._earlier = head.transaction.table if head else None
        self._plain = bool(base and base.plain)
        self._files: dict[str, StagedFile] = {}
        self._deleted: dict[str, None] = {}
        self._replacements: list[Replacement] = []

    @property
    def replaces_rows(self) -> bool:
        """Whether the draft depends on the rows of the head that it goes on."""
        return bool(self._replacements)

    def draft(self, expected: Expected | None = None) -> Draft:
        """What to commit, before any rows are replaced. With `expected`, the commit fails if the branch has moved."""
        added, deleted = tuple(self._files.values()), tuple(self._deleted)
        return evolve(
            self._draft, added=added, deleted=deleted, table=self._table, expected=expected or self._draft.expected
        )

    def draft_on(self, head: Head | None, open_reader: OpenReader, expected: Expected | None = None) -> Draft:
        """What to commit on a head, with the rows that it replaces there. The head must be pinned or locked."""
        draft = self.draft(expected)
        if head is None or not self._replacements:
            return draft
        return evolve(draft, replaced=tuple(replaced_rows(self._replacements, open_reader, head.transaction)))

    def write_table(
        self,
        frame: object,
        path: str | None = None,
        settings: DatasetFormatSettings | None = None,
        replacing: object = None,
    ) -> None:
        """Stage rows: as one file at `path`, or as files with names of our own."""
        if replacing is not None:
            replacements.check_may_remove(self._draft.dataset, self._draft.type)
        check_table_or_files(self._draft.dataset, is_table=True, is_plain=self._plain)
        if path is not None:
            self._check_free(path)
        engine = engines.entry_for(frame)
        rows = engine.load().rows_of(frame)
        table = self._table_for(rows.schema, settings)
        keys = None if replacing is None else self._keys(replacing, table.schema)
        layout = table.settings
        if path is not None:
            if engine is engines.SPARK:
                raise TransformTypeError("Spark writes many files, so a Spark frame cannot be given one path.")
            layout = stored_settings({"format": layout.format})
        partitioned = bool(layout.partition_columns)
        lease = self._lease
        destination = Destination(
            lease.storage, table.schema, layout, lease.new_file, lambda: lease.new_folder(partitioned=partitioned)
        )
        written = [file for file in rows.write(destination) if file.rows or path is not None]
        as_written = TableSpec(table.schema, layout)
        blobs = in_parallel(lambda file: lease.storage.seal(file.key, file.rows), written)
        staged = [
            StagedFile(path or self._new_path(layout, blob.key), blob, as_written, file.bounds, path is None)
            for blob, file in zip(blobs, written, strict=True)
        ]
        if keys is not None:
            self._replace(keys, written, as_written, rows.workers(lease.storage))
        for file in staged:
            self.add(file)
        # Writing no rows to a table changes nothing, its schema included.
        if staged or self._table is None:
            self._table = table

    def write_file(self, path: str, data: bytes | BinaryIO) -> None:
        """Store bytes or a stream durably, as a plain file at this logical path."""
        if not isinstance(data, bytes | bytearray | memoryview) and not hasattr(data, "read"):
            raise TransformTypeError(f"Expected bytes or a binary stream for {path!r}, but got {type(data).__name__}.")
        self.check_takes_files()
        self._check_free(path)
        key = self._lease.new_file(extension_of(path))
        with self._lease.storage.create(key) as stream:
            if isinstance(data, bytes | bytearray | memoryview):
                stream.write(data)
            else:
                shutil.copyfileobj(data, stream)
        self.add(StagedFile(path, self._lease.storage.seal(key)))

    def change_schema(self, change: Callable[[Schema | None], Schema], *, on_this_head: bool) -> None:
        """Give the table other columns, before any rows are written. `change` gets those that it has.

        With `on_this_head`, or if stored values had to be checked, the commit fails if the branch has moved.
        """
        table, to_check = self._table, {}
        schema = change(table.schema if table else None)
        if table and self._head:
            with self._lease.reader() as reader:
                has_files = reader.has_files(self._head.transaction)
            self._table = tables.reshape(table, schema, has_files=has_files, values_fit=True)
            to_check = tables.columns_to_check(table, schema)
            for name, kind in to_check.items():
                check_values_fit(self._lease, self._head.transaction, name, kind)
        expected = Expected(self._head) if on_this_head or to_check else None
        self._draft = evolve(self._draft, new_schema=schema, expected=expected)

    def remember(self, loads: Sequence[Load]) -> None:
        """Commit the record of the users' files that this transaction's files came from."""
        self._draft = evolve(self._draft, loads=tuple(loads))

    def delete(self, path: str) -> None:
        """Take a file out of the view."""
        self._deleted[check_path(path)] = None

    def add(self, file: StagedFile) -> None:
        """Include a file that is already stored. Its path must be new to this transaction."""
        self._check_free(file.path)
        if file.table is None:
            self.check_takes_files()
            self._plain = True
        self._files[file.path] = file

    def check_takes_files(self) -> None:
        """Refuse plain files if the view is a table."""
        check_table_or_files(self._draft.dataset, is_table=self._table is not None, is_plain=True)

    def _keys(self, replacing: object, schema: Schema) -> Schema | pa.Table:
        """The key columns, if they were named; or else the keys."""
        if not isinstance(replacing, list | tuple):
            return collect_keys(replacing)
        if not all(isinstance(name, str) for name in replacing):
            raise TransformTypeError(
                f"`replacing` takes a frame of keys or a list of column names, not {replacing!r:.80}."
            )
        unknown = Schema(tuple((name, Scalar.NULL) for name in dict.fromkeys(replacing)))
        return replacements.key_schema(self._draft.dataset, unknown, schema)

    def _replace(self, keys: Schema | pa.Table, written: list[Written], table: TableSpec, workers: Workers) -> None:
        """The keys come from the written files, or are checked against them. A frame may not give its rows twice."""
        from lowlevel.engines.arrow.matching import find_rows, key_values

        storage, dataset, columns = self._lease.storage, self._draft.dataset, table.schema.on_disk()
        slices = [
            FileSlice(file.key, columns, file.rows, table.settings.partition_columns) for file in written if file.rows
        ]
        is_snapshot = self._draft.type is TransactionType.SNAPSHOT
        if isinstance(keys, Struct):
            if is_snapshot:
                return
            replacement = Replacement(
                storage, dataset, key_values(Scan(storage, slices, keys), workers), table.schema, workers
            )
        else:
            replacement = Replacement(storage, dataset, keys, table.schema, workers)
            matching = sum(map(len, find_rows(storage, slices, replacement.keys, workers)))
            replacements.check_rows_match_keys(dataset, written=sum(file.rows for file in written), matching=matching)
        if not is_snapshot:
            self._replacements.append(replacement)

    def _check_free(self, path: str) -> None:
        check_path_unused(self._draft.dataset, check_path(path), self._files)

    def _table_for(self, offered: Schema, settings: DatasetFormatSettings | None) -> TableSpec:
        if self._table is None:
            return tables.new_table(offered, settings, self._earlier)
        tables.check_settings_kept(self._draft.dataset, self._table, settings)
        return tables.extend(self._table, offered)

    def _new_path(self, layout: DatasetFormatSettings, key: str) -> str:
        folders = partitions.logical_folders(layout.partition_columns, key)
        # An earlier release stored any format that it was given, and those that it did not know are Parquet.
        extension = layout.format if layout.format in FORMATS else "parquet"
        return f"{folders}part-{self._lease.new_name()}.{extension}"


def extension_of(path: str) -> str:
    """What a physical name keeps of a logical one, because readers pick a codec by it."""
    match = _EXTENSION.search(path)
    return match[0] if match else ""
