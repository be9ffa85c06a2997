"""Plays a history and finds the first build after which an output is not what it should be."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, TypeAlias

import attrs
import pyarrow as pa

from lowlevel.contract.enums import ModificationType
from lowlevel.contract.errors import InvalidValueError, SetupError, StoreError
from lowlevel.declare.transforms import Transform
from lowlevel.testing.comparing import Difference, difference
from lowlevel.testing.histories import Content, Files, History, Step, at_once, views
from lowlevel.testing.scenario import Built, Scenario

Outputs: TypeAlias = "Mapping[str, Content | None]"
ExpectedOutputs: TypeAlias = "Content | Outputs"
"""A pyarrow Table or `{logical path: bytes}`. For a transform with several outputs, a dict of those by dataset path."""
ExpectedFunction: TypeAlias = "Callable[[dict[str, Content]], ExpectedOutputs]"


class FreshBuildError(InvalidValueError):
    """The transform fails on some state of its inputs even with no history, so there is nothing to compare with."""

    def __init__(self, state: Mapping[str, Files]) -> None:
        super().__init__("A fresh build failed.")
        self.state = state


@attrs.frozen
class Failure:
    """A history whose last build raised `error`, or left outputs that differ from `wanted`."""

    history: History
    builds: tuple[Built, ...]
    wanted: Outputs
    actual: Outputs = attrs.field(factory=dict)
    differences: Mapping[str, Difference] = attrs.field(factory=dict)
    error: Exception | None = None


@attrs.frozen
class Passed:
    """A history after each of whose builds the outputs were right."""

    used_spark: bool
    wrote: bool
    """Whether any output ever held anything."""
    always_waited: bool
    """Whether it called `abort_job()` after every append."""


@attrs.frozen(kw_only=True)
class HistoryRunner:
    """Plays histories through one transform, in temporary stores."""

    transform: Transform
    tolerates_deletes: bool
    expected: ExpectedFunction | None
    ignore_columns: Collection[str]
    tolerance: float
    unit: float
    settings: Mapping[str, Any]
    """The keywords of each `Scenario`."""
    _fresh: dict[object, tuple[object, Outputs]] = attrs.field(factory=dict, init=False)

    def play(self, history: History, *, trust_first: bool = False) -> Failure | Passed:
        """Build after each step, and compare. `trust_first` skips the first comparison, as that build is fresh too."""
        builds: tuple[Built, ...] = ()
        wrote = False
        with Scenario(**self.settings) as scenario:
            for length, step in enumerate(history, 1):
                played = history[:length]
                scenario.apply(step)
                try:
                    builds += (scenario.build(self.transform, force=step.force),)
                except (SetupError, StoreError):
                    raise
                except Exception as error:
                    return Failure(played, builds, self._wanted(views(played)), error=error)
                # A job may wait for more rows, as the next one sees them again. It may not leave outdated rows.
                waits = builds[-1].called_abort and self._only_added(builds[-1])
                if waits or (trust_first and length == 1 and self.expected is None):
                    continue
                actual = {output: scenario.content(output) for output in self.transform.output_paths}
                wrote = wrote or any(content is not None and len(content) for content in actual.values())
                if failure := self._compare(actual, played, builds):
                    return failure
        increments = [b for b in builds if self._only_added(b) and ModificationType.APPENDED in b.types.values()]
        always_waited = bool(increments) and all(built.called_abort for built in increments)
        return Passed(any(built.used_spark for built in builds), wrote, always_waited)

    def _only_added(self, built: Built) -> bool:
        types = {kind for name, kind in built.types.items() if name not in self.transform.guards.snapshot_inputs}
        return types <= {ModificationType.APPENDED, ModificationType.UNCHANGED}

    def _compare(self, actual: Outputs, played: History, builds: tuple[Built, ...]) -> Failure | None:
        wanted = self._wanted(views(played))
        found = self.differences(actual, wanted)
        if found and self.tolerates_deletes:
            # No delete is passed on, so an output may also be what it would be had the files stayed.
            kept = self._wanted(views(Step(tuple(c for c in step.changes if c.kind != "delete")) for step in played))
            wanted = {output: (kept if output in found else wanted)[output] for output in self.transform.output_paths}
            found = self.differences(actual, wanted)
        return Failure(played, builds, wanted, actual, found) if found else None

    def differences(self, actual: Outputs, wanted: Outputs) -> dict[str, Difference]:
        """By output path, for the outputs that differ."""
        compare = partial(difference, ignore_columns=self.ignore_columns, tolerance=self.tolerance, unit=self.unit)
        found = {output: compare(actual[output], content) for output, content in wanted.items()}
        return {output: each for output, each in found.items() if each}

    def _wanted(self, state: Mapping[str, Files]) -> Outputs:
        if self.expected is None:
            return self.fresh(state)
        given = self.by_output(self.expected({dataset: _content(files) for dataset, files in state.items()}))
        return given if len(given) == len(self.transform.output_paths) else {**self.fresh(state), **given}

    def by_output(self, result: ExpectedOutputs) -> Outputs:
        """What the author expects, by output. With one output, its content will do."""
        paths = self.transform.output_paths
        if isinstance(result, Mapping) and result and set(result) <= set(paths):
            return result
        is_files = isinstance(result, Mapping) and all(isinstance(data, bytes) for data in result.values())
        if len(paths) == 1 and (is_files or isinstance(result, pa.Table)):
            return {paths[0]: result}
        raise InvalidValueError(
            f"`expected` must give a pyarrow Table or a dict of files, by output: {', '.join(paths)}."
        )

    def fresh(self, state: Mapping[str, Files]) -> Outputs:
        """The outputs of one build in a new store, cached by state."""
        key = frozenset((dataset, path, id(data)) for dataset, files in state.items() for path, data in files.items())
        if key not in self._fresh:
            # Holding on to the state keeps its ids from being used again.
            self._fresh[key] = (state, self.build_once(state))
        return self._fresh[key][1]

    def build_once(self, state: Mapping[str, Files]) -> Outputs:
        """The outputs of one build in a new store. Raises `FreshBuildError` if the transform fails."""
        with Scenario(**self.settings) as scenario:
            scenario.apply(at_once(state))
            try:
                scenario.build(self.transform)
            except (SetupError, StoreError):
                raise
            except Exception as error:
                raise FreshBuildError(state) from error
            return {output: scenario.content(output) for output in self.transform.output_paths}


def _content(files: Files) -> Content:
    tables = [data for data in files.values() if isinstance(data, pa.Table)]
    return pa.concat_tables(tables) if tables else files
