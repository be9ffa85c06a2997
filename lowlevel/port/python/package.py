"""Formats a port and writes it, sparing every file that was edited since it was last written."""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Collection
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
        return {path.relative_to(self._folder).as_posix(): _read(path) for path in sorted(self._folder.rglob("*.py"))}

    def left_over(self, names: Collection[str]) -> list[str]:
        """The modules that an earlier port wrote and that are still there, apart from these."""
        others = (name for name in self._digests if name.endswith(".py") and name not in names)
        return [name for name in others if not name.endswith("__init__.py") and (self._folder / name).exists()]

    def is_edited(self, name: str) -> bool:
        path = self._folder / name
        return path.exists() and _digest(_read(path)) != self._digests.get(name)

    def write(self, files: dict[str, str], *, force: bool) -> list[str]:
        """Writes the files, and gives the names of those that it had to leave as they are."""
        kept = []
        for name, text in files.items():
            path = self._folder / name
            if not text and path.exists():
                continue
            if not force and self.is_edited(name) and _read(path) != text:
                # An edit stands in the way only of a translation that has changed since.
                kept += [name] * (_digest(text) != self._digests.get(name))
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            self._digests[name] = _digest(text)
        (self._folder / MANIFEST).write_text(json.dumps(self._digests, indent=2, sort_keys=True) + "\n")
        return kept


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
