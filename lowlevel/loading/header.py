"""Finds a CSV file's header among its first rows, and matches names to a dataset's."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from lowlevel.loading.text import FileError, quoted

_NUMERIC = re.compile(r"[-+]?\d[\d.,/: -]*")
_YEAR = re.compile(r"(19|20)\d\d")
_HEADER_ADVICE = "Set the header's line with --header-line, or pass --columns a,b,c if the file has no header."


class CsvRow(NamedTuple):
    """One row's cells, and the line that it starts on."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is filled."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)


def looks_numeric(cell: str) -> bool:
    """Whether the cell looks like a number, a date or a time."""
    return bool(_NUMERIC.fullmatch(cell))


def usual_width(rows: Sequence[CsvRow]) -> int:
    """How many fields the table has. Titles come first, so the later rows decide."""
    return Counter(len(row.cells) for row in rows[len(rows) // 2 :]).most_common(1)[0][0]


def find_header(rows: Sequence[CsvRow], known: Collection[str]) -> CsvRow:
    """The row of column names among the first rows that are not empty. Whatever is above it is a title."""
    if known:
        wanted = set(map(_normalized, known))
        best = max(rows, key=lambda row: len(wanted.intersection(map(_normalized, row.cells))))
        # Data rows above a row of names must not be mistaken for a title.
        data_above = any(len(row.filled) >= len(best.filled) and has_values(row) for row in rows[: rows.index(best)])
        if 2 * len(wanted.intersection(map(_normalized, best.cells))) > len(wanted) and not data_above:
            return best

    width = usual_width(rows)
    extent = max(row.extent for row in rows if len(row.cells) == width)
    index, header = next((index, row) for index, row in enumerate(rows) if not _is_title(row, extent))
    set_apart = index == 0 or header.line > rows[index - 1].line + 1
    above_numbers = any(looks_numeric(cell) for row in rows[index + 1 :] for cell in row.cells)
    if has_values(header):
        raise FileError(f"{quoted(', '.join(header.filled))} looks like data, not names. {_HEADER_ADVICE}", header.line)
    if not (set_apart or above_numbers):
        raise FileError(f"this may be a title or the header, as later lines are wider. {_HEADER_ADVICE}", rows[0].line)
    return header


def _is_title(row: CsvRow, extent: int) -> bool:
    is_comment = row.cells[0].startswith("# ") or len(row.filled) == 1
    return row.extent < extent and (is_comment or 2 * len(row.filled) <= extent)


def has_values(row: CsvRow) -> bool:
    """Whether a row looks like data, and not like names."""
    return any(looks_numeric(cell) and not _YEAR.fullmatch(cell) for cell in row.cells)


def column_names(names: Sequence[str], known: Collection[str], rename: Mapping[str, str]) -> list[str]:
    """What the dataset calls a file's columns."""
    olds = match_names(names, rename)
    found = match_names([rename.get(old, name) for name, old in zip(names, olds, strict=True)], known)
    folded = [name.lower() for name in found]
    if len(set(folded)) < len(folded):
        raise FileError(f"two columns would be called {Counter(folded).most_common(1)[0][0]!r}. Rename one.")
    return found


def match_names(names: Sequence[str], known: Collection[str]) -> list[str]:
    """`names`, each replaced by the known name that it matches, if any: `Order ID` becomes `order_id`."""
    matched = {name: name for name in names if name in known}
    key: Callable[[str], str]
    for key in (_folded, _normalized):
        taken = set(matched.values())
        free = {key(name): name for name in known if name not in taken}
        for name in names:
            if name not in matched and key(name) in free:
                matched[name] = free.pop(key(name))
    return [matched.get(name, name) for name in names]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _normalized(name: str) -> str:
    return re.sub(r"[\s_-]", "", _folded(name))
