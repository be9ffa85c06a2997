"""Rows as the bytes of a CSV or JSON Lines file."""

from __future__ import annotations

import codecs
import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.exporting.values import as_text, bytes_of, is_text, join, json_objects, strings
from lowlevel.loading.exports import header_of
from lowlevel.loading.text import THREADS, ahead

# With the full-width signs, which spreadsheets in East Asia take for the same.
_FORMULA = "^([\t\r\n]|[\\s\\pZ]*[-+=@\uff0d\uff0b\uff1d\uff20])"


def json_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Buffer]:
    """One object on each line."""
    return _on_threads(lambda batch: json_objects(batch.schema.names, batch.columns, "\n"), batches)


def csv_lines(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], *, for_spreadsheet: bool = False
) -> Iterator[bytes | pa.Buffer]:
    """A header and the rows. Text is always in quotes, and null is an empty cell without them."""
    lines = partial(_csv_lines, for_spreadsheet=for_spreadsheet)
    filled = filter(len, batches)
    first = list(itertools.islice(filled, 1))
    if for_spreadsheet:
        yield codecs.BOM_UTF8  # Without it, Excel assumes the machine's own encoding.
        yield bytes_of(lines([strings([name]) for name in schema.names]))
    else:
        is_quoted = bool(first) and all(is_text(column.type) and column[0].is_valid for column in first[0].columns)
        yield header_of(schema.names, first_row_is_quoted=is_quoted).encode()
    yield from _on_threads(lambda batch: lines(batch.columns), itertools.chain(first, filled))


def _csv_lines(columns: list[pa.Array], *, for_spreadsheet: bool) -> pa.StringArray:
    parts: list[str | pa.Array] = []
    for column in columns:
        texts = as_text(column)
        if is_text(column.type):
            if for_spreadsheet:
                texts = pc.replace_substring_regex(texts, _FORMULA, r"'\1", max_replacements=1)
            texts = join('"', pc.replace_substring(texts, '"', '""'), '"')
        parts += [texts, ","]
    return join(*parts[:-1], "\n", null="")


def _on_threads(
    lines: Callable[[pa.RecordBatch], pa.StringArray], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.Buffer]:
    return ahead(lambda batch: bytes_of(lines(batch)), filter(len, batches), THREADS, each=1)
