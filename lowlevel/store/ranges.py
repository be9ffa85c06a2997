"""A pinned view, split into read ranges. Every handle reads through one of these."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType, expect
from lowlevel.contract.inputs import InputStatus, Report, Window, as_committed
from lowlevel.contract.replacements import check_tracks_removed_rows
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import schema_to_read
from lowlevel.engines.files import Workers
from lowlevel.engines.sessions import EngineSessions
from lowlevel.store.extents import DataFile
from lowlevel.store.leases import Lease
from lowlevel.store.matching import matching_rows
from lowlevel.store.records import Transaction

if TYPE_CHECKING:
    from lowlevel.engines.arrow.keys import Keys


class Ranges:
    """The files of a view's ranges. Without a `status`, the view is UNCHANGED and wholly PROCESSED."""

    def __init__(
        self,
        lease: Lease,
        sessions: EngineSessions,
        dataset: str,
        view: Transaction | None,
        status: InputStatus | None = None,
    ) -> None:
        self.lease = lease
        self.sessions = sessions
        self.dataset = dataset
        self.view = view
        """None only for an output that was never built."""
        self.as_files = status.as_files if status else as_committed(view.id if view else 0)
        self.as_table = status.as_table if status else self.as_files
        self._schema_type = status.schema_type if status else SchemaModificationType.UNCHANGED
        self._is_tracked = status is None or status.tracks_removed_rows
        self._listings: dict[Window, list[DataFile]] = {}

    def modification_type(self) -> ModificationType:
        """What table handles report."""
        return self.as_table.change.type

    def schema_modification_type(self) -> SchemaModificationType:
        """Whether the columns changed."""
        return self._schema_type

    def schema(self, wanted: Schema | None) -> Schema:
        """The columns that table handles give, with the `wanted` ones added."""
        view = self.view
        return schema_to_read(self.dataset, view.table if view else None, wanted, is_plain=bool(view and view.plain))

    def list_files(self, report: Report, part: ReadRange) -> list[DataFile]:
        """The files of a range, as `report` draws it."""
        self.sessions.check_open()
        window = report.window(expect(ReadRange, part))
        if window not in self._listings:
            with self.lease.reader(one_moment=False) as reader:
                self._listings[window] = reader.files(self.view, window) if self.view else []
        return self._listings[window]

    def table_files(self, part: ReadRange) -> list[DataFile]:
        """The files of a range, for a table handle, which opens them all."""
        return self.list_files(self.as_table, part)

    def matching_rows(self, part: ReadRange, keys: Keys, workers: Workers) -> list[DataFile]:
        """The rows of a range that match the keys."""
        self.sessions.check_open()
        window = self.as_table.window(expect(ReadRange, part))
        with self.lease.reader() as reader:
            files = reader.files_that_may_match(self.view, window, keys) if self.view else []
        return matching_rows(self.lease.storage, files, keys, workers)

    def removed_rows(self) -> list[DataFile]:
        """The rows that the baseline had taken, and that the view no longer holds."""
        self.sessions.check_open()
        check_tracks_removed_rows(self.dataset, is_tracked=self._is_tracked)
        if self.view is None or not self.as_table.removed.rows:
            return []
        with self.lease.reader() as reader:
            return reader.removed_rows(self.view, self.as_table.removed)
