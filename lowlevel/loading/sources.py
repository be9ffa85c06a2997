"""One CSV or JSON Lines file of a `put`: what its values allow, and its rows once the types are settled."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterator

import attrs
import pyarrow as pa

from lowlevel.loading import exports, jsonl, text
from lowlevel.loading.columns import ColumnProfile
from lowlevel.loading.converting import convert, json_type
from lowlevel.loading.delimited import DelimitedFile
from lowlevel.loading.files import InputFile
from lowlevel.loading.header import column_names
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.plain import parts_of
from lowlevel.loading.text import Batches, FileError, ahead

_SAMPLE_BATCHES = 4


class TextFile:
    """A file that is read twice or more: to scan it or its start, and then for its rows."""

    def __init__(
        self,
        file: InputFile,
        known: Collection[str],
        stored: pa.DataType,
        options: ReadOptions,
        note: Callable[[str], None],
    ) -> None:
        self.file = file
        self.names: dict[str, str] = {}
        """What the file calls each of its columns, by the dataset's name."""
        self.separator = ""
        """The CSV field separator, once the file has been scanned."""
        self.format = file.format or ""
        """The file's format, or "export" for a CSV file that is as `export` wrote it."""
        self._known, self._stored, self._given, self._note = list(known), stored, options, note

    def scan(self, *, whole: bool) -> None:
        """Profile the file, or only its start."""
        given = self._given
        has_layout = given.escape or given.columns or given.skip_footer or (given.header_line or 1) > 1
        if self.format == "csv" and not has_layout and (given.separator or ",") + given.quote == ',"':
            with contextlib.suppress(exports.NotAnExportError):
                return self._scan("export", whole)
        return self._scan(self.file.format or "", whole)

    def _scan(self, format: str, whole: bool) -> None:
        self.format, self.names = format, {}
        self._options = self._given if format == "csv" else attrs.evolve(self._given, decimal=".")
        self.profile = ColumnProfile("", self._stored, self._options, format)
        size, threads = (text.BLOCK_BYTES, text.THREADS) if whole else (text.SAMPLE_BLOCK_BYTES, 0)
        with contextlib.closing(self._split(size, threads, None)) as batches:
            for lines, cells in itertools.islice(batches, None if whole else _SAMPLE_BATCHES):
                if cells.type.num_fields:
                    named = self._named(lines, cells)
                    self.names |= zip(parts_of(named.type), parts_of(cells.type), strict=True)
                    self.profile.scan(named, lines)

    def batches(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        """The rows, as these columns."""
        kind = pa.struct(types)

        def converted(batch: tuple[pa.Array, pa.Array]) -> pa.RecordBatch:
            cells = self._named(*batch) if batch[1].type.num_fields else batch[1]
            return pa.record_batch(convert(self.profile, cells, kind).flatten(), schema=pa.schema(types))

        with contextlib.closing(self._split(text.BLOCK_BYTES, text.THREADS, types)) as batches:
            try:
                yield from ahead(converted, batches, text.THREADS)
            except (ValueError, NotImplementedError) as error:
                if isinstance(error, FileError):
                    raise
                raise FileError("it changed while it was being read.") from error

    def _split(self, size: int, threads: int, types: dict[str, pa.DataType] | None) -> Batches:
        with text.open_blocks(self.file.path, self._options.encoding, size) as blocks:
            if self.format == "jsonl":
                tasks = self._json_tasks(blocks, types)
                yield from ahead(lambda task: jsonl.split(*task, self._stored_types), tasks, threads)
            elif self.format == "export":
                stored, has_header = parts_of(self._stored), bool(self._options.header_line)
                yield from exports.batches(blocks, stored, threads, scanning=types is None, has_header=has_header)
            else:
                old_names = {new: old for old, new in self._options.rename.items()}
                known = [old_names.get(name, name) for name in self._known]
                delimited = DelimitedFile(blocks, known, self._options, self._note)
                self.separator = delimited.separator
                yield from delimited.batches(threads)

    def _json_tasks(
        self, blocks: Iterator[bytes], types: dict[str, pa.DataType] | None
    ) -> Iterator[tuple[bytes, int | None, pa.Schema]]:
        """Only a scan needs lines. It has Arrow try the types that the blocks so far have had."""
        line = None if types else 1
        schema = self._json_schema(types or {})
        for block in blocks:
            if line:
                likeliest = parts_of(ColumnProfile.common_type([self.profile]))
                schema = self._json_schema({name: likeliest[name] for name in self.names})
            yield block, line, schema
            line = line and line + len(block.splitlines())

    def _json_schema(self, types: dict[str, pa.DataType]) -> pa.Schema:
        keys = {name: name for name in types if name not in self._options.rename} | self.names
        return pa.schema({key: json_type(self.profile.child(name), types[name]) for name, key in keys.items() if types})

    def _matched(self, keys: list[str]) -> list[str]:
        return column_names(keys, dict.fromkeys([*self._known, *self.names]), self._options.rename)

    def _stored_types(self, keys: list[str]) -> pa.DataType:
        stored = parts_of(self._stored)
        return pa.struct({key: stored.get(n, pa.null()) for key, n in zip(keys, self._matched(keys), strict=True)})

    def _named(self, lines: pa.Array, cells: pa.StructArray) -> pa.StructArray:
        """The cells under the dataset's names. In CSV, those of a nested column are JSON."""
        columns = dict(zip(self._matched(list(parts_of(cells.type))), cells.flatten(), strict=True))
        for field in self._stored if self.format != "jsonl" else ():
            if field.name in columns and pa.types.is_nested(field.type):
                texts = columns[field.name].cast(pa.string()).to_pylist()
                columns[field.name] = jsonl.cells_of(texts, lines.to_pylist(), (field.name,), field.type)
        return pa.StructArray.from_arrays(columns.values(), list(columns))
