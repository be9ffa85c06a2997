"""A set of transforms to build together."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from lowlevel.api.decorators import Declaration, declaration_of
from lowlevel.api.transforms import Transform, bind, compute_methods, has_markers
from lowlevel.contract.errors import PipelineError, TransformTypeError


class PipelineDefiner(ABC):
    """Registers a project's transforms. Name the class in `lowlevel.toml`, or pass it to `build`."""

    @abstractmethod
    def define(self, pipeline: Pipeline) -> None: ...


class Pipeline:
    def __init__(self, *transforms: object) -> None:
        self._transforms: dict[object, Transform] = {}
        self.register(*transforms)

    @property
    def transforms(self) -> list[Transform]:
        """In the order of registration."""
        return list(self._transforms.values())

    def register(self, *transforms: object) -> Pipeline:
        """Add `@compute` functions, classes or instances with such methods, builders' results, or whole pipelines."""
        for source in transforms:
            if isinstance(source, type):
                source = _instance_of(source)
            if isinstance(source, PipelineDefiner):
                source.define(self)
            elif isinstance(source, Pipeline | list | tuple):
                self.register(*(source.transforms if isinstance(source, Pipeline) else source))
            else:
                for transform in _transforms_in(source):
                    # The same transform, found a second time, is not a second producer.
                    function = getattr(transform.function, "__func__", transform.function)
                    self._transforms.setdefault((function, transform.code), transform)
        return self

    def auto_bind_from_package(self, name: str) -> Pipeline:
        """Register each transform that a package and all below it define, or keep in a list or a dict."""
        for module in _modules_of(name):
            for member in list(vars(module).values()):
                if isinstance(member, Transform | list | tuple | dict):
                    self.register(*_kept_in(member, module))
                elif isinstance(member, type) and member.__module__ == module.__name__:
                    methods = [method for method in compute_methods(member) if has_markers(getattr(member, method))]
                    if methods and not inspect.isabstract(member):
                        instance = _instance_of(member)
                        self.register(*(getattr(instance, method) for method in methods))
                elif _is_bindable(member, module):
                    self.register(member)
        return self


def _kept_in(member: object, module: ModuleType) -> list[object]:
    """A builder's result, or the transforms that a loop has put in a list or a dict."""
    items = member.values() if isinstance(member, dict) else member if isinstance(member, list | tuple) else [member]
    return [item for item in items if isinstance(item, Transform) or _is_bindable(item, module)]


def _is_bindable(function: object, module: ModuleType) -> bool:
    if declaration_of(function) == Declaration() or not has_markers(function):
        return False
    # A function that a factory made belongs to the module that keeps it; any other, to the one that defines it.
    return function.__module__ == module.__name__ or "<locals>" in getattr(function, "__qualname__", "")


def _transforms_in(source: object) -> list[Transform]:
    if isinstance(source, Transform):
        return [source]
    if inspect.isroutine(source):
        return [bind(source)]
    methods = compute_methods(type(source))
    if not methods:
        raise TransformTypeError(f"{source!r} is not a transform: it neither is nor has a @compute function.")
    return [bind(getattr(source, method)) for method in methods]


def _instance_of(kind: type) -> object:
    try:
        inspect.signature(kind).bind()
    except TypeError:
        raise TransformTypeError(f"{kind.__name__} needs arguments, so register an instance of it.") from None
    return kind()


def _modules_of(name: str) -> Iterator[ModuleType]:
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise PipelineError(f"There is no package or module {name!r} to take transforms from.") from None
    yield module
    folders = list(getattr(module, "__path__", ()))
    children = {child.name for child in pkgutil.iter_modules(folders)} | _folders_with_code(folders)
    for child in sorted(children - {"__main__"}):
        yield from _modules_of(f"{name}.{child}")


def _folders_with_code(folders: list[str]) -> set[str]:
    """Sub-packages without an `__init__.py`, which Python imports but pkgutil does not list."""
    children = (child for folder in folders for child in Path(folder).glob("*/"))
    return {child.name for child in children if child.name.isidentifier() and any(child.rglob("*.py"))}
