"""Arrow batches with a filter pushed down. Kept apart, since `pyarrow.dataset` is slow to import."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.dataset as ds

from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.reading import read_batches, reader_of, select
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import Files, Piece


def read_matching(
    files: Files, pieces: Sequence[Piece], schema: Schema, columns: Sequence[str] | None, condition: ds.Expression
) -> pa.RecordBatchReader:
    wanted = to_arrow(select(schema, columns))

    def scan(piece: Piece) -> Iterator[pa.RecordBatch]:
        if piece.ranges is None and piece.schema == schema:
            with pa.OSFile(files.uri(piece.key)) if files.is_local else files.open(piece.key) as source:
                fragment = ds.ParquetFileFormat().make_fragment(source)
                yield from fragment.to_batches(to_arrow(schema), columns=wanted.names, filter=condition)
        else:
            for batch in read_batches(files, [piece], schema):
                yield from pa.Table.from_batches([batch]).filter(condition).to_batches()

    batches = (conform(batch, wanted) for piece in pieces for batch in scan(piece) if batch.num_rows)
    return reader_of(wanted, batches)
