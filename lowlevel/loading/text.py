"""Opens a text file, and says where in it something is wrong."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError

CHUNK_CHARACTERS = 2 << 20
MAX_COLUMNS = 2000


class FileError(InvalidValueError):
    """An error in the file that is being read. The caller adds the file's name."""

    def __init__(self, problem: str, line: int | None = None, column: str | None = None) -> None:
        place = []
        if line:
            place.append(f"line {line}")
        if column:
            place.append(f"column {column!r}")
        super().__init__(f"{', '.join(place)}: {problem}" if place else problem)


def quoted(value: str) -> str:
    """`value` in quotes for a message, shortened if it is long."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


@contextlib.contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's text, decompressed if its extension says so, with its line endings unchanged."""
    codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
    try:
        with io.TextIOWrapper(pa.input_stream(path), codec, newline="") as text:
            yield text
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" (near {error.object[max(0, error.start - 20) : error.end + 10]!r})"
        raise FileError(
            f"this is not {encoding.upper()} text{near}. Set its encoding with --encoding, such as "
            "--encoding windows-1252 or --encoding utf-16, or keep its bytes with --raw."
        ) from error
