"""The CSV that `export` writes, in which quotes mean text and every line is a row.

Other programs write the same cells and mean something else: `""` for null, or `,,` for no row. So an export is known by
its header, which is quoted as they do not quote theirs.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading.header import CsvRow, has_values
from lowlevel.loading.plain import one_value
from lowlevel.loading.splitting import by_arrow, heights_of, lines_of, whole_rows
from lowlevel.loading.text import Batches, ahead

_QUOTED = r'(?:"[^"]*")+'
_CELL = rf"(?:{_QUOTED}|[-+]?\d[-+\d.:e]*(?: \d\d:[+\d.:]+)?|true|false|NaN|-?Infinity)?"
_ROWS = rf"^(?:{_CELL}(?:,{_CELL})*\n)*$"
_NAME = re.compile(rf'{_QUOTED}|[^,"\n]+')
_HEADER = re.compile(rf"((?:{_NAME.pattern})(?:,(?:{_NAME.pattern}))*)\n".encode())
_ALL_QUOTED = re.compile(rf"{_QUOTED}(?:,{_QUOTED})*\n".encode())
_NEEDS_QUOTES = re.compile(r'[,;|"\x00-\x1f\ufeff]|^\s|\s$')
_NUMBERS_WITH_COMMAS = re.compile(rb'(?:"-?[\d.]+,[\d.,]+"\n+)+')
_MAX_ROW_BYTES = 1 << 26


class NotAnExportError(ValueError):
    """The file is not, or no longer, as `export` wrote it."""


def header_of(names: Sequence[str], *, first_row_is_quoted: bool) -> str:
    """Every name in quotes but the last that needs none. If that is the only one, it is unlike the first row."""
    plain = [name for name in names if not _NEEDS_QUOTES.search(name)]
    bare = plain[-1:] if len(plain) > 1 or first_row_is_quoted else []
    return ",".join(name if name in bare else '"' + name.replace('"', '""') + '"' for name in names) + "\n"


def batches(
    blocks: Iterator[bytes], stored: Mapping[str, pa.DataType], threads: int, *, scanning: bool, has_header: bool
) -> Batches:
    """Each row's line, and its cells by name. When `scanning`, a column without quotes is binary, as in `jsonl`."""
    blocks = whole_rows(blocks, lambda: b'"', _MAX_ROW_BYTES)
    found = _HEADER.match(start := next(blocks, b""))
    if not found:
        raise NotAnExportError
    header, rest = found[0].decode(errors="replace"), start[found.end() :] or next(blocks, b"")
    names = [name[1:-1].replace('""', '"') if name[0] == '"' else name for name in _NAME.findall(header)]
    if (
        found[0] != header_of(names, first_row_is_quoted=bool(_ALL_QUOTED.match(rest))).encode()
        or len({name.lower() for name in names if name}) < len(names)
        # A file without a header may start with "Ann","Oslo",37.
        or (has_values(CsvRow(1, [name for name in names if name not in stored])) and not has_header)
        # Any program quotes one column of these as we do.
        or (pa.string() not in stored.values() and _NUMBERS_WITH_COMMAS.fullmatch(rest))
    ):
        raise NotAnExportError

    def split(block: bytes) -> list[pa.Array]:
        cells = _cells(block, len(names))
        if not scanning:
            return cells
        marks = _cells(pc.replace_substring_regex(one_value(block), _QUOTED, '""')[0].as_py(), len(names))
        return list(map(_by_quotes, cells, marks))

    yield pa.array([], pa.int64()), pa.array([], pa.struct(dict.fromkeys(names, pa.string())))
    line = header.count("\n") + 1
    for cells in ahead(split, filter(None, itertools.chain([rest], blocks)), threads):
        lines, line = lines_of(heights_of(cells, has_line_breaks=scanning), line)
        yield lines, pa.StructArray.from_arrays(cells, names)


def _cells(block: bytes, width: int) -> list[pa.Array]:
    is_ours = pc.match_substring_regex(one_value(block), _ROWS).true_count
    cells = by_arrow(block, width, ",", '"', has_line_breaks=True, is_exact=True) if is_ours else None
    if cells is None:
        raise NotAnExportError
    return cells


def _by_quotes(cells: pa.Array, marks: pa.Array) -> pa.Array:
    is_quoted = pc.equal(marks, "")
    if is_quoted.true_count and is_quoted.false_count:
        raise NotAnExportError
    return cells if is_quoted.true_count else cells.cast(pa.binary())
