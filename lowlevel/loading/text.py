"""Reads a text file in blocks on several cores, and says where in it something is wrong."""

from __future__ import annotations

import codecs
import contextlib
import io
import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from lowlevel.contract.errors import InvalidValueError

if TYPE_CHECKING:
    import pyarrow as pa

Batches: TypeAlias = "Generator[tuple[pa.Array, pa.Array], None, None]"
"""Each row's line, and its cells as a struct."""

BLOCK_BYTES = 2 << 20
SAMPLE_BLOCK_BYTES = 64 << 10
MAX_COLUMNS = 2000
# One thread encodes the Parquet file, and cannot keep up with more than these.
THREADS = min(os.cpu_count() or 1, 4)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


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
def name_in_errors(name: str) -> Iterator[None]:
    """Put a file's name in front of an error in reading it."""
    try:
        yield
    except FileError as error:
        raise FileError(f"{name}: {error}") from error
    except OSError as error:
        raise InvalidValueError(f"{name} could not be read: {error.strerror or error}") from error


@contextlib.contextmanager
def open_blocks(path: Path, encoding: str, size: int) -> Iterator[Iterator[bytes]]:
    """The file as blocks of whole lines in UTF-8, decompressed if its extension says so. They are not yet validated."""
    import pyarrow as pa

    try:
        with pa.input_stream(path) as stream:
            if codecs.lookup(encoding).name == "utf-8":
                start = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
                yield _whole_lines(start, lambda: stream.read(size))
            else:
                text = io.TextIOWrapper(stream, encoding, newline="")
                yield _whole_lines(b"", lambda: text.read(size).encode())
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" (near {error.object[max(0, error.start - 20) : error.end + 10]!r})"
        raise FileError(
            f"this is not {encoding.upper()} text{near}. Set its encoding with --encoding, such as "
            "--encoding windows-1252 or --encoding utf-16, or keep its bytes with --raw."
        ) from error


def _whole_lines(start: bytes, read: Callable[[], bytes]) -> Iterator[bytes]:
    held = [start]
    while data := read():
        # A carriage return at the very end may be half of a line break.
        if end := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
            yield b"".join([*held, memoryview(data)[:end]])
            held = []
        held.append(data[end:])
    if last := b"".join(held):
        yield last


def ahead(
    function: Callable[[_Item], _Result], items: Iterable[_Item], threads: int, each: int = 4
) -> Generator[_Result, None, None]:
    """`map`, on threads that `each` keep some items ahead of the caller: by default enough to last for a row group.

    With no threads, it takes only what is asked for.
    """
    if not threads:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[_Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads * each:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterator[_Item], count: int = 4) -> Iterator[_Item]:
    """The same items, made on another core while the caller works on the earlier ones."""
    with contextlib.closing(ahead(lambda _: list(itertools.islice(items, 1)), itertools.count(), 1, count)) as coming:
        yield from itertools.chain.from_iterable(itertools.takewhile(bool, coming))
