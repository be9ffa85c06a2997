"""The files other than Python's that count as a project's code: queries, settings and small tables."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lowlevel.api.digest.syntax import Syntax

_NOT_CODE = {"__pycache__", "node_modules", "site-packages", "spark-warehouse", "metastore_db"}
_NOT_CODE_IF_HOLDING = {"pyvenv.cfg", "conda-meta", "store.json"}
_NOT_DATA = re.compile(r"^#|^README|~$|\.(py[cio]?|ipynb|log|sw[op])$")
_DATA_SUFFIXES = (".sql", ".json", ".csv", ".tsv", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".j2", ".parquet")
_RELATIVE_PATH = re.compile(r"[\w.*][\w.*/ -]{0,200}", re.ASCII)
_READ_UP_TO_BYTES = 64 * 2**20
_CLOCK_GRAIN_SECONDS = 2


def files_in(folder: Path) -> Iterator[tuple[str, str]]:
    """The folder and name of each file below this one, outside hidden folders, environments and stores."""
    seen: set[Path] = set()
    pending = [str(folder)]
    while pending:
        parent = pending.pop()
        with suppress(OSError), os.scandir(parent) as listing:
            entries = [entry for entry in listing if not entry.name.startswith(".")]
            if parent != str(folder) and not _NOT_CODE_IF_HOLDING.isdisjoint(entry.name for entry in entries):
                continue
            for entry in entries:
                if not entry.is_dir():
                    yield parent, entry.name
                elif entry.name not in _NOT_CODE and (not entry.is_symlink() or _is_new_link(Path(entry), seen)):
                    pending.append(entry.path)


def data_in(package: Path) -> list[Path]:
    """A package's files that are no modules."""
    return [Path(parent, name) for parent, name in files_in(package) if not _NOT_DATA.search(name)]


def modules_in(package: Path) -> Iterator[str]:
    """The names of a top-level package's modules."""
    for parent, name in files_in(package):
        if name.endswith(".py"):
            yield ".".join(Path(parent, name[:-3]).relative_to(package.parent).parts).removesuffix(".__init__")


class Named:
    """The files that a module's strings name, as `"top.sql"` does, or `"queries"` with `f"{name}.sql"`.

    Only a query counts if the module never asks where it lies. Other names are then more likely data or results.
    If it writes files itself, only those of `_DATA_SUFFIXES` count, so that its own log does not.
    """

    def __init__(self, bases: Iterable[Path], syntax: Syntax) -> None:
        paths = [text for text in syntax.strings if _RELATIVE_PATH.fullmatch(text)]
        suffixes = (".sql",) if not syntax.finds_own_folder else _DATA_SUFFIXES if syntax.writes_files else ("",)
        names = (Path(path).name.lstrip("*") for path in paths if path.endswith(suffixes))
        self._names = {name for name in names if "." in name and not _NOT_DATA.search(name)}
        inner = {Path(), *map(Path, paths), *(Path(path).parent for path in paths)} if self._names else set()
        self._folders = {base / path for base in set(bases) for path in inner if (base / path).is_dir()}

    def __iter__(self) -> Iterator[Path]:
        for folder in self._folders:
            with suppress(OSError):
                yield from [path for path in folder.iterdir() if {path.name, path.suffix} & self._names]


def digest_of_file(path: Path) -> str:
    """By its content, or by its size and time if it is large."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return ""
        if status.st_size > _READ_UP_TO_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        # A second edit within one tick of the file system's clock would leave the times as they are.
        is_settled = time.time() - max(status.st_mtime, status.st_ctime) > _CLOCK_GRAIN_SECONDS
        read = _content if is_settled else _content.__wrapped__
        return read(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    except OSError:
        return ""


@lru_cache(maxsize=65536)
def _content(path: Path, _version: object) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _is_new_link(link: Path, seen: set[Path]) -> bool:
    target = link.resolve()
    is_new = target not in seen and not link.parent.resolve().is_relative_to(target)
    seen.add(target)
    return is_new
