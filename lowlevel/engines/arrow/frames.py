"""The Arrow engine, and Arrow batches as rows to write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import type_mismatches
from lowlevel.engines.arrow.arranging import write_arranged
from lowlevel.engines.arrow.copying import FileReader, copy_file
from lowlevel.engines.arrow.readers import BatchReader, all_batches
from lowlevel.engines.arrow.reading import read_batches, read_table
from lowlevel.engines.arrow.sizes import bounded
from lowlevel.engines.arrow.types import conform_column, from_arrow, needs_no_cast, stored_type, to_arrow
from lowlevel.engines.arrow.values import check_values
from lowlevel.engines.arrow.writing import write_file
from lowlevel.engines.files import Destination, Files, Scan, Workers, Written, local_workers
from lowlevel.engines.protocol import Counted, Engine
from lowlevel.engines.sessions import EngineSessions

_AnyFrame: TypeAlias = pa.Table | pa.RecordBatch | pa.RecordBatchReader


class ArrowRows:
    """A stream of batches. Other engines extend it, and leave to it what their own writer cannot do exactly."""

    def __init__(self, arrow_schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        self.schema = from_arrow(arrow_schema)
        self._arrow_schema = arrow_schema
        self._batches = batches

    def write(self, destination: Destination) -> list[Written]:
        """Cast and check the batches, and write one file, or one for each partition and bucket."""
        schema = to_arrow(destination.schema.on_disk())
        batches = self._cast(destination.schema, schema)
        if destination.settings.arranging_columns:
            return write_arranged(destination, schema, batches)
        return [write_file(destination.files, destination.new_file(), schema, batches)]

    def workers(self, files: Files) -> Workers:
        """This process's threads."""
        return local_workers(files)

    def can_write_as_is(self, destination: Destination) -> bool:
        """Whether an engine's own writer will do: the store is local, and nothing is cast or arranged."""
        return (
            destination.files.is_local
            and not destination.settings.arranging_columns
            and self.schema == destination.schema
            and all(map(needs_no_cast, self._arrow_schema.types))
        )

    def _cast(self, target: Schema, on_disk: pa.Schema) -> Iterator[pa.RecordBatch]:
        only_if_null = type_mismatches(self.schema, target)
        for whole in self._batches:
            for name, error in only_if_null.items():
                if whole.column(name).null_count < whole.num_rows:
                    raise error
            for batch in bounded(whole):
                cast = pa.RecordBatch.from_arrays([_cast_column(batch, field) for field in on_disk], schema=on_disk)
                check_values(cast)
                yield cast


class _FileRows(ArrowRows):
    def __init__(self, reader: FileReader) -> None:
        super().__init__(reader.schema, all_batches(reader))
        self._path = reader.path

    def write(self, destination: Destination) -> list[Written]:
        copied = copy_file(self._path, destination) if self.can_write_as_is(destination) else None
        return [copied] if copied else super().write(destination)


def _cast_column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    try:
        return conform_column(batch, field)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        offered = batch.schema.field(field.name).type
        stored, offered = (stored_type(field.name, k) if pa.types.is_decimal(k) else k for k in (field.type, offered))
        raise SchemaMismatchError(
            f"Column {field.name!r} is {stored}, but the new rows have {offered} "
            f"that does not convert without loss: {error}"
        ) from error


class _ArrowEngine(Engine[_AnyFrame]):
    def read(self, sessions: EngineSessions, scan: Scan) -> pa.Table:
        return read_table(scan)

    def read_as(self, sessions: EngineSessions, scan: Scan, frame_class: str) -> object:
        return read_batches(scan) if frame_class == "RecordBatchReader" else read_table(scan)

    def rows_of(self, frame: _AnyFrame) -> ArrowRows:
        if isinstance(frame, pa.RecordBatch):
            return ArrowRows(frame.schema, [frame])
        if isinstance(frame, pa.Table):
            return ArrowRows(frame.schema, frame.to_batches())
        return _FileRows(frame) if isinstance(frame, FileReader) else ArrowRows(frame.schema, all_batches(frame))

    def collect_keys(self, frame: _AnyFrame) -> pa.Table:
        if isinstance(frame, pa.RecordBatchReader):
            return pa.Table.from_batches(all_batches(frame), frame.schema)
        return frame if isinstance(frame, pa.Table) else pa.Table.from_batches([frame])

    def count_rows(self, frame: _AnyFrame, first: int) -> Counted:
        total, kept = 0, []
        for part in all_batches(frame) if isinstance(frame, pa.RecordBatchReader) else [frame]:
            if part.num_rows and total < first:
                kept.append(part.slice(0, first - total))
            total += part.num_rows
        return total, lambda: [row for part in kept for row in part.to_pylist()]

    def column_names(self, frame: _AnyFrame) -> list[str]:
        return list(frame.schema.names)

    def rename(self, frame: _AnyFrame, names: list[str]) -> _AnyFrame:
        if not isinstance(frame, pa.RecordBatchReader):
            return frame.rename_columns(names)
        schema = frame.schema.empty_table().rename_columns(names).schema
        return BatchReader(schema, (batch.rename_columns(names) for batch in all_batches(frame)))

    def stored_schema(self, schema: pa.Schema) -> Schema:
        return from_arrow(schema)


ENGINE: Engine[pa.Table] = _ArrowEngine()
