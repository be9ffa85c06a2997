"""One CSV or JSON Lines file of a `put`: what its values allow, and its rows once the types are settled."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Collection, Generator, Iterator

import attrs
import pyarrow as pa

from lowlevel.loading import text
from lowlevel.loading.columns import ColumnProfile
from lowlevel.loading.converting import convert, json_type
from lowlevel.loading.files import InputFile
from lowlevel.loading.header import column_names
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.plain import parts_of
from lowlevel.loading.text import FileError, ahead

_SAMPLE_BATCHES = 4

_Batches = Generator[tuple[pa.Array, pa.Array], None, None]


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
        self._is_json = file.format == "jsonl"
        self._known = list(known)
        self._options = attrs.evolve(options, decimal=".") if self._is_json else options
        self._note = note
        self.profile = ColumnProfile("", stored, self._options, file.format or "")

    def scan(self, *, whole: bool) -> None:
        """Profile the file, or only its start."""
        size, threads = (text.BLOCK_BYTES, text.THREADS) if whole else (text.SAMPLE_BLOCK_BYTES, 0)
        with contextlib.closing(self._split(size, threads, None)) as batches:
            for lines, cells in itertools.islice(batches, None if whole else _SAMPLE_BATCHES):
                if cells.type.num_fields:
                    named = self._named(cells)
                    self.names |= zip(parts_of(named.type), parts_of(cells.type), strict=True)
                    self.profile.scan(named, lines)
        if not self.names:
            raise FileError("it has no records.")

    def batches(self, types: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        """The rows, as these columns."""
        kind = pa.struct(types)

        def converted(batch: tuple[pa.Array, pa.Array]) -> pa.RecordBatch:
            cells = self._named(batch[1]) if batch[1].type.num_fields else batch[1]
            try:
                return pa.record_batch(convert(self.profile, cells, kind).flatten(), schema=pa.schema(types))
            except (ValueError, NotImplementedError) as error:
                raise FileError("it changed while it was being read.") from error

        with contextlib.closing(self._split(text.BLOCK_BYTES, text.THREADS, types)) as batches:
            yield from ahead(converted, batches, text.THREADS)

    def _split(self, size: int, threads: int, types: dict[str, pa.DataType] | None) -> _Batches:
        with text.open_blocks(self.file.path, self._options.encoding, size) as blocks:
            if self._is_json:
                from lowlevel.loading import jsonl

                yield from ahead(lambda task: jsonl.split(*task), self._json_tasks(blocks, types), threads)
            else:
                from lowlevel.loading.delimited import DelimitedFile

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

    def _named(self, cells: pa.StructArray) -> pa.StructArray:
        known = dict.fromkeys([*self._known, *self.names])
        names = column_names(list(parts_of(cells.type)), known, self._options.rename)
        return pa.StructArray.from_arrays(cells.flatten(), names)
