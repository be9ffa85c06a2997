"""Streams to and from an object store that behave as local files do, and fail with an `OSError` as they do."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, BinaryIO

from lowlevel.contract.errors import LowLevelError, StoreError


class RemoteError(StoreError, OSError):
    """An object store failed or refused a request."""


@contextmanager
def explained_remote(action: str, key: str) -> Iterator[None]:
    """Each client library has errors of its own, with no common root."""
    try:
        yield
    except LowLevelError:
        raise
    except Exception as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) and key in str(error) else error
        raise RemoteError(f"Cannot {action} {key} in the store: {cause}") from error


class Download(io.RawIOBase):
    def __init__(self, key: str, file: Any) -> None:
        self._key = key
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with explained_remote("read", self._key):
            return int(self._file.readinto(buffer))

    def readall(self) -> bytes:
        with explained_remote("read", self._key):
            return bytes(self._file.read())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return int(self._file.seek(offset, whence))
        except ValueError as error:
            raise OSError(str(error)) from error

    def close(self) -> None:
        super().close()
        self._file.close()


class Upload(io.BufferedIOBase):
    """Sums up the bytes as they pass, so that no one has to read them back. Only `finish` makes the object."""

    def __init__(self, key: str, file: Any) -> None:
        self.size = self.crc = 0
        self._key = key
        self._file = file

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.size

    def write(self, data: Any) -> int:
        content = bytes(data)
        with explained_remote("write", self._key):
            self._file.write(content)
        self.size, self.crc = self.size + len(content), zlib.crc32(content, self.crc)
        return len(content)

    def finish(self) -> None:
        with explained_remote("write", self._key):
            self._file.close()

    def abandon(self) -> None:
        with suppress(Exception):
            self._file.discard()
        # Left open, an fsspec file uploads what it has when it is collected.
        with suppress(AttributeError):
            self._file.closed = True


class Spooled(tempfile.SpooledTemporaryFile[bytes]):
    """A file for a transform's own code, which may want to seek. It is uploaded when it is closed."""

    def __init__(self, upload: Callable[[], AbstractContextManager[BinaryIO]]) -> None:
        super().__init__(max_size=8 * 2**20)
        self._upload = upload

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        if self.closed:
            return
        try:
            self.seek(0)
            with self._upload() as stream:
                shutil.copyfileobj(self, stream)
        finally:
            super().close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        super().close()
