"""A store's data files, through fsspec."""

from __future__ import annotations

import atexit
import os
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from lowlevel.contract.errors import LowLevelError, StoreError
from lowlevel.store.records import Blob

_CHUNK_BYTES = 2**20
_NOT_LITERAL = re.compile(r"[\[\]{}*?\\%#,]|(?<=..):")


class Storage:
    """Files under one root, by key. It pickles, so that executors can use it too."""

    def __init__(self, location: str, options: Mapping[str, Any] | None = None) -> None:
        self._fs, self.root = url_to_fs(location, **(options or {}))
        self.is_local = isinstance(self._fs, LocalFileSystem)

    def __str__(self) -> str:
        return str(self.root if self.is_local else self._fs.unstrip_protocol(self.root))

    def uri(self, key: str) -> str:
        return f"{_literal_alias(self.root) if self.is_local else self}/{key}"

    def open(self, key: str) -> BinaryIO:
        with _explained("read", key):
            stream: BinaryIO = self._fs.open(self._path(key), "rb")
            return stream

    def start(self, key: str) -> BinaryIO:
        """Open a new file, for the caller to close."""
        with _explained("write", key):
            self.make_folder_for(key)
            stream: BinaryIO = self._fs.open(self._path(key), "wb")
            return stream

    @contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        with _explained("write", key), self.start(key) as stream:
            yield stream

    def make_folder_for(self, key: str) -> None:
        if self.is_local:
            with _explained("write", key):
                Path(self._path(key)).parent.mkdir(parents=True, exist_ok=True)

    def seal(self, key: str, rows: int | None = None) -> Blob:
        """Make a finished file's content durable, and describe it."""
        blob = self.measure(key, rows)
        if self.is_local:
            with _explained("write", key):
                _sync(self._path(key), os.O_RDWR)
        return blob

    def seal_names(self, keys: Iterable[str]) -> None:
        """Make the folder entries that lead to these files durable."""
        if not self.is_local or os.name == "nt":
            return
        for folder in {folder for key in keys for folder in _folders_above(key)}:
            with _explained("write", folder):
                _sync(self._path(folder), os.O_RDONLY)

    def measure(self, key: str, rows: int | None = None) -> Blob:
        size = crc = 0
        with _explained("read", key), self.open(key) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                size, crc = size + len(chunk), zlib.crc32(chunk, crc)
        return Blob(key, size, f"crc32:{crc:08x}", rows)

    def exists(self, key: str) -> bool:
        with _explained("read", key):
            return bool(self._fs.exists(self._path(key)))

    def list(self, folder: str) -> list[str]:
        return sorted(self.inventory(folder))

    def inventory(self, folder: str) -> dict[str, int]:
        """The size of each file below a folder, by key."""
        with _explained("list", folder):
            self._fs.invalidate_cache()
            found = self._fs.find(self._path(folder), detail=True)
        return {path[len(self.root) + 1 :]: info["size"] for path, info in found.items()}

    def modified(self, key: str) -> float:
        with _explained("read", key):
            return float(self._fs.modified(self._path(key)).timestamp())

    def delete(self, key: str) -> None:
        """Delete a file, if it is there, and the folders of its write once they are empty."""
        with _explained("delete", key), suppress(FileNotFoundError):
            self._fs.rm_file(self._path(key))
        # The top two levels are shared with other writers, who may be about to use them.
        for folder in reversed(_folders_above(key)[2:]) if self.is_local else ():
            with suppress(OSError):
                Path(self._path(folder)).rmdir()

    def _path(self, key: str) -> str:
        return f"{self.root}/{key}"


def _folders_above(key: str) -> list[str]:
    return [key[: slash.start()] for slash in re.finditer("/", key)]


def _sync(path: str, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@cache
def _literal_alias(root: str) -> str:
    """A link to a folder whose own name engines would read as a glob or a URI, each with escapes of its own."""
    if not _NOT_LITERAL.search(root):
        return root
    link = Path(tempfile.mkdtemp(prefix="lowlevel-")) / "store"
    link.symlink_to(root, target_is_directory=True)
    atexit.register(_remove_alias, link, os.getpid())
    return str(link)


def _remove_alias(link: Path, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError):
            link.unlink()
            link.parent.rmdir()


@contextmanager
def _explained(action: str, key: str) -> Iterator[None]:
    try:
        yield
    except LowLevelError:
        raise
    except OSError as error:
        raise StoreError(f"Cannot {action} {key} in the store: {error}") from error
