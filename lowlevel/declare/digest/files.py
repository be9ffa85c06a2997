"""The files other than Python's that count as a project's code: queries, settings and small tables.

Every build looks at each of them, so paths stay text here, and nothing is read again while its times are the same.
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from lowlevel.declare.digest.syntax import Syntax

_NOT_CODE = {"__pycache__", "node_modules", "site-packages", "spark-warehouse", "metastore_db"}
_NOT_CODE_IF_HOLDING = {"pyvenv.cfg", "conda-meta", "store.json"}
_NOT_DATA = re.compile(r"^#|^README|~$|\.(py[cio]?|ipynb|log|sw[op])$")
_DATA_SUFFIXES = (".sql", ".json", ".csv", ".tsv", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".j2", ".parquet")
_RELATIVE_PATH = re.compile(r"[\w.*][\w.*/ -]{0,200}", re.ASCII)
_READ_UP_TO_BYTES = 64 * 2**20
_CLOCK_RESOLUTION_SECONDS = 2

_T = TypeVar("_T")


class _Listing(NamedTuple):
    folders: list[str]
    modules: list[str]
    data: list[str]
    is_foreign: bool
    """Whether it is an environment or a store."""


_NOTHING = _Listing([], [], [], is_foreign=False)


def data_in(package: Path) -> list[str]:
    """A package's files that are no modules."""
    return [path for listing in _below(str(package)) for path in listing.data]


def python_files_in(folder: Path) -> list[Path]:
    """Those below this folder, outside hidden folders, environments and stores."""
    return [Path(path) for listing in _below(str(folder)) for path in listing.modules]


def modules_in(package: Path) -> Iterator[str]:
    """The names of a top-level package's modules."""
    for path in python_files_in(package):
        yield ".".join(path.with_suffix("").relative_to(package.parent).parts).removesuffix(".__init__")


class Named:
    """The files that a module's strings name, as `"top.sql"` does, or `"queries"` with `f"{name}.sql"`.

    Only a query counts if the module never asks where it lies. Other names are then more likely data or results.
    If it writes files itself, only those of `_DATA_SUFFIXES` count, so that its own log does not.
    """

    def __init__(self, bases: Iterable[Path], syntax: Syntax) -> None:
        paths = [text for text in syntax.strings if _RELATIVE_PATH.fullmatch(text)]
        suffixes = (".sql",) if not syntax.finds_own_folder else _DATA_SUFFIXES if syntax.writes_files else ("",)
        names = {Path(path).name.lstrip("*") for path in paths if path.endswith(suffixes)}
        self._endings = tuple(name if name[0] == "." else os.sep + name for name in names if "." in name)
        inner = {Path(), *map(Path, paths), *(Path(path).parent for path in paths)} if self._endings else set()
        self._folders = {str(base / path) for base in set(bases) for path in inner if (base / path).is_dir()}

    def __iter__(self) -> Iterator[str]:
        listings = (_current(_list, folder, _NOTHING) for folder in self._folders)
        return (path for listing in listings for path in listing.data if path.endswith(self._endings))


def digest_of_file(path: str) -> str:
    """By its content, or by its size and time if it is large."""
    return _current(_content, path, "")


def _below(top: str) -> Iterator[_Listing]:
    pending, seen = [top], set()
    while pending:
        folder = pending.pop()
        listing = _current(_list, folder, _NOTHING)
        # Links may lead in a circle.
        if (folder == top or not listing.is_foreign) and (real := _real(folder)) not in seen:
            seen.add(real)
            pending += listing.folders
            yield listing


def _current(read: Callable[[str], _T], path: str, if_gone: _T) -> _T:
    try:
        status = os.stat(path)  # noqa: PTH116
        # A second edit within one tick of the file system's clock would leave the times as they are.
        if time.time() - max(status.st_mtime, status.st_ctime) < _CLOCK_RESOLUTION_SECONDS:
            return read(path)
        version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        known: _T = _remembered(read, path, version)  # type: ignore[assignment]
    except OSError:
        return if_gone
    return known


@lru_cache(maxsize=65536)
def _remembered(read: Callable[[str], object], path: str, _version: object) -> object:
    return read(path)


@lru_cache(maxsize=65536)
def _real(folder: str) -> str:
    return os.path.realpath(folder)


def _list(folder: str) -> _Listing:
    with os.scandir(folder) as found:
        entries = sorted((entry for entry in found if not entry.name.startswith(".")), key=lambda entry: entry.name)
    files = [entry for entry in entries if not entry.is_dir()]
    return _Listing(
        [entry.path for entry in entries if entry.is_dir() and entry.name not in _NOT_CODE],
        [entry.path for entry in files if entry.name.endswith(".py")],
        [entry.path for entry in files if not _NOT_DATA.search(entry.name)],
        any(entry.name in _NOT_CODE_IF_HOLDING for entry in entries),
    )


def _content(path: str) -> str:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        return ""
    if status.st_size > _READ_UP_TO_BYTES:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
