"""Keeps cached bytecode away from the user's own modules.

Python checks bytecode by the source's size and whole seconds, so a quick edit could leave old code running under a
new digest. Installed packages keep theirs: compiling pandas or PySpark takes seconds.
"""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import machinery
from pathlib import Path
from types import CodeType

_INSTALLED = {"site-packages", "dist-packages"}
# Asked for here, since the first call imports a module, which a path hook must not do.
_STANDARD = sysconfig.get_path("stdlib")
_OURS = Path(__file__).parents[1]

just_compiled: dict[bytes, CodeType] = {}
"""The code of each module's text, until the digest takes it and so need not compile it again."""


@lru_cache(maxsize=1024)
def is_library(path: Path) -> bool:
    """Whether a path is in an installed package or in the standard library."""
    return bool(_INSTALLED.intersection(path.parts)) or path.is_relative_to(_STANDARD)


def import_own_code_from_source() -> None:
    """Compile the user's modules from their source from now on."""
    if _finder_for not in sys.path_hooks:
        _forget_own_finders()
        sys.path_hooks.insert(0, _finder_for)


@contextmanager
def own_code_from_source() -> Iterator[None]:
    """The same, until the block ends."""
    was_installed = _finder_for in sys.path_hooks
    import_own_code_from_source()
    try:
        yield
    finally:
        if not was_installed:
            sys.path_hooks.remove(_finder_for)
            _forget_own_finders()


def _forget_own_finders() -> None:
    for folder in filter(_is_own, list(sys.path_importer_cache)):
        del sys.path_importer_cache[folder]


class _SourceOnly(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        text = self.get_data(self.path)
        just_compiled[text] = code = self.source_to_code(text, self.path)
        return code


def _is_own(folder: str) -> bool:
    path = Path(folder)
    return not is_library(path) and not path.is_relative_to(_OURS) and path.is_dir()


def _finder_for(folder: str) -> machinery.FileFinder:
    if not _is_own(folder):
        raise ImportError(folder)
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_SourceOnly, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
