"""`verify`: whatever history the inputs have, the outputs must equal those of one fresh build."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import attrs
import pyarrow as pa

from lowlevel.contract.changes import tolerates
from lowlevel.contract.enums import Removal
from lowlevel.contract.errors import InvalidValueError, LowLevelError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.pipeline import Transforms
from lowlevel.declare.transforms import Transform
from lowlevel.testing import explaining
from lowlevel.testing.comparing import TOLERANCE, Difference, unit_of
from lowlevel.testing.histories import CHANGES, Content, Files, History, generate, views
from lowlevel.testing.runner import ExpectedOutputs, Failure, FreshBuildError, HistoryRunner, Outputs, Passed
from lowlevel.testing.scenario import Data, Scenario, one_transform
from lowlevel.testing.shrinking import shrink

ROUNDS = 5


class VerificationError(LowLevelError, AssertionError):
    """After some history, a transform's outputs are wrong or its build fails. It is also an `AssertionError`."""


class NondeterministicError(VerificationError):
    """A transform gives different results for the same rows, so there is nothing to compare its outputs with."""


@attrs.frozen
class Verified:
    """What a `verify` that passed has checked."""

    histories: int
    """The number of histories that were played."""
    builds: int
    """The number of builds in them."""


def verify(
    transform: Transforms,
    inputs: Mapping[str, Data],
    *,
    seed: int = 0,
    rounds: int | None = None,
    changes: Collection[str] = CHANGES,
    fixed: Collection[str] = (),
    expected: ExpectedOutputs | Callable[[dict[str, Content]], ExpectedOutputs] | None = None,
    ignore_columns: Collection[str] = (),
    tolerance: float = TOLERANCE,
    shrink_seconds: float = 15,
    parameters: Mapping[str, Any] | None = None,
    spark: Mapping[str, Any] | None = None,
    profiles: Mapping[str, Mapping[str, Any]] | None = None,
) -> Verified:
    """Check that a transform's incremental builds give what one fresh build of the same inputs gives.

    It plays random histories of the sample data in temporary stores, and compares the outputs after every build.

    Args:
        transform: One transform.
        inputs: Sample data for each input, by dataset path.
        seed: The random seed. The same seed plays the same histories.
        rounds: How many histories to play. By default five, or one if the transform uses Spark.
        changes: The kinds of change to play, out of `CHANGES`.
        fixed: Paths of inputs that keep their rows throughout, such as a lookup table.
        expected: The outputs for all of `inputs`, to check as well. Or a function from the inputs' current content,
            by path, to the outputs, which replaces the fresh build.
        ignore_columns: Output columns to leave out of the comparison, such as the time of the build.
        tolerance: How far floats may differ, relatively or absolutely. By default 1e-9; 32-bit floats get at least
            1e-5.
        shrink_seconds: How long to spend on making a failing history shorter.
        parameters: As for `build`.
        spark: As for `build`.
        profiles: As for `build`.

    Raises:
        VerificationError: An output is wrong, or a build fails. The message has the shortest failing history, also as
            a test to paste.
        NondeterministicError: Two fresh builds of the same rows differ.
        InvalidValueError: An argument is wrong, or the sample proves nothing, as when no build writes a row.
    """
    __tracebackhide__ = True
    bound = one_transform(transform)
    _check_paths(bound, inputs, fixed)
    if rounds is not None and rounds < 1:
        raise InvalidValueError("`rounds` must be at least 1.")
    samples = _as_stored(inputs)
    whole = {path: {"all.parquet": data} if isinstance(data, pa.Table) else data for path, data in samples.items()}
    runner = HistoryRunner(
        transform=bound,
        tolerates_deletes=tolerates(bound.options, Removal.USER_DELETE),
        expected=expected if callable(expected) else None,
        ignore_columns=[ignore_columns] if isinstance(ignore_columns, str) else ignore_columns,
        tolerance=tolerance,
        unit=unit_of(samples.values()),
        settings={"parameters": parameters, "spark": spark, "profiles": profiles},
    )
    if expected is not None and not callable(expected):
        differences = runner.differences(_build_or_raise(runner, whole), runner.by_output(expected))
        if differences:
            path, found = next(iter(differences.items()))
            raise VerificationError(f"After one build of all inputs, compared with `expected`, {path} has\n{found}")

    passed: list[Passed] = []
    builds = 0
    for history in _histories(runner, samples, seed, changes, fixed):
        try:
            outcome = runner.play(history)
        except FreshBuildError as error:
            _build_or_raise(runner, whole)
            raise InvalidValueError(explaining.describe_fresh_build_error(bound, error)) from error.__cause__
        if isinstance(outcome, Failure):
            raise _error_for(outcome, runner, shrink_seconds) from outcome.error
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


def _as_stored(inputs: Mapping[str, Data]) -> dict[str, Content]:
    with Scenario() as scenario:
        for path, data in inputs.items():
            scenario.snapshot(path, data)
        return {path: scenario.content(path) for path in inputs}


def _build_or_raise(runner: HistoryRunner, state: Mapping[str, Files]) -> Outputs:
    """A transform that fails on its whole sample is simply broken, and its own error says most."""
    try:
        return runner.build_once(state)
    except FreshBuildError as error:
        own = error.__cause__ or error
    raise own


def _histories(
    runner: HistoryRunner, samples: Mapping[str, Content], seed: int, changes: Collection[str], fixed: Collection[str]
) -> Iterator[History]:
    transform = runner.transform
    kinds = {changes} if isinstance(changes, str) else set(changes)
    if transform.guards.require_incremental:
        # These would fail the job by design.
        kinds -= {"replace", "snapshot"} if runner.tolerates_deletes else {"replace", "snapshot", "delete"}
    unchanging = {*fixed, *(transform.inputs[name].path for name in transform.guards.snapshot_inputs)}
    for turn in itertools.count():
        yield generate(
            samples,
            seed=f"{seed}/{turn}",
            changes=kinds,
            fixed=unchanging,
            delete_last=runner.tolerates_deletes,
            turn=turn,
        )


def _error_for(failure: Failure, runner: HistoryRunner, shrink_seconds: float) -> VerificationError:
    if not failure.error and (nondeterminism := _find_nondeterminism(failure, runner)):
        cause, found = nondeterminism
        columns = [name for each in found.values() for name in each.columns()]
        only_values = _only_values(found)
        # Nondeterministic values do not explain a wrong number of rows.
        if not (columns and only_values) or _only_values(failure.differences):
            ignorable = columns if only_values else []
            return NondeterministicError(explaining.describe_nondeterminism(runner.transform, cause, found, ignorable))
        runner = attrs.evolve(runner, ignore_columns=[*runner.ignore_columns, *columns])

    def retry(history: History) -> Failure | None:
        try:
            outcome = runner.play(history, trust_first=True)
        except FreshBuildError:
            return None
        return outcome if isinstance(outcome, Failure) else None

    return VerificationError(explaining.describe_failure(shrink(failure, retry, shrink_seconds), runner))


def _only_values(found: Mapping[str, Difference]) -> bool:
    return all(len(each.missing) == len(each.extra) and each.noun == "row" for each in found.values())


def _find_nondeterminism(failure: Failure, runner: HistoryRunner) -> tuple[str, dict[str, Difference]] | None:
    """How two fresh builds of the same rows differ, if they do."""
    first, last = views(failure.history[:1]), views(failure.history)
    # The first state was built longest ago, so a coarse clock shows there.
    for state in (first, last):
        if found := runner.differences(runner.fresh(state), runner.build_once(state)):
            return "the same inputs", found
    if found := runner.differences(runner.fresh(last), runner.build_once({p: _reversed(f) for p, f in last.items()})):
        return "the same rows in another order", found
    return None


def _reversed(files: Files) -> Files:
    tables = [data for data in files.values() if isinstance(data, pa.Table)]
    return {"all.parquet": pa.concat_tables(tables)[::-1]} if tables else files
