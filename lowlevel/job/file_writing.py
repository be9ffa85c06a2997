"""An output as plain files, on the driver and on executors."""

from __future__ import annotations

import io
import os
import secrets
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import IO, Any, BinaryIO, Literal, TypeVar, cast, overload

from attrs import evolve

from lowlevel.contract.errors import ContractError, InvalidValueError, TransformTypeError
from lowlevel.contract.names import check_path
from lowlevel.contract.writes import check_path_unused
from lowlevel.engines.files import Attempt
from lowlevel.job.receipts import Receipt, deduplicate
from lowlevel.store.records import StagedFile
from lowlevel.store.staging import extension_of
from lowlevel.store.storage import Storage

T = TypeVar("T")


class WriteOnlyLogicalFileSystem:
    """Takes an output's plain files. It can be captured in a function that runs on executors."""

    def __init__(self, sink: FileSink, delete: Callable[[str], None]) -> None:
        self._sink = sink
        self._delete: Callable[[str], None] | None = delete
        self._process = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_delete": None}

    def delete(self, path: str) -> None:
        """Take a file out of the output as it was committed. Consumers see a user's delete.

        Args:
            path: The file's logical path.

        Raises:
            PathNotFoundError: The output has no such file.
        """
        if self._delete is None or self._process != os.getpid():
            raise ContractError("delete() works in the transform itself, not on an executor.")
        self._delete(check_path(path))

    def write_to(self, path: str, fn: Callable[[BinaryIO], T]) -> T:
        """Call a function with a new file's binary stream, close the stream, and return the function's result.

        Args:
            path: The file's logical path.
            fn: What writes to the stream.
        """
        if not callable(fn):
            raise TransformTypeError(
                "write_to takes a function, as in write_to(path, lambda stream: stream.write(data))."
            )
        with self.open(path) as stream:
            result = fn(stream)
            if isinstance(result, bytes | str) and result and not stream.closed and not stream.tell():
                raise TransformTypeError(
                    f"The function for {path!r} returned its data. It must write it to its stream."
                )
            return result

    @overload
    def open(self, path: str, mode: Literal["wb"] = "wb") -> BinaryIO: ...
    @overload
    def open(self, path: str, mode: Literal["w"], encoding: str = "utf-8") -> IO[str]: ...
    def open(self, path: str, mode: str = "wb", encoding: str = "utf-8") -> IO[Any]:
        """Open a new file. If its `with` block raises, the file is dropped and the path is free again.

        Args:
            path: The file's logical path.
            mode: `"wb"` for bytes, or `"w"` for text.
            encoding: The text's encoding.
        """
        if mode not in ("wb", "w"):
            raise InvalidValueError(f"An output's file opens with the mode 'wb' or 'w', not {mode!r}.")
        stream = self._sink.open(check_path(path))
        return cast(BinaryIO, stream) if mode == "wb" else _TextFile(stream, encoding)


class FileSink:
    """Collects one output's files: in memory in the job's own process, and through receipt files from any other."""

    def __init__(self, storage: Storage, dataset: str, folder: str) -> None:
        self.storage = storage
        self._dataset = dataset
        self._folder = folder
        self._owner: int | None = os.getpid()
        self._lock = threading.Lock()
        self._receipts: dict[str, Receipt] = {}
        self._open_files: dict[str, _NewFile] = {}
        self._is_finished = False

    def __getstate__(self) -> dict[str, Any]:
        return {"storage": self.storage, "_dataset": self._dataset, "_folder": self._folder, "_owner": None}

    def open(self, path: str) -> _NewFile:
        """Start a file at a logical path. In the job's own process, a path that is taken fails at once."""
        key = f"{self._folder}/{secrets.token_hex(8)}{extension_of(path)}"
        if self._owner != os.getpid():
            receipt = Receipt(path, _current_attempt())
            self.record(key, receipt)
            return _NewFile(self, key, receipt)
        with self._lock:
            if self._is_finished:
                raise ContractError(f"The job has ended, so {path!r} cannot be written any more.")
            check_path_unused(self._dataset, path, self._receipts)
            file = self._open_files[path] = _NewFile(self, key, Receipt(path, None))
            self._receipts[path] = Receipt(path, None)
        return file

    def has_written(self, path: str) -> bool:
        """Whether the job's own process has opened a file at this path."""
        return path in self._receipts

    def record(self, key: str, receipt: Receipt) -> None:
        """Save a file's receipt: in memory in the job's own process, and as a file in any other."""
        if self._owner == os.getpid():
            self._receipts[receipt.path] = receipt
            del self._open_files[receipt.path]
        else:
            with self.storage.create(self._receipt_key(key)) as stream:
                stream.write(receipt.to_bytes())

    def forget(self, key: str, path: str) -> None:
        """Remove the receipt of a dropped file, so that its path is free again."""
        if self._owner == os.getpid():
            del self._receipts[path], self._open_files[path]
        else:
            self.storage.delete(self._receipt_key(key))

    def finish(self, accepted: Collection[Attempt]) -> list[StagedFile]:
        """Close the open files, and return one file for each path from the receipts of all processes."""
        self._is_finished = True
        for file in list(self._open_files.values()):
            file.close()
        receipts = list(self._receipts.values())
        for key in self.storage.list(f"{self._folder}/receipts"):
            with self.storage.open(key) as stream:
                receipts += filter(None, [Receipt.from_bytes(stream.read())])
        return deduplicate(self._dataset, receipts, accepted)

    def abandon(self) -> None:
        """Drop the open files, and take no more."""
        self._is_finished = True
        for file in list(self._open_files.values()):
            file.drop()

    def _receipt_key(self, key: str) -> str:
        return f"{self._folder}/receipts/{key.rpartition('/')[2]}.json"


def _current_attempt() -> Attempt | None:
    if "pyspark" not in sys.modules:
        return None
    from lowlevel.engines.spark import tasks

    return tasks.current_attempt()


class _NewFile(io.BufferedIOBase):
    """A stream that reports its file once it is closed and durable."""

    _stream: BinaryIO | None = None

    def __init__(self, sink: FileSink, key: str, receipt: Receipt) -> None:
        self._sink = sink
        self._key = key
        self._receipt = receipt
        self._has_failed = False
        self._stream = sink.storage.start(key)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            return self._open_stream().write(data)
        except OSError:
            self._has_failed = True
            raise

    def seekable(self) -> bool:
        return self._open_stream().seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._open_stream().seek(offset, whence)

    def tell(self) -> int:
        return self._open_stream().tell()

    def close(self) -> None:
        stream, self._stream = self._stream, None
        super().close()
        if stream is not None:
            stream.close()
            # After a failed write the receipt stays open, so the job fails even if the error was swallowed.
            if not self._has_failed:
                self._sink.record(self._key, evolve(self._receipt, blob=self._sink.storage.seal(self._key)))

    def drop(self) -> None:
        stream, self._stream = self._stream, None
        super().close()
        if stream is not None:
            with suppress(OSError):
                stream.close()
            if not self._has_failed:
                self._sink.forget(self._key, self._receipt.path)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.drop()

    def _open_stream(self) -> BinaryIO:
        if self._stream is None:
            raise ValueError(f"{self._receipt.path!r} is closed.")
        return self._stream


class _TextFile(io.TextIOWrapper):
    def __init__(self, file: _NewFile, encoding: str) -> None:
        # Unbuffered, so that nothing is held back from a file that the job's end closes.
        super().__init__(cast(Any, file), encoding, newline="", write_through=True)
        self._file = file

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._file.__exit__(kind)
