"""What a `put` committed, and how it changed the dataset's columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.names import count
from lowlevel.contract.schema import Scalar, Schema
from lowlevel.store.records import DEFAULT_BRANCH, Transaction

_SHOWN_COLUMNS = 30


@attrs.frozen(kw_only=True)
class PutResult:
    """What `put` did. Its `str()` is the summary that `lowlevel put` prints."""

    transaction: Transaction | None
    """The committed transaction; None if every file had been loaded before."""
    skipped: tuple[str, ...]
    """The files that were skipped because they had been loaded before."""
    key: tuple[str, ...]
    """The columns by which rows were replaced, if any."""
    new_columns: Mapping[str, str]
    """The type name of each column that the dataset did not have."""
    first_typed_columns: Mapping[str, str]
    """The type name of each column that held only nulls until now."""
    retyped_columns: Mapping[str, tuple[str, str]]
    """The old and the new type name of each other column whose type changed."""
    dropped_columns: tuple[str, ...]
    """The columns that the dataset no longer has."""
    notes: tuple[str, ...]
    """The warnings that were logged, such as for a skipped file or a rounded value."""

    def __str__(self) -> str:
        return "\n".join(self.summary_lines())

    def summary_lines(self) -> list[str]:
        """One line for the transaction, and one for each kind of column change."""
        skipped = f"{count(len(self.skipped), 'file')} that {'was' if len(self.skipped) == 1 else 'were'} loaded before"
        if self.transaction is None:
            return [f"Nothing new: skipped {skipped}." if self.skipped else "Nothing new."]
        schema = self.transaction.schema
        had_columns = self.dropped_columns or (schema and len(schema.names) > len(self.new_columns))
        changes = {
            "new columns" if had_columns else "columns": [f"{name} {kind}" for name, kind in self.new_columns.items()],
            "columns with their first values": [f"{name} {kind}" for name, kind in self.first_typed_columns.items()],
            "retyped columns": [f"{name} from {old} to {new}" for name, (old, new) in self.retyped_columns.items()],
            "dropped columns": list(self.dropped_columns),
        }
        lines = [_headline(self.transaction, by_key=bool(self.key))]
        for label, columns in changes.items():
            if columns:
                more = f", and {len(columns) - _SHOWN_COLUMNS:,} more" if len(columns) > _SHOWN_COLUMNS else ""
                lines.append(f"  {label}: {', '.join(columns[:_SHOWN_COLUMNS])}{more}")
        return [*lines, f"  skipped {skipped}"] if self.skipped else lines


def result_of(
    transaction: Transaction | None,
    old_schema: Schema | None,
    key: Sequence[str],
    notes: Sequence[str],
    skipped: Sequence[str],
) -> PutResult:
    """The result of `transaction`, which found the dataset with `old_schema`."""
    old, new = dict(old_schema or ()), dict((transaction.schema if transaction else old_schema) or ())
    changed = [name for name, kind in new.items() if old.get(name, kind) != kind]
    return PutResult(
        transaction=transaction,
        skipped=tuple(skipped),
        key=tuple(key),
        new_columns={name: str(kind) for name, kind in new.items() if name not in old},
        first_typed_columns={name: str(new[name]) for name in changed if old[name] is Scalar.NULL},
        retyped_columns={name: (str(old[name]), str(new[name])) for name in changed if old[name] is not Scalar.NULL},
        dropped_columns=tuple(name for name in old if name not in new),
        notes=tuple(notes),
    )


def _headline(transaction: Transaction, *, by_key: bool) -> str:
    added = count(transaction.files_added, "file")
    if transaction.table:
        added = f"{count(transaction.rows_added, 'row')} in {added}"
    if transaction.type is TransactionType.UPDATE:
        replaced = count(transaction.files_removed, "file") if transaction.files_removed else "none"
        added += f", replacing {count(transaction.rows_removed, 'row') if by_key else replaced}"
    branch = "" if transaction.branch == DEFAULT_BRANCH else f" on {transaction.branch}"
    return f"{transaction.dataset}{branch}: {transaction.type} of {added} (transaction {transaction.id})"
