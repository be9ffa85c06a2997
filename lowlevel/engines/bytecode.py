"""Keeps Python's cached bytecode away from the user's own modules.

Python checks bytecode by the source's size and whole seconds, so a quick edit could leave old code running under a
new digest. Installed packages keep theirs: compiling pandas or PySpark takes seconds.
"""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib import machinery
from pathlib import Path
from types import CodeType

_INSTALLED = {"site-packages", "dist-packages"}
# Asked for here, since the first call imports a module, which a path hook must not do.
_STANDARD = sysconfig.get_path("stdlib")
_OURS = Path(__file__).parents[1]


@lru_cache(maxsize=1024)
def is_library(path: Path) -> bool:
    """Whether a path is in an installed package or in the standard library."""
    return bool(_INSTALLED.intersection(path.parts)) or path.is_relative_to(_STANDARD)


class SourceOnly(machinery.SourceFileLoader):
    """Loads a module without looking for Python's bytecode."""

    def get_code(self, fullname: str) -> CodeType:
        """Of the file as it is now."""
        return self.source_to_code(self.get_data(self.path), self.path)


def import_own_code_from_source(loader: type[SourceOnly] = SourceOnly) -> Callable[[str], machinery.FileFinder]:
    """Load the user's modules by their source from now on. Returns the path hook that does so."""
    hook = partial(_finder_for, loader)
    _forget_own_finders()
    sys.path_hooks.insert(0, hook)
    return hook


@contextmanager
def own_code_from_source(loader: type[SourceOnly]) -> Iterator[None]:
    """The same, until the block ends."""
    hook = import_own_code_from_source(loader)
    try:
        yield
    finally:
        sys.path_hooks.remove(hook)
        _forget_own_finders()


def _forget_own_finders() -> None:
    for folder in filter(_is_own, list(sys.path_importer_cache)):
        del sys.path_importer_cache[folder]


def _is_own(folder: str) -> bool:
    path = Path(folder)
    return not is_library(path) and not path.is_relative_to(_OURS) and path.is_dir()


def _finder_for(loader: type[SourceOnly], folder: str) -> machinery.FileFinder:
    if not _is_own(folder):
        raise ImportError(folder)
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (loader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
