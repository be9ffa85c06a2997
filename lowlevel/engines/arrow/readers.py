"""Batch readers that raise an error if they are used as a whole after some batches were read.

A reader yields each batch once. What is left of one would pass for all its rows, and a build would succeed without
the others. So a reader may be stepped through by hand, but whatever takes all of it needs a fresh one.
"""

from __future__ import annotations

import inspect
import io
import weakref
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from itertools import chain
from typing import Any

import pyarrow as pa
from attrs import define

from lowlevel.contract.errors import ContractError

USED_UP = (
    "This batch reader has been used up, wholly or in part, so its earlier rows would be lost. Ask for a new one, "
    "or call read_all() on a new one to get a table that can be used many times."
)


@define(eq=False)
class _Write:
    """The write of another's reader, which may be drawing on one of ours."""

    has_batches: bool = False


_current_write: ContextVar[_Write | None] = ContextVar("current_write", default=None)
_written: weakref.WeakSet[pa.RecordBatchReader] = weakref.WeakSet()


class BatchReader(pa.ipc.RecordBatchStreamReader):  # type: ignore[misc]
    """A reader of lowlevel's own.

    Only a stream reader can be extended. Its stream serves the C++ code that goes past these methods.
    """

    def __init__(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        self._source = _Source(iter(batches))
        super().__init__(_Messages(chain([schema], self._source.whole())))

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        # Polars takes a whole reader by iterating, as a transform does to go on with a part.
        frame = inspect.currentframe()
        if frame and frame.f_back and frame.f_back.f_globals.get("__name__", "").startswith("polars."):
            self._source.check_fresh()
        return self._source.rest()

    def read_next_batch(self) -> pa.RecordBatch:
        """The next batch. Raises `StopIteration` at the end."""
        return self._source.step()

    def read_next_batch_with_custom_metadata(self) -> Any:
        """The next batch, which never has any."""
        return pa.lib.RecordBatchWithMetadata(self._source.step(), None)

    def read_all(self) -> pa.Table:
        """All rows as a table."""
        return pa.Table.from_batches(self._source.whole(), self.schema)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._source.check_fresh()
        return pa.RecordBatchReader.from_batches(self.schema, self._source.whole()).__arrow_c_stream__(requested_schema)


class _Source:
    """A reader's batches, and what has become of them."""

    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self._batches = batches
        self._is_started = False
        self._is_peeked = False
        self._has_given = False
        self._is_spent = False
        self._ended_in: _Write | None = None

    def check_fresh(self) -> None:
        if self._is_started:
            raise ContractError(USED_UP)

    def whole(self) -> Iterator[pa.RecordBatch]:
        self.check_fresh()
        self._is_started = self._is_peeked = True
        batches, self._batches = self._batches, _refusal()
        yield from batches

    def rest(self) -> Iterator[pa.RecordBatch]:
        if self._is_spent:
            raise ContractError(USED_UP)
        return iter(self.step, None)

    def step(self) -> pa.RecordBatch:
        write = _current_write.get()
        if write is None:
            self._is_peeked = True
        elif not write.has_batches and (self._is_peeked or self._ended_in not in (None, write)):
            # A transform that looked at some batches and means to keep them puts them ahead of the rest.
            raise ContractError(USED_UP)
        self._is_started = True
        try:
            batch = next(self._batches)
        except StopIteration:
            self._is_spent, self._ended_in = self._has_given, self._ended_in or write
            raise
        self._has_given = True
        return batch


def _refusal() -> Iterator[pa.RecordBatch]:
    yield from ()
    raise ContractError(USED_UP)


class _Messages(io.RawIOBase):
    """A schema and its batches as an Arrow stream, which is made only as it is read."""

    def __init__(self, parts: Iterator[pa.Schema | pa.RecordBatch]) -> None:
        self._parts = parts
        self._message = pa.BufferReader(b"")

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> Any:
        if size and self._message.tell() == self._message.size():
            part = next(self._parts, None)
            if part is None:
                self._parts = _refusal()
                return b""
            self._message = pa.BufferReader(part.serialize())
        return self._message.read_buffer(size)


def all_batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Every batch of a reader, for a write. Of another's reader, only what passed through here can be known."""
    if isinstance(reader, BatchReader):
        yield from reader._source.whole()
        return
    if reader in _written:
        raise ContractError(USED_UP)
    _written.add(reader)
    write = _Write()
    while True:
        token = _current_write.set(write)
        try:
            batch = next(reader, None)
        finally:
            _current_write.reset(token)
        if batch is None:
            return
        write.has_batches = True
        yield batch
