"""Formats a port and writes it, sparing every file that was edited since it was last written."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from lowlevel.contract.errors import InvalidValueError, SetupError

MANIFEST = ".ported.json"


def formatted(files: dict[str, str], package: str) -> dict[str, str]:
    """The Python files with sorted imports, as ruff formats them."""
    settings = ["--isolated", "--no-cache", "--quiet", "--target-version=py310", "--line-length=120"]
    settings += ["--config", f"lint.isort.known-first-party = ['{package}']"]
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"m{index}.py") for index, name in enumerate(files)}
        for name, path in paths.items():
            path.write_text(files[name], encoding="utf-8")
        for command in (["check", "--select=I001,F401", "--fix-only"], ["format"]):
            done = subprocess.run(
                [sys.executable, "-m", "ruff", *command, *settings, "."], cwd=folder, capture_output=True, text=True
            )
            if done.returncode:
                raise SetupError(f"ruff could not format the port: {done.stderr.strip()}")
        return {name: path.read_text(encoding="utf-8") for name, path in paths.items()}


class Package:
    """The folder that a port goes into. Its manifest holds a digest of each file as it was written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        manifest = folder / MANIFEST
        try:
            self._digests: dict[str, str] = dict(json.loads(manifest.read_bytes())) if manifest.exists() else {}
        except (ValueError, TypeError) as error:
            raise InvalidValueError(f"{manifest} is damaged. Without it, every file there counts as edited.") from error

    def sources(self) -> dict[str, str]:
        """The package's Python files, and those that an earlier port wrote outside it."""
        inside = (path.relative_to(self._folder).as_posix() for path in sorted(self._folder.rglob("*.py")))
        paths = {name: self._path(name) for name in (*inside, *self._digests) if name.endswith(".py")}
        return {name: path.read_bytes().decode(errors="replace") for name, path in paths.items() if path.exists()}

    def _path(self, name: str) -> Path:
        return Path(os.path.normpath(self._folder / name))

    def left_over(self, names: Collection[str]) -> list[str]:
        """The modules that an earlier port wrote and that are still there, apart from these."""
        others = (name for name in self._digests if name.endswith(".py") and name not in names)
        return [name for name in others if not name.endswith("__init__.py") and self._path(name).exists()]

    def is_edited(self, name: str) -> bool:
        path = self._path(name)
        return path.exists() and _digest(path.read_bytes()) != self._digests.get(name)

    def write(self, files: Mapping[str, str | bytes], *, force: bool) -> list[str]:
        """Writes the files, and gives the names of those that it had to leave as they are."""
        kept = []
        for name, content in files.items():
            text = content.encode() if isinstance(content, str) else content
            path = self._path(name)
            if name.endswith("__init__.py") and path.exists():
                continue
            if not force and self.is_edited(name) and _digest(path.read_bytes()) != _digest(text):
                # An edit stands in the way only of a translation that has changed since.
                kept += [name] * (_digest(text) != self._digests.get(name))
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
            self._digests[name] = _digest(text)
        (self._folder / MANIFEST).write_text(json.dumps(self._digests, indent=2, sort_keys=True) + "\n")
        return kept


def _digest(content: bytes) -> str:
    """A checkout that changes line ends has edited nothing."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
