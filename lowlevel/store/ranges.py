"""A pinned view, split into read ranges. Every handle reads through one of these."""

from __future__ import annotations

from lowlevel.contract.enums import ReadRange, SchemaModificationType, expect
from lowlevel.contract.inputs import InputStatus, Report, Window, as_committed
from lowlevel.engines.sessions import EngineSessions
from lowlevel.store.leases import Lease
from lowlevel.store.records import DataFile, Transaction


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
        self.schema_type = status.schema_type if status else SchemaModificationType.UNCHANGED
        self._listings: dict[Window, list[DataFile]] = {}

    def list_files(self, report: Report, part: ReadRange) -> list[DataFile]:
        """The files of a range, as `report` draws it."""
        self.sessions.check_open()
        window = report.window(expect(ReadRange, part))
        if window not in self._listings:
            with self.lease.reader() as reader:
                self._listings[window] = reader.files(self.view, window) if self.view else []
        return self._listings[window]

    def table_files(self, part: ReadRange) -> list[DataFile]:
        """The files of a range, for a table handle, which opens them all."""
        return self.list_files(self.as_table, part)
