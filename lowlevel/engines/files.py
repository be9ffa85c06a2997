"""What passes between the store and an engine."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, BinaryIO, Protocol, TypeVar

from attrs import frozen

from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.contract.schema import Schema
from lowlevel.engines.bounds import Bounds
from lowlevel.engines.row_sets import RowSet, row_range
from lowlevel.engines.s3 import Bucket

_REQUESTS_AT_ONCE = 8
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Files(Hashable, Protocol):
    """The store's data files, by key."""

    @property
    def is_local(self) -> bool:
        """Whether `uri` gives paths on this machine's file system."""

    @property
    def bucket(self) -> Bucket | None:
        """How to reach them, if they are on S3."""

    @property
    def filesystem(self) -> Any:
        """Their fsspec file system."""

    def uri(self, key: str) -> str:
        """Where an engine's own reader or writer finds the key. Without symbolic links, it may pass for a glob."""

    def open(self, key: str) -> BinaryIO:
        """A seekable stream to read, which the caller closes."""

    def create(self, key: str) -> AbstractContextManager[BinaryIO]:
        """A stream to write, for a `with` block. The file is complete when the block ends."""

    def list(self, folder: str) -> Sequence[str]:
        """The keys of all files below a folder."""

    def make_folder_for(self, key: str) -> None:
        """Create the folders above a key, if they are missing."""

    def delete(self, key: str) -> None:
        """Delete a file, if it is there, and the folders of its write once they are empty."""


@frozen
class FileSlice:
    """Rows of one Parquet file."""

    key: str
    schema: Schema
    """The columns that the file holds, which may predate the table's."""
    total_rows: int
    partition_columns: tuple[str, ...] = ()
    rows: RowSet | None = None
    """The rows to take, of which there is at least one; None for all."""

    @property
    def row_set(self) -> RowSet:
        """The rows to take."""
        return row_range(0, self.total_rows) if self.rows is None else self.rows


@frozen
class Scan:
    """The rows to read, and the columns that they should come with."""

    files: Files
    slices: Sequence[FileSlice]
    schema: Schema


@frozen
class Destination:
    """Where and how to write rows."""

    files: Files
    schema: Schema
    settings: DatasetFormatSettings
    new_file: Callable[[], str]
    new_folder: Callable[[], str]


@frozen
class FileBounds:
    """The bounds of a file's columns, by name."""

    columns: Mapping[str, Bounds]
    is_complete: bool
    """Whether every column that can have bounds does."""


@frozen
class Written:
    """A Parquet file that an engine has written, and its number of rows."""

    key: str
    rows: int
    bounds: FileBounds


@frozen
class Attempt:
    """One try at a Spark task. A later try has a higher `id`."""

    stage: int
    partition: int
    id: int


def in_parallel(
    function: Callable[[_Item], _Result], items: Sequence[_Item], threads: int = _REQUESTS_AT_ONCE
) -> list[_Result]:
    """`map`, for work on each of many files that is mostly waiting for an object store or a disk."""
    # Python starts no thread for a pool once the main one has ended, as in an `atexit` handler.
    if len(items) < 2 or not threading.main_thread().is_alive():
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def on_cores(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map`, for work on each of many files that is mostly decoding."""
    return in_parallel(function, items, os.cpu_count() or 1)


def local_workers(files: Files) -> Workers:
    """This process's threads, as many as suit the files."""
    return on_cores if files.is_local else in_parallel


class Workers(Protocol):
    """Where files are read: in this process's threads, or on a cluster's executors."""

    def __call__(self, function: Callable[[_Item], _Result], items: Sequence[_Item], /) -> list[_Result]:
        """`map`. The function and the items may have to travel."""
