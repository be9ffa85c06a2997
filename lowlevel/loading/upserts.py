"""Makes one `put --key` of several files equal to putting them one after another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.keys import Keys, distinct
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.writing import gather

# Each comparison hashes all the keys first, so it should be one of many rows.
_BYTES_AT_ONCE = 64 * 2**20


class LaterKeys:
    """Takes the files from the last to the first. A transaction never replaces rows that it wrote itself."""

    def __init__(self, dataset: str, schema: Schema, key: Sequence[str]) -> None:
        self._dataset, self._schema, self._key = dataset, schema, list(dict.fromkeys(key))
        self._seen: list[pa.Table] = []

    def left_out(self, rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
        """A file's rows, without those whose key a later file has."""
        return BatchReader(rows.schema, self._filtered(rows))

    def _filtered(self, rows: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        later = Keys(pa.concat_tables(self._seen), self._dataset, self._schema) if self._seen else None
        for table in gather(rows, _BYTES_AT_ONCE):
            kept = table.filter(pc.invert(later.mask(table.select(self._key)))) if later else table
            self._seen.append(distinct([kept.select(self._key)]))
            yield from kept.to_batches()
