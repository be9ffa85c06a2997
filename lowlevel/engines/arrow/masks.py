"""Sets of row numbers as Arrow's boolean arrays, and back."""

from __future__ import annotations

from array import array

import pyarrow as pa

from lowlevel.engines import row_sets
from lowlevel.engines.arrow import compute as pc
from lowlevel.engines.row_sets import RowSet


def mask_of(rows: RowSet, length: int) -> pa.BooleanArray:
    """An array that is true at these rows, all of which are below `length`."""
    # Runs of false and true take turns. The first is left out if it is empty, and the last is cut at `length`.
    ends = array("I", row_sets.edges(rows))
    ends.append(length + 1)
    skipped = int(ends[0] == 0)
    count = len(ends) - skipped
    run_ends = pa.Array.from_buffers(pa.uint32(), count, [None, pa.py_buffer(ends)], offset=skipped).cast(pa.int64())
    values = pa.Array.from_buffers(pa.bool_(), count, [None, pa.py_buffer(b"\xaa" * (count // 8 + 2))], offset=skipped)
    return pc.run_end_decode(pa.RunEndEncodedArray.from_arrays(run_ends, values)).slice(0, length)


def numbers_of(rows: RowSet) -> pa.UInt32Array:
    """The rows' numbers, ascending."""
    return pa.Array.from_buffers(pa.uint32(), len(rows), [None, pa.py_buffer(rows.to_array())])


def rows_of(mask: pa.Array | pa.ChunkedArray) -> RowSet:
    """The rows at which a boolean array is true."""
    found = pc.indices_nonzero(mask).cast(pa.uint32())
    numbers = array("I")
    if len(found):
        numbers.frombytes(found.buffers()[1].slice(0, 4 * len(found)))
    return RowSet(numbers)
