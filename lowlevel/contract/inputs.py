"""What a job is told about each input: its types, and where its read ranges lie."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import field, frozen

from lowlevel.contract.baselines import Baseline, InputPosition, NoBaseline
from lowlevel.contract.changes import Change, Delta, OptionSet, files_change, new_view, schema_change, table_change
from lowlevel.contract.enums import ModificationType, ReadRange, SchemaModificationType
from lowlevel.contract.schema import Schema


@frozen
class Window:
    """The files of a view that transactions in `(after, through]` wrote."""

    after: int
    through: int


@frozen
class Report:
    """All that a handle tells of an input: how it changed, and where its ranges lie."""

    change: Change
    processed_through: int
    through: int

    def window(self, part: ReadRange) -> Window:
        """One boundary splits the view, so the two halves can neither overlap nor leave a gap."""
        return Window(
            after=self.processed_through if part is ReadRange.UNPROCESSED else 0,
            through=self.processed_through if part is ReadRange.PROCESSED else self.through,
        )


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
    def has_backlog(self) -> bool:
        """Whether a `transaction_limit` holds files back for a later job."""
        return self.as_files.through < self.transaction


def input_status(
    parameter: str, facts: InputFacts, last: Baseline | NoBaseline, options: OptionSet, *, is_snapshot_input: bool
) -> InputStatus:
    """Decide what an input reports."""
    files = files_change(facts.delta, options) if facts.delta else new_view(_why_new_view(facts, last))
    table = table_change(files, facts.seen_schema, facts.schema, options)
    schema_type = schema_change(facts.seen_schema, facts.schema)
    taken = facts.seen.through if facts.seen and facts.delta else 0
    has_changed = (
        files.type is not ModificationType.UNCHANGED
        or bool(facts.delta and facts.delta.lost)
        or schema_type is SchemaModificationType.NEW_SCHEMA
    )
    as_files, as_table = (
        split_ranges(change, taken_through=taken, through=facts.through, is_snapshot_input=is_snapshot_input)
        for change in (files, table)
    )
    return InputStatus(
        parameter,
        facts.dataset,
        facts.branch,
        facts.head,
        schema_type,
        is_snapshot_input,
        has_changed,
        as_files,
        as_table,
    )


def split_ranges(change: Change, *, taken_through: int, through: int, is_snapshot_input: bool) -> Report:
    """PROCESSED ends where the baseline stopped. It is empty for a NEW_VIEW and for a snapshot input."""
    starts_over = is_snapshot_input or change.type is ModificationType.NEW_VIEW
    return Report(change, 0 if starts_over else taken_through, through)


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
    if facts.snapshot is None:
        return f"transaction {facts.seen.transaction}, which the last build saw, is no longer in its history"
    return f"transaction {facts.snapshot} is a SNAPSHOT"
