"""Digests of a transform's code and parameters, by which a build tells that they were edited."""

from __future__ import annotations

import datetime
import decimal
import enum
import functools
import hashlib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace

import attrs
from attrs import frozen

from lowlevel import engines
from lowlevel.api.project_files import NEVER_THE_PROJECT, file_of, project_sources
from lowlevel.engines.bytecode import is_library

_ATOMS = (str, bytes, int, float, type(None), enum.Enum, decimal.Decimal, datetime.date, datetime.timedelta, PurePath)
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")
_MAX_DEPTH = 24


@frozen
class Code:
    digest: str
    modules: frozenset[str]
    """The project's modules that the code is in or imports."""


def code_of(function: Callable[..., object]) -> Code:
    """A function with what it or its instance holds, and the modules that all this comes from or imports."""
    description = _Description()
    text = description.of(function)
    sources = project_sources(function.__module__, description.modules - {function.__module__})
    return Code(digest_of(text, sorted(sources.values())), frozenset(sources))


def digest_of(*values: object) -> str:
    return hashlib.sha256(_Description().of(values).encode(errors="backslashreplace")).hexdigest()[:32]


class _Description:
    """Text for a value that is the same in every process."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._within: list[int] = []

    def of(self, value: object) -> str:
        if isinstance(value, _ATOMS):
            return repr(value)
        kind = value.__qualname__ if isinstance(value, type) else type(value).__qualname__
        if id(value) in self._within or len(self._within) > _MAX_DEPTH:
            return kind
        self._within.append(id(value))
        parts = [self.of(part) for part in self._parts(value)]
        self._within.pop()
        return f"{kind}({','.join(sorted(parts) if isinstance(value, set | frozenset | Mapping) else parts)})"

    def _parts(self, value: object) -> list[object]:
        match value:
            case list() | tuple() | set() | frozenset():
                return list(value)
            case dict():
                return list(value.items())
            case CodeType():
                return [value.co_name, value.co_code, value.co_names, value.co_consts]
            case FunctionType():
                return list(self._function_parts(value))
            case MethodType():
                return [value.__func__, type(value.__self__), _state_of(value.__self__)]
            case functools.partial():
                return [value.func, value.args, value.keywords]
            case ModuleType():
                self.modules.add(value.__name__)
                return [value.__name__]
            case type():
                self.modules.add(value.__module__)
                return [_members(value)] if _is_in_notebook(value.__module__) else []
        return self._object_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        self.modules.add(function.__module__ or "")
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            with suppress(ValueError):
                yield cell.cell_contents
        if has_no_file(function):
            # A notebook has no file to stand for the helpers and constants that the function names.
            yield [function.__globals__.get(name) for name in _names_in(function.__code__)]

    def _object_parts(self, value: object) -> list[object]:
        kind: type = type(value)
        if attrs.has(kind) or is_dataclass(kind) or kind is SimpleNamespace or _is_authors(kind.__module__):
            return [kind, _state_of(value)]
        if wrapped := inspect.getattr_static(value, "__wrapped__", None):
            return [wrapped]
        # A library's object tells what it is by its text. For a frame, though, that may run a query.
        with suppress(Exception):
            if not engines.frame_class(kind):
                as_list = getattr(kind, "tolist", None)
                return [as_list(value) if as_list else _ADDRESS.sub("", str(value))]
        return []


def has_no_file(function: Callable[..., object]) -> bool:
    return "__file__" not in getattr(function, "__globals__", ["__file__"])


def _names_in(code: CodeType) -> list[str]:
    nested = (name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names_in(inner))
    return [*code.co_names, *nested]


def _members(kind: type) -> dict[str, object]:
    own = (base for base in reversed(kind.__mro__) if _is_in_notebook(base.__module__))
    members = {name: member for base in own for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if inspect.isfunction(member) or name[:2] != "__"}


def _state_of(instance: object) -> dict[str, object]:
    """An instance's attributes, whether it keeps them in a dict or in slots."""
    slots = (name for base in type(instance).__mro__ for name in vars(base).get("__slots__", ()))
    kept = (name for name in slots if name not in ("__dict__", "__weakref__", "_attrs_cached_hash"))
    attributes = _members(instance) if isinstance(instance, type) else getattr(instance, "__dict__", {})
    return {**{name: getattr(instance, name, None) for name in kept}, **attributes}


def _is_in_notebook(module: str) -> bool:
    return module == "__main__" and file_of(module) is None


def _is_authors(module: str) -> bool:
    file = file_of(module)
    is_ours = module.partition(".")[0] in NEVER_THE_PROJECT
    return module == "__main__" or (file is not None and not is_ours and not is_library(Path(file)))
