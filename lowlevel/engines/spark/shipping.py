"""Sends lowlevel and the project's packages to executors on other machines."""

from __future__ import annotations

import hashlib
import importlib.util
import io
import logging
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

logger = logging.getLogger(__name__)

MAX_RESOURCE_BYTES = 2**20

_lock = threading.Lock()
_sent: WeakKeyDictionary[object, set[str]] = WeakKeyDictionary()


def ship(spark: Any, modules: Iterable[str], *, is_connect: bool) -> None:
    """Send the packages that these modules are in. One that has not changed is not sent again."""
    packages = {name.partition(".")[0] for name in modules} - {"__main__", "lowlevel"}
    target = spark if is_connect else spark.sparkContext
    with _lock:
        archives = filter(None, [_own_archive(), *map(_archive, sorted(packages))])
        sent = _sent.setdefault(target, set())
        for archive in archives:
            is_new = archive.name not in sent
            if is_new:
                logger.debug("Sending %s to the executors", archive.name)
            if is_connect and is_new:
                spark.addArtifacts(str(archive), pyfile=True)
            elif not is_connect:
                _add(target, archive, is_new=is_new)
            sent.add(archive.name)


def _add(context: Any, archive: Path, *, is_new: bool) -> None:
    """As `addPyFile` does, but without putting the archive ahead of the project's folder on the driver's own path."""
    if is_new:
        context.addFile(str(archive))
    package = archive.name.rpartition("-")[0]
    includes = context._python_includes
    includes[:] = [*(name for name in includes if name.rpartition("-")[0] != package), archive.name]
    # Spark reuses a Python worker, with the modules that it has imported, only under the same variables.
    context.environment[f"LOWLEVEL_CODE_{package}"] = archive.name


@cache
def _own_archive() -> Path | None:
    return _archive("lowlevel")


def _archive(package: str) -> Path | None:
    module = sys.modules.get(package)
    spec = module.__spec__ if module else importlib.util.find_spec(package)
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        file = Path(spec.origin or "")
        return _write(package, {file.name: file.read_bytes()}) if file.suffix == ".py" and file.is_file() else None
    folders = map(Path, spec.submodule_search_locations)
    members = dict(member for folder in folders if folder.is_dir() for member in _members(package, folder))
    # Compiled code cannot be imported from an archive, which would only hide a copy that is installed there.
    return _write(package, members) if members and not any(name.endswith((".so", ".pyd")) for name in members) else None


def _members(name: str, folder: Path) -> Iterator[tuple[str, bytes]]:
    """A package's code, and the small files that `importlib.resources` may be asked for."""
    yield f"{name}/", b""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from _members(f"{name}/{path.name}", path)
        elif path.is_file() and (path.suffix in (".py", ".so", ".pyd") or path.stat().st_size <= MAX_RESOURCE_BYTES):
            yield f"{name}/{path.name}", path.read_bytes()


def _write(package: str, members: dict[str, bytes]) -> Path:
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in members.items():
            # A bare ZipInfo has a fixed date, so the same code gives the same bytes.
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    path = Path(_folder().name, f"{package}-{hashlib.sha256(content.getvalue()).hexdigest()[:16]}.zip")
    if not path.exists():
        path.write_bytes(content.getvalue())
    return path


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    """Executors that join later still fetch from here, so it lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="lowlevel-code-")
