"""Batches of bounded size. A count of rows is no bound: an array of strings or lists holds at most 2 GiB."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from lowlevel.engines.arrow import compute as pc

BATCH_ROWS = 65_536
BATCH_BYTES = 32 * 2**20

_OVERFLOW_WORDS = ("chunked array outputs", "overflow", "too large")
_VIEW_BYTES = 16


def bounded(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """The batch in slices within both bounds. Only a single row can be larger."""
    if not batch.num_rows:
        return
    step = BATCH_ROWS
    if 1 < batch.num_rows <= BATCH_ROWS:
        step = rows_that_fit(batch.num_rows, size_of(batch))
    if batch.num_rows <= step:
        yield batch
        return
    for offset in range(0, batch.num_rows, step):
        yield from bounded(batch.slice(offset, step))


def rows_that_fit(rows: int, size: int) -> int:
    """How many rows make a batch, if they are like `rows` that took `size` bytes."""
    return max(1, min(BATCH_ROWS, rows * BATCH_BYTES // max(size, 1)))


def size_of(batch: pa.RecordBatch) -> int:
    """About how many bytes the values take as stored types, which share nothing between rows."""
    return sum(map(_size, batch.columns))


def _size(array: pa.Array) -> int:
    kind = array.type
    if pa.types.is_struct(kind):
        return sum(map(_size, array.flatten()))
    if pa.types.is_nested(kind):
        return 4 * len(array) + _size(elements(array))
    if pa.types.is_dictionary(kind):
        lengths = _lengths(array.dictionary)
        if lengths is None:
            return len(array) * _size(array.dictionary) // max(len(array.dictionary), 1)
        return 4 * len(array) + (pc.sum(lengths.take(array.indices)).as_py() or 0)
    if _is_view(kind):
        return 4 * len(array) + (pc.sum(_lengths(array)).as_py() or 0)
    return int(array.nbytes)


def _lengths(array: pa.Array) -> pa.Array | None:
    """Of each string or binary value; None for other types."""
    if _is_view(array.type) and len(array):
        # No kernel measures views, but each starts with its length.
        words = _VIEW_BYTES // 4
        views = array.buffers()[1].slice(array.offset * _VIEW_BYTES)
        numbers = pa.Array.from_buffers(pa.int32(), words * len(array), [None, views])
        return pc.list_element(pa.FixedSizeListArray.from_arrays(numbers, words), 0)
    if _is_view(array.type):
        return pa.array([], pa.int32())
    is_text = array.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    return pc.binary_length(array) if is_text else None


def _is_view(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(kind) or pa.types.is_binary_view(kind))


def elements(array: pa.Array) -> pa.Array:
    """The elements of an array of lists, or the entries of an array of maps, in this slice alone."""
    if not pa.types.is_map(array.type):
        return array.flatten()
    start, stop = (array.offsets[0].as_py(), array.offsets[-1].as_py()) if len(array) else (0, 0)
    return array.values.slice(start, stop - start)


def read_without_overflow(read: Callable[[int], Iterable[pa.RecordBatch]], rows: int) -> Iterator[pa.RecordBatch]:
    """What `read(rows)` yields. If a batch overflows, it is read again with fewer rows, and goes on where it was."""
    delivered = 0
    while True:
        position = 0
        try:
            for batch in read(rows):
                start, position = position, position + batch.num_rows
                if position > delivered:
                    yield from bounded(batch.slice(delivered - start) if delivered > start else batch)
                    delivered = position
            return
        except (OSError, pa.ArrowException) as error:
            if rows == 1 or not any(words in str(error) for words in _OVERFLOW_WORDS):
                raise
            rows = max(1, rows // 16)
