"""Tells a last row of totals from a row of data."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress

from lowlevel.loading.header import CsvRow, looks_numeric
from lowlevel.loading.text import FileError, quoted

_WORDS = "totals?|totale|totaal|sum|summe|gesamt|gesamt(?:summe|ergebnis)|총?합계|合計|総計|合计|总计|итого"
_LABEL = re.compile(rf"(grand |sub-?)?({_WORDS})( g[eé]n[eé]ral)?:?( *\(.*\))?", re.IGNORECASE)
_WITHOUT_MARKS = (str.maketrans("", "", ", "), str.maketrans(",", ".", ". "))


def refuse_totals(last: CsvRow, head: Sequence[CsvRow]) -> None:
    """Raise if a file's last row holds totals. `head` has its first rows, and may reach the last."""
    words = [cell for cell in last.filled if not looks_numeric(cell)]
    has_label = len(words) == 1 < len(last.filled) and _LABEL.fullmatch(words[0])
    if has_label or (len(words) <= 1 and _sums_up(last, head, has_words=bool(words))):
        raise FileError(
            f"{quoted(', '.join(last.filled))} looks like a row of totals. "
            "Skip it with --skip-footer 1, or keep it with --skip-footer 0.",
            last.line,
        )


def _sums_up(last: CsvRow, head: Sequence[CsvRow], *, has_words: bool) -> bool:
    """It lacks a value that all other rows have, and has the sum of a column."""
    above = [row.cells + [""] * len(last.cells) for row in head if row.filled and row.line < last.line]
    columns = list(zip(last.cells, *above, strict=False))
    gaps = [not own and all(others) for own, *others in columns]
    if len(above) < 2 or not any(gaps):
        return False
    if head[-1].line < last.line:
        # The sums of a longer file are not known, but so many rows show that its first column is never empty.
        return gaps[0] and not has_words
    return any(_is_sum(own, others) for own, *others in columns)


def _is_sum(total: str, cells: Sequence[str]) -> bool:
    for marks in _WITHOUT_MARKS:
        with suppress(ValueError):
            expected, *parts = (float(cell.translate(marks)) for cell in (total, *filter(None, cells)))
            if total and sum(map(bool, parts)) > 1 and math.isclose(sum(parts), expected, rel_tol=1e-4):
                return True
    return False
