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

from lowlevel.contract.errors import LowLevelError, StoreError, UnavailableError

# By name, since botocore and aiohttp have roots of their own for these, and may not be installed.
_NETWORK_ERRORS = {"ConnectionError", "TimeoutError", "HTTPClientError", "ClientConnectionError", "ClientPayloadError"}


class RemoteError(StoreError, OSError):
    """An object store failed or refused a request."""


class RemoteUnavailableError(RemoteError, UnavailableError):
    """An object store could not be reached, or asked to try later."""


@contextmanager
def explained_remote(action: str, key: str) -> Iterator[None]:
    """Each client library has errors of its own, with no common root."""
    try:
        yield
    except LowLevelError:
        raise
    except Exception as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) and key in str(error) else error
        kind = RemoteUnavailableError if _is_temporary(error) else RemoteError
        raise kind(f"Cannot {action} {key} in the store: {cause}") from error


def _is_temporary(error: BaseException) -> bool:
    response = getattr(error, "response", None)
    status = response.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(response, dict) else None
    if status in (429, 500, 502, 503, 504) or any(base.__name__ in _NETWORK_ERRORS for base in type(error).__mro__):
        return True
    return error.__cause__ is not None and _is_temporary(error.__cause__)


class Download(io.RawIOBase):
    """Wraps an fsspec file that is open for reading, so that a failed read is a `RemoteError`."""

    def __init__(self, key: str, file: Any) -> None:
        self._key = key
        self._file = file

    def readable(self) -> bool:
        """Always true; `io.BufferedReader` requires it."""
        return True

    def seekable(self) -> bool:
        """Always true, as a Parquet reader starts at the footer."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer from the current position, and return the number of bytes."""
        with explained_remote("read", self._key):
            return int(self._file.readinto(buffer))

    def readall(self) -> bytes:
        """The rest of the object, in one read."""
        with explained_remote("read", self._key):
            return bytes(self._file.read())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move the position. An invalid one is an `OSError`, as for a local file."""
        try:
            return int(self._file.seek(offset, whence))
        except ValueError as error:
            raise OSError(str(error)) from error

    def close(self) -> None:
        """Close the fsspec file too."""
        super().close()
        self._file.close()


class Upload(io.BufferedIOBase):
    """Computes the size and CRC as the bytes pass, to save reading them back. Only `finish` makes the object."""

    def __init__(self, key: str, file: Any) -> None:
        self.size = self.crc = 0
        self._key = key
        self._file = file

    def writable(self) -> bool:
        """Always true; Arrow's writers check it."""
        return True

    def tell(self) -> int:
        """The number of bytes written so far."""
        return self.size

    def write(self, data: Any) -> int:
        """Send bytes, and add them to the size and the CRC."""
        content = bytes(data)
        with explained_remote("write", self._key):
            self._file.write(content)
        self.size, self.crc = self.size + len(content), zlib.crc32(content, self.crc)
        return len(content)

    def finish(self) -> None:
        """Complete the upload, which makes the object appear."""
        with explained_remote("write", self._key):
            self._file.close()

    def abandon(self) -> None:
        """Cancel the upload, ignoring any error."""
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
        """Always true. Before Python 3.11, the base class lacks this method."""
        return True

    def close(self) -> None:
        """Upload the content, and discard the local copy even if that fails."""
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
