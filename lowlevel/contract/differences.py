"""What counts as a difference between two versions of a table."""

from __future__ import annotations

from collections.abc import Sequence

from lowlevel.contract.errors import InvalidValueError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import DataType, Schema
from lowlevel.contract.widening import widens


def changed_columns(before: Schema, after: Schema) -> dict[str, tuple[DataType | None, DataType | None]]:
    """The columns that differ, each with its type on both sides. None stands for a side that lacks it."""
    old, new = dict(before), dict(after)
    return {name: (old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)}


def compared_columns(dataset: str, before: Schema, after: Schema, key: Sequence[str]) -> dict[str, DataType | None]:
    """The columns that both sides have, each with the type that holds both. With None, they are compared as text."""
    new = dict(after)
    shared = {name: _wider(kind, new[name]) for name, kind in before if name in new}
    for name in key:
        if name not in shared:
            hint = did_you_mean(str(name), shared)
            raise InvalidValueError(f"The key {name!r} is not a column of {dataset} on both sides.{hint}")
    return shared


def check_key_is_unique(key: Sequence[str], *, repeats: bool) -> None:
    """Refuse a key that would leave it open which row became which."""
    if repeats:
        raise InvalidValueError(
            f"Several of the rows that differ have the same {', '.join(map(repr, key))}. "
            "Add a column to the key, or compare without one."
        )


def _wider(one: DataType, other: DataType) -> DataType | None:
    return other if widens(one, other) else one if widens(other, one) else None
