"""The ranges of an output as it would be after the commit."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from lowlevel.contract.changes import schema_change
from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType, TransactionType, expect
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import schema_to_read
from lowlevel.engines.bounds import UNKNOWN
from lowlevel.engines.files import Workers
from lowlevel.job.tracking import TrackedRanges
from lowlevel.store.drafts import Draft
from lowlevel.store.extents import DataFile, Extent
from lowlevel.store.matching import matching_rows
from lowlevel.store.ranges import Ranges
from lowlevel.store.records import StagedFile

if TYPE_CHECKING:
    from lowlevel.engines.arrow.keys import Keys


class StagedRanges(Ranges):
    """PROCESSED is the committed rows that would stay, and UNPROCESSED the job's own. Each read sees all writes so far.

    Until the first write it is `previous()`, so the rules on reading that cannot be bypassed here.
    """

    def __init__(
        self, previous: TrackedRanges, draft: Callable[[], Draft | None], has_sink: Callable[[], bool]
    ) -> None:
        super().__init__(previous.lease, previous.sessions, previous.dataset, previous.view)
        self._previous = previous
        self._draft = draft
        self._has_sink = has_sink

    def modification_type(self) -> ModificationType:
        """What the commit would do to the rows."""
        draft = self._draft()
        if draft is None:
            return ModificationType.UNCHANGED
        if self.view is None or draft.type is TransactionType.SNAPSHOT:
            return ModificationType.NEW_VIEW
        if draft.replaced:
            return ModificationType.UPDATED
        return ModificationType.APPENDED if draft.added else ModificationType.UNCHANGED

    def schema_modification_type(self) -> SchemaModificationType:
        """Whether the commit would change the columns."""
        draft, before = self._draft(), self.view.schema if self.view else None
        return schema_change(before, draft.table.schema if draft and draft.table else before)

    def schema(self, wanted: Schema | None) -> Schema:
        """The columns that the table would have."""
        if (draft := self._draft()) is None:
            return super().schema(wanted)
        return schema_to_read(self.dataset, draft.table, wanted, is_plain=self._has_sink() and not draft.table)

    def table_files(self, part: ReadRange) -> list[DataFile]:
        """The files of a range."""
        if (draft := self._draft()) is None:
            return self._previous.table_files(part)
        kept = _less_replaced(super().table_files(part), draft) if self._has_committed(draft, part) else []
        return kept + ([] if part is ReadRange.PROCESSED else _as_data_files(draft.added))

    def matching_rows(self, part: ReadRange, keys: Keys, workers: Workers) -> list[DataFile]:
        """The rows of a range that match the keys."""
        if (draft := self._draft()) is None:
            return self._previous.matching_rows(part, keys, workers)
        committed = super().matching_rows(part, keys, workers) if self._has_committed(draft, part) else []
        written = [] if part is ReadRange.PROCESSED else [file for file in draft.added if _may_match(file, keys)]
        found = matching_rows(self.lease.storage, _as_data_files(written), keys, workers)
        return _less_replaced(committed, draft) + found

    def removed_rows(self) -> list[DataFile]:
        """The committed rows that `replacing` would take out."""
        draft = self._draft()
        if draft is None or self.view is None or not draft.replaced:
            return []
        gone = {each.file: each.rows for each in draft.replaced}
        with self.lease.reader() as reader:
            return [file.only(gone[file.id]) for file in reader.files_among(self.view, list(gone))]

    def _has_committed(self, draft: Draft, part: ReadRange) -> bool:
        return expect(ReadRange, part) is not ReadRange.UNPROCESSED and draft.type is not TransactionType.SNAPSHOT


def _less_replaced(files: Iterable[DataFile], draft: Draft) -> list[DataFile]:
    gone = {each.file: each.rows for each in draft.replaced}
    left = (file.only(file.row_set - gone[file.id]) if file.id in gone else file for file in files)
    return [file for file in left if file.rows]


def _as_data_files(staged: Iterable[StagedFile]) -> list[DataFile]:
    """They have no id yet, so they get ones that no committed file has."""
    return [
        DataFile(-number, 0, file.path, file.table, blob.rows, blob.size, (Extent(blob.key, blob.rows),))
        for number, (file, blob) in enumerate(((file, file.blob) for file in staged), start=1)
    ]


def _may_match(file: StagedFile, keys: Keys) -> bool:
    known = file.bounds.columns if file.bounds else {}
    return keys.count > 0 and all(keys.may_match(name, known.get(name) or UNKNOWN) for name in keys.schema.names)
