"""The two kinds of checksum. Both depend on the bytes alone, so they hold wherever a file is copied to.

`crc32:` covers a whole file. `tail:` covers the end of a Parquet file that Spark wrote to an object store, which is not
to pass through the driver. Spark gives each page of such a file a CRC of its own, and `check` verifies those.
"""

from __future__ import annotations

import os
import zlib
from typing import BinaryIO

TAIL = "tail:"

_TAIL_BYTES = 2**16
_CHUNK_BYTES = 2**20


def whole(crc: int) -> str:
    """The checksum text for the CRC of an entire file."""
    return f"crc32:{crc:08x}"


def is_of_tail(checksum: str) -> bool:
    """Whether a checksum covers only the end of its file."""
    return checksum.startswith(TAIL)


def of_whole(stream: BinaryIO) -> tuple[int, str]:
    """A file's size and checksum."""
    size = crc = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size, crc = size + len(chunk), zlib.crc32(chunk, crc)
    return size, whole(crc)


def of_tail(stream: BinaryIO) -> tuple[int, str]:
    """A file's size, and the checksum of its last 64 KiB."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - _TAIL_BYTES, 0))
    return size, f"{TAIL}{zlib.crc32(stream.read()):08x}"
