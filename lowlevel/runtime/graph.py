"""The order of a pipeline's jobs, and the faults that show before any runs."""

from __future__ import annotations

import graphlib
from collections.abc import Sequence
from itertools import pairwise

from attrs import frozen

from lowlevel.contract.errors import PipelineError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.request import Request
from lowlevel.store.reader import Reader


@frozen
class Scheduled:
    """A transform's place in a build."""

    transform: Transform
    is_target: bool
    """False if it is there only because a target depends on it."""


def schedule(transforms: Sequence[Transform], targets: Sequence[str] = ()) -> list[Scheduled]:
    """The targets, by transform name or output path, after all that they depend on. No targets means all."""
    targets = [targets] if isinstance(targets, str) else targets
    producers = _producers(transforms)
    needs = {
        index: [producers[path] for path in transform.input_paths if path in producers]
        for index, transform in enumerate(transforms)
    }
    try:
        order = list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise PipelineError(_describe_cycle([transforms[index] for index in error.args[1]])) from None
    chosen = {index for target in targets for index in _named(transforms, target)} if targets else set(needs)
    wanted = set(chosen)
    for index in reversed(order):
        if index in wanted:
            wanted.update(needs[index])
    return [Scheduled(transforms[index], index in chosen) for index in order if index in wanted]


def check_inputs_exist(reader: Reader, transforms: Sequence[Transform], request: Request) -> None:
    """Refuse an input that neither the store has nor one of these transforms writes."""
    produced = {path for transform in transforms for path in transform.output_paths}
    consumers = {path: transform for transform in transforms for path in transform.input_paths if path not in produced}
    lookups = request.lookups(consumers)
    for (path, branches), head in zip(lookups, reader.find_heads(lookups), strict=True):
        if head:
            continue
        if found := reader.branches(path):
            hint = f" It is only on {', '.join(found)}; name one as a fallback."
        else:
            hint = did_you_mean(path, [*reader.dataset_names(), *produced])
        raise PipelineError(
            f"{consumers[path].name} reads {path!r}, which does not exist on {' or '.join(dict.fromkeys(branches))}, "
            f"and no transform writes it.{hint}"
        )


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


def _named(transforms: Sequence[Transform], target: str) -> list[int]:
    names = [{transform.name, *transform.output_paths} for transform in transforms]
    found = [index for index, known in enumerate(names) if target in known]
    if not found:
        raise PipelineError(f"No transform is called or writes {target!r}.{did_you_mean(target, set().union(*names))}")
    return found


def _describe_cycle(cycle: list[Transform]) -> str:
    steps = [cycle[0].name]
    for writer, reader in pairwise(cycle):
        steps += [next(path for path in writer.output_paths if path in reader.input_paths), reader.name]
    hint = " To read its own output, a transform calls output.previous()." if len(cycle) == 2 else ""
    return f"The pipeline has a cycle: {' -> '.join(steps)}.{hint}"
