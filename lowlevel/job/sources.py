"""A pinned view behind an input's handles, and the record of what the job read from it."""

from __future__ import annotations

from collections.abc import Sequence

from lowlevel.contract.changes import Report, Window
from lowlevel.contract.enums import ReadRange, SchemaModificationType, expect
from lowlevel.job.workspace import Workspace
from lowlevel.store.catalog import views
from lowlevel.store.reading import check_unswept
from lowlevel.store.records import DataFile, Transaction


class Source:
    def __init__(
        self,
        workspace: Workspace,
        dataset: str,
        view: Transaction | None,
        as_files: Report,
        as_table: Report,
        schema_type: SchemaModificationType,
    ) -> None:
        self.workspace = workspace
        self.dataset = dataset
        self.view = view
        """None only for an output that was never built."""
        self.as_files = as_files
        self.as_table = as_table
        self.schema_type = schema_type
        self.gave_rows = False
        """Whether a table handle has read a range that has rows."""
        self._reads: list[tuple[Report, ReadRange]] = []
        self._opened: set[tuple[Report, ReadRange]] = set()
        self._listings: dict[Window, list[DataFile]] = {}

    def read(self, report: Report, part: ReadRange) -> list[DataFile]:
        """The files of a range, which from now on counts as read."""
        self.workspace.check_open()
        window = report.window(expect(ReadRange, part))
        if window not in self._listings:
            self._listings[window] = self._list(window)
        self._reads.append((report, part))
        return self._listings[window]

    def read_table(self, part: ReadRange) -> list[DataFile]:
        """The files of a range, for a table handle, which opens them all."""
        files = self.read(self.as_table, part)
        self.note_opened(self.as_table, part)
        self.gave_rows |= any(file.rows for file in files)
        return files

    def note_opened(self, report: Report, part: ReadRange) -> None:
        """The rows or bytes of a range were asked for, and not only its paths."""
        self._opened.add((report, part))

    def ranges_read(self) -> tuple[ReadRange, ...]:
        return tuple(dict.fromkeys(part for _, part in self._reads))

    def ranges_opened(self) -> set[ReadRange]:
        return {part for _, part in self._opened}

    def files_read(self) -> list[DataFile]:
        return list({file.id: file for listing in self._listings.values() for file in listing}.values())

    def opened_files(self) -> bool:
        """Whether it gave any rows or bytes."""
        return any(self._listings[report.window(part)] for report, part in self._opened)

    def was_read_whole(self) -> bool:
        """Whether the ranges that were opened leave out no file of the view."""
        if self.view is None or not self._reads:
            return False
        opened = {file.id for report, part in self._opened for file in self._listings[report.window(part)]}
        with self.workspace.lease.database.reading() as session:
            return len(opened) == views.totals(session, self.view, self.as_files.window(ReadRange.ENTIRE_VIEW))[0]

    def has_earlier_files(self) -> bool:
        """Whether PROCESSED is not empty, for the handles that were read."""
        if self.view is None:
            return False
        unread = Window(0, min(report.processed_through for report, _ in self._reads))
        with self.workspace.lease.database.reading() as session:
            return views.has_files(session, self.view, unread)

    def _list(self, window: Window) -> list[DataFile]:
        if self.view is None:
            return []
        with self.workspace.lease.database.reading() as session:
            return check_unswept(self.view, views.files(session, self.view, window))


def partly_read(inputs: Sequence[Source], previous: Sequence[Source]) -> list[str]:
    """The inputs whose earlier rows a job saw neither directly nor through one output's `previous()`.

    Listing paths, say for a log line, stands for reading only in a job that opens nothing.
    """
    opens = any(source.ranges_opened() for source in inputs)

    def seen(source: Source) -> set[ReadRange]:
        opened = source.ranges_opened()
        return opened if opens and (opened or source in previous) else set(source.ranges_read())

    if any(seen(source) - {ReadRange.UNPROCESSED} for source in previous):
        return []
    return [each.dataset for each in inputs if seen(each) == {ReadRange.UNPROCESSED} and each.has_earlier_files()]
