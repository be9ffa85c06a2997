"""Arrow tables and streams as rows to write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa

from lowlevel.contract.errors import ContractError, SchemaMismatchError
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import misfits
from lowlevel.engines.arrow.reading import BATCH_ROWS, spent_readers
from lowlevel.engines.arrow.types import conform_column, from_arrow, needs_no_cast, to_arrow
from lowlevel.engines.arrow.writing import write_arranged, write_file
from lowlevel.engines.files import Destination, Written

Frame: TypeAlias = pa.Table | pa.RecordBatch | pa.RecordBatchReader


class ArrowRows:
    """A stream of batches. Other engines extend it, and leave to it what their own writer cannot do exactly."""

    def __init__(self, arrow_schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        self.schema = from_arrow(arrow_schema)
        self._arrow_schema = arrow_schema
        self._batches = batches

    def write(self, destination: Destination) -> list[Written]:
        schema = to_arrow(destination.schema.on_disk())
        batches = self._cast(destination.schema, schema)
        if destination.settings.arranges_rows:
            return write_arranged(destination, schema, batches)
        return [write_file(destination.files, destination.new_file(), schema, batches)]

    def can_write_as_is(self, destination: Destination) -> bool:
        return (
            destination.files.is_local
            and not destination.settings.arranges_rows
            and self.schema == destination.schema
            and all(map(needs_no_cast, self._arrow_schema.types))
        )

    def _cast(self, target: Schema, on_disk: pa.Schema) -> Iterator[pa.RecordBatch]:
        only_if_null = misfits(self.schema, target)
        for whole in self._batches:
            for name, error in only_if_null.items():
                if whole.column(name).null_count < whole.num_rows:
                    raise error
            for offset in range(0, whole.num_rows, BATCH_ROWS):
                batch = whole.slice(offset, BATCH_ROWS)
                yield pa.RecordBatch.from_arrays([_cast_column(batch, field) for field in on_disk], schema=on_disk)


def _cast_column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    try:
        return conform_column(batch, field)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise SchemaMismatchError(
            f"Column {field.name!r} is {field.type}, but the new rows have {batch.schema.field(field.name).type} "
            f"that does not convert without loss: {error}"
        ) from error


def rows_of(frame: Frame) -> ArrowRows:
    if isinstance(frame, pa.RecordBatch):
        return ArrowRows(frame.schema, [frame])
    if isinstance(frame, pa.Table):
        return ArrowRows(frame.schema, frame.to_batches())
    if frame in spent_readers:
        raise ContractError("This batch reader has been used up, so it has no rows left to write. Ask for a new one.")
    return ArrowRows(frame.schema, _drain(frame))


def _drain(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    spent_readers.add(reader)
    yield from reader


def column_names(frame: Frame) -> list[str]:
    return list(frame.schema.names)


def rename(frame: Frame, names: list[str]) -> Frame:
    if not isinstance(frame, pa.RecordBatchReader):
        return frame.rename_columns(names)
    schema = frame.schema.empty_table().rename_columns(names).schema
    return pa.RecordBatchReader.from_batches(schema, (batch.rename_columns(names) for batch in frame))
