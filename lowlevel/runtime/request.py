"""What a build was asked to do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from lowlevel.contract.errors import ArgumentError, TransformKeyError
from lowlevel.contract.names import check_name, did_you_mean
from lowlevel.store.records import DEFAULT_BRANCH, Lookup
from lowlevel.store.store import Store

if TYPE_CHECKING:
    from lowlevel.declare.transforms import Transform

Settings = Mapping[str, Any]


def _branches(names: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(check_name(name, "branch") for name in ([names] if isinstance(names, str) else names))


@frozen
class Request:
    """The arguments of `build` that apply to every job, as one value."""

    force: bool = False
    snapshot: bool = False
    branch: str = field(default=DEFAULT_BRANCH, validator=lambda _self, _field, name: check_name(name, "branch"))
    fallback: tuple[str, ...] = field(default=(DEFAULT_BRANCH,), converter=_branches)
    parameters: Settings = field(factory=dict, converter=dict, repr=False)
    spark: Settings = field(factory=dict, repr=False)
    profiles: Mapping[str, Settings] = field(factory=dict, repr=False)

    def only_if_stale(self) -> Request:
        """Without `force` and `snapshot`, for a job that runs only because a target depends on it."""
        return evolve(self, force=False, snapshot=False)

    def lookups(self, datasets: Iterable[str]) -> list[Lookup]:
        """Each dataset with the branches to try: the build's own, and then the fallbacks."""
        return [(dataset, (self.branch, *self.fallback)) for dataset in datasets]

    def profile_of(self, transform: Transform) -> dict[str, str]:
        """The Spark settings of a transform's profiles, of which the last wins."""
        settings: dict[str, str] = {}
        for name in transform.profiles:
            if name not in self.profiles:
                raise TransformKeyError(
                    f"{transform.name} uses the profile {name!r}, which is not defined."
                    f"{did_you_mean(name, self.profiles)} Define it as [profiles.{name}] in lowlevel.toml."
                )
            settings |= _as_text(self.profiles[name])
        return settings

    def spark_start_settings(self, transforms: Iterable[Transform]) -> dict[str, str]:
        """One Spark serves the whole build, so it starts with all that a job's profile could not change later."""
        profiles = [self.profile_of(transform) for transform in transforms]
        fixed = {key: value for profile in profiles for key, value in profile.items() if _is_for_start(key)}
        return _as_text(self.spark) | fixed


def check_is_store(store: object) -> None:
    """Refuse a first argument of `build` or `plan` that is no store."""
    if not isinstance(store, Store):
        raise ArgumentError(f"Expected a Store, but got {store!r}. A project has its own build() and plan().")


def _is_for_start(key: str) -> bool:
    return key.startswith("spark.") and not key.startswith("spark.sql.")


def _as_text(settings: Settings) -> dict[str, str]:
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in settings.items()}
