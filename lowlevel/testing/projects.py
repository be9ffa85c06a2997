"""Verifies a project's transforms on samples of its own data."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence

from attrs import evolve, frozen

from lowlevel.contract.errors import ArgumentError, InvalidValueError, SetupError
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.config import CONFIG_FILE
from lowlevel.runtime.graph import check_inputs_exist, schedule
from lowlevel.runtime.project import Project
from lowlevel.runtime.request import Request
from lowlevel.runtime.typos import warn_of_unknown_branches
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import TOLERANCE
from lowlevel.testing.histories import CHANGES, Content
from lowlevel.testing.sampling import sample
from lowlevel.testing.scenario import Scenario
from lowlevel.testing.settings import Settings, read_settings
from lowlevel.testing.stored import NotComparableError, compare_with_store
from lowlevel.testing.verifying import verify

_ROWS = 300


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
    exclude: Sequence[str] = (),
    chain: bool = False,
    against_store: bool = False,
    rows: int | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    changes: Collection[str] | None = None,
    fixed: Collection[str] = (),
    ignore_columns: Collection[str] = (),
    branch: str = DEFAULT_BRANCH,
    on_start: Callable[[Transform], None] = lambda _: None,
    on_result: Callable[[VerifyResult], None] = lambda _: None,
    raise_errors: bool = True,
) -> list[VerifyResult]:
    """Run `verify` on each of a project's transforms, as `lowlevel verify` does. The project's store is only read.

    `fixed` and `ignore_columns` add to a transform's settings in `lowlevel.toml`, and the other choices override them.

    Args:
        project: The project whose transforms and data to use.
        targets: Transform names or output paths. By default, all.
        exclude: Transform names or output paths to leave out.
        chain: Verify each target together with the transforms that it depends on.
        against_store: Play no history, but compare the real outputs with a fresh build of all their input.
        rows: How many rows to sample of each input. By default, 300.
        seed: The random seed for the samples and the histories. By default, 0.
        rounds: As for `verify`.
        changes: As for `verify`.
        fixed: The paths of inputs that keep their rows.
        ignore_columns: Output columns to leave out of the comparison.
        branch: The branch to sample.
        on_start: Called before each transform.
        on_result: Called after each transform.
        raise_errors: Raise the first failure once all have run. With False, failures are left in the results.
    """
    given = Settings(
        None if changes is None else _listed(changes), _listed(fixed), _listed(ignore_columns), rounds, rows, seed
    )
    if against_store and (chain or given != Settings(fixed=[], ignore_columns=given.ignore_columns)):
        raise ArgumentError(
            "`against_store` (--against-store) builds each transform once from all its input, "
            "so it takes no chain, rows, seed, rounds, changes or fixed."
        )
    with project.imported() as pipeline:
        everything = pipeline.transforms
        settings_of = read_settings(project.config.verify, everything)
        excluded = _named(everything, exclude) if exclude else []
        chosen = [each for each in _named(everything, targets) if each not in excluded]
        if excluded and not chosen:
            raise InvalidValueError("`exclude` (--exclude) leaves no transform to verify.")
        allowed = [each for each in everything if each not in excluded and not settings_of(each).skip]
        paths = [each.output_paths[0] for each in chosen if each in allowed]
        needed = [step.transform for step in schedule(everything, paths)] if paths else []
        store, request = project.existing_store(), project.request(branch=branch)
        warn_of_unknown_branches(store, branch)
        if not against_store:
            with store.reader() as reader:
                check_inputs_exist(reader, needed, request)
        if unread := set(given.fixed).difference(*(transform.input_paths for transform in needed)):
            raise InvalidValueError(f"`fixed` (--fixed) names {min(unread)!r}, which none of these transforms reads.")
        request = evolve(request, spark=request.spark_start_settings(needed))
        linkable = [each for each in needed if each in allowed and each.inputs]
        chains = _longest_chains(linkable, chosen) if chain else []
        checker = _Checker(store, request, needed, against_store)

        def check(transform: Transform) -> VerifyResult:
            if transform not in allowed:
                return VerifyResult(transform, skipped_because=f"{CONFIG_FILE} says so")
            if not transform.inputs:
                return VerifyResult(transform, skipped_because="it has no input")
            tested = next((each for each in chains if transform in each.transforms), Chain((transform,)))
            if (last := tested.transforms[-1]) is not transform:
                return VerifyResult(transform, skipped_because=f"it is checked in the chain of {last.name}")
            return checker.check(tested, Settings.for_all(list(map(settings_of, tested.transforms))).under(given))

        results: list[VerifyResult] = []
        for transform in chosen:
            on_start(transform)
            results.append(check(transform))
            on_result(results[-1])
    errors = [result.error for result in results if result.error is not None]
    if errors and raise_errors:
        raise errors[0]
    return results


def _listed(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _named(transforms: Sequence[Transform], names: Sequence[str]) -> list[Transform]:
    return [step.transform for step in schedule(transforms, names) if step.is_target]


def _longest_chains(transforms: Sequence[Transform], targets: Sequence[Transform]) -> list[Chain]:
    """The chain of each target that no other target depends on. Both lists are in the order of a build."""
    whole, chains = Chain(tuple(transforms)), list[Chain]()
    for target in reversed(targets):
        if target in transforms and not any(target in each.transforms for each in chains):
            chains.append(whole.leading_to(target.output_paths[0]))
    return chains


@frozen
class _Checker:
    store: Store
    request: Request
    producers: Sequence[Transform]
    against_store: bool

    def check(self, chain: Chain, settings: Settings) -> VerifyResult:
        """The result goes by the chain's last transform."""
        transform = chain.transforms[-1]
        if all(each.is_high_level for each in chain.transforms):
            return VerifyResult(transform, skipped_because="it always rebuilds")
        started = time.monotonic()
        try:
            builds = self._count_builds(chain, settings)
        except SetupError:
            raise
        except NotComparableError as reason:
            return VerifyResult(transform, skipped_because=str(reason))
        except Exception as error:
            return VerifyResult(transform, seconds=time.monotonic() - started, error=error)
        return VerifyResult(transform, builds, time.monotonic() - started)

    def _count_builds(self, chain: Chain, settings: Settings) -> int:
        request, seed, ignored = self.request, settings.seed or 0, settings.ignore_columns
        tolerance = TOLERANCE if settings.tolerance is None else settings.tolerance
        if self.against_store:
            compare_with_store(self.store, request, chain.transforms[-1], ignore_columns=ignored, tolerance=tolerance)
            return 1
        samples = InputSamples(
            self.store, request, self.producers, _ROWS if settings.rows is None else settings.rows, seed
        )
        return verify(
            chain.transforms,
            samples.of(chain),
            seed=seed,
            rounds=settings.rounds,
            changes=CHANGES if settings.changes is None else settings.changes,
            fixed=[source for path in settings.fixed for source in chain.sources(path) if source in chain.input_paths],
            ignore_columns=ignored,
            tolerance=tolerance,
            parameters=request.parameters,
            spark=request.spark,
            profiles=request.profiles,
        ).builds


@frozen
class InputSamples:
    """Samples of transforms' inputs. One that has not been built yet is made from samples of its own inputs."""

    store: Store
    request: Request
    producers: Sequence[Transform]
    rows: int
    seed: int

    def of(self, transform: Transform | Chain, _waiting: tuple[str, ...] = ()) -> dict[str, Content]:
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
