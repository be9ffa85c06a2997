"""`lowlevel verify`: proves the project's transforms on samples of its own data."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs
import click

from lowlevel.cli.failures import describe_failure
from lowlevel.cli.notices import warn_of_unknown_branches
from lowlevel.cli.options import Count, branch_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import printable
from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.contract.names import count
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.graph import check_inputs_exist, schedule
from lowlevel.runtime.request import Request
from lowlevel.store.dataset import Dataset
from lowlevel.store.store import Store

if TYPE_CHECKING:
    from lowlevel.testing.histories import Content


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--rows", default=300, show_default=True, type=Count(2), help="Rows to sample of each input.")
@click.option("--seed", default=0, show_default=True, help="Picks the sample and the histories.")
@click.option("--rounds", type=Count(1), help="Histories to play.  [default: 5, or 1 on Spark]")
@click.option(
    "--changes", metavar="KIND,...", help="Only these of append,late,resend,empty,force,replace,delete,snapshot."
)
@click.option("--fixed", metavar="DATASET", multiple=True, help="An input that keeps its rows. Repeatable.")
@click.option("--ignore-column", "ignored", metavar="NAME", multiple=True, help="One that may differ. Repeatable.")
@branch_option
def command(
    targets: tuple[str, ...],
    rows: int,
    seed: int,
    rounds: int | None,
    changes: str | None,
    fixed: tuple[str, ...],
    ignored: tuple[str, ...],
    branch: str,
) -> None:
    """Check that incremental builds give what a fresh build gives.

    Each TARGET is a transform's name or one of its outputs; by default, all. Samples of its inputs are appended, sent
    twice, replaced and deleted in a scratch store. The project's own store is only read.
    """
    from lowlevel.testing.histories import CHANGES
    from lowlevel.testing.verifying import verify

    project = current_project()
    steps = schedule(project.pipeline().transforms, targets)
    transforms = [step.transform for step in steps]
    store, request = project.store(), project.request(branch=branch)
    warn_of_unknown_branches(store, branch)
    check_inputs_exist(store, transforms, request)
    for path in set(fixed).difference(*(transform.input_paths for transform in transforms)):
        raise InvalidValueError(f"--fixed names {path!r}, which none of these transforms reads.")
    settings: dict[str, Any] = {
        "parameters": request.parameters,
        "spark": request.spark_start_settings(transforms),
        "profiles": request.profiles,
    }
    samples = _Samples(store, request, transforms, rows, seed, settings)
    kinds = [kind.strip() for kind in changes.split(",")] if changes else CHANGES

    def check(transform: Transform) -> str:
        if transform.is_high_level or not transform.inputs:
            return f"skipped, as it {'always rebuilds' if transform.inputs else 'has no input'}"
        started = time.monotonic()
        done = verify(
            transform,
            samples.inputs_of(transform),
            seed=seed,
            rounds=rounds,
            changes=kinds,
            fixed=[path for path in fixed if path in transform.input_paths],
            ignore_columns=ignored,
            **settings,
        )
        builds = count(done.builds, "build")
        return f"{click.style('ok', fg='green')}, {builds} checked in {time.monotonic() - started:.1f} s"

    failed = 0
    for transform in (step.transform for step in steps if step.is_target):
        try:
            with Progress(f"verifying {transform.name}"):
                verdict = check(transform)
        except SetupError:
            raise
        except Exception as error:
            failed += 1
            story = printable(describe_failure(error), keep_lines=True)
            verdict = f"{click.style('FAILED', fg='red', bold=True)}\n\n{story}\n"
        click.echo(f"{printable(transform.name)}: {verdict}")
    if failed:
        raise click.ClickException(f"{count(failed, 'transform')} did not pass.")


@attrs.frozen
class _Samples:
    store: Store
    request: Request
    transforms: list[Transform]
    rows: int
    seed: int
    settings: Mapping[str, Any]

    def inputs_of(self, transform: Transform) -> dict[str, Content]:
        from lowlevel.testing.sampling import sample

        inputs: dict[str, Content] = {}
        for path in transform.input_paths:
            dataset = self._stored(path)
            inputs[path] = sample(dataset, self.rows, self.seed, inputs.values()) if dataset else self._made(path)
        return inputs

    def _stored(self, path: str) -> Dataset | None:
        candidates = (self.store.dataset(path, branch) for branch in (self.request.branch, *self.request.fallback))
        return next((dataset for dataset in candidates if dataset.exists()), None)

    def _made(self, path: str) -> Content:
        """An input that has not been built yet, from samples of its own inputs."""
        from lowlevel.testing.scenario import Scenario

        producer = next(transform for transform in self.transforms if path in transform.output_paths)
        with Scenario(**self.settings) as scenario:
            for source, content in self.inputs_of(producer).items():
                scenario.snapshot(source, content)
            scenario.build(producer)
            if (made := scenario.content(path)) is None:
                raise InvalidValueError(f"{path} has no data to sample yet. Run `lowlevel build` first.")
            return made
