"""An input as files, on the driver and on executors."""

from __future__ import annotations

import io
import secrets
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any, BinaryIO, Literal, TypeVar, overload

from lowlevel import engines
from lowlevel.contract.enums import ModificationType, ReadRange
from lowlevel.contract.errors import ContractError, InvalidValueError, PathNotFoundError
from lowlevel.engines.files import FileSlice, Scan
from lowlevel.job.tracking import TrackedRanges
from lowlevel.job.workspace import Workspace
from lowlevel.store import reading
from lowlevel.store.extents import DataFile
from lowlevel.store.guidance import DriverObject
from lowlevel.store.staging import extension_of
from lowlevel.store.storage import Storage

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType

T = TypeVar("T")


class FoundryFiles(DriverObject):
    """An input as files. Get one from `FoundryInput.as_files`."""

    _usage = " It is a handle: get the files from it with get_file_system(range)."

    def __init__(self, ranges: TrackedRanges) -> None:
        self._ranges = ranges

    def modification_type(self) -> ModificationType:
        """How the files changed since the last successful build. A schema plays no part in it."""
        return self._ranges.as_files.change.type

    def removed_paths(self) -> list[str]:
        """The sorted paths that the last successful build had, and that are gone. Tolerated deletes are left out."""
        self._ranges.sessions.check_open()
        return sorted(self._ranges.as_files.removed.paths)

    def get_file_system(self, range: ReadRange = ReadRange.ENTIRE_VIEW) -> ReadOnlyLogicalFileSystem:
        """The files of a range.

        Args:
            range: The part of the view to read.
        """
        return ReadOnlyLogicalFileSystem(self._ranges, range)


class ReadOnlyLogicalFileSystem:
    """The files of one range. It can be captured in a function that runs on executors."""

    def __init__(self, ranges: TrackedRanges, part: ReadRange) -> None:
        files, lease = ranges.list_files(ranges.as_files, part), ranges.lease
        self._ranges: TrackedRanges | None = ranges
        self._part = part
        self._dataset = ranges.dataset
        self._storage = lease.storage
        self._files = {file.path: file for file in files}
        self._scratch = None if all(map(reading.is_stored_as_is, files)) else lease.new_folder()

    def __getstate__(self) -> dict[str, Any]:
        self._note_opened()
        return {**vars(self), "_ranges": None}

    def list_all_files(self) -> list[str]:
        """The logical paths, sorted."""
        return sorted(self._files)

    def read_from(self, path: str, fn: Callable[[BinaryIO], T]) -> T:
        """Call a function with a file's binary stream, close the stream, and return the function's result.

        Args:
            path: The file's logical path.
            fn: What reads the stream.
        """
        with self.open(path) as stream:
            return fn(stream)

    @overload
    def open(self, path: str, mode: Literal["rb"] = "rb") -> BinaryIO: ...
    @overload
    def open(self, path: str, mode: Literal["r"], encoding: str = "utf-8-sig") -> IO[str]: ...
    def open(self, path: str, mode: str = "rb", encoding: str = "utf-8-sig") -> IO[Any]:
        """Open a file for reading.

        Args:
            path: The file's logical path.
            mode: `"rb"` for bytes, or `"r"` for text.
            encoding: The text's encoding. The default is UTF-8, with or without a byte order mark.
        """
        if mode not in ("rb", "r"):
            raise InvalidValueError(f"An input's file opens with the mode 'rb' or 'r', not {mode!r}.")
        stream = reading.open_file(self._storage, self._file(path))
        return stream if mode == "rb" else io.TextIOWrapper(stream, encoding, newline="")

    def uri(self, path: str) -> str:
        """Where an engine's own reader finds a file, until the job ends. It keeps only the extension of its name.

        Args:
            path: The file's logical path.
        """
        file = self._file(path)
        if reading.is_stored_as_is(file):
            return self._storage.uri(reading.key_of(file))
        key = f"{self._scratch}/{secrets.token_hex(8)}{extension_of(path)}"
        with self._storage.create(key) as stream:
            reading.render(self._storage, file, stream)
        return self._storage.uri(key)

    def files_as_dataset(self) -> PortableFiles:
        """The files, to be processed in parallel on Spark's executors."""
        if self._ranges is None:
            raise ContractError("files_as_dataset() works in the transform itself, not on an executor.")
        self._note_opened()
        return PortableFiles(
            self._ranges.workspace, [PortableFile(self._storage, self._files[p]) for p in sorted(self._files)]
        )

    def _file(self, path: str) -> DataFile:
        if path not in self._files:
            raise PathNotFoundError(f"There is no file {path!r} in the {self._part} range of {self._dataset}.")
        self._note_opened()
        return self._files[path]

    def _note_opened(self) -> None:
        if self._ranges is not None:
            self._ranges.note_opened(self._ranges.as_files, self._part)


class PortableFile:
    """One file, in a form that can be sent to an executor."""

    def __init__(self, storage: Storage, file: DataFile) -> None:
        self._storage = storage
        self._file = file

    def __repr__(self) -> str:
        return f"PortableFile({self._file.path!r})"

    def get_logical_path(self) -> str:
        """The file's path in its dataset."""
        return self._file.path

    def process_with_then_close(self, fn: Callable[[BinaryIO], T]) -> T:
        """Call a function with the file's binary stream, close the stream, and return the function's result.

        Args:
            fn: What reads the stream.
        """
        with reading.open_file(self._storage, self._file) as stream:
            return fn(stream)

    def convert_to_iterator(self, fn: Callable[[BinaryIO], Iterable[T]]) -> Iterator[T]:
        """Yield what a function yields from the file's stream, which stays open until the iteration ends.

        Args:
            fn: What reads the stream.
        """
        with reading.open_file(self._storage, self._file) as stream:
            yield from fn(stream)


class PortableFiles:
    """Files to process on Spark's executors, as with Java's `Dataset<PortableFile>`."""

    def __init__(self, workspace: Workspace, files: list[PortableFile]) -> None:
        self._workspace = workspace
        self._files = files

    def collect(self) -> list[PortableFile]:
        """The files as a list, sorted by path."""
        return list(self._files)

    def count(self) -> int:
        """The number of files."""
        return len(self._files)

    def foreach(self, fn: Callable[[PortableFile], object]) -> None:
        """Call a function for each file, on executors, and wait for it.

        Args:
            fn: What to do with a file.
        """

        def call(file: PortableFile) -> None:
            fn(file)

        self._run(call)

    def flat_map(self, fn: Callable[[PortableFile], Iterable[Any]], schema: StructType | pa.Schema | str) -> DataFrame:
        """A Spark frame of the rows that a function yields for each file.

        The function runs now, on executors, and just once however often the frame is then evaluated.

        Args:
            fn: Yields a file's rows, as tuples, `Row`s or dicts.
            schema: The rows' columns, also as a string such as `"id long, name string"`.
        """
        from lowlevel.engines.spark import tasks

        spark, lease = self._workspace.spark(), self._workspace.lease
        columns = tasks.schema_of(spark, schema)
        storage, folder = lease.storage, lease.new_folder()

        def spill(file: PortableFile) -> tuple[str, int]:
            key = f"{folder}/{secrets.token_hex(8)}.parquet"
            return key, tasks.spill_rows(storage, key, fn(file), columns)

        slices = [FileSlice(key, columns.on_disk(), rows) for key, rows in self._run(spill)]
        return engines.SPARK.load().read(self._workspace, Scan(storage, slices, columns))

    def _run(self, fn: Callable[[PortableFile], T]) -> list[T]:
        if not self._files:
            return []
        from lowlevel.engines.spark import tasks

        outcomes = tasks.run_each(self._workspace.spark(), self._files, fn)
        self._workspace.accepted_attempts.update(attempt for _, attempt in outcomes)
        return [result for result, _ in outcomes]
