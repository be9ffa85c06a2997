"""A set of transforms to build together."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from lowlevel.contract.errors import TransformTypeError
from lowlevel.declare.decorators import is_declared
from lowlevel.declare.digest.code import are_alike
from lowlevel.declare.discovery import instance_of, transforms_in
from lowlevel.declare.transforms import Transform, bind, compute_methods, has_markers


class PipelineDefiner(ABC):
    """Registers a project's transforms. Name the class in `lowlevel.toml`, or pass it to `build`."""

    @abstractmethod
    def define(self, pipeline: Pipeline) -> None:
        """Register the transforms.

        Args:
            pipeline: Where to register them.
        """


class Pipeline:
    """A set of transforms. Their inputs and outputs decide their order.

    Args:
        *transforms: What to `register` at once.
    """

    def __init__(self, *transforms: object) -> None:
        self._transforms: dict[object, Transform] = {}
        self._for_builders: list[Callable[..., Any]] = []
        self.register(*transforms)

    @property
    def transforms(self) -> list[Transform]:
        """The transforms, in the order in which they were registered."""
        built = {transform.function for transform in self._transforms.values()}
        for function in self._for_builders:
            if function not in built:
                # It names no dataset and no builder took it, so binding it raises what is missing.
                bind(function)
        return list(self._transforms.values())

    def register(self, *transforms: object) -> Pipeline:
        """Add transforms, and return this pipeline.

        Args:
            *transforms: `@compute` functions, classes or instances with such methods, builders' results, or pipelines.
        """
        for source in transforms:
            if isinstance(source, type):
                source = instance_of(source)
            if isinstance(source, PipelineDefiner):
                source.define(self)
            elif isinstance(source, Pipeline | list | tuple):
                self.register(*(source.transforms if isinstance(source, Pipeline) else source))
            else:
                for transform in _bound(source):
                    self._add(transform)
        return self

    def _add(self, transform: Transform) -> None:
        """The same transform, found a second time or on an equal instance, is not a second producer."""
        key = (getattr(transform.function, "__func__", transform.function), transform.declaration)
        first = self._transforms.setdefault(key, transform)
        if first.function != transform.function and not are_alike(first.function, transform.function):
            self._transforms[transform.function, transform.declaration] = transform

    def auto_bind_from_package(self, name: str) -> Pipeline:
        """Register each transform that a package and all below it define, or keep in a list or a dict.

        Args:
            name: The package or module, as an `import` statement would name it.
        """
        for found in transforms_in(name):
            if isinstance(found, Transform) or has_markers(found):
                self.register(found)
            else:
                self._for_builders.append(found)
        return self


_Registrable: TypeAlias = Transform | Pipeline | PipelineDefiner | Callable[..., object]
Transforms: TypeAlias = _Registrable | Sequence[_Registrable]
"""A `@compute` function, method or class, a builder's result, a pipeline or its definer, or a list of these.

An instance with `@compute` methods works too. For a type checker, wrap it in `Pipeline(instance)`.
"""


def _bound(source: object) -> list[Transform]:
    if isinstance(source, Transform):
        return [source]
    if callable(source) and (inspect.isroutine(source) or is_declared(source)):
        return [bind(source)]
    methods = compute_methods(type(source))
    if not methods:
        raise TransformTypeError(f"{source!r} is not a transform: it neither is nor has a @compute function.")
    return [bind(getattr(source, method)) for method in methods]
