"""Digests of a transform's code, by which a build tells that it was edited."""

from __future__ import annotations

import ast
import datetime
import decimal
import enum
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from types import CodeType, FunctionType

import attrs
from attrs import frozen

from lowlevel.engines.bytecode import is_library

_ATOMS = (str, bytes, int, float, type(None), enum.Enum, decimal.Decimal, datetime.date, datetime.timedelta, PurePath)
# On a cluster these are often on the path without being installed.
_NEVER_THE_PROJECT = ("lowlevel", "pyspark", "py4j")
_MAX_DEPTH = 12


@frozen
class Code:
    digest: str
    modules: frozenset[str]
    """The project's modules that the code is in or imports."""


def code_of(function: Callable[..., object]) -> Code:
    """The function with the values that it has captured, its module, and the project modules that this imports."""
    sources = project_sources(function.__module__)
    return Code(digest_of(function, sorted(sources.values())), frozenset(sources))


def digest_of(*values: object) -> str:
    return hashlib.sha256(_describe(values, ()).encode(errors="backslashreplace")).hexdigest()[:32]


def project_sources(module: str) -> dict[str, str]:
    """The digest of each file that a module is made of or imports, by module name. It imports nothing."""
    own_package = module.partition(".")[0]
    file = getattr(sys.modules.get(module), "__file__", None)
    found: dict[str, str] = {}
    pending = [(module, Path(file))] if file and file.endswith(".py") and Path(file).is_file() else []
    while pending:
        name, path = pending.pop()
        if name in found:
            continue
        source = path.read_bytes()
        found[name] = hashlib.sha256(source).hexdigest()
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        imported = (other for other in _imports(source, package) if other not in found)
        pending += [(other, location) for other in imported for location in _locate(other, own_package)]
    return found


@lru_cache(maxsize=512)
def _imports(source: bytes, package: str) -> frozenset[str]:
    """Every name that an import statement, wherever it stands, may mean as a module."""
    names: set[str] = set()
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                for parts in (alias.name.split(".") for alias in node.names):
                    names.update(".".join(parts[:length]) for length in range(1, len(parts) + 1))
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                    names.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
    return frozenset(names)


def _locate(name: str, own_package: str) -> Iterator[Path]:
    top, *inner = name.split(".")
    if top in _NEVER_THE_PROJECT:
        return
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return
    if spec is None:
        return
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    for root in folders or ([Path(spec.origin).with_suffix("")] if spec.has_location and spec.origin else []):
        if top == own_package or not (is_library(root) or any(root.parent.glob(f"{top}-*.dist-info"))):
            base = root.joinpath(*inner)
            yield from [path for path in (base / "__init__.py", Path(f"{base}.py")) if path.is_file()][:1]


def _describe(value: object, within: tuple[int, ...]) -> str:
    """Text that is the same in every process. Of an object that is neither code nor plain data, only its class."""
    if isinstance(value, _ATOMS):
        return repr(value)
    kind = value.__qualname__ if isinstance(value, type) else type(value).__qualname__
    if id(value) in within or len(within) > _MAX_DEPTH:
        return kind
    parts = [_describe(part, (*within, id(value))) for part in _parts(value)]
    return f"{kind}({','.join(sorted(parts) if isinstance(value, set | frozenset | Mapping) else parts)})"


def _parts(value: object) -> list[object]:
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_name, value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    kind: type = type(value)
    names = attrs.fields_dict(kind) if attrs.has(kind) else getattr(kind, "__dataclass_fields__", ())
    return [getattr(value, name, None) for name in names]


def _function_parts(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            parts.append(cell.cell_contents)
    if not Path(function.__globals__.get("__file__") or "").is_file():
        # A notebook has no file to stand for the helpers and constants that the function names.
        parts += [function.__globals__.get(name) for name in function.__code__.co_names]
    return parts


def state_of(instance: object) -> dict[str, object]:
    """An instance's attributes, whether it keeps them in a dict or in slots."""
    slots = (name for name, member in inspect.getmembers(type(instance)) if inspect.ismemberdescriptor(member))
    return {name: getattr(instance, name, None) for name in slots} | getattr(instance, "__dict__", {})
