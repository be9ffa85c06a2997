"""`verify`: however the inputs came to be as they are, the outputs must be those of one fresh build."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import attrs
import pyarrow as pa

from lowlevel.contract.changes import tolerates
from lowlevel.contract.enums import Removal
from lowlevel.contract.errors import InvalidValueError, LowLevelError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.transforms import Transform
from lowlevel.testing import explaining
from lowlevel.testing.comparing import TOLERANCE, Difference, unit_of
from lowlevel.testing.histories import CHANGES, Content, Files, History, generate, views
from lowlevel.testing.judging import Expected, Failure, FreshBuildError, Judge, Outputs, Passed
from lowlevel.testing.scenario import Scenario, one_transform
from lowlevel.testing.shrinking import shrink

ROUNDS = 5


class VerificationError(LowLevelError, AssertionError):
    """After some history, a transform's outputs are wrong or its build fails."""


class NondeterministicError(VerificationError):
    """A transform gives different results for the same rows, so no history can be judged."""


@attrs.frozen
class Verified:
    """How much a `verify` that passed has played."""

    histories: int
    builds: int


def verify(
    transform: object,
    inputs: Mapping[str, object],
    *,
    seed: int = 0,
    rounds: int | None = None,
    changes: Collection[str] = CHANGES,
    fixed: Collection[str] = (),
    expected: Expected | Content | Outputs | None = None,
    ignore_columns: Collection[str] = (),
    tolerance: float = TOLERANCE,
    shrink_seconds: float = 15,
    parameters: Mapping[str, Any] | None = None,
    spark: Mapping[str, Any] | None = None,
    profiles: Mapping[str, Mapping[str, Any]] | None = None,
) -> Verified:
    """Play histories of `inputs` in scratch stores, and compare the outputs with a fresh build after every build.

    Args:
        inputs: Sample data by dataset path: a frame, a list of dicts, or plain files as `{logical path: bytes}`.
        rounds: How many histories to play. By default five, or one if the transform uses Spark.
        changes: The kinds of change to play, out of `CHANGES`.
        fixed: Paths of inputs that keep their rows throughout, as snapshot inputs do.
        expected: The outputs for all of `inputs`, to check as well; or a function from the inputs' present content,
            by path, to the outputs, to compare with in place of a fresh build.
        ignore_columns: Output columns that may differ, such as the time of the build.
        tolerance: How far floats may differ, relative to their size.
        shrink_seconds: How long to spend on making a failing history shorter.

    Raises:
        VerificationError: An `AssertionError` that tells the shortest failing history and gives it as a test.
    """
    __tracebackhide__ = True
    bound = one_transform(transform)
    _check_paths(bound, inputs, fixed)
    if rounds is not None and rounds < 1:
        raise InvalidValueError("`rounds` must be at least 1.")
    samples = _as_stored(inputs)
    whole = {path: {"all.parquet": data} if isinstance(data, pa.Table) else data for path, data in samples.items()}
    judge = Judge(
        transform=bound,
        tolerates_deletes=tolerates(bound.options, Removal.USER_DELETE),
        expected=expected if callable(expected) else None,
        ignore_columns=[ignore_columns] if isinstance(ignore_columns, str) else ignore_columns,
        tolerance=tolerance,
        unit=unit_of(samples.values()),
        settings={"parameters": parameters, "spark": spark, "profiles": profiles},
    )
    if expected is not None and not callable(expected):
        for path, found in judge.differences(_build_or_raise(judge, whole), judge.by_output(expected)).items():
            raise VerificationError(f"After one build of all inputs, compared with `expected`, {path} has\n{found}")

    passed: list[Passed] = []
    builds = 0
    for history in _histories(judge, samples, seed, changes, fixed):
        try:
            outcome = judge.play(history)
        except FreshBuildError as error:
            _build_or_raise(judge, whole)
            raise InvalidValueError(explaining.unjudgeable(bound, error)) from error.__cause__
        if isinstance(outcome, Failure):
            raise _diagnosed(outcome, judge, shrink_seconds) from outcome.error
        passed.append(outcome)
        builds += len(history)
        if len(passed) == (rounds or (1 if outcome.used_spark else ROUNDS)):
            break
    if not any(each.wrote for each in passed):
        raise InvalidValueError(f"{bound.name} wrote no row or file, which proves nothing. Give it a larger sample.")
    if all(each.always_waited for each in passed):
        raise InvalidValueError(
            f"{bound.name} aborted after every append, which proves little. Give it a larger sample."
        )
    return Verified(len(passed), builds)


def _check_paths(transform: Transform, inputs: Collection[str], fixed: Collection[str]) -> None:
    for path in (*inputs, *fixed):
        if path not in transform.input_paths:
            hint = did_you_mean(path, transform.input_paths) or f" It reads {', '.join(transform.input_paths)}."
            raise InvalidValueError(f"{transform.name} has no input with the path {path!r}.{hint}")
    for path in transform.input_paths:
        if path not in inputs:
            raise InvalidValueError(f"{transform.name} reads {path!r}, for which `inputs` has no sample.")


def _as_stored(inputs: Mapping[str, object]) -> dict[str, Content]:
    with Scenario() as scenario:
        for path, data in inputs.items():
            scenario.snapshot(path, data)
        return {path: scenario.content(path) for path in inputs}


def _build_or_raise(judge: Judge, state: Mapping[str, Files]) -> Outputs:
    """A transform that fails on its whole sample is simply broken, and its own error says most."""
    try:
        return judge.build_once(state)
    except FreshBuildError as error:
        own = error.__cause__ or error
    raise own


def _histories(
    judge: Judge, samples: Mapping[str, Content], seed: int, changes: Collection[str], fixed: Collection[str]
) -> Iterator[History]:
    transform = judge.transform
    kinds = {changes} if isinstance(changes, str) else set(changes)
    if transform.guards.require_incremental:
        # It has asked to fail on these.
        kinds -= {"replace", "snapshot"} if judge.tolerates_deletes else {"replace", "snapshot", "delete"}
    still = {*fixed, *(transform.inputs[name].path for name in transform.guards.snapshot_inputs)}
    for turn in itertools.count():
        yield generate(
            samples, seed=f"{seed}/{turn}", changes=kinds, fixed=still, delete_last=judge.tolerates_deletes, turn=turn
        )


def _diagnosed(failure: Failure, judge: Judge, shrink_seconds: float) -> VerificationError:
    if unsteady := None if failure.error else _unsteadiness(failure, judge):
        cause, found = unsteady
        columns = [name for each in found.values() for name in each.columns()]
        only_values = _only_values(found)
        # Unsteady values do not account for a wrong number of rows.
        if not (columns and only_values) or _only_values(failure.differences):
            return NondeterministicError(explaining.unsteady(judge.transform, cause, found, columns * only_values))
        judge = attrs.evolve(judge, ignore_columns=[*judge.ignore_columns, *columns])

    def retry(history: History) -> Failure | None:
        try:
            outcome = judge.play(history, trust_first=True)
        except FreshBuildError:
            return None
        return outcome if isinstance(outcome, Failure) else None

    return VerificationError(explaining.story(shrink(failure, retry, shrink_seconds), judge))


def _only_values(found: Mapping[str, Difference]) -> bool:
    return all(len(each.missing) == len(each.extra) and each.noun == "row" for each in found.values())


def _unsteadiness(failure: Failure, judge: Judge) -> tuple[str, dict[str, Difference]] | None:
    """How two fresh builds of the same rows differ, if they do."""
    first, last = views(failure.history[:1]), views(failure.history)
    # The first state was built longest ago, so a coarse clock shows there.
    for state in (first, last):
        if found := judge.differences(judge.fresh(state), judge.build_once(state)):
            return "the same inputs", found
    if found := judge.differences(judge.fresh(last), judge.build_once({p: _reversed(f) for p, f in last.items()})):
        return "the same rows in another order", found
    return None


def _reversed(files: Files) -> Files:
    tables = [data for data in files.values() if isinstance(data, pa.Table)]
    return {"all.parquet": pa.concat_tables(tables)[::-1]} if tables else files
