"""Reads the files of one `put` as tables that agree with each other and with the dataset."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

import attrs
import pyarrow as pa
import pyarrow.parquet as pq

from lowlevel.contract.errors import InvalidValueError
from lowlevel.loading import jsonl
from lowlevel.loading.columns import ColumnProfile
from lowlevel.loading.delimited import DelimitedFile
from lowlevel.loading.files import InputFile
from lowlevel.loading.header import match_names
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.text import FileError, open_text
from lowlevel.loading.values import type_named

_PARQUET_BATCH_BYTES = 8 << 20


def read_tables(
    inputs: Sequence[InputFile],
    schema: pa.Schema | None,
    options: ReadOptions,
    *,
    replacing: bool = False,
    note: Callable[[str], None] = lambda _: None,
) -> Iterator[tuple[InputFile, pa.RecordBatchReader]]:
    """Each file's rows, to be read before the next file's. All text files are checked before any is yielded.

    Text is parsed to the types of `schema`. Files that are `replacing` the dataset need not have all of its columns.
    """
    names = [] if schema is None else schema.names
    stored = _types(schema or ())
    asked = {name: type_named(kind) for name, kind in options.types.items()}
    for name, kind in asked.items():
        if not replacing and stored.get(name, kind) != kind:
            raise InvalidValueError(f"The column {name!r} is {stored[name]}. Only --mode snapshot can change a type.")
    required = [] if replacing else list(names)
    for input_file in inputs:
        if input_file.format == "parquet":
            with _name_in_errors(input_file), _open_parquet(input_file) as parquet:
                stored = _types(parquet.schema_arrow) | stored
    known = dict.fromkeys([*names, *stored, *asked])

    with tempfile.TemporaryFile() as spool:
        files = []
        for input_file in inputs:
            with _name_in_errors(input_file):
                file = _SpooledFile(input_file, pa.struct(stored | asked), options, spool)
                file.scan(known, required, note)
            required += [name for name in file.names if name not in required and input_file.format != "jsonl"]
            files.append(file)
        present = {name for file in files for name in file.names}
        if unknown := asked.keys() - {name for file in files for name in file.rows.children}:
            raise InvalidValueError(
                f"--type names {min(unknown)!r}, which is not a column of a CSV or JSON Lines file."
            )
        common = _types(ColumnProfile.common_type([file.rows for file in files]))
        types = {name: common.get(name) for name in known if name in present or name in required}
        # A column without values gets its type from the first file that has some.
        untyped = [name for name in types if name not in stored | asked and _is_blank(name, files)]
        if len(untyped) == len(types):
            raise InvalidValueError(
                f"{inputs[0].path}: there are no values to infer a type from. Put a file with rows, or pass --type."
            )
        types |= dict.fromkeys(untyped, pa.null())
        for file in files:
            with _name_in_errors(file.input_file), file.reader(types) as reader:
                yield file.input_file, reader


class _SpooledFile:
    """One file, with its text cells in the spool. Those of a Parquet file are the values in its folders' names."""

    def __init__(self, input_file: InputFile, stored: pa.DataType, options: ReadOptions, spool: IO[bytes]) -> None:
        self.input_file = input_file
        is_json = input_file.format == "jsonl"
        self.rows = ColumnProfile(
            "", stored, attrs.evolve(options, decimal=".") if is_json else options, is_json=is_json
        )
        self.names: dict[str, None] = {}
        self._options = options
        self._spool = spool
        self._extents: list[tuple[int, int]] = []

    def scan(self, known: dict[str, None], required: list[str], note: Callable[[str], None]) -> None:
        """Read the file through, adding its new columns to `known`."""

        def note_file(text: str) -> None:
            note(f"{self.input_file.path}: {text}")

        point_is_usual = True
        if self.input_file.format == "parquet":
            with _open_parquet(self.input_file) as parquet:
                self.names = dict.fromkeys(parquet.schema_arrow.names)
            self._add_batch(pa.array([0]), {}, known, taken=list(self.names))
        else:
            with open_text(self.input_file.path, self._options.encoding) as text:
                if self.input_file.format == "csv":
                    delimited = DelimitedFile(text, known, self._options, note_file)
                    batches, point_is_usual = delimited.batches(), delimited.point_is_usual
                else:
                    batches = jsonl.batches(text)
                for lines, cells in batches:
                    names = match_names([field.name for field in cells.type], known)
                    self._add_batch(lines, dict(zip(names, cells.flatten(), strict=True)), known, taken=names)
                    if self.input_file.format == "csv":
                        self._require(required)
        # JSON leaves out the keys of missing values.
        if self.input_file.format != "jsonl" or self.names.keys().isdisjoint(required):
            self._require(required)
        leaves = list(self.rows.leaves())
        evidence = {option for leaf in leaves for option in leaf.evidence()}
        for leaf in leaves:
            leaf.choose_formats(evidence, point_is_usual=point_is_usual)
            if message := leaf.note():
                note_file(message)

    def _add_batch(self, lines: pa.Array, cells: dict[str, pa.Array], known: dict[str, None], taken: list[str]) -> None:
        for name, value in self.input_file.partition.items():
            if name not in taken:
                cells[name] = pa.repeat(pa.scalar(value, pa.string()), len(lines))
        self.names.update(dict.fromkeys(cells))
        known.update(self.names)
        if cells:
            batch = pa.record_batch(cells)
            self.rows.scan(batch.to_struct_array(), lines)
            start = self._spool.tell()
            with pa.ipc.new_stream(self._spool, batch.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
                out.write_batch(batch)
            self._extents.append((start, self._spool.tell() - start))

    def _require(self, required: list[str]) -> None:
        if missing := [name for name in required if name not in self.names]:
            noun = "columns" if len(missing) > 1 else "column"
            raise FileError(
                f"it lacks the {noun} {', '.join(map(repr, missing))}; it has "
                f"{', '.join(map(repr, self.names))}. Rows can be added only with every column of the table."
            )

    @contextlib.contextmanager
    def reader(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatchReader]:
        """The file's rows, with its text converted to `types`."""
        if self.input_file.format != "parquet":
            yield pa.RecordBatchReader.from_batches(pa.schema(types), self._converted(types))
            return
        constants = next(self._converted({name: types[name] for name in self.rows.children}), pa.record_batch({}))
        with _open_parquet(self.input_file) as parquet:
            schema = pa.schema([*parquet.schema_arrow, *constants.schema])
            yield pa.RecordBatchReader.from_batches(schema, _parquet_batches(parquet, constants, schema))

    def _converted(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        for start, size in self._extents:
            self._spool.seek(start)
            cells = pa.ipc.open_stream(self._spool.read(size)).read_next_batch()
            if cells.num_rows:
                yield pa.RecordBatch.from_struct_array(self.rows.convert(cells.to_struct_array(), pa.struct(types)))


def _types(fields: Iterable[pa.Field]) -> dict[str, pa.DataType]:
    return {field.name: field.type for field in fields if not pa.types.is_null(field.type)}


def _is_blank(name: str, files: list[_SpooledFile]) -> bool:
    return all(file.rows.children[name].is_blank for file in files if name in file.rows.children)


def _open_parquet(input_file: InputFile) -> pq.ParquetFile:
    try:
        # In nanoseconds, the INT96 timestamps that Spark writes wrap around outside the years 1678 to 2261.
        return pq.ParquetFile(input_file.path, coerce_int96_timestamp_unit="us", pre_buffer=False, buffer_size=1 << 20)
    except pa.ArrowInvalid as error:
        raise FileError(f"this is not a complete Parquet file ({error})") from error


def _parquet_batches(parquet: pq.ParquetFile, constants: pa.RecordBatch, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(index)
        rows = min(65_536, 1 + _PARQUET_BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
        for batch in parquet.iter_batches(rows, row_groups=[index]):
            repeated = [pa.repeat(column[0], batch.num_rows) for column in constants.columns]
            yield pa.record_batch([*batch.columns, *repeated], schema=schema)


@contextlib.contextmanager
def _name_in_errors(input_file: InputFile) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise InvalidValueError(f"{input_file.path}: {error}") from error
    except OSError as error:
        raise InvalidValueError(f"{input_file.path} could not be read: {error.strerror or error}") from error
