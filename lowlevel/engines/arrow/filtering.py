"""Arrow batches with a filter pushed down. Kept apart, since `pyarrow.dataset` is slow to import."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.dataset as ds

from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.reading import select, stream
from lowlevel.engines.arrow.sizes import read_without_overflow, rows_that_fit
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import FileSlice, Scan

# A scanner adds columns of these names to those of a file.
_SCANNER_COLUMNS = frozenset({"__fragment_index", "__batch_index", "__last_in_fragment", "__filename"})


def read_filtered(scan: Scan, columns: Sequence[str] | None, condition: ds.Expression) -> pa.RecordBatchReader:
    """These columns of the rows that meet the condition."""
    files, schema = scan.files, scan.schema
    wanted = to_arrow(select(schema, columns))

    def read(file: FileSlice) -> Iterator[pa.RecordBatch]:
        if file.rows is None and file.schema == schema and _SCANNER_COLUMNS.isdisjoint(schema.names):
            with pa.OSFile(files.uri(file.key)) if files.is_local else files.open(file.key) as source:
                yield from _scan(ds.ParquetFileFormat().make_fragment(source), schema, wanted.names, condition)
        else:
            for batch in stream(Scan(files, [file], schema)):
                yield from pa.Table.from_batches([batch]).filter(condition).to_batches()

    batches = (conform(batch, wanted) for file in scan.slices for batch in read(file) if batch.num_rows)
    return BatchReader(wanted, batches)


def _scan(
    fragment: ds.ParquetFileFragment, schema: Schema, names: list[str], condition: ds.Expression
) -> Iterator[pa.RecordBatch]:
    # A plain name that starts with a dot would be taken for a path into a struct.
    columns = {name: ds.field(name) for name in names}
    size = sum(group.total_byte_size for group in fragment.row_groups)
    return read_without_overflow(
        lambda rows: fragment.to_batches(to_arrow(schema), columns=columns, filter=condition, batch_size=rows),
        rows_that_fit(fragment.metadata.num_rows, size),
    )
