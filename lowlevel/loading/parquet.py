"""One Parquet file of a `put`, read as the pandas or Spark that wrote it would read it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Iterator
from datetime import date, datetime, timezone
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.engines.arrow.types import convert
from lowlevel.engines.arrow.values import leaves_of
from lowlevel.loading.casting import cast_column, column_type
from lowlevel.loading.files import InputFile
from lowlevel.loading.header import column_names
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.text import FileError, read_ahead

_BATCH_BYTES = 8 << 20
_SPARK = b"org.apache.spark."
# From these on, Spark's old calendar and its time zones agree with everyone else's.
_FIRST_SURE_DATE, _FIRST_SURE_INSTANT = date(1582, 10, 15), datetime(1900, 1, 1, tzinfo=timezone.utc)


class ParquetFile:
    """A file's columns under the dataset's names."""

    def __init__(
        self, file: InputFile, known: Collection[str], stored: dict[str, pa.DataType], options: ReadOptions
    ) -> None:
        self.file = file
        self._options = options
        with self._open() as parquet:
            footer, leaves, schema = parquet.metadata.metadata or {}, parquet.schema, parquet.schema_arrow
            self._read_pandas_index(_json(footer.get(b"pandas")), schema, parquet.metadata.num_rows)
        names = column_names([*self._fields, *self._ranges], known, options.rename)
        self.names = dict(zip(names, [*self._fields, *self._ranges], strict=True))
        """What the file calls each of its columns, by the dataset's name."""
        version = footer.get(_SPARK + b"version", b"9")
        self._has_old_dates = _SPARK + b"legacyDateTime" in footer or version < b"3"
        self._has_old_instants = self._has_old_dates or _SPARK + b"legacyINT96" in footer or version < b"3.1"
        is_spark = any(key.startswith(_SPARK) for key in footer)
        is_instant = (is_spark and leaves.column(leaf).physical_type == "INT96" for leaf in range(len(leaves)))
        meant = {field.name: _zoned(field.type, is_instant) for field in schema}
        # Older releases of Arrow take a UUID for mere bytes.
        uuids = {leaf.path for leaf in map(leaves.column, range(len(leaves))) if leaf.logical_type.type == "UUID"}
        meant |= dict.fromkeys(uuids, pa.uuid())
        self._types = dict.fromkeys(names, pa.int64())
        for name, own in self.names.items():
            if field := self._fields.get(own):
                # An earlier release stored Spark's instants without their zone.
                self._types[name] = field.type if stored.get(name) == field.type else meant[field.name]
                if field.name in self._periods and name not in options.types:
                    raise SchemaMismatchError(
                        f"Column {name!r} holds pandas periods, which the file has as mere numbers. "
                        "Convert them with to_timestamp() or astype(str) before saving."
                    )

    def _read_pandas_index(self, pandas: dict[str, Any], schema: pa.Schema, rows: int) -> None:
        """An index is a column, unless it has no name and only numbers the rows. A range is only in the footer."""
        columns, indexes = pandas.get("columns", ()), pandas.get("index_columns", ())
        self._periods = {c.get("field_name") for c in columns if str(c.get("numpy_type")).startswith("period[")}
        self._periods |= {field.name for field in schema if "pandas.period" in f"{field.type}{field.metadata}"}
        self._fields: dict[str, pa.Field] = {}
        for field in schema:
            is_unnamed = field.name in indexes and field.name.startswith("__index_level_")
            if field.name in self._fields:
                raise FileError(f"two columns are called {field.name!r}.")
            if not (is_unnamed and pa.types.is_integer(field.type) and field.name not in self._periods):
                is_free = "index" not in (*schema.names, *self._fields)
                self._fields["index" if is_unnamed and is_free else field.name] = field
        spans = (index for index in indexes if isinstance(index, dict) and index.get("name") is not None)
        ranges = {str(span["name"]): range(span["start"], span["stop"], span["step"]) for span in spans}
        # Like pandas, pass over a range that describes the rows of some other file.
        self._ranges = {name: span for name, span in ranges.items() if len(span) == rows and name not in self._fields}

    @property
    def is_unchanged(self) -> bool:
        """Whether each column keeps its name, and no value needs a look."""
        return not self._has_old_instants and all(name == own for name, own in self.names.items())

    def type_for(self, name: str, stored: pa.DataType | None) -> pa.DataType:
        """The type that a column needs in order to take this file's values."""
        return column_type(name, self._types[name], stored, (columns[name] for columns in self._read([name])))

    def batches(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        """The rows, as these columns."""
        for columns in read_ahead(self._read(list(self.names))):
            blank = pa.nulls(len(next(iter(columns.values()))))
            cast = [cast_column(name, columns.get(name, blank), kind, self._options) for name, kind in types.items()]
            yield pa.record_batch(cast, schema=pa.schema(types))

    def _read(self, names: list[str]) -> Iterator[dict[str, pa.Array]]:
        own = [self._fields[self.names[name]].name for name in names if self.names[name] in self._fields]
        done = 0
        with self._open() as parquet:
            for index in range(parquet.num_row_groups):
                group = parquet.metadata.row_group(index)
                rows = min(65_536, 1 + _BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
                for batch in parquet.iter_batches(rows, row_groups=[index], columns=own):
                    yield {name: self._column(name, batch, done) for name in names}
                    done += batch.num_rows

    def _column(self, name: str, batch: pa.RecordBatch, start: int) -> pa.Array:
        if (span := self._ranges.get(self.names[name])) is not None:
            return pc.cumulative_sum(pa.repeat(span.step, batch.num_rows), start=span.start + (start - 1) * span.step)
        values = convert(batch.column(self._fields[self.names[name]].name), self._types[name])
        for leaf in leaves_of(values) if self._has_old_instants else ():
            is_date, is_instant = pa.types.is_date(leaf.type) and self._has_old_dates, pa.types.is_timestamp(leaf.type)
            first = _FIRST_SURE_DATE if is_date else _FIRST_SURE_INSTANT
            if (is_date or is_instant) and pc.less(leaf, pa.scalar(first, leaf.type)).true_count:
                raise FileError(
                    f"Spark wrote a value before {first:%Y-%m-%d} in its old calendar, which others would misread. "
                    "Write the file again with spark.sql.parquet.datetimeRebaseModeInWrite and "
                    "int96RebaseModeInWrite set to CORRECTED.",
                    column=name,
                )
        return values

    @contextlib.contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        # In nanoseconds, the INT96 timestamps that Spark writes wrap around outside the years 1678 to 2261.
        options = {"coerce_int96_timestamp_unit": "us", "pre_buffer": False, "buffer_size": 1 << 20}
        try:
            with pq.ParquetFile(self.file.path, **options) as parquet:
                yield parquet
        except pa.ArrowInvalid as error:
            raise FileError(f"this is not a complete Parquet file ({error})") from error


def _json(text: bytes | None) -> dict[str, Any]:
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError) as error:
        raise FileError("the pandas metadata in its footer is damaged.") from error


def _zoned(kind: pa.DataType, is_instant: Iterator[bool]) -> pa.DataType:
    """The type with a zone for the leaves that are instants. `is_instant` has an answer for each leaf in turn."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_zoned(field.type, is_instant)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_zoned(kind.key_type, is_instant), _zoned(kind.item_type, is_instant))
    if pa.types.is_nested(kind):
        inner = _zoned(kind.value_type, is_instant)
        return kind if inner == kind.value_type else pa.list_(inner)
    return pa.timestamp("us", "UTC") if next(is_instant) else kind
