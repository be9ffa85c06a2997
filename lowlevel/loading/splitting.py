"""Splits CSV text into rows: by Arrow where a block is well formed, and else by the `csv` module.

Arrow's parser trims no spaces, and would take a quote that is never closed, and every row after it, for one value.
"""

from __future__ import annotations

import codecs
import contextlib
import csv
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lowlevel.loading.header import CsvRow
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.plain import one_value
from lowlevel.loading.text import BLOCK_BYTES, FileError, ahead

_MAX_CELL_CHARACTERS = 16 << 20
_END_OF_FILE = "\x1a"
_FIELD_LIMIT_LOCK = threading.Lock()


@contextlib.contextmanager
def long_fields() -> Iterator[None]:
    """Set the `csv` module's field size limit, and restore it afterwards because the whole process shares it."""
    with _FIELD_LIMIT_LOCK:
        previous = csv.field_size_limit(_MAX_CELL_CHARACTERS)
        try:
            yield
        finally:
            csv.field_size_limit(previous)


class Splitter:
    """Takes lines and rows from the start of a file's blocks."""

    def __init__(self, blocks: Iterator[bytes], options: ReadOptions) -> None:
        self.separator = ","
        self._quote, self._escape = options.quote, options.escape
        self._blocks = blocks
        self._lines: deque[bytes] = deque()
        self._line = 1
        self._has_line_breaks = False

    def peek(self, count: int) -> list[str]:
        """The next lines."""
        while len(self._lines) < count and (block := next(self._blocks, b"")):
            self._lines += block.splitlines(keepends=True)
        return [line.decode() for line in itertools.islice(self._lines, count)]

    def skip(self, count: int) -> None:
        """Pass over lines without splitting them, so that a stray quote does no harm."""
        taken: list[str] = []
        for _ in itertools.islice(self._take(taken), count):
            taken.clear()

    @long_fields()
    def rows(self, count: int | None = None) -> list[CsvRow]:
        """The next `count` rows, or else those that start in the lines at hand. An empty one has no cells."""
        quote = self._quote
        taken: list[str] = []
        reader = csv.reader(
            self._take(taken),
            delimiter=self.separator,
            quotechar=quote or None,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            escapechar=self._escape,
            skipinitialspace=self.separator != " ",
            strict=True,
        )
        rows, filled, line = [], 0, self._line
        try:
            while (self._lines if count is None else filled < count) and (cells := next(reader, None)) is not None:
                raw = "".join(taken) + "\n"
                if f" {self.separator}" in raw or " \r" in raw or " \n" in raw:
                    cells = [c if quote and c.split(quote)[-1] + quote in raw else c.rstrip(" ") for c in cells]
                is_filled = bool("".join(cells).replace(_END_OF_FILE, "").strip())
                rows.append(CsvRow(line, cells if is_filled else []))
                self._has_line_breaks |= len(taken) > 1
                filled, line = filled + is_filled, self._line
                taken.clear()
        except csv.Error as error:
            raise FileError(
                f"a quoted value does not end where it should ({error}). Close the quote, or double one that is part "
                "of the value. If the file writes \\\" for it, pass --escape '\\'; if it quotes nothing, --quote ''.",
                line,
            ) from error
        return rows

    def rest(self, width: int, threads: int) -> Generator[list[CsvRow] | list[pa.Array], None, None]:
        """All further rows. Those of a block that Arrow has read come as their lines, and then `width` columns."""
        blocks: Iterator[bytes] = itertools.chain([b"".join(self._lines)], self._blocks)
        # Quotes are counted only once values prove to span lines.
        blocks = whole_rows(blocks, lambda: self._quote.encode() * self._has_line_breaks, BLOCK_BYTES)
        self._lines.clear()
        with contextlib.closing(ahead(lambda block: (block, self._by_arrow(block, width)), blocks, threads)) as parsed:
            # A quoted value that runs past the end of its block takes the next one, whatever Arrow made of that.
            self._blocks = (block for block, _ in parsed)
            for block, found in parsed:
                if found is None:
                    self._lines += block.splitlines(keepends=True)
                    yield self.rows()
                else:
                    cells, heights = found
                    lines, self._line = lines_of(heights, self._line)
                    yield [lines, *cells]

    def _take(self, taken: list[str]) -> Iterator[str]:
        while self._lines or self.peek(1):
            self._line += 1
            taken.append(self._lines.popleft().decode())
            yield taken[-1]

    def _by_arrow(self, block: bytes, width: int) -> tuple[list[pa.Array], pa.Array] | None:
        """The cells, and how many lines each row takes. None unless the `csv` module would find the same."""
        has_quotes = bool(self._quote) and self._quote.encode() in block
        has_line_breaks = has_quotes and self._has_line_breaks
        if (
            not (self.separator + self._quote).isascii()
            or block.startswith(codecs.BOM_UTF8)
            or any(mark and mark.encode() in block for mark in (self._escape, _END_OF_FILE))
            or (
                has_quotes and not pc.match_substring_regex(one_value(block), self._pattern(has_line_breaks)).true_count
            )
        ):
            return None
        cells = by_arrow(block, width, self.separator, self._quote * has_quotes, has_line_breaks=has_line_breaks)
        if cells is None:
            return None
        return cells if has_quotes else list(map(_trimmed, cells)), heights_of(cells, has_line_breaks=has_line_breaks)

    def _pattern(self, has_line_breaks: bool) -> str:
        """Matches a block in which each quoted value is closed, and no value has spaces around it."""
        quote, ends = f"\\x{ord(self._quote):02x}", f"\\x{ord(self.separator):02x}\\r\\n"
        inside = f"[^{quote}]" if has_line_breaks else f"[^{quote}\\r\\n]"
        field = f"(?:{quote}(?:{inside}|{quote}{quote})*{quote}|[^ {quote}{ends}](?:[^{ends}]*[^ {ends}])?)?"
        return f"^{field}(?:[{ends}]{field})*$"


def whole_rows(blocks: Iterable[bytes], quote: Callable[[], bytes], most: int) -> Iterator[bytes]:
    """The blocks, cut where the quotes are even. A quote that stays open for `most` bytes is taken for a stray one."""
    held: list[bytes] = []
    is_open = 0
    for block in filter(None, blocks):
        mark, end = quote(), len(block)
        is_open = is_odd = is_open ^ block.count(mark) % 2 if mark else 0
        while is_odd and end:
            start = block.rfind(b"\n", 0, max(0, block.rfind(mark, 0, end))) + 1
            is_odd, end = is_odd ^ block.count(mark, start, end) % 2, start
        if not end and sum(map(len, held)) > most:
            is_open, end = 0, len(block)
        if end:
            yield b"".join([*filter(None, held), block[:end]])
            held = []
        held.append(block[end:])
    if any(held):
        yield b"".join(held)


def by_arrow(
    block: bytes, width: int, separator: str, quote: str, *, has_line_breaks: bool, is_exact: bool = False
) -> list[pa.Array] | None:
    """Each column's cells, unless a row has another width. If `is_exact`, `""` is not null and a bare line no row."""
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote or False,
                newlines_in_values=has_line_breaks,
                ignore_empty_lines=is_exact and width > 1,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not is_exact,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def heights_of(cells: list[pa.Array], *, has_line_breaks: bool) -> pa.Array:
    """How many lines each row takes."""
    heights = pa.repeat(1, len(cells[0]))
    for column in cells if has_line_breaks else ():
        heights = pc.add(heights, pc.count_substring_regex(column, r"\r\n?|\n").fill_null(0))
    return heights


def lines_of(heights: pa.Array, first: int) -> tuple[pa.Array, int]:
    """The line that each row starts on, and the line after them."""
    return pc.subtract(pc.cumulative_sum(heights, start=first), heights), first + pc.sum(heights, min_count=0).as_py()


def _trimmed(cells: pa.Array) -> pa.Array:
    if b" " not in cells.buffers()[2].to_pybytes():
        return cells
    trimmed = pc.ascii_trim(cells, " ")
    return cells if trimmed.nbytes == cells.nbytes else pc.if_else(pc.equal(trimmed, ""), None, trimmed)
