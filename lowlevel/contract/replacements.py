"""Replacing rows by key, and deleting an output's plain files: what may be a key, and what is refused."""

from __future__ import annotations

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import ContractError, SchemaMismatchError
from lowlevel.contract.names import count, did_you_mean
from lowlevel.contract.schema import DataType, Scalar, Schema, check_names

_TIMES = (Scalar.DATE, Scalar.INSTANT, Scalar.ZONELESS)


def key_schema(dataset: str, offered: Schema, table: Schema) -> Schema:
    """The columns of some keys in the table's types, which their values must then be cast to without loss."""
    check_names(offered.names)
    types = dict(table)
    if not offered.names:
        raise SchemaMismatchError("Keys need at least one column.")
    for name, kind in offered:
        if name not in types:
            raise SchemaMismatchError(f"{dataset} has no column {name!r} to match keys on.{did_you_mean(name, types)}")
        if not _is_comparable(kind, types[name]):
            raise lossy_key(name, kind, types[name])
    return Schema(tuple((name, kind if types[name] is Scalar.NULL else types[name]) for name, kind in offered))


def lossy_key(column: str, offered: object, stored: object) -> SchemaMismatchError:
    """The refusal of keys that would have to change to fit their column."""
    return SchemaMismatchError(
        f"Column {column!r} is {stored}, but the keys have {offered} that does not convert without loss. Cast the keys."
    )


def check_may_remove(dataset: str, kind: TransactionType, *, mode_left_out: bool = False) -> None:
    """Refuse `replacing` or `delete` in a write that states no mode, or that may only append."""
    if mode_left_out:
        raise ContractError(
            f"A write to {dataset} replaces rows or deletes files, but has no mode. That means SNAPSHOT, so all else "
            "would be lost too. Pass WriteMode.UPDATE."
        )
    if kind is TransactionType.APPEND:
        raise ContractError(
            f"An APPEND cannot take rows or files out of {dataset}. Use an UPDATE without strict_append."
        )


def check_rows_match_keys(dataset: str, *, written: int, matching: int) -> None:
    """Refuse written rows that match none of the keys, since their older versions would stay beside them."""
    if matching < written:
        raise ContractError(
            f"{count(written - matching, 'row')} written to {dataset} would match none of the keys given to "
            "`replacing`, so older rows with the same key would stay. Add those keys, or pass the key columns' names."
        )


def check_tracks_removed_rows(dataset: str, *, is_tracked: bool) -> None:
    """Refuse `read_removed()` without the option, since `gc` may have freed the rows."""
    if not is_tracked:
        raise ContractError(
            f"To read the rows that were removed from {dataset}, declare "
            "@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS), so that gc keeps them for this transform."
        )


def _is_comparable(one: DataType, other: DataType) -> bool:
    """Whether converting keeps the meaning. Text may spell anything, but no number is a date or a boolean."""
    kinds = {one, other}
    if len(kinds) == 1 or kinds & {Scalar.NULL, Scalar.STRING}:
        return True
    if kinds & {*_TIMES, Scalar.BOOL}:
        return kinds == {Scalar.DATE, Scalar.ZONELESS}
    return True
