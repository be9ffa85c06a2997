"""The `[verify.NAME]` tables of a `lowlevel.toml`: how each transform is to be verified."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from lowlevel.contract.errors import SetupError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.config import CONFIG_FILE
from lowlevel.testing.histories import CHANGES


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "changes": (f"a list out of {', '.join(CHANGES)}", lambda value: _is_texts(value) and {*value} <= {*CHANGES}),
    "fixed": ("a list of dataset paths", _is_texts),
    "ignore_columns": ("a list of column names", _is_texts),
    "rounds": ("a whole number from 1 up", lambda value: type(value) is int and value >= 1),
    "rows": ("a whole number from 2 up", lambda value: type(value) is int and value >= 2),
    "seed": ("a whole number", lambda value: type(value) is int),
    "skip": ("true or false", lambda value: type(value) is bool),
    "tolerance": ("a number from 0 up", lambda value: type(value) in (int, float) and 0 <= value < math.inf),
}


@attrs.frozen
class Settings:
    """How to verify something. None leaves a choice open."""

    changes: Sequence[str] | None = None
    fixed: Sequence[str] = ()
    ignore_columns: Sequence[str] = ()
    rounds: int | None = None
    rows: int | None = None
    seed: int | None = None
    skip: bool = False
    tolerance: float | None = None

    def under(self, given: Settings) -> Settings:
        """With a call's own choices, which add to `fixed` and `ignore_columns`, and override the rest."""
        chosen = {name: value for name, value in attrs.asdict(given).items() if value is not None}
        lists = {name: [*getattr(self, name), *chosen[name]] for name in ("fixed", "ignore_columns")}
        chosen.update(lists)
        return attrs.evolve(self, **chosen)

    @classmethod
    def for_all(cls, several: Sequence[Settings]) -> Settings:
        """Those of a chain: only the kinds of change that all allow, each one's exceptions, and the largest numbers."""

        def largest(name: str) -> Any:
            return max((value for each in several if (value := getattr(each, name)) is not None), default=None)

        return cls(
            changes=[kind for kind in CHANGES if all(each.changes is None or kind in each.changes for each in several)],
            fixed=[path for each in several for path in each.fixed],
            ignore_columns=[name for each in several for name in each.ignore_columns],
            **{name: largest(name) for name in ("rounds", "rows", "seed", "tolerance")},
        )


def read_settings(tables: Mapping[str, Any], transforms: Sequence[Transform]) -> Callable[[Transform], Settings]:
    """Check the tables, which go by a transform's name or an output's path, and give a way to look them up."""
    known = {name for transform in transforms for name in _names(transform)}
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise SetupError(f"In {CONFIG_FILE}, verify.{name} must be under a transform's name, as in [verify.NAME].")
        if name not in known:
            dotted = next((each for each in sorted(known) if each.startswith(f"{name}.")), None)
            hint = f' Quote a name with a dot: [verify."{dotted}"].' if dotted else did_you_mean(name, known)
            raise SetupError(f"{CONFIG_FILE} has [verify.{name}], but no transform is called or writes that.{hint}")
        for key, value in table.items():
            if key not in _RULES:
                hint = did_you_mean(key, _RULES) or f" Known here: {', '.join(_RULES)}."
                raise SetupError(f"{CONFIG_FILE} has the unknown key verify.{name}.{key}.{hint}")
            wanted, is_valid = _RULES[key]
            if not is_valid(value):
                raise SetupError(f"In {CONFIG_FILE}, verify.{name}.{key} must be {wanted}, but is {value!r}.")
        read = {path for transform in transforms if name in _names(transform) for path in transform.input_paths}
        if unread := set(table.get("fixed", ())) - read:
            raise SetupError(f"In {CONFIG_FILE}, verify.{name}.fixed names {min(unread)!r}, which it does not read.")

    def settings_of(transform: Transform) -> Settings:
        return Settings(**{key: value for name in _names(transform) for key, value in tables.get(name, {}).items()})

    return settings_of


def _names(transform: Transform) -> list[str]:
    """Several transforms may share a name, so a path comes later, and wins."""
    return [transform.name, *transform.output_paths]
