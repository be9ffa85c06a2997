"""The order of a pipeline's jobs, and the faults that show before any runs."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from attrs import frozen

from lowlevel.contract.errors import ArgumentError, PipelineError
from lowlevel.contract.names import did_you_mean
from lowlevel.runtime.request import Request
from lowlevel.store.reader import Reader

if TYPE_CHECKING:
    from lowlevel.declare.transforms import Transform


@frozen(eq=False)
class Scheduled:
    """A transform's place in a build."""

    transform: Transform
    is_target: bool
    """False if it is there only because a target depends on it."""
    left_out: Mapping[str, str]
    """The inputs whose transform is not in the build, each with that transform's name."""


def schedule(
    transforms: Sequence[Transform],
    targets: Sequence[str] = (),
    *,
    only: bool = False,
    downstream: bool = False,
    exclude: Sequence[str] = (),
) -> list[Scheduled]:
    """The transforms that these arguments of `build` select, each after those that it depends on."""
    if (only or downstream) and not targets:
        raise ArgumentError(f"--{'only' if only else 'downstream'} needs a target.")
    producers = _producers(transforms)
    needs = {
        index: [producers[path] for path in transform.input_paths if path in producers]
        for index, transform in enumerate(transforms)
    }
    try:
        order = list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise PipelineError(_describe_cycle([transforms[index] for index in error.args[1]])) from None
    chosen = _named(transforms, targets, sources=downstream) if targets else set(needs)
    for index in order if downstream else ():
        if not chosen.isdisjoint(needs[index]):
            chosen.add(index)
    excluded = _named(transforms, exclude, sources=False)
    wanted = chosen - excluded
    for index in () if only else reversed(order):
        if index in wanted:
            wanted |= set(needs[index]) - excluded

    def step(index: int) -> Scheduled:
        paths = (path for path in transforms[index].input_paths if producers.get(path, index) not in wanted)
        return Scheduled(transforms[index], index in chosen, {path: transforms[producers[path]].name for path in paths})

    return [step(index) for index in order if index in wanted]


def check_inputs_exist(
    reader: Reader, transforms: Sequence[Transform], request: Request, steps: Sequence[Scheduled] = ()
) -> None:
    """Refuse an input that neither the store has nor one of these transforms writes. Their `steps` can tell why."""
    produced = {path for transform in transforms for path in transform.output_paths}
    consumers = {path: transform for transform in transforms for path in transform.input_paths if path not in produced}
    lookups = request.lookups(consumers)
    for (path, branches), head in zip(lookups, reader.find_heads(lookups), strict=True):
        if head:
            continue
        missing = (
            f"{consumers[path].name} reads {path!r}, which does not exist on {' or '.join(dict.fromkeys(branches))}"
        )
        if writer := next((step.left_out[path] for step in steps if path in step.left_out), None):
            raise PipelineError(f"{missing}. {writer} writes it, but is left out of this build.")
        if found := reader.branches(path):
            hint = f" It is only on {', '.join(found)}; name one as a fallback."
        else:
            hint = did_you_mean(path, [*reader.dataset_names(), *produced])
        raise PipelineError(f"{missing}, and no transform writes it.{hint}")


def _producers(transforms: Sequence[Transform]) -> dict[str, int]:
    producers: dict[str, int] = {}
    for index, transform in enumerate(transforms):
        for path in transform.output_paths:
            if path in producers:
                raise PipelineError(
                    f"{path} is written twice: by {transforms[producers[path]].name} and by {transform.name}. "
                    "A dataset has one producer."
                )
            producers[path] = index
    return producers


def _named(transforms: Sequence[Transform], names: Iterable[str], *, sources: bool) -> set[int]:
    """With `sources`, a dataset that no transform writes stands for those that read it."""
    known: dict[str, set[int]] = {}
    readers: dict[str, set[int]] = {}
    for index, transform in enumerate(transforms if names else ()):
        for name in (transform.name, *transform.output_paths):
            known.setdefault(name, set()).add(index)
        for path in transform.input_paths:
            readers.setdefault(path, set()).add(index)
    known = readers | known if sources else known
    found: set[int] = set()
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            hint = " It is an input, which is a target only with --downstream." if name in readers else ""
            raise PipelineError(f"No transform is called or writes {name!r}.{hint or did_you_mean(name, known)}")
        found |= known[name]
    return found


def _describe_cycle(cycle: list[Transform]) -> str:
    steps = [cycle[0].name]
    for writer, reader in pairwise(cycle):
        steps += [next(path for path in writer.output_paths if path in reader.input_paths), reader.name]
    hint = " To read its own output, a transform calls output.previous()." if len(cycle) == 2 else ""
    return f"The pipeline has a cycle: {' -> '.join(steps)}.{hint}"
