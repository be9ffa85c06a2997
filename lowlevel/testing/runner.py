"""Plays a history and finds the first build after which an output is not what it should be."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import attrs
import pyarrow as pa

from lowlevel.contract.enums import ModificationType
from lowlevel.contract.errors import InvalidValueError, SetupError, StoreError
from lowlevel.declare.transforms import Transform
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import Difference, difference
from lowlevel.testing.corrections import ADDED_COLUMN
from lowlevel.testing.histories import Content, Files, History, Step, at_once, content_of, has_column, views
from lowlevel.testing.playable import tolerates_deletes
from lowlevel.testing.scenario import Built, Scenario

Outputs: TypeAlias = "Mapping[str, Content | None]"
ExpectedOutputs: TypeAlias = "Content | Outputs"
"""A pyarrow Table or `{logical path: bytes}`. If there are several outputs, a dict of those by dataset path."""
ExpectedFunction: TypeAlias = "Callable[[dict[str, Content]], ExpectedOutputs]"
Jobs: TypeAlias = "Sequence[tuple[Transform, Built]]"
"""What one build of a chain did, as far as it got."""


class FreshBuildError(InvalidValueError):
    """The transform fails on some state of its inputs even with no history, so there is nothing to compare with."""

    def __init__(self, state: Mapping[str, Files]) -> None:
        super().__init__("A fresh build failed.")
        self.state = state


@attrs.frozen
class Failure:
    """A history in whose last build `transform` raised `error`, or left outputs that differ from `wanted`."""

    history: History
    builds: Sequence[Jobs]
    transform: Transform
    wanted: Outputs
    differences: Mapping[str, Difference] = attrs.field(factory=dict)
    error: Exception | None = None

    @property
    def built(self) -> Built | None:
        """What the transform did in the last build, if it ran to its end."""
        return next((built for transform, built in self.builds[-1] if transform is self.transform), None)


@attrs.frozen
class Passed:
    """A history after each of whose builds the outputs were right."""

    builds: int
    used_spark: bool
    filled: frozenset[str]
    """The outputs that ever held anything."""
    always_waited: frozenset[str]
    """The transforms that called `abort_job()` after every append."""


@attrs.frozen(kw_only=True)
class HistoryRunner:
    """Plays histories through a chain, in temporary stores."""

    chain: Chain
    expected: ExpectedFunction | None
    ignore_columns: Collection[str]
    tolerance: float
    unit: float
    settings: Mapping[str, Any]
    """The keywords of each `Scenario`."""
    skips_invalid: bool = False
    """Whether to pass over inputs on which even a fresh build fails, instead of raising `FreshBuildError`."""
    _fresh: dict[object, tuple[object, Outputs]] = attrs.field(factory=dict, init=False)

    @property
    def tolerates_deletes(self) -> bool:
        """Whether an output may keep the results of deleted files."""
        return any(map(tolerates_deletes, self.chain.transforms))

    def play(self, history: History, *, trust_first: bool = False) -> Failure | Passed:
        """Build after each step, and compare. `trust_first` skips the first comparison, as that build is fresh too."""
        builds: list[Jobs] = []
        filled: set[str] = set()
        invalid = 0
        with Scenario(**self.settings) as scenario:
            for length, step in enumerate(history, 1):
                played = history[:length]
                scenario.apply(step)
                jobs, failed = self._build(scenario, force=step.force)
                builds.append(jobs)
                try:
                    if failed:
                        state = views(played)
                        wanted = self.fresh(state) if self.skips_invalid else self._wanted(state)
                        return Failure(played, builds, failed[0], wanted, error=failed[1])
                    if trust_first and length == 1 and self.expected is None:
                        continue
                    actual = {output: scenario.content(output) for output in self._due(jobs)}
                    filled.update(path for path, content in actual.items() if content is not None and len(content))
                    if actual and (failure := self._compare(actual, played, builds)):
                        return failure
                except FreshBuildError:
                    if not self.skips_invalid:
                        raise
                    invalid += 1
        every = [job for jobs in builds for job in jobs]
        used_spark = any(built.used_spark for _, built in every)
        return Passed(len(history) - invalid, used_spark, frozenset(filled), _always_waited(every))

    def _build(self, scenario: Scenario, *, force: bool = False) -> tuple[Jobs, tuple[Transform, Exception] | None]:
        """The jobs that ended, and the one that failed, if one did."""
        jobs: list[tuple[Transform, Built]] = []
        for transform in scenario.buildable(self.chain):
            try:
                jobs.append((transform, scenario.build(transform, force=force)))
            except (SetupError, StoreError):
                raise
            except Exception as error:
                return jobs, (transform, error)
        return jobs, None

    def _due(self, jobs: Jobs) -> list[str]:
        """The outputs to compare. A job may wait for more rows, as the next one sees them again, but not for ever."""
        waiting = {t.output_paths[0] for t, built in jobs if built.called_abort and _only_added(t, built)}
        paths = self.chain.output_paths
        return [path for path in paths if not (waiting and waiting & {*self.chain.leading_to(path).output_paths})]

    def _compare(self, actual: Outputs, played: History, builds: Sequence[Jobs]) -> Failure | None:
        wanted = self._wanted(views(played))
        found = self.differences(actual, wanted)
        corrected = any(change.kind == "correct" for step in played for change in step.changes)
        if found and corrected and self.expected is None:
            # A file that lost rows has other bytes than one that never had them, which shows through as_files().
            wanted = self._build_after(played)
            found = self.differences(actual, wanted)
        if found and self.tolerates_deletes:
            # No delete is passed on, so an output may also be what it would be had the files stayed.
            kept = self._wanted(views(Step(tuple(c for c in step.changes if c.kind != "delete")) for step in played))
            excused = [p for p in found if any(map(tolerates_deletes, self.chain.leading_to(p).transforms))]
            wanted = {output: (kept if output in excused else wanted)[output] for output in wanted}
            found = self.differences(actual, wanted)
        if not found:
            return None
        # What lies downstream of the first wrong output is wrong through no fault of its own.
        first = self.chain.producer(next(iter(found)))
        return Failure(
            played, builds, first, wanted, {path: found[path] for path in first.output_paths if path in found}
        )

    def differences(self, actual: Outputs, wanted: Outputs) -> dict[str, Difference]:
        """By output path, in the chain's order, for the outputs that both have and that differ."""
        compare = partial(difference, ignore_columns=self.ignore_columns, tolerance=self.tolerance, unit=self.unit)
        paths = (path for path in self.chain.output_paths if path in actual and path in wanted)
        found = {
            path: compare(_without_unused_column(actual[path]), _without_unused_column(wanted[path])) for path in paths
        }
        return {path: each for path, each in found.items() if each}

    def _wanted(self, state: Mapping[str, Files]) -> Outputs:
        # The author's function knows nothing of the column that verify adds.
        if self.expected is None or any(has_column(files, ADDED_COLUMN) for files in state.values()):
            return self.fresh(state)
        given = self.by_output(self.expected({dataset: content_of(files) for dataset, files in state.items()}))
        return given if len(given) == len(self.chain.output_paths) else {**self.fresh(state), **given}

    def by_output(self, result: ExpectedOutputs) -> Outputs:
        """What the author expects, by output. With one output, its content will do."""
        paths = self.chain.output_paths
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
        """The outputs of one build in a new store. Raises `FreshBuildError` if a transform fails."""
        return self._build_after((at_once(state),))

    def _build_after(self, history: History) -> Outputs:
        with Scenario(**self.settings) as scenario:
            for step in history:
                scenario.apply(step)
            _, failed = self._build(scenario)
            if failed:
                raise FreshBuildError(views(history)) from failed[1]
            return {output: scenario.content(output) for output in self.chain.output_paths}


def _only_added(transform: Transform, built: Built) -> bool:
    types = {kind for name, kind in built.types.items() if name not in transform.guards.snapshot_inputs}
    return types <= {ModificationType.APPENDED, ModificationType.UNCHANGED}


def _always_waited(jobs: Jobs) -> frozenset[str]:
    increments = [(t.name, b) for t, b in jobs if _only_added(t, b) and ModificationType.APPENDED in b.types.values()]
    return frozenset({name for name, _ in increments} - {name for name, built in increments if not built.called_abort})


def _without_unused_column(content: Content | None) -> Content | None:
    """A write of no rows adds no column, so an output may rightly lack one that a fresh output has as nulls."""
    if not isinstance(content, pa.Table):
        return content
    added = (name for name in content.column_names if name.startswith(ADDED_COLUMN))
    return content.drop_columns([name for name in added if content[name].null_count == len(content)])
