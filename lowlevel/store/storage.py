"""A store's data files on a local disk. `remote_storage` has them on S3 and other object stores."""

from __future__ import annotations

import atexit
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from lowlevel.contract.errors import LowLevelError, StoreError
from lowlevel.engines import s3
from lowlevel.store import checksums
from lowlevel.store.records import Blob

_NOT_LITERAL = re.compile(r"[\[\]{}*?\\%#,]|(?<=..):")


class Storage:
    """Files under one local folder, by key. It pickles, so that executors can use it too."""

    is_local = True
    bucket: s3.Bucket | None = None

    def __init__(self, root: str) -> None:
        self.root = root

    def __str__(self) -> str:
        return self.root

    @property
    def filesystem(self) -> Any:
        """The fsspec file system that holds the files."""
        # Only on request, since importing fsspec takes a fifth of a short command's time.
        from fsspec.implementations.local import LocalFileSystem

        return LocalFileSystem()

    def uri(self, key: str) -> str:
        """An absolute path for an engine's own reader or writer, through a link if the root looks like a glob."""
        return f"{_literal_alias(self.root)}/{key}"

    def open(self, key: str) -> BinaryIO:
        """A stream to read, which the caller closes. A missing file is a `StoreError`."""
        with self._explained("read", key):
            return open(self._path(key), "rb")  # noqa: PTH123

    def start(self, key: str) -> BinaryIO:
        """Open a new file, for the caller to close."""
        with self._explained("write", key):
            self.make_folder_for(key)
            return open(self._path(key), "wb")  # noqa: PTH123

    @contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        """A stream to write, for a `with` block. The file is not durable until `seal`."""
        with self._explained("write", key), self.start(key) as stream:
            yield stream

    def write_whole(self, key: str, content: bytes) -> None:
        """Write a small file that is there durably and whole, or not at all."""
        draft = f"{key}.{secrets.token_hex(4)}.tmp"
        with self.create(draft) as stream:
            stream.write(content)
        self.seal(draft)
        with self._explained("write", key):
            Path(self._path(draft)).replace(self._path(key))
        self.seal_names([f"./{key}"])

    def make_folder_for(self, key: str) -> None:
        """Create the folders above a key, if they are missing."""
        with self._explained("write", key):
            if not os.path.isdir(folder := self._path(key).rpartition("/")[0]):  # noqa: PTH112
                Path(folder).mkdir(parents=True, exist_ok=True)

    def seal(self, key: str, rows: int | None = None) -> Blob:
        """Make a finished file's content durable, and describe it."""
        blob = self.measure(key, rows)
        with self._explained("write", key):
            _sync(self._path(key), os.O_RDWR)
        return blob

    def seal_names(self, keys: Iterable[str]) -> None:
        """Make the folder entries that lead to these files durable."""
        if not self.is_local or os.name == "nt":
            return
        for folder in {folder for key in keys for folder in _folders_above(key)}:
            with self._explained("write", folder):
                _sync(self._path(folder), os.O_RDONLY)

    def measure(self, key: str, rows: int | None = None, *, like: str = "") -> Blob:
        """Describe a file by reading it, with a checksum of the same kind as `like`."""
        with self._explained("read", key), self.open(key) as stream:
            size, checksum = checksums.of_tail(stream) if checksums.is_of_tail(like) else checksums.of_whole(stream)
        return Blob(key, size, checksum, rows)

    def exists(self, key: str) -> bool:
        """False only if the file is missing. Any other failure is a `StoreError`."""
        with self._explained("read", key), suppress(FileNotFoundError, NotADirectoryError):
            self._look_up(self._path(key))
            return True
        return False

    def list(self, folder: str) -> list[str]:
        """The sorted keys of all files below a folder, at any depth."""
        return sorted(self.inventory(folder))

    def inventory(self, folder: str) -> dict[str, int]:
        """The size of each file below a folder, by key."""
        with self._explained("list", folder):
            return {path[len(self.root) + 1 :]: size for path, size in self._walk(self._path(folder))}

    def modified(self, key: str) -> float:
        """When a file was last written, in seconds since the epoch."""
        with self._explained("read", key):
            return self._modified(self._path(key))

    def delete(self, key: str) -> None:
        """Delete a file, if it is there, and the folders of its write once they are empty."""
        with self._explained("delete", key), suppress(FileNotFoundError):
            self._remove(self._path(key))
        # The top two levels are shared with other writers, who may be about to use them.
        for folder in reversed(_folders_above(key)[2:]) if self.is_local else ():
            with suppress(OSError):
                Path(self._path(folder)).rmdir()

    def _look_up(self, path: str) -> None:
        self._modified(path)

    def _modified(self, path: str) -> float:
        return os.stat(path).st_mtime  # noqa: PTH116

    def _remove(self, path: str) -> None:
        os.remove(path)  # noqa: PTH107

    def _walk(self, folder: str) -> Iterator[tuple[str, int]]:
        """Unlike fsspec's walk, this passes over nothing but what is gone. A short listing would lose rows."""
        with suppress(FileNotFoundError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir():
                    yield from self._walk(f"{folder}/{entry.name}")
                else:
                    with suppress(FileNotFoundError):
                        yield f"{folder}/{entry.name}", entry.stat().st_size

    def _path(self, key: str) -> str:
        return f"{self.root}/{key}"

    def _explained(self, action: str, key: str) -> AbstractContextManager[None]:
        return _explained(action, key)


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
    """A link to a folder whose own name a reader may take for a glob or a URI, each with escapes of its own.

    Where no link can be made, as by most users of Windows, it is the folder itself.
    """
    if not _NOT_LITERAL.search(root):
        return root
    link = Path(tempfile.mkdtemp(prefix="lowlevel-")) / "store"
    atexit.register(_remove_alias, link, os.getpid())
    with suppress(OSError):
        link.symlink_to(root, target_is_directory=True)
    return link.as_posix() if link.is_dir() else root


def _remove_alias(link: Path, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError):
            link.unlink(missing_ok=True)
            link.parent.rmdir()


@contextmanager
def _explained(action: str, key: str) -> Iterator[None]:
    try:
        yield
    except LowLevelError:
        raise
    except OSError as error:
        raise StoreError(f"Cannot {action} {key} in the store: {error}") from error
