"""The project's source files that a module is made of or imports, found without importing any."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from lowlevel.engines.bytecode import is_library

# On a cluster these are often on the path without being installed.
NEVER_THE_PROJECT = ("lowlevel", "pyspark", "py4j")
_MEMO = "__lowlevel_source__"


@frozen
class _Source:
    digest: str
    imports: tuple[tuple[str, str], ...]
    """The name and file of each project module that it imports."""


def project_sources(own: str, others: Iterable[str] = ()) -> dict[str, str]:
    """The digest of each file, by module name. The package of `own` is the project's, even if it is installed."""
    package = own.partition(".")[0]
    pending = [(name, str(path)) for name in others for path in _locate(name, package)]
    pending += [(own, file)] if (file := file_of(own)) else []
    found: dict[str, str] = {}
    while pending:
        name, file = pending.pop()
        if name not in found:
            source = _as_loaded(name, file, package)
            found[name] = source.digest
            pending += source.imports
    return found


def file_of(module: str) -> str | None:
    """None for a notebook."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return file if isinstance(file, str) and file.endswith(".py") and Path(file).is_file() else None


def _as_loaded(name: str, file: str, own_package: str) -> _Source:
    """A loaded module keeps its digest until it is reloaded, or old code would run under the digest of the new."""
    namespace = vars(sys.modules[name]) if name in sys.modules else {}
    spec = namespace.get("__spec__")
    if _MEMO not in namespace or namespace[_MEMO][0] is not spec:
        text = Path(file).read_bytes()
        # Under `python -m`, only the spec knows which package __main__ is in.
        package = spec.parent if spec else name if file.endswith("__init__.py") else name.rpartition(".")[0]
        imports = [(other, str(path)) for other in _imports(text, package) for path in _locate(other, own_package)]
        namespace[_MEMO] = (spec, _Source(hashlib.sha256(text).hexdigest(), tuple(imports)))
    source: _Source = namespace[_MEMO][1]
    return source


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
    if top in NEVER_THE_PROJECT:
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
