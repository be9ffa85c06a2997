"""Keeps a Delta table equal to a dataset. The rows are written here, and deltalake commits them to the table's log."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import deltalake
from deltalake import CommitProperties, DeltaTable, TableFeatures
from deltalake.exceptions import CommitFailedError, DeltaError
from deltalake.transaction import AddAction, RemoveAction, create_table_with_add_actions

from lowlevel.contract.errors import ConflictError, InvalidValueError, LowLevelError, StoreError
from lowlevel.contract.names import count
from lowlevel.contract.schema import Scalar, Schema, parts_of
from lowlevel.engines.arrow.types import to_arrow
from lowlevel.engines.files import Scan, on_cores
from lowlevel.exporting import delta_layout
from lowlevel.exporting.delta_files import write_data_file
from lowlevel.exporting.result import Exported
from lowlevel.store import reading
from lowlevel.store.dataset import Dataset
from lowlevel.store.records import Transaction
from lowlevel.store.storage import Storage

_APPLICATION = "lowlevel"
_ZONELESS_FEATURE = "timestampNtz"


def export_delta(dataset: Dataset, storage: Storage, at: int | None, *, force: bool) -> Exported:
    """Send what differs between a view and the table in `storage`, and commit it at once."""
    with dataset.store.reader() as reader:
        reader.head(dataset.path, dataset.branch)
        source = f"{_APPLICATION}:{reader.store_id()}:{dataset.branch}:{dataset.path}"
    # The table first. An export that commits a newer view after this moment then makes this one fail, not undo it.
    table = _Table(storage, source, force=force)
    with dataset.store.lease() as lease:
        view = lease.pin(dataset.path, dataset.branch, at)
        if view.schema is None:
            raise InvalidValueError(f"{dataset.path} is not a table, so it cannot be exported to Delta.")
        # Few readers know Delta's type for a column that has only ever been null.
        schema = Schema(tuple((name, Scalar.STRING if kind is Scalar.NULL else kind) for name, kind in view.schema))
        with lease.reader() as reader:
            times = {txn.id: txn.committed_at.isoformat() for txn in reader.log(view)}
            pieces = delta_layout.pieces_of(reader.files(view), schema, times)
        stale, runs = delta_layout.plan(pieces, table.files if table.can_keep_files(schema) else ())
        scans = {
            delta_layout.name_for(run): reading.scan(lease.storage, (piece.file for piece in run), schema)
            for run in runs
        }
        added = _write(storage, scans)
    version = table.commit(view, schema, added, stale)
    foreign = [name for name in table.files if not delta_layout.NAME.fullmatch(name)]
    note = f"Another program had written {count(len(foreign), 'file')} to {storage}, which the table no longer holds."
    rows = sum(piece.file.rows or 0 for run in runs for piece in run)
    return Exported(view, str(storage), len(added), rows, version, (note,) if foreign else ())


def _write(storage: Storage, scans: dict[str, Scan]) -> list[AddAction]:
    try:
        added = on_cores(lambda name: write_data_file(storage, name, scans[name]), list(scans))
        storage.seal_names(f"./{name}" for name in scans)
    except BaseException:
        with suppress(StoreError):
            for name in scans:
                storage.delete(name)
        raise
    return added


class _Table:
    """A Delta table as it was when the export began, or the place for one.

    Each commit sets two application versions to one number: lowlevel's, which marks the table as an export, and the
    source's, which so equals the first only for the source that wrote last.
    """

    def __init__(self, storage: Storage, source: str, *, force: bool) -> None:
        self._storage = storage
        self._source = source
        self._table: DeltaTable | None = None
        self._is_own = False
        self.files: list[str] = []
        with self._explained():
            if DeltaTable.is_deltatable(self._uri, self._options()):
                self._table = DeltaTable(self._uri, storage_options=self._options())
                self._check(self._table, force=force)
                self.files = list(self._table.get_add_actions().column("path").to_pylist())
            elif not all(map(_is_leftover, _names_in(storage))):
                raise InvalidValueError(f"{storage} holds other files. Export a Delta table to a new or empty folder.")

    def _check(self, table: DeltaTable, *, force: bool) -> None:
        last = table.transaction_version(_APPLICATION)
        if last is None:
            raise InvalidValueError(f"lowlevel did not make the Delta table at {self._storage}. Choose another folder.")
        self._is_own = table.transaction_version(self._source) == last
        if not self._is_own and not force:
            raise InvalidValueError(
                f"The Delta table at {self._storage} is an export of another dataset, branch or store. "
                "To replace its rows, pass --force."
            )
        # With deletion vectors or column mapping, a file's name would no longer tell what readers get from it.
        protocol = table.protocol()
        features = set(protocol.reader_features or ()) - {_ZONELESS_FEATURE}
        if features or protocol.min_reader_version == 2 or table.metadata().partition_columns:
            raise InvalidValueError(
                f"Another program has partitioned the Delta table at {self._storage}, or turned on a feature such as "
                "deletion vectors. Export to a new folder."
            )

    def can_keep_files(self, schema: Schema) -> bool:
        """Whether these columns are the table's, with at most some more at the end."""
        present = self._table.schema().fields if self._table else None
        return self._is_own and present is not None and _delta_schema(schema).fields[: len(present)] == present

    def commit(self, view: Transaction, schema: Schema, added: list[AddAction], stale: Sequence[str]) -> int:
        """Change the table's rows in one commit, unless nothing differs, and return its version."""
        columns, table = _delta_schema(schema), self._table
        with self._explained():
            if table is None:
                options, properties = self._options(), self._properties(view, 0)
                create_table_with_add_actions(
                    self._uri, columns, added, storage_options=options, commit_properties=properties
                )
                return 0
            keeps_files, new_columns = self.can_keep_files(schema), columns.fields[len(table.schema().fields) :]
            if keeps_files and not (added or stale or new_columns):
                return table.version()
            if self._storage.bucket:  # Its keys may have run out while the files were sent.
                table = DeltaTable(self._uri, version=table.version(), storage_options=self._options())
            first_try = CommitProperties(max_commit_retries=0)
            # deltalake would commit such a column without the feature, and no reader could then open the table.
            if Scalar.ZONELESS in parts_of(schema) and not table.protocol().reader_features:
                feature = TableFeatures.TimestampWithoutTimezone
                table.alter.add_feature(feature, allow_protocol_versions_increase=True, commit_properties=first_try)
            if keeps_files and new_columns:
                table.alter.add_columns(new_columns, commit_properties=first_try)
            now, version = time.time_ns() // 10**6, table.version() + 1
            actions: list[AddAction | RemoveAction] = [*added, *(RemoveAction(name, True, now) for name in stale)]
            mode = "append" if keeps_files else "overwrite"
            table.create_write_transaction(actions, mode, columns, commit_properties=self._properties(view, version))
            return version

    def _properties(self, view: Transaction, version: int) -> CommitProperties:
        # A retry would put this commit on top of another, whose files it has not seen.
        return CommitProperties(
            custom_metadata={"userMetadata": f"{view.dataset} at transaction {view.id}"},
            max_commit_retries=0,
            app_transactions=[deltalake.Transaction(name, version) for name in (_APPLICATION, self._source)],
        )

    @property
    def _uri(self) -> str:
        return str(self._storage)

    def _options(self) -> dict[str, str] | None:
        return self._storage.bucket.for_deltalake() if self._storage.bucket else None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except LowLevelError:
            raise
        except (DeltaError, OSError) as error:
            if isinstance(error, CommitFailedError) or "already exists" in str(error):
                message = f"The Delta table at {self._storage} was changed during the export ({error}). Run it again."
                raise ConflictError(message) from error
            raise StoreError(f"Cannot export to the Delta table at {self._storage}: {error}") from error


def _delta_schema(schema: Schema) -> deltalake.Schema:
    return deltalake.Schema.from_arrow(to_arrow(schema))


def _names_in(storage: Storage) -> list[str]:
    with suppress(FileNotFoundError):
        return [
            path.removeprefix(storage.root).strip("/") for path in storage.filesystem.ls(storage.root, detail=False)
        ]
    return []


def _is_leftover(name: str) -> bool:
    """Whether it is hidden, or what a first export leaves when it is killed."""
    return bool(delta_layout.NAME.fullmatch(name)) or name == "_delta_log" or name.startswith(".")
