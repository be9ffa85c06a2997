"""`verify`: whatever history the inputs have, the outputs must equal those of one fresh build."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs
import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError, LowLevelError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.pipeline import Transforms
from lowlevel.testing import explaining
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import TOLERANCE, Difference, unit_of
from lowlevel.testing.corrections import whole
from lowlevel.testing.histories import CHANGES, Content, Files, History, content_of, views
from lowlevel.testing.playable import Histories
from lowlevel.testing.runner import ExpectedOutputs, Failure, FreshBuildError, HistoryRunner, Outputs, Passed
from lowlevel.testing.scenario import Data, Scenario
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
    """The number of rounds that were played."""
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
        transform: One transform, or a chain: several that feed each other, as a list or a `Pipeline`.
        inputs: Sample data by dataset path, for each input that the chain does not write itself.
        seed: The random seed. The same seed plays the same histories.
        rounds: How often to play each kind of change. By default five times, or once if a transform uses Spark.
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
    chain = Chain.of(transform)
    _check_paths(chain, inputs, fixed)
    if rounds is not None and rounds < 1:
        raise InvalidValueError("`rounds` must be at least 1.")
    samples = _as_stored(inputs)
    complete = {path: whole(path, data).files for path, data in samples.items()}
    runner = HistoryRunner(
        chain=chain,
        expected=expected if callable(expected) else None,
        ignore_columns=[ignore_columns] if isinstance(ignore_columns, str) else ignore_columns,
        tolerance=tolerance,
        unit=unit_of(samples.values()),
        settings={"parameters": parameters, "spark": spark, "profiles": profiles},
    )
    if expected is not None and not callable(expected):
        differences = runner.differences(_build_or_raise(runner, complete), runner.by_output(expected))
        if differences:
            path, found = next(iter(differences.items()))
            raise VerificationError(f"After one build of all inputs, compared with `expected`, {path} has\n{found}")

    def play(player: HistoryRunner, history: History) -> Passed:
        __tracebackhide__ = True
        try:
            outcome = player.play(history)
        except FreshBuildError as error:
            _build_or_raise(player, complete)
            raise InvalidValueError(explaining.describe_fresh_build_error(chain, error)) from error.__cause__
        if isinstance(outcome, Failure):
            raise _error_for(outcome, player, complete, shrink_seconds) from outcome.error
        return outcome

    histories = Histories(chain, samples, seed, changes, fixed)
    # Corrections lead to inputs that the sample does not vouch for, and that a transform may rightly refuse.
    lenient = attrs.evolve(runner, skips_invalid=True)
    passed: list[Passed] = []
    builds = 0
    while not passed or len(passed) < (rounds or (1 if any(each.used_spark for each in passed) else ROUNDS)):
        turn = len(passed)
        passed.append(play(runner, histories.of_files(turn)))
        builds += passed[-1].builds
        if corrections := histories.of_rows(turn):
            builds += play(lenient, corrections).builds
    _check_proves_something(chain, passed)
    return Verified(len(passed), builds)


def _check_paths(chain: Chain, inputs: Collection[str], fixed: Collection[str]) -> None:
    for path in (*inputs, *fixed):
        if path in chain.output_paths:
            raise InvalidValueError(
                f"{chain.producer(path).name} writes {path!r}. Name only what comes from outside: "
                f"{', '.join(chain.input_paths)}."
            )
        if path not in chain.input_paths:
            hint = did_you_mean(path, chain.input_paths) or f" It reads {', '.join(chain.input_paths)}."
            raise InvalidValueError(f"{chain.name} has no input with the path {path!r}.{hint}")
    for path in chain.input_paths:
        if path not in inputs:
            raise InvalidValueError(f"{chain.name} reads {path!r}, for which `inputs` has no sample.")


def _check_proves_something(chain: Chain, passed: Sequence[Passed]) -> None:
    for transform in chain.transforms:
        name = transform.name
        if not any(each.filled.intersection(transform.output_paths) for each in passed):
            raise InvalidValueError(f"{name} wrote no row or file, which proves nothing. Give it a larger sample.")
        if all(name in each.always_waited for each in passed):
            raise InvalidValueError(f"{name} aborted after every append, which proves little. Give it a larger sample.")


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


def _error_for(
    failure: Failure, runner: HistoryRunner, complete: Mapping[str, Files], shrink_seconds: float
) -> VerificationError:
    if not failure.error and (nondeterminism := _find_nondeterminism(failure, runner)):
        cause, found = nondeterminism
        columns = [name for each in found.values() for name in each.columns()]
        only_values = _only_values(found)
        # Nondeterministic values do not explain a wrong number of rows.
        if not (columns and only_values) or _only_values(failure.differences):
            ignorable = columns if only_values else []
            return NondeterministicError(explaining.describe_nondeterminism(runner.chain, cause, found, ignorable))
        runner = attrs.evolve(runner, ignore_columns=[*runner.ignore_columns, *columns])

    def retry(history: History) -> Failure | None:
        try:
            outcome = runner.play(history, trust_first=True)
        except FreshBuildError:
            return None
        return outcome if isinstance(outcome, Failure) else None

    try:
        outputs = runner.fresh(complete)
    except FreshBuildError:
        outputs = failure.wanted
    return VerificationError(explaining.describe_failure(shrink(failure, retry, shrink_seconds), runner, outputs))


def _only_values(found: Mapping[str, Difference]) -> bool:
    return all(each.only_values for each in found.values())


def _find_nondeterminism(failure: Failure, runner: HistoryRunner) -> tuple[str, dict[str, Difference]] | None:
    """How two fresh builds of the same rows differ, if they do."""
    first, last = views(failure.history[:1]), views(failure.history)
    # The first state was built longest ago, so a coarse clock shows there.
    trials = [("the same inputs", first, first), ("the same inputs", last, last)]
    trials.append(("the same rows in another order", last, {path: _reversed(files) for path, files in last.items()}))
    for given, state, again in trials:
        with suppress(FreshBuildError):
            found = runner.differences(runner.fresh(state), runner.build_once(again))
            # What differs further down a chain, or beside it, does not explain this failure.
            relevant = runner.chain.leading_to(failure.transform.output_paths[0]).output_paths
            if found := {path: each for path, each in found.items() if path in relevant}:
                return given, found
    return None


def _reversed(files: Files) -> Files:
    content = content_of(files)
    return {"all.parquet": content[::-1]} if isinstance(content, pa.Table) else files
