"""Java's readers, writers and zip streams."""

from __future__ import annotations

import contextlib
import datetime
import gzip
import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any, TextIO


class Text(io.TextIOWrapper):
    """A reader or writer that keeps line ends as they are and replaces what it cannot encode or decode."""

    def __init__(self, stream: Any, encoding: str = "utf-8") -> None:
        super().__init__(stream, encoding=encoding, errors="replace", newline="")

    def __del__(self) -> None:
        """Dropping a Java reader leaves the stream under it open."""


def read_line(reader: TextIO) -> str | None:
    """The next line without its end, or None after the last."""
    return next(lines(reader), None)


def lines(reader: TextIO) -> Iterator[str]:
    """The remaining lines without their ends."""
    return (line.rstrip("\r\n") for line in iter(reader.readline, ""))


class ZipInputStream(io.BufferedIOBase):
    """Goes through an archive entry by entry, and reads as the current one."""

    def __init__(self, stream: IO[bytes]) -> None:
        # A zip's directory is at its end, and the stream may not be able to seek.
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(stream, self._copy)
        self._copy.seek(0)
        self._entries: Iterator[zipfile.ZipInfo] = iter(())
        self._current: IO[bytes] = io.BytesIO()
        # Java finds no entry in a file that is no zip, and fails on one that is cut short.
        if self._copy.read(4) == b"PK\x03\x04":
            try:
                self._archive = zipfile.ZipFile(self._copy)
            except zipfile.BadZipFile as error:
                raise OSError(error) from error
            self._entries = iter(sorted(self._archive.infolist(), key=lambda entry: entry.header_offset))

    def next_entry(self) -> zipfile.ZipInfo | None:
        entry = next(self._entries, None)
        self._current = self._archive.open(entry) if entry else io.BytesIO()
        return entry

    def close_entry(self) -> None:
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._current.read(-1 if size is None else size)

    def read1(self, size: int = -1) -> bytes:
        return self.read(size)

    def close(self) -> None:
        self._copy.close()
        super().close()


def entry_name(entry: zipfile.ZipInfo) -> str:
    """An entry's name, which Java reads as UTF-8 whatever the archive's flag says."""
    is_marked_utf8 = entry.flag_bits & 0x800
    return entry.orig_filename if is_marked_utf8 else entry.orig_filename.encode("cp437").decode()


def new_entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name, datetime.datetime.now().timetuple()[:6])
    entry.compress_type, entry.flag_bits = zipfile.ZIP_DEFLATED, 0x800
    return entry


class _Onwards(io.RawIOBase):
    """A stream that cannot seek, so that an archive in it is written straight through."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, data: Any) -> int:
        self._stream.write(data)
        return len(data)


class ZipOutputStream(io.BufferedIOBase):
    """Writes an archive entry by entry, and writes as the current one."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._archive = stream, zipfile.ZipFile(_Onwards(stream), "w")
        self._current: IO[bytes] | None = None

    def put_next_entry(self, entry: zipfile.ZipInfo) -> None:
        self.close_entry()
        if entry.filename in self._archive.NameToInfo:
            raise OSError(f"duplicate entry: {entry.filename}")
        self._current = self._archive.open(entry, "w", force_zip64=True)

    def close_entry(self) -> None:
        if self._current is not None:
            self._current.close()
        self._current = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._current is None:
            raise OSError("no current ZIP entry")
        return self._current.write(data)

    def finish(self) -> None:
        self.close_entry()
        self._archive.close()

    def close(self) -> None:
        self.finish()
        super().close()
        self._stream.close()

    def __del__(self) -> None:
        """Dropping a Java stream leaves the one under it open."""


class GzipOutputStream(gzip.GzipFile):
    """Closing it also closes the stream under it."""

    def __init__(self, stream: Any) -> None:
        super().__init__("", "wb", 6, stream, mtime=0)
        self._stream = stream

    def finish(self) -> None:
        super().close()

    def close(self) -> None:
        self.finish()
        self._stream.close()


def close_quietly(stream: IO[Any] | None) -> None:
    if stream is not None:
        with contextlib.suppress(OSError):
            stream.close()


class StringWriter(io.StringIO):
    """It can still be read after it is closed."""

    def close(self) -> None:
        pass


def read_into(stream: IO[bytes], buffer: bytearray) -> int:
    """`InputStream.read(buffer)`, which gives -1 at the end."""
    data = stream.read(len(buffer))
    buffer[: len(data)] = data
    return len(data) or -1


class Buffer(io.BytesIO):
    """`ByteArrayOutputStream`, which can still be read after it is closed."""

    def close(self) -> None:
        pass


class Digest:
    """`MessageDigest`, which starts afresh after each digest."""

    def __init__(self, algorithm: str) -> None:
        self._state = hashlib.new(algorithm)

    def update(self, data: bytes) -> None:
        self._state.update(data)

    def digest(self, data: bytes = b"") -> bytes:
        self.update(data)
        finished, self._state = self._state, hashlib.new(self._state.name)
        return finished.digest()
