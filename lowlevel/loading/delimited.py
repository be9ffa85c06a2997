"""Splits a CSV file into batches of text cells."""

from __future__ import annotations

import array
import contextlib
import csv
import io
import itertools
import re
import threading
from collections.abc import Callable, Collection, Iterator
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.names import count
from lowlevel.loading.header import CsvRow, find_header, looks_numeric, match_names, usual_width
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.text import CHUNK_CHARACTERS, MAX_COLUMNS, FileError, quoted

_MAX_CELL_CHARACTERS = 16 << 20
_HEAD_ROWS = 100
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|합계|合計|合计|итого):?", re.IGNORECASE)
_RECORDS = pa.schema({"line": pa.int64(), "cells": pa.list_(pa.string())})
_FIELD_LIMIT_LOCK = threading.Lock()


@contextlib.contextmanager
def _long_fields() -> Iterator[None]:
    """Set the `csv` module's field size limit, and restore it afterwards because the whole process shares it."""
    with _FIELD_LIMIT_LOCK:
        previous = csv.field_size_limit(_MAX_CELL_CHARACTERS)
        try:
            yield
        finally:
            csv.field_size_limit(previous)


class DelimitedFile:
    """A CSV file whose separator and header have been found."""

    def __init__(self, text: TextIO, known: Collection[str], options: ReadOptions, note: Callable[[str], None]) -> None:
        self._options = options
        self._note = note
        self._empty_lines = array.array("q")
        first = text.readline()
        hint = _EXCEL_HINT.fullmatch(first)
        # Titles are not split, so a stray quote in one does no harm.
        skipped = options.header_line - 1 if options.header_line else int(bool(hint))
        opening = itertools.islice(itertools.chain([first], iter(text.readline, "")), skipped, skipped + _HEAD_ROWS)
        lines = [*opening, *text.readlines(CHUNK_CHARACTERS)]
        self.separator = options.separator or (hint[1] if hint else _sniff(lines[:_HEAD_ROWS], known))
        # Files with a decimal comma use another field separator.
        self.point_is_usual = self.separator in (",", _NO_SEPARATOR)
        records = self._records(lines, text, skipped + 1)
        head = next((batch for batch in records if batch.num_rows), None)
        if head is None:
            start = f" from line {options.header_line} on" if options.header_line else ""
            raise FileError(f"there is no header in it{start}, and no row.")

        rows = [CsvRow(**record) for record in head.slice(0, _HEAD_ROWS).to_pylist()]
        if options.header_line:
            header = rows[0]
        elif options.columns:
            header = CsvRow(0, [])
        else:
            header = find_header(rows, known)
        above = [row for row in rows if row.line < header.line]
        below = [row for row in rows if row.line > header.line]
        if above:
            note(f"the header is on line {header.line}; the text above it was skipped.")
        self._header_line = header.line
        self._names = _names(CsvRow(header.line, list(options.columns) or header.cells), below)
        self._body = itertools.chain([head.slice(len(rows) - len(below))], records)

    def batches(self) -> Iterator[tuple[pa.Array, pa.StructArray]]:
        """Each row's line, and its cells by name. An empty cell is null. There is always one batch, for the names."""
        held = _RECORDS.empty_table()
        footer = self._options.skip_footer
        rows = last_line = 0
        for batch in self._body:
            if batch.num_rows:
                rows, last_line = rows + batch.num_rows, batch["line"][-1].as_py()
            held = pa.concat_tables([held, batch])
            ready = max(0, held.num_rows - (1 if footer is None else footer))
            yield self._columns(held.slice(0, ready))
            held = held.slice(ready)
        if footer is None and held.num_rows:
            _refuse_total(CsvRow(**held.to_pylist()[0]))
            yield self._columns(held)
        if footer and footer > rows:
            raise FileError(f"--skip-footer is {footer}, which is more than its {count(rows, 'row')}.")
        if empty := [line for line in self._empty_lines if self._header_line < line < last_line]:
            self._note(f"skipped {count(len(empty), 'empty row')}, the first on line {empty[0]}.")

    def _columns(self, records: pa.Table) -> tuple[pa.Array, pa.StructArray]:
        lines, cells = (column.combine_chunks() for column in records.columns)
        width, named = len(self._names), max(index + 1 for index, name in enumerate(self._names) if name)
        counts = pc.list_value_length(cells)
        for index in pc.indices_nonzero(pc.not_equal(counts, width)).to_pylist():
            row = CsvRow(lines[index].as_py(), cells[index].as_py())
            if len(row.cells) < width or row.extent > named:
                raise FileError(_wrong_width(row, named, self.separator), row.line)
        columns = {}
        for position, name in enumerate(self._names):
            values = pc.list_element(cells, position)
            filled = pc.not_equal(values, "")
            if name:
                columns[name] = pc.if_else(filled, values, None) if filled.false_count else values
            elif filled.true_count:
                index = pc.index(filled, True).as_py()
                raise FileError(
                    f"{quoted(values[index].as_py())} is in field {position + 1}, which has no name in the header. "
                    "Name it there, or pick another header with --header-line.",
                    lines[index].as_py(),
                )
        return lines, pa.StructArray.from_arrays(columns.values(), list(columns))

    def _records(self, lines: list[str], text: TextIO, first_line: int) -> Iterator[pa.Table]:
        quote, escape = self._options.quote, self._options.escape
        while lines := lines or text.readlines(CHUNK_CHARACTERS):
            chunk = "".join(lines)
            if (quote and quote in chunk) or (escape and escape in chunk):
                starts, cells = self._split_quoted(lines, text, first_line)
            else:
                starts = pa.array(range(first_line, first_line + len(lines)), pa.int64())
                cells = pc.split_pattern(pc.utf8_rtrim(pa.array(lines, pa.string()), "\r\n"), self.separator)
                if " " in chunk:
                    cells = pa.ListArray.from_arrays(cells.offsets, pc.ascii_trim(cells.values, " "))
            filled = pc.match_substring_regex(pc.binary_join(cells, ""), r"[^\s\pZ\x1a]")
            records = pa.table([starts, cells], schema=_RECORDS)
            self._empty_lines.extend(starts.filter(pc.invert(filled)).to_pylist())
            yield records.filter(filled) if filled.false_count else records
            first_line += len(lines)
            lines = []

    @_long_fields()
    def _split_quoted(self, lines: list[str], text: TextIO, first_line: int) -> tuple[pa.Array, pa.Array]:
        """Split `lines`, adding to them the rest of a quoted value that runs past their end.

        Arrow's own parser would take a quote that is never closed, and every row after it, for one value.
        """

        def rest() -> Iterator[str]:
            while line := text.readline():
                lines.append(line)
                yield line

        quote = self._options.quote
        reader = csv.reader(
            itertools.chain(lines, rest()),
            delimiter=self.separator,
            quotechar=quote or None,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            escapechar=self._options.escape,
            skipinitialspace=True,
            strict=True,
        )
        padding = (" " + self.separator, " \r", " \n")
        starts, rows, done = [], [], 0
        try:
            while done < len(lines):
                row = next(reader)
                raw = "".join(lines[done : reader.line_num]) + "\n"
                if padding[0] in raw or padding[1] in raw or padding[2] in raw:
                    row = [cell if quote and cell.split(quote)[-1] + quote in raw else cell.rstrip(" ") for cell in row]
                starts.append(first_line + done)
                rows.append(row)
                done = reader.line_num
        except csv.Error as error:
            raise FileError(
                f"a quoted value does not end where it should ({error}). Close the quote, or double one that is part "
                "of the value. If the file writes \\\" for it, pass --escape '\\'; if it quotes nothing, --quote ''.",
                first_line + done,
            ) from error
        return pa.array(starts, pa.int64()), pa.array(rows, pa.list_(pa.string()))


def _sniff(lines: list[str], known: Collection[str]) -> str:
    if len(known) == 1 and lines and match_names([lines[0].strip().strip('"')], known) == list(known):
        return _NO_SEPARATOR
    sample = "".join(line if len(line) < 2000 else line[:2000] + "\n" for line in lines)
    found = [mark for mark in _SEPARATORS if mark in sample]
    if len(found) < 2:
        return found[0] if found else ","
    in_first_line = [mark for mark in found if mark in lines[0]]
    if len(in_first_line) == 1 and _splits_evenly(sample, in_first_line[0]):
        return in_first_line[0]
    import clevercsv  # Slow to import, and most files leave no doubt.

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=found)
    if dialect is None or not dialect.delimiter:
        raise FileError(f"the field separator could be {' or '.join(map(repr, found))}. Set it with --separator.")
    return str(dialect.delimiter)


@_long_fields()
def _splits_evenly(sample: str, mark: str) -> bool:
    rows = list(csv.reader(io.StringIO(sample, newline=""), delimiter=mark))
    # The sample may end in the middle of a row.
    return len({len(row) for row in rows[: max(2, len(rows) - 1)] if row}) == 1


def _names(header: CsvRow, below: list[CsvRow]) -> list[str]:
    names = [name.strip() for name in header.cells[: header.extent]]
    if len(names) > MAX_COLUMNS:
        raise FileError(f"there are {len(names):,} columns, and the limit is {MAX_COLUMNS:,}.", header.line)
    if "\0" in "".join(names):
        raise FileError("this is not plain text. Set its encoding with --encoding, or keep its bytes with --raw.")
    if not names[0] and any(row.cells[0] for row in below):
        names[0] = "index"  # pandas and R write their row labels under no name.
    seen = set()
    for name in filter(None, names):
        if name.casefold() in seen:
            raise FileError(f"two columns are called {name!r}. Rename one, or name all with --columns.", header.line)
        seen.add(name.casefold())
    return names + [""] * (min(usual_width(below), len(header.cells)) - len(names) if below else 0)


def _wrong_width(row: CsvRow, width: int, separator: str) -> str:
    advice = "Is the file truncated? To skip footer lines, pass --skip-footer."
    if len(row.cells) > width:
        advice = (
            f"Put quotes around a value containing {separator!r}, or pass --separator if that is not the separator."
        )
    text = quoted(separator.join(row.cells))
    return f"{count(len(row.cells), 'field')} where the header has {width}: {text}. {advice}"


def _refuse_total(last: CsvRow) -> None:
    words = [cell for cell in last.filled if not looks_numeric(cell)]
    if len(words) == 1 < len(last.filled) and _TOTAL.fullmatch(words[0]):
        raise FileError(
            f"{quoted(', '.join(last.filled))} looks like a row of totals. "
            "Skip it with --skip-footer 1, or keep it with --skip-footer 0.",
            last.line,
        )
