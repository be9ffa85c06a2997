"""Finds a CSV file's separator, header and footer, and gives the rows between as batches of text cells."""

from __future__ import annotations

import contextlib
import csv
import io
import itertools
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.names import count
from lowlevel.loading.header import CsvRow, find_header, match_names, usual_width
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.splitting import Splitter, long_fields
from lowlevel.loading.text import MAX_COLUMNS, FileError, quoted
from lowlevel.loading.totals import refuse_totals

_HEAD_ROWS = 100
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


class DelimitedFile:
    """A CSV file whose separator and header have been found."""

    def __init__(
        self, blocks: Iterator[bytes], known: Collection[str], options: ReadOptions, note: Callable[[str], None]
    ) -> None:
        self._options = options
        self._note = note
        self._splitter = splitter = Splitter(blocks, options)
        hint = _EXCEL_HINT.fullmatch("".join(splitter.peek(1)))
        splitter.skip(options.header_line - 1 if options.header_line else int(bool(hint)))
        splitter.separator = options.separator or (hint[1] if hint else _sniff(splitter.peek(_HEAD_ROWS), known))
        self.separator = splitter.separator.replace(_NO_SEPARATOR, ",")
        head = splitter.rows(_HEAD_ROWS)
        rows = [row for row in head if row.cells]
        if not rows:
            start = f" from line {options.header_line} on" if options.header_line else ""
            raise FileError(f"there is no header in it{start}, and no row.")

        if options.header_line:
            header = rows[0]
        elif options.columns:
            header = CsvRow(0, [])
        else:
            header = find_header(rows, known)
        below = [row for row in rows if row.line > header.line]
        if rows[0].line < header.line:
            note(f"the header is on line {header.line}; the text above it was skipped.")
        self._names = _names(CsvRow(header.line, list(options.columns) or header.cells), below)
        self._width = max(len(self._names), usual_width(below) if below else 0)
        self._head = [row for row in head if row.line > header.line]

    def batches(self, threads: int) -> Iterator[tuple[pa.Array, pa.StructArray]]:
        """Each row's line, and its cells by name. An empty cell is null. There is always one batch, for the names."""
        yield self._columns(self._batch([]))
        footer = self._options.skip_footer
        held: deque[pa.RecordBatch] = deque()
        held_rows = 0
        for rows in self._filled(threads):
            held.append(rows)
            held_rows += len(rows)
            while held and held_rows - len(held[0]) >= (1 if footer is None else footer):
                held_rows -= len(held[0])
                yield self._columns(held.popleft())
        if footer and footer > held_rows:
            raise FileError(f"--skip-footer is {footer}, which is more than its {count(held_rows, 'row')}.")
        if held:
            if footer is None:
                refuse_totals(_row(held[0], -1), self._head)
            yield self._columns(held[0][: held_rows - (footer or 0)])

    def _filled(self, threads: int) -> Iterator[pa.RecordBatch]:
        """The rows that are not empty. Empty ones get a note, unless they end the file."""
        first_empty = between = waiting = 0
        with contextlib.closing(self._splitter.rest(self._width, threads)) as rest:
            for rows in itertools.chain([self._head], rest):
                filled, empty = _without_empty(self._batch(rows))
                first_empty = first_empty or min(empty, default=0)
                waiting += len(empty)
                if len(filled):
                    last = filled["line"][-1].as_py()
                    after = sum(line > last for line in empty)
                    between, waiting = between + waiting - after, after
                    yield filled
        if between:
            self._note(f"skipped {count(between, 'empty row')}, the first on line {first_empty}.")

    def _batch(self, rows: list[CsvRow] | list[pa.Array]) -> pa.RecordBatch:
        """Each row's problem, its line and its cells. A row of the wrong width may yet turn out to be a footer."""
        names = ["problem", "line", *map(str, range(self._width))]
        if rows and not isinstance(rows[0], CsvRow):
            return pa.record_batch([pa.nulls(len(rows[0])), *rows], names)
        least, most = len(self._names), self._width
        problems = [
            self._wrong_width(row) if 0 < len(row.cells) < least or any(row.cells[most:]) else None for row in rows
        ]
        padded = [row.cells + [""] * (most - len(row.cells)) for row in rows]
        cells = [pa.array([row[n] or None for row in padded], pa.string()) for n in range(most)]
        return pa.record_batch([pa.array(problems), pa.array([row.line for row in rows], pa.int64()), *cells], names)

    def _columns(self, rows: pa.RecordBatch) -> tuple[pa.Array, pa.StructArray]:
        problems, lines, *cells = rows.columns
        if (index := _first_value(problems)) is not None:
            raise FileError(problems[index].as_py(), lines[index].as_py())
        columns = {}
        for position, (name, values) in enumerate(itertools.zip_longest(self._names, cells)):
            if name:
                columns[name] = values
            elif (index := _first_value(values)) is not None:
                problem = (
                    f"{quoted(values[index].as_py())} is in field {position + 1}, which has no name in the header. "
                    "Name it there, or pick another header with --header-line."
                )
                raise FileError(self._wrong_width(_row(rows, index)) if name is None else problem, lines[index].as_py())
        return lines, pa.StructArray.from_arrays(columns.values(), list(columns))

    def _wrong_width(self, row: CsvRow) -> str:
        width, mark = CsvRow(0, self._names).extent, self.separator
        advice = "Is the file truncated? To skip footer lines, pass --skip-footer."
        if len(row.cells) > width:
            advice = f"Put quotes around a value containing {mark!r}, or pass --separator if that is not the separator."
        return (
            f"{count(len(row.cells), 'field')} where the header has {width}: {quoted(mark.join(row.cells))}. {advice}"
        )


def _without_empty(rows: pa.RecordBatch) -> tuple[pa.RecordBatch, list[int]]:
    """The rows that have a value, and the lines of the others."""
    problems, lines, *cells = rows.columns
    is_empty = problems.is_null()
    for values in cells:
        is_empty = pc.and_(is_empty, pc.utf8_is_space(values).fill_null(True))
        if not is_empty.true_count:
            return rows, []
    return rows.filter(pc.invert(is_empty)), lines.filter(is_empty).to_pylist()


def _first_value(values: pa.Array) -> int | None:
    return pc.index(values.is_valid(), True).as_py() if values.null_count < len(values) else None


def _row(rows: pa.RecordBatch, index: int) -> CsvRow:
    _, line, *cells = (column[index].as_py() for column in rows.columns)
    return CsvRow(line, [cell or "" for cell in cells])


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


@long_fields()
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
