"""The project's source files, each as its module loaded it. They are found without importing any."""

from __future__ import annotations

import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from lowlevel.declare.digest import files
from lowlevel.declare.digest.cache import syntax_of, text_of
from lowlevel.engines.bytecode import is_library

Namespace = MutableMapping[str, Any]

# On a cluster these are often on the path without being installed.
_NEVER_THE_PROJECT = ("lowlevel", "pyspark", "py4j")
_MEMO = "__lowlevel_source__"


class SourceFile:
    """One module's file."""

    def __init__(self, name: str, file: str, spec: Any = None) -> None:
        self.name = name
        self.file = file
        self.spec = spec
        # Under `python -m`, only the spec knows which package __main__ is in.
        package = spec.parent if spec else name if file.endswith("__init__.py") else name.rpartition(".")[0]
        text = text_of(file)
        self.digest = hashlib.sha256(text).hexdigest()
        self.syntax = syntax_of(text, file, package)
        folders, depth = Path(file).absolute().parents, package.count(".") + bool(package)
        self.root = folders[min(depth, len(folders) - 1)]
        """The folder that it was imported from."""
        top = package.partition(".")[0]
        self.package_folder = self.root / top if top and top not in _NEVER_THE_PROJECT else None
        self._imports: dict[str, list[tuple[str, str]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()  # It stays behind when its module is sent along with a UDF.

    def imports(self, own: str) -> list[tuple[str, str]]:
        """The name and file of each project module that it imports, or may import by a computed name."""
        if own not in self._imports:
            names = set(self.syntax.imports)
            if self.syntax.imports_by_name:
                names |= {text for text in self.syntax.strings if text.replace(".", "").isidentifier()}
                names |= set(files.modules_in(self.package_folder)) if self.package_folder else set()
            self._imports[own] = list(_located(names, own))
        return self._imports[own]

    @cached_property
    def named_files(self) -> files.Named:
        """The queries and tables that its text names, wherever they lie."""
        return files.Named([Path(self.file).absolute().parent, self.root], self.syntax)


class OwnCode:
    """The user's own code, as one transform sees it. Its own package belongs to that even if it is installed."""

    def __init__(self, own: str) -> None:
        self.own = own
        self._unloaded: dict[str, SourceFile] = {}

    def is_library(self, namespace: Namespace) -> bool:
        """Whether these are the globals of a module that someone else wrote."""
        name, file = namespace.get("__name__"), namespace.get("__file__")
        if name == "__main__" != self.own:
            name = getattr(namespace.get("__spec__"), "name", name)
        return _is_library(name if isinstance(name, str) else "", file if isinstance(file, str) else None, self.own)

    def source_of(self, namespace: Namespace) -> SourceFile | None:
        """None for a notebook. A module keeps its source until it is reloaded, as it keeps its code."""
        known, spec, file = namespace.get(_MEMO), namespace.get("__spec__"), namespace.get("__file__")
        if isinstance(known, SourceFile) and known.spec is spec:
            return known
        if isinstance(file, str) and file.endswith(".py"):
            with suppress(OSError):
                namespace[_MEMO] = source = SourceFile(str(namespace.get("__name__")), file, spec)
                return source
        return None

    def named(self, modules: Iterable[str]) -> Iterator[SourceFile]:
        """Those of these modules, and of the packages above them, that are the project's."""
        return self._read(_located(modules, self.own))

    @cached_property
    def loaded(self) -> set[SourceFile]:
        """Every module of the project that this process has imported."""
        own = (namespace for namespace in map(namespace_of, list(sys.modules)) if not self.is_library(namespace))
        return set(filter(None, map(self.source_of, own)))

    def with_imports(self, sources: Iterable[SourceFile]) -> set[SourceFile]:
        """These, and all that they import, directly or not."""
        found: set[SourceFile] = set()
        pending = list(sources)
        while pending:
            if (source := pending.pop()) not in found:
                found.add(source)
                pending += self._read(source.imports(self.own))
        return found

    def _read(self, modules: Iterable[tuple[str, str]]) -> Iterator[SourceFile]:
        for name, file in modules:
            with suppress(OSError):
                source = self.source_of(namespace_of(name)) or self._unloaded.get(file)
                yield source or self._unloaded.setdefault(file, SourceFile(name, file))


def own_package(module: str) -> str:
    """What a transform of this module counts as its own."""
    top = module.partition(".")[0]
    return module if top in _NEVER_THE_PROJECT else top


def namespace_of(module: object) -> Namespace:
    """The globals of the module with this name, if it is loaded. A lazy one is not made to load."""
    with suppress(AttributeError, TypeError):
        namespace: Namespace = object.__getattribute__(sys.modules.get(str(module)), "__dict__")
        return namespace
    return {}


@lru_cache(maxsize=65536)
def _is_library(name: str, file: str | None, own: str) -> bool:
    top = name.partition(".")[0]
    if f"{name}.".startswith(f"{own}."):
        return False
    if top in _NEVER_THE_PROJECT:
        return True
    if file is None:
        parent = namespace_of(top).get("__file__") if top != name else None
        return top in sys.stdlib_module_names or (isinstance(parent, str) and _is_library(top, parent, own))
    path = Path(file)
    return is_library(path) or any(_is_distribution(folder, top) for folder in path.parents[: name.count(".") + 2])


@lru_cache(maxsize=4096)
def _is_distribution(folder: Path, top: str) -> bool:
    return top.isidentifier() and any(folder.glob(f"{top}-*.dist-info"))


def _located(names: Iterable[str], own: str) -> Iterator[tuple[str, str]]:
    parts = [name.split(".") for name in names]
    modules = {tuple(each[:length]) for each in parts for length in range(1, len(each) + 1)}
    roots = {top: _roots(top, own) for top in {module[0] for module in modules}}
    for top, *inner in modules:
        for base in (root.joinpath(*inner) for root in roots[top]):
            if file := next(filter(Path.is_file, (base / "__init__.py", Path(f"{base}.py"))), None):
                yield ".".join([top, *inner]), str(file)


def _roots(top: str, own: str) -> list[Path]:
    """Where a top-level package or module of the project is, less any `.py`."""
    try:
        spec = None if top in _NEVER_THE_PROJECT else importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return []
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    roots = folders or ([Path(spec.origin).with_suffix("")] if spec.has_location and spec.origin else [])
    return [root for root in roots if not _is_library(top, str(root), own)]
