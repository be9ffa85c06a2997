"""What a job is told about each input: its types, and where its read ranges lie."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, field, frozen

from lowlevel.contract.baselines import Baseline, InputPosition, NoBaseline
from lowlevel.contract.changes import (
    Change,
    Delta,
    OptionSet,
    files_change,
    new_view,
    rows_change,
    schema_change,
    table_change,
    tolerates,
)
from lowlevel.contract.enums import IncrementalOptions, ModificationType, ReadRange, Removal, SchemaModificationType
from lowlevel.contract.schema import Schema


@frozen
class Window:
    """The files of a view that transactions in `(after, through]` wrote."""

    after: int
    through: int
    plus: frozenset[int] = frozenset()
    """Files that belong to it although they were written earlier."""
    minus: frozenset[int] = frozenset()
    """Files that do not belong to it although they were written within it."""


@frozen
class Removed:
    """What a baseline had taken and the view no longer holds, tolerated deletes left out."""

    since: int = 0
    """The transaction that the baseline saw."""
    lost_files: tuple[int, ...] = ()
    """The files all of whose rows count."""
    trimmed_files: tuple[int, ...] = ()
    """The files of which only the rows count that were replaced since."""
    rows: int = 0
    paths: tuple[str, ...] = ()


@frozen
class Report:
    """All that a handle tells of an input: how it changed, and where its ranges lie."""

    change: Change
    processed_through: int
    through: int
    reopened: frozenset[int] = frozenset()
    """Files from before that boundary that are UNPROCESSED again, as one is that has lost rows."""
    removed: Removed = field(default=Removed(), eq=False)

    def window(self, part: ReadRange) -> Window:
        """One boundary splits the view, so the two halves can neither overlap nor leave a gap."""
        if part is ReadRange.UNPROCESSED:
            return Window(self.processed_through, self.through, plus=self.reopened)
        if part is ReadRange.PROCESSED:
            return Window(0, self.processed_through, minus=self.reopened)
        return Window(0, self.through)


@frozen
class InputFacts:
    """What the store knows about an input, and about what happened to it since a baseline."""

    dataset: str
    branch: str
    head: int
    schema: Schema | None
    through: int
    """The last transaction whose files this job gets: the head, unless a `transaction_limit` holds some back."""
    seen: InputPosition | None = None
    """None if the baseline does not have this input."""
    seen_schema: Schema | None = None
    delta: Delta | None = None
    """None unless the baseline lies within the current view."""
    snapshot: int | None = None
    """The SNAPSHOT that ended the baseline's view, if that view is in the input's history."""
    removed_rows_swept: bool = False
    """Whether `gc` has freed rows that `read_removed()` would give. Only looked up for a transform that can ask."""


@frozen
class InputStatus:
    """What a job is told about one input."""

    parameter: str
    """The name of the transform's parameter."""
    dataset: str
    """The dataset's path."""
    branch: str
    """The branch that it is read from, which may be a fallback."""
    transaction: int
    """The id of that branch's newest transaction."""
    schema_type: SchemaModificationType
    """What `schema_modification_type()` returns."""
    is_snapshot_input: bool
    """Whether it is one of the transform's `snapshot_inputs`."""
    tracks_removed_rows: bool
    """Whether the transform has `TRACK_REMOVED_ROWS`."""
    has_changed: bool
    """Whether any file or the schema differs from the baseline's, tolerated or not."""
    as_files: Report = field(repr=False)
    as_table: Report = field(repr=False)
    """The same as `as_files` for a dataset of plain files."""

    @property
    def type(self) -> ModificationType:
        """What `modification_type()` returns."""
        return self.as_table.change.type

    @property
    def reason(self) -> str:
        """Why it has that type, in words."""
        return self.as_table.change.reason

    @property
    def rows_removed(self) -> int:
        """How many rows `read_removed()` gives."""
        return self.as_table.removed.rows

    @property
    def has_backlog(self) -> bool:
        """Whether a `transaction_limit` holds files back for a later job."""
        return self.as_files.through < self.transaction


def input_status(
    parameter: str, facts: InputFacts, last: Baseline | NoBaseline, options: OptionSet, *, is_snapshot_input: bool
) -> InputStatus:
    """Decide what an input reports."""
    delta = None if facts.removed_rows_swept else facts.delta
    files = files_change(delta, options) if delta else new_view(_why_new_view(facts, last))
    table = table_change(rows_change(delta, options) if delta else files, facts.seen_schema, facts.schema, options)
    schema_type = schema_change(facts.seen_schema, facts.schema)
    taken = facts.seen.through if facts.seen and delta else 0
    has_changed = (
        files.type is not ModificationType.UNCHANGED
        or bool(delta and delta.lost)
        or schema_type is SchemaModificationType.NEW_SCHEMA
    )
    as_files, as_table = (
        split_ranges(change, taken_through=taken, through=facts.through, is_snapshot_input=is_snapshot_input)
        for change in (files, table)
    )
    if delta and facts.seen and as_files.processed_through and (delta.lost or delta.trimmed):
        removed = removed_since(delta, options, facts.seen.transaction, facts.through)
        reopened = frozenset(each.file for each in delta.trimmed).difference(each.file for each in delta.lost)
        as_files = evolve(as_files, reopened=reopened, removed=removed)
        as_table = evolve(as_table, removed=removed) if as_table.processed_through else as_table
    return InputStatus(
        parameter,
        facts.dataset,
        facts.branch,
        facts.head,
        schema_type,
        is_snapshot_input,
        IncrementalOptions.TRACK_REMOVED_ROWS in options,
        has_changed,
        as_files,
        as_table,
    )


def split_ranges(change: Change, *, taken_through: int, through: int, is_snapshot_input: bool) -> Report:
    """PROCESSED ends where the baseline stopped. It is empty for a NEW_VIEW and for a snapshot input."""
    starts_over = is_snapshot_input or change.type is ModificationType.NEW_VIEW
    return Report(change, 0 if starts_over else taken_through, through)


def removed_since(delta: Delta, options: OptionSet, since: int, through: int) -> Removed:
    """What `read_removed()` and `removed_paths()` give a job that sees the view up to the transaction `through`."""
    lost = {each.file: each for each in delta.lost if not tolerates(options, each.cause)}
    trimmed = [each for each in delta.trimmed if each.file not in lost]
    # Behind a transaction_limit, a path's new file is not there yet.
    paths = (each.path for each in lost.values() if each.cause is not Removal.REPLACED or each.transaction > through)
    rows = sum(each.rows for each in lost.values()) + sum(each.rows for each in trimmed)
    return Removed(since, tuple(lost), tuple(each.file for each in trimmed), rows, tuple(paths))


def as_committed(transaction: int) -> Report:
    """The report of a view that has no baseline to differ from, as `previous()` has none: all of it is PROCESSED."""
    return Report(Change(ModificationType.UNCHANGED, "as committed"), transaction, transaction)


def limited_through(head: int, waiting: Sequence[int], limit: int) -> int:
    """The last transaction whose files a job with a `transaction_limit` gets.

    `waiting` are the first unconsumed transactions that still have a file in the view. A limited job so sees a part of
    the current view, never an older view, and does not read a file that the backlog later deletes or replaces.
    """
    return waiting[limit - 1] if len(waiting) > limit else head


def position_after(status: InputStatus) -> InputPosition:
    """What the next baseline stores of an input."""
    return InputPosition(status.parameter, status.dataset, status.branch, status.transaction, status.as_files.through)


def _why_new_view(facts: InputFacts, last: Baseline | NoBaseline) -> str:
    if isinstance(last, NoBaseline):
        return last.reason
    if facts.seen is None:
        return "this input is new to the transform"
    if facts.removed_rows_swept:
        return "gc has freed rows that were removed since the last build"
    if facts.snapshot is None:
        return f"transaction {facts.seen.transaction}, which the last build saw, is no longer in its history"
    return f"transaction {facts.snapshot} is a SNAPSHOT"
