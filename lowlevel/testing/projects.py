"""Verifies a project's transforms on samples of its own data."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence

from attrs import evolve, frozen

from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.graph import check_inputs_exist, schedule
from lowlevel.runtime.project import Project
from lowlevel.runtime.request import Request
from lowlevel.runtime.typos import warn_of_unknown_branches
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store
from lowlevel.testing.histories import CHANGES, Content
from lowlevel.testing.sampling import sample
from lowlevel.testing.scenario import Scenario
from lowlevel.testing.verifying import verify


@frozen
class VerifyResult:
    """What `verify_project` found for one transform."""

    transform: Transform
    """The transform that was checked."""
    builds: int = 0
    """How many builds were checked, if it passed."""
    seconds: float = 0.0
    """How long that took."""
    skipped_because: str | None = None
    """Why there was nothing to check, if so."""
    error: Exception | None = None
    """Why it did not pass, if it did not."""


def verify_project(
    project: Project,
    targets: Sequence[str] = (),
    *,
    rows: int = 300,
    seed: int = 0,
    rounds: int | None = None,
    changes: Collection[str] = CHANGES,
    fixed: Collection[str] = (),
    ignore_columns: Collection[str] = (),
    branch: str = DEFAULT_BRANCH,
    on_start: Callable[[Transform], None] = lambda _: None,
    on_result: Callable[[VerifyResult], None] = lambda _: None,
    raise_errors: bool = True,
) -> list[VerifyResult]:
    """Run `verify` on each of a project's transforms, as `lowlevel verify` does. The project's store is only read.

    Args:
        project: The project whose transforms and data to use.
        targets: Transform names or output paths. By default, all.
        rows: How many rows to sample of each input.
        seed: The random seed for the samples and the histories.
        rounds: As for `verify`.
        changes: As for `verify`.
        fixed: The paths of inputs that keep their rows.
        ignore_columns: Output columns to leave out of the comparison.
        branch: The branch to sample.
        on_start: Called before each transform.
        on_result: Called after each transform.
        raise_errors: Raise the first failure once all have run. With False, failures are left in the results.
    """
    with project.imported() as pipeline:
        steps = schedule(pipeline.transforms, targets)
        transforms = [step.transform for step in steps]
        store, request = project.existing_store(), project.request(branch=branch)
        warn_of_unknown_branches(store, branch)
        with store.reader() as reader:
            check_inputs_exist(reader, transforms, request)
        if unread := set(fixed).difference(*(transform.input_paths for transform in transforms)):
            raise InvalidValueError(f"`fixed` (--fixed) names {min(unread)!r}, which none of these transforms reads.")
        spark = request.spark_start_settings(transforms)
        samples = InputSamples(store, evolve(request, spark=spark), transforms, rows, seed)

        def check(transform: Transform) -> VerifyResult:
            if transform.is_high_level or not transform.inputs:
                return VerifyResult(
                    transform, skipped_because="it always rebuilds" if transform.inputs else "it has no input"
                )
            started = time.monotonic()
            try:
                done = verify(
                    transform,
                    samples.of(transform),
                    seed=seed,
                    rounds=rounds,
                    changes=changes,
                    fixed=[path for path in fixed if path in transform.input_paths],
                    ignore_columns=ignore_columns,
                    parameters=request.parameters,
                    spark=spark,
                    profiles=request.profiles,
                )
            except SetupError:
                raise
            except Exception as error:
                return VerifyResult(transform, seconds=time.monotonic() - started, error=error)
            return VerifyResult(transform, done.builds, time.monotonic() - started)

        results: list[VerifyResult] = []
        for transform in (step.transform for step in steps if step.is_target):
            on_start(transform)
            results.append(check(transform))
            on_result(results[-1])
    errors = [result.error for result in results if result.error is not None]
    if errors and raise_errors:
        raise errors[0]
    return results


@frozen
class InputSamples:
    """Samples of transforms' inputs. One that has not been built yet is made from samples of its own inputs."""

    store: Store
    request: Request
    producers: Sequence[Transform]
    rows: int
    seed: int

    def of(self, transform: Transform, _waiting: tuple[str, ...] = ()) -> dict[str, Content]:
        """A sample of each input, by path."""
        inputs: dict[str, Content] = {}
        for path in transform.input_paths:
            dataset = self.store.dataset(path, self.request.branch).or_fallback(*self.request.fallback)
            is_stored = dataset.exists()
            inputs[path] = (
                sample(dataset, self.rows, self.seed, inputs.values()) if is_stored else self._make(path, _waiting)
            )
        return inputs

    def _make(self, path: str, waiting: tuple[str, ...]) -> Content:
        producer = next((each for each in self.producers if path in each.output_paths and path not in waiting), None)
        if producer is None:
            raise InvalidValueError(f"There is no data to sample in {path}. Load some with `lowlevel put`.")
        request = self.request
        with Scenario(parameters=request.parameters, spark=request.spark, profiles=request.profiles) as scenario:
            for source, content in self.of(producer, (*waiting, path)).items():
                scenario.snapshot(source, content)
            scenario.build(producer)
            if (made := scenario.content(path)) is None:
                raise InvalidValueError(f"{path} has no data to sample yet. Run `lowlevel build` first.")
            return made
