"""Numbers that stand for values, so that rows of any types can be compared and grouped as integers."""

from __future__ import annotations

import pyarrow as pa

from lowlevel.engines.arrow import compute as pc


def value_codes(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Numbers that are equal where the values are, counted up from 0 in order of first appearance."""
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    if isinstance(encoded, pa.Array):
        return encoded.indices
    return pa.chunked_array([chunk.indices for chunk in encoded.chunks], pa.int32()).combine_chunks()


def paired(left: pa.Array, right: pa.Array) -> pa.Array:
    """The codes of the combinations of two columns' codes."""
    width = (pc.max(right).as_py() or 0) + 1
    return value_codes(pc.add(pc.multiply(left.cast(pa.int64()), width), right))
