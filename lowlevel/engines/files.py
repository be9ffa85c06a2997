"""What passes between the store and an engine."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, BinaryIO, Protocol, TypeVar

from attrs import frozen

from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.contract.schema import Schema
from lowlevel.engines.s3 import Bucket

RowRanges = tuple[tuple[int, int], ...]

# Spark and DuckDB number a file's rows under these names, so a table that uses one cannot be read by row range.
ROW_NUMBER_COLUMNS = frozenset({"_metadata", "file_row_number"})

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


@frozen
class FileSlice:
    """Rows of one Parquet file."""

    key: str
    schema: Schema
    """The columns that the file holds, which may predate the table's."""
    partition_columns: tuple[str, ...] = ()
    ranges: RowRanges | None = None
    """The ascending `[start, stop)` row numbers to take from a compacted file; None for all."""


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
class Written:
    """A Parquet file that an engine has written, and its number of rows."""

    key: str
    rows: int


@frozen
class Attempt:
    """One try at a Spark task. A later try has a higher `id`."""

    stage: int
    partition: int
    id: int


def in_parallel(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map`, for work on each of many files that is mostly waiting for an object store or a disk."""
    if len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(function, items))


def group_alike(slices: Iterable[FileSlice], *, ranges_together: bool = False) -> list[list[FileSlice]]:
    """Group the slices that one scan can read. Files that are read only in part are kept apart from whole ones."""
    groups: dict[object, list[FileSlice]] = {}
    for file in slices:
        part = file.ranges and (ranges_together or file.key)
        groups.setdefault((file.schema, file.partition_columns, part), []).append(file)
    return list(groups.values())


def in_ranges_sql(row_number: str, ranges: RowRanges) -> str:
    """A SQL condition on a row number, shaped as a binary search so that thousands of ranges stay cheap."""
    if len(ranges) == 1:
        return f"({row_number} >= {ranges[0][0]} AND {row_number} < {ranges[0][1]})"
    middle = len(ranges) // 2
    lower, upper = in_ranges_sql(row_number, ranges[:middle]), in_ranges_sql(row_number, ranges[middle:])
    return f"(CASE WHEN {row_number} < {ranges[middle][0]} THEN {lower} ELSE {upper} END)"
