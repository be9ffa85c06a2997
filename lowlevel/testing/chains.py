"""One transform, or several that feed each other, as the thing under test."""

from __future__ import annotations

import attrs

from lowlevel.contract.errors import TransformTypeError
from lowlevel.declare.pipeline import Pipeline, Transforms
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.graph import schedule


@attrs.frozen
class Chain:
    """Transforms in the order in which they are built."""

    transforms: tuple[Transform, ...]

    @classmethod
    def of(cls, source: Transforms) -> Chain:
        """Bind the transforms of any source, and put them in order."""
        steps = schedule(Pipeline(source).transforms)
        if not steps:
            raise TransformTypeError("Expected at least one transform, but got none.")
        return cls(tuple(step.transform for step in steps))

    @property
    def name(self) -> str:
        """What messages call it."""
        names = ", ".join(transform.name for transform in self.transforms)
        return names if len(self.transforms) == 1 else f"The chain of {names}"

    @property
    def input_paths(self) -> list[str]:
        """The datasets that it reads and does not write."""
        read = dict.fromkeys(path for transform in self.transforms for path in transform.input_paths)
        return [path for path in read if path not in self.output_paths]

    @property
    def output_paths(self) -> list[str]:
        """All that it writes, in order."""
        return [path for transform in self.transforms for path in transform.output_paths]

    def producer(self, path: str) -> Transform:
        """The transform that writes one of its outputs."""
        return next(transform for transform in self.transforms if path in transform.output_paths)

    def leading_to(self, path: str) -> Chain:
        """The part that one of its outputs depends on."""
        return Chain(tuple(step.transform for step in schedule(self.transforms, [path])))

    def sources(self, path: str) -> list[str]:
        """The inputs that a dataset comes from. An input comes from itself."""
        return self.leading_to(path).input_paths if path in self.output_paths else [path]
