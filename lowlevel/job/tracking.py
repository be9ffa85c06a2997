"""The record of what a job read from an input, which the rules on writes depend on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.inputs import InputStatus, Report, Window
from lowlevel.contract.writes import InputUse
from lowlevel.engines.files import Workers
from lowlevel.job.workspace import Workspace
from lowlevel.store.extents import DataFile
from lowlevel.store.ranges import Ranges
from lowlevel.store.records import Transaction

if TYPE_CHECKING:
    from lowlevel.engines.arrow.keys import Keys


class TrackedRanges(Ranges):
    """The ranges of an input or of `previous()`. It notes which were listed and which were opened."""

    def __init__(
        self, workspace: Workspace, dataset: str, view: Transaction | None, status: InputStatus | None = None
    ) -> None:
        super().__init__(workspace.lease, workspace, dataset, view, status)
        self.workspace = workspace
        self.gave_rows = False
        """Whether a table handle has read a range that has rows."""
        self.read_removed = False
        self._matched: list[tuple[ReadRange, list[DataFile]]] = []
        self._listed: list[tuple[Report, ReadRange]] = []
        self._opened: set[tuple[Report, ReadRange]] = set()

    def list_files(self, report: Report, part: ReadRange) -> list[DataFile]:
        """The files of a range, which from now on counts as listed."""
        files = super().list_files(report, part)
        self._listed.append((report, part))
        return files

    def table_files(self, part: ReadRange) -> list[DataFile]:
        """The files of a range, which from now on counts as opened."""
        files = super().table_files(part)
        self.note_opened(self.as_table, part)
        self.gave_rows |= any(file.rows for file in files)
        return files

    def matching_rows(self, part: ReadRange, keys: Keys, workers: Workers) -> list[DataFile]:
        """The rows of a range that match. That is no reading of the range, so it excuses no write from a rule."""
        files = super().matching_rows(part, keys, workers)
        self._matched.append((part, files))
        self.gave_rows |= bool(files)
        return files

    def removed_rows(self) -> list[DataFile]:
        """The removed rows, which from now on count as read."""
        files = super().removed_rows()
        self.read_removed = True
        return files

    def note_opened(self, report: Report, part: ReadRange) -> None:
        """The rows or bytes of a range were asked for, and not only its paths."""
        self._opened.add((report, part))

    def ranges_read(self) -> tuple[ReadRange, ...]:
        """The ranges that were asked for, whole or by keys."""
        return tuple(dict.fromkeys([*(part for _, part in self._listed), *(part for part, _ in self._matched)]))

    def files_read(self) -> list[DataFile]:
        """The files of those ranges, with the rows that were asked for."""
        found = {file.id: file for listing in self._listings.values() for file in listing}
        for file in (file for _, files in self._matched for file in files):
            found[file.id] = file.only(file.row_set | found[file.id].row_set) if file.id in found else file
        return list(found.values())

    def opened_files(self) -> bool:
        """Whether it gave any rows or bytes."""
        return any(self._listings[report.window(part)] for report, part in self._opened)

    def was_read_whole(self) -> bool:
        """Whether the ranges that were opened leave out no file of the view."""
        if self.view is None or not self._listed:
            return False
        opened = {file.id for report, part in self._opened for file in self._listings[report.window(part)]}
        with self.lease.reader() as reader:
            return len(opened) == reader.size(self.view, self.as_files.window(ReadRange.ENTIRE_VIEW)).files

    def use(self) -> InputUse:
        """What the job did with it. Reading only matching rows of UNPROCESSED is no better than reading all of them."""
        partly = {part for part, _ in self._matched} & {ReadRange.UNPROCESSED}
        listed = frozenset({*(part for _, part in self._listed), *partly})
        opened = frozenset({*(part for _, part in self._opened), *partly})
        return InputUse(self.dataset, listed, opened, bool(listed) and self._has_earlier_files())

    def _has_earlier_files(self) -> bool:
        if self.view is None:
            return False
        through = min((report.processed_through for report, _ in self._listed), default=self.as_table.processed_through)
        with self.lease.reader() as reader:
            return reader.has_files(self.view, Window(0, through))
