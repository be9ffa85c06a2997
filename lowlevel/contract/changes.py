"""What an input reports: its modification type, and why."""

from __future__ import annotations

from attrs import frozen

from lowlevel.contract.enums import IncrementalOptions, ModificationType, ReadRange, Removal
from lowlevel.contract.names import count
from lowlevel.contract.schema import Schema, same_columns

Options = frozenset[IncrementalOptions]

_TOLERATED_BY = {
    Removal.REPLACED: set(),
    Removal.USER_DELETE: {IncrementalOptions.IGNORE_INCREMENTAL_DELETES, IncrementalOptions.ALLOW_USER_DELETES},
    Removal.RETENTION: {IncrementalOptions.IGNORE_INCREMENTAL_DELETES, IncrementalOptions.ALLOW_RETENTION},
}
_VERBS = {Removal.REPLACED: "replaced", Removal.USER_DELETE: "deleted", Removal.RETENTION: "expired"}


@frozen
class Loss:
    """A file of the baseline that the view no longer holds."""

    path: str
    cause: Removal
    transaction: int


@frozen
class Delta:
    """The net effect on files between a baseline and now."""

    written_in: tuple[int, ...]
    """For each file that was written since and is still there, its transaction."""
    lost: tuple[Loss, ...]


@frozen
class Change:
    """A modification type with its cause, in words."""

    type: ModificationType
    reason: str

    @property
    def only_adds(self) -> bool:
        return self.type in (ModificationType.UNCHANGED, ModificationType.APPENDED)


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


def report(change: Change, *, taken_through: int, through: int, is_snapshot_input: bool) -> Report:
    starts_over = is_snapshot_input or change.type is ModificationType.NEW_VIEW
    return Report(change, 0 if starts_over else taken_through, through)


def tolerates(options: Options, cause: Removal) -> bool:
    return bool(options & _TOLERATED_BY[cause])


def new_view(reason: str) -> Change:
    return Change(ModificationType.NEW_VIEW, reason)


def files_change(delta: Delta, options: Options) -> Change:
    """The type of an input whose baseline lies within its current view."""
    harmful = [loss for loss in delta.lost if not tolerates(options, loss.cause)]
    if harmful:
        first = harmful[0]
        others = f", and {count(len(harmful) - 1, 'more file')} changed" if len(harmful) > 1 else ""
        reason = f"transaction {first.transaction} {_VERBS[first.cause]} {first.path!r}{others}"
        return Change(ModificationType.UPDATED, reason)
    ignored = f"; {count(len(delta.lost), 'delete')} tolerated" if delta.lost else ""
    if not delta.written_in:
        return Change(ModificationType.UNCHANGED, f"no new files{ignored}")
    oldest, newest = min(delta.written_in), max(delta.written_in)
    where = f"transaction {oldest}" if oldest == newest else f"transactions {oldest} to {newest}"
    return Change(ModificationType.APPENDED, f"{count(len(delta.written_in), 'new file')} in {where}{ignored}")


def table_change(files: Change, before: Schema | None, now: Schema | None, options: Options) -> Change:
    """The type that table handles report, which also weighs the schema."""
    if files.type is ModificationType.NEW_VIEW or same_columns(before, now):
        return files
    reason = f"the schema changed ({_schema_difference(before, now)})"
    if IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE in options:
        return Change(files.type, f"{files.reason}; {reason}")
    return new_view(reason)


def _schema_difference(before: Schema | None, now: Schema | None) -> str:
    old, new = dict(before or ()), dict(now or ())
    notes = [f"{name!r} dropped" for name in old if name not in new]
    notes += [f"{name!r} added" for name in new if name not in old]
    notes += [f"{name!r} is now {kind}" for name, kind in new.items() if old.get(name, kind) != kind]
    return ", ".join(notes[:3]) + (", ..." if len(notes) > 3 else "")
