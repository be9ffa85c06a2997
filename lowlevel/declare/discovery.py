"""Finds the transforms in a package. One that it cannot bind is an error, and never left out unseen."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from lowlevel.contract.errors import PipelineError, TransformTypeError
from lowlevel.declare.decorators import is_declared, signature_of
from lowlevel.declare.transforms import Transform, compute_methods, has_markers


def modules_of(name: str) -> Iterator[ModuleType]:
    """Import and yield a module and, if it is a package, every module below it but `__main__`."""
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
        yield from modules_of(f"{name}.{child}")


def transforms_in(package: str) -> Iterator[Any]:
    """Builders' results, `@compute` functions, and the bound methods that name their own datasets."""
    methods_of = cache(_marked_methods)
    for module in modules_of(package):
        yield from _transforms_of(module, methods_of)


def _transforms_of(module: ModuleType, methods_of: Callable[[type], list[str]]) -> Iterator[Any]:
    values: list[Any] = []
    for name, member in [item for item in vars(module).items() if item[0] != "__builtins__"]:
        _check_not_hidden(name, member)
        values += (
            member.values() if isinstance(member, dict) else member if isinstance(member, list | tuple) else [member]
        )
    marked = {kind: methods_of(kind) for kind in set(map(type, values))}
    for value in values:
        if isinstance(value, type):
            for kind in _with_nested(value) if _is_own(value, module) else ():
                methods = methods_of(kind)
                if methods and kind not in marked and not inspect.isabstract(kind):
                    yield from map(instance_of(kind).__getattribute__, methods)
        elif isinstance(value, Transform) or (is_declared(value) and _is_own(value, module)):
            yield value
        else:
            yield from (getattr(value, method) for method in marked[type(value)])


def instance_of(kind: type) -> object:
    """Call a class without arguments, with a clear error if it needs some."""
    try:
        signature_of(kind).bind()
    except TypeError:
        raise TransformTypeError(f"{kind.__name__} needs arguments, so register an instance of it.") from None
    return kind()


def _marked_methods(kind: type) -> list[str]:
    return [method for method in compute_methods(kind) if has_markers(getattr(kind, method))]


def _is_own(definition: Any, module: ModuleType) -> bool:
    """What a factory made belongs to the module that keeps it; anything else, to the one that defines it."""
    return bool(definition.__module__ == module.__name__ or "<locals>" in getattr(definition, "__qualname__", ""))


def _with_nested(kind: type) -> Iterator[type]:
    yield kind
    for name, inner in vars(kind).items():
        if isinstance(inner, type) and inner.__qualname__ == f"{kind.__qualname__}.{name}":
            yield from _with_nested(inner)


def _check_not_hidden(name: str, member: object) -> None:
    for cell in (member.__closure__ or ()) if inspect.isfunction(member) and not is_declared(member) else ():
        inner = None
        with suppress(ValueError):
            inner = cell.cell_contents
        if is_declared(inner) and getattr(inner, "__name__", None) == name:
            raise TransformTypeError(f"A decorator above @compute hides the transform {name}. Give it functools.wraps.")


def _folders_with_code(folders: list[str]) -> set[str]:
    """Sub-packages without an `__init__.py`, which Python imports but pkgutil does not list."""
    children = (child for folder in folders for child in Path(folder).glob("*/"))
    return {child.name for child in children if child.name.isidentifier() and any(child.rglob("*.py"))}
