"""Reads the files of one `put` as tables that agree with each other and with the dataset."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

from lowlevel.contract.errors import InvalidValueError, SchemaMismatchError
from lowlevel.contract.schema import Scalar, Schema
from lowlevel.contract.widening import can_become
from lowlevel.engines.arrow.copying import FileReader
from lowlevel.engines.arrow.readers import BatchReader
from lowlevel.engines.arrow.types import arrow_type, from_arrow
from lowlevel.loading.columns import ColumnProfile
from lowlevel.loading.converting import convert
from lowlevel.loading.files import InputFile
from lowlevel.loading.header import column_names, match_names
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.parquet import ParquetFile
from lowlevel.loading.plain import parts_of
from lowlevel.loading.schemas import type_named
from lowlevel.loading.sources import TextFile
from lowlevel.loading.text import FileError, name_in_errors


class Tables:
    """The files' common columns. Unless they were scanned `whole`, a `FileError` may only mean a wrong guess.

    Text is parsed to the types of `schema`. Files that are `replacing` the dataset need not have all of its columns.
    """

    def __init__(
        self,
        inputs: Sequence[InputFile],
        schema: Schema | None,
        options: ReadOptions,
        *,
        whole: bool,
        replacing: bool,
        remembered: Callable[[], set[str]],
        note: Callable[[str], None],
    ) -> None:
        self._options = options
        self._note, self._replacing = note, replacing
        self._types = _starting_types(schema or Schema(()), options, replacing=replacing)
        self._known = dict.fromkeys([*(schema.names if schema else ()), *self._types])
        self._required = dict.fromkeys(schema.names if schema and not replacing else ())
        # Text takes the types that Parquet files bring.
        parquet = {file: self._open_parquet(file) for file in inputs if file.format == "parquet"}
        self._tables = {file: self._scan(file, parquet.get(file), whole) for file in inputs}
        self._check_options()
        self._choose_formats(functools.cache(remembered))
        profiles = [profile for table in self._tables.values() for profile in table.profiles]
        common = parts_of(ColumnProfile.common_type(profiles))
        present = dict.fromkeys(name for table in self._tables.values() for name in table.names) | self._required
        in_order = [*(name for name, _ in schema or () if name in present), *present]
        self._types = {name: common.get(name, pa.null()) for name in in_order}
        if all(map(pa.types.is_null, self._types.values())):
            raise FileError(
                f"{inputs[0].name}: there are no values to infer a type from. Put a file with rows, or pass --type."
            )
        self.schema = from_arrow(pa.schema(self._types))

    def rows(self, file: InputFile) -> pa.RecordBatchReader:
        """One file's rows."""
        table = self._tables[file]
        if isinstance(table.source, ParquetFile) and table.source.is_unchanged:
            return FileReader(pa.schema(self._types), table.batches(self._types), file.path)
        return BatchReader(pa.schema(self._types), table.batches(self._types))

    def value_formats(self, file: InputFile) -> tuple[str, ...]:
        """The ways of writing dates and numbers that a file proved to use."""
        table = self._tables[file]
        return tuple(sorted(table.tag + option for option in table.evidence))

    def column_notes(self) -> Iterator[str]:
        """What the user should know of the types, once the rows have proved them right."""
        for file, table in self._tables.items():
            yield from (f"{file.name}: {note}" for leaf in table.leaves() if (note := leaf.note()))

    def _open_parquet(self, file: InputFile) -> ParquetFile:
        with name_in_errors(file.name), name_in_mismatch(file):
            source = ParquetFile(file, self._known, self._types, self._options)
            for name in source.names:
                if name not in self._options.types:
                    kind = source.type_for(name, self._types.get(name))
                    self._types |= {} if pa.types.is_null(kind) else {name: kind}
        self._known |= dict.fromkeys(source.names)
        return source

    def _scan(self, file: InputFile, source: TextFile | ParquetFile | None, whole: bool) -> _Table:
        stored = pa.struct(self._types)
        with name_in_errors(file.name):
            if source is None:
                source = TextFile(file, self._known, stored, self._options, lambda s: self._note(f"{file.name}: {s}"))
                source.scan(whole=whole)
                if not source.names and (self._replacing or not whole or not self._required):
                    raise FileError("it has no records.")
            table = _Table(source, self._known, stored, self._options)
            missing = [name for name in self._required if name not in table.names]
            # JSON leaves out the keys of missing values.
            may_lack = (self._options.fill_missing or file.format == "jsonl") and len(missing) < len(self._required)
            if missing and source.names and not may_lack:
                raise FileError(
                    f"it lacks the {'columns' if len(missing) > 1 else 'column'} {', '.join(map(repr, missing))}; "
                    f"it has {', '.join(map(repr, table.names))}. If a column has another name, pass --rename OLD=NEW; "
                    "to leave some null, --fill-missing."
                )
        self._known |= dict.fromkeys(table.names)
        self._required |= dict.fromkeys(() if file.format == "jsonl" else table.names)
        return table

    def _check_options(self) -> None:
        names = {name for table in self._tables.values() for name in table.names}
        if unknown := self._options.types.keys() - names - self._required.keys():
            raise FileError(f"--type names {min(unknown)!r}, which is not a column of any of the files.")
        for old, new in self._options.rename.items():
            if match_names([new], names)[0] not in names:
                raise FileError(f"--rename names {old!r}, which is not a column of any of the files.")

    def _choose_formats(self, remembered: Callable[[], set[str]]) -> None:
        """Other files settle a doubt only if they have the same field separator, and so are likely of one source."""
        together = {format for file in self._tables for format in self.value_formats(file)}

        def earlier(tag: str) -> set[str]:
            return {format.removeprefix(tag) for format in together | remembered() if format.startswith(tag)}

        for file, table in self._tables.items():
            is_usual = table.separator in ("", ",")  # Files with a decimal comma use another field separator.
            with name_in_errors(file.name):
                for leaf in table.leaves():
                    leaf.choose_formats(table.evidence, functools.partial(earlier, table.tag), point_is_usual=is_usual)


class _Table:
    """One file, with the columns that its folders' names add."""

    def __init__(
        self, source: TextFile | ParquetFile, known: dict[str, None], stored: pa.DataType, options: ReadOptions
    ) -> None:
        self.source = source
        partition = source.file.partition
        named = zip(
            column_names(list(partition), known | source.names, options.rename), partition.values(), strict=True
        )
        cells = {name: pa.array([value], pa.string()) for name, value in named if name not in source.names}
        self.names = [*source.names, *cells]
        self._cells = cells
        self._folders = ColumnProfile("", stored, options, "folder")
        if cells:
            self._folders.scan(pa.record_batch(cells).to_struct_array(), pa.array([0]))
        self.profiles = [source.profile, self._folders] if isinstance(source, TextFile) else [self._folders]
        self.separator = source.separator if isinstance(source, TextFile) else ""
        self.tag = f"{source.format}{self.separator} " if isinstance(source, TextFile) else "parquet "
        self.evidence = {option for leaf in self.leaves() for option in leaf.evidence() if option}

    def leaves(self) -> Iterator[ColumnProfile]:
        return (leaf for profile in self.profiles for leaf in profile.leaves())

    def batches(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        constants = {name: convert(self._folders.child(name), cell, types[name]) for name, cell in self._cells.items()}
        with name_in_errors(self.source.file.name):
            for batch in self.source.batches({name: kind for name, kind in types.items() if name not in constants}):
                columns = [pa.repeat(constants[n][0], len(batch)) if n in constants else batch[n] for n in types]
                yield pa.record_batch(columns, schema=pa.schema(types))


@contextlib.contextmanager
def name_in_mismatch(file: InputFile) -> Iterator[None]:
    """Put a file's name in front of the refusal of its columns."""
    try:
        yield
    except SchemaMismatchError as error:
        raise SchemaMismatchError(f"{file.name}: {error}") from error


def _starting_types(schema: Schema, options: ReadOptions, *, replacing: bool) -> dict[str, pa.DataType]:
    """The dataset's types, and over them those of `--type`."""
    stored, asked = dict(schema), {name: type_named(kind) for name, kind in options.types.items()}
    for name, kind in asked.items():
        if not replacing and not can_become(stored.get(name, Scalar.NULL), kind):
            raise InvalidValueError(
                f"The column {name!r} is {stored[name]}, which does not widen to {kind}. That takes --mode snapshot."
            )
    return {name: arrow_type(kind) for name, kind in (stored | asked).items() if kind is not Scalar.NULL}
