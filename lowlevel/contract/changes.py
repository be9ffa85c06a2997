"""How an input changed since the baseline: its modification type, and why."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from attrs import field, frozen

from lowlevel.contract.enums import IncrementalOptions, ModificationType, Removal, SchemaModificationType
from lowlevel.contract.names import count
from lowlevel.contract.schema import Schema, same_columns

OptionSet = frozenset[IncrementalOptions]

_TOLERATED_BY = {
    Removal.REPLACED: set(),
    Removal.EMPTIED: set(),
    Removal.USER_DELETE: {IncrementalOptions.IGNORE_INCREMENTAL_DELETES, IncrementalOptions.ALLOW_USER_DELETES},
    Removal.RETENTION: {IncrementalOptions.IGNORE_INCREMENTAL_DELETES, IncrementalOptions.ALLOW_RETENTION},
}
_VERBS = {
    Removal.REPLACED: "replaced",
    Removal.USER_DELETE: "deleted",
    Removal.RETENTION: "expired",
    Removal.EMPTIED: "replaced all rows of",
}


@frozen
class FileRemoval:
    """One file leaving a view."""

    transaction: int
    path: str
    written_in: int
    cause: Removal
    file: int = 0
    rows: int = 0
    """How many rows it had at the baseline."""


@frozen
class RemovedFile:
    """A file of the baseline that the view no longer holds."""

    path: str
    cause: Removal
    transaction: int
    file: int = field(default=0, eq=False)
    rows: int = field(default=0, eq=False)
    """How many rows it had at the baseline."""


@frozen
class TrimmedFile:
    """A file of the baseline, some of whose rows were replaced since."""

    file: int
    path: str
    transaction: int
    """The first that did so."""
    rows: int


@frozen
class Delta:
    """The net effect on files between a baseline and now."""

    written_in: tuple[int, ...]
    """For each file that was written since and is still there, its transaction."""
    lost: tuple[RemovedFile, ...]
    trimmed: tuple[TrimmedFile, ...] = ()
    """They may have been lost afterwards."""


@frozen
class Change:
    """A modification type with its cause, in words."""

    type: ModificationType
    reason: str


def tolerates(options: OptionSet, cause: Removal) -> bool:
    """Whether these options declare such a removal harmless. None does so for a replaced file."""
    return bool(options & _TOLERATED_BY[cause])


def paths_lost(removals: Iterable[FileRemoval], taken_through: int) -> list[str]:
    """The paths of the baseline's files among these removals. A file that came and went since was never there."""
    return list(dict.fromkeys(each.path for each in removals if each.written_in <= taken_through))


def net_removals(
    removals: Sequence[FileRemoval], lost: Iterable[str], rewritten_in: Mapping[str, int]
) -> tuple[RemovedFile, ...]:
    """What became of each `lost` path: it is replaced if the view has it again, or else went with its first delete.

    `removals` are all since the baseline, oldest first. `rewritten_in` has the transaction of each path that is back.
    """
    found = {path: (Removal.REPLACED, txn) for path, txn in rewritten_in.items()}
    first: dict[str, FileRemoval] = {}
    for each in removals:
        first.setdefault(each.path, each)
        if each.cause is not Removal.REPLACED:
            found.setdefault(each.path, (each.cause, each.transaction))
    for path, each in first.items():
        found.setdefault(path, (Removal.REPLACED, each.transaction))  # A SNAPSHOT has taken the file that replaced it.
    return tuple(RemovedFile(path, *found[path], first[path].file, first[path].rows) for path in lost)


def new_view(reason: str) -> Change:
    """NEW_VIEW, for this reason."""
    return Change(ModificationType.NEW_VIEW, reason)


def files_change(delta: Delta, options: OptionSet) -> Change:
    """The type of an input's files, if its baseline lies within its view. One that lost some rows was replaced."""
    gone = {loss.file for loss in delta.lost}
    harmful = [loss for loss in delta.lost if not tolerates(options, loss.cause)]
    harmful += [RemovedFile(f.path, Removal.REPLACED, f.transaction) for f in delta.trimmed if f.file not in gone]
    if harmful:
        first = harmful[0]
        others = f", and {count(len(harmful) - 1, 'more file')} changed" if len(harmful) > 1 else ""
        reason = f"transaction {first.transaction} {_VERBS[first.cause]} {first.path!r}{others}"
        return Change(ModificationType.UPDATED, reason)
    ignored = f"; {count(len(delta.lost), 'delete')} tolerated" if delta.lost else ""
    if not delta.written_in:
        return Change(ModificationType.UNCHANGED, f"no new files{ignored}")
    added = count(len(delta.written_in), "new file")
    return Change(ModificationType.APPENDED, f"{added} in {_transactions(delta.written_in)}{ignored}")


def rows_change(delta: Delta, options: OptionSet) -> Change:
    """The type of an input's rows. If one of the baseline's was replaced, it is UPDATED whatever the options."""
    emptied = {loss.file: loss for loss in delta.lost if loss.cause is Removal.EMPTIED}
    replaced: list[RemovedFile | TrimmedFile] = [
        *emptied.values(),
        *(f for f in delta.trimmed if f.file not in emptied),
    ]
    if not replaced:
        return files_change(delta, options)
    rows = count(sum(each.rows for each in replaced), "row")
    return Change(ModificationType.UPDATED, f"{_transactions([each.transaction for each in replaced])} replaced {rows}")


def schema_change(before: Schema | None, now: Schema | None) -> SchemaModificationType:
    """Whether column names or types differ. Their order does not count."""
    return SchemaModificationType.UNCHANGED if same_columns(before, now) else SchemaModificationType.NEW_SCHEMA


def table_change(files: Change, before: Schema | None, now: Schema | None, options: OptionSet) -> Change:
    """The type that table handles report, which also weighs the schema."""
    if files.type is ModificationType.NEW_VIEW or schema_change(before, now) is SchemaModificationType.UNCHANGED:
        return files
    reason = f"the schema changed ({_schema_difference(before, now)})"
    if IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE in options:
        return Change(files.type, f"{files.reason}; {reason}")
    return new_view(reason)


def _transactions(ids: Sequence[int]) -> str:
    return f"transaction {ids[0]}" if min(ids) == max(ids) else f"transactions {min(ids)} to {max(ids)}"


def _schema_difference(before: Schema | None, now: Schema | None) -> str:
    old, new = dict(before or ()), dict(now or ())
    notes = [f"{name!r} dropped" for name in old if name not in new]
    notes += [f"{name!r} added" for name in new if name not in old]
    notes += [f"{name!r} is now {kind}" for name, kind in new.items() if old.get(name, kind) != kind]
    return ", ".join(notes[:3]) + (", ..." if len(notes) > 3 else "")
