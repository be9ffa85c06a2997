"""Rows as the bytes of a CSV or JSON Lines file."""

from __future__ import annotations

import codecs
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.exporting.values import as_text, bytes_of, is_text, join, json_objects, strings

# Each thread holds a batch, and more of them would only wait for the one that reads.
_THREADS = min(os.cpu_count() or 1, 4)
# With the full-width signs, which spreadsheets in East Asia take for the same.
_FORMULA = "^([\t\r\n]|[\\s\\pZ]*[-+=@\uff0d\uff0b\uff1d\uff20])"
_BLANK = r"^[\s\pZ\x1a]*$"


def json_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Buffer]:
    """One object on each line."""
    return _on_threads(lambda batch: json_objects(batch.schema.names, batch.columns, "\n"), batches)


def csv_lines(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], *, for_spreadsheet: bool = False
) -> Iterator[bytes | pa.Buffer]:
    """A header and the rows. Text is always in quotes, and null is an empty cell without them."""
    if for_spreadsheet:
        yield codecs.BOM_UTF8  # Without it, Excel assumes the machine's own encoding.
    lines = partial(_csv_lines, for_spreadsheet=for_spreadsheet)
    yield bytes_of(lines([strings([name]) for name in schema.names]))
    yield from _on_threads(lambda batch: lines(batch.columns), batches)


def lost_by_put(batch: pa.RecordBatch) -> Iterator[str]:
    """What `put` would not read back from these rows as CSV."""
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if column.null_count == len(column) or not is_text(column.type):
            continue
        if not pa.types.is_string(column.type):
            yield f"{name!r} is written as {'base64' if pa.types.is_binary(column.type) else 'JSON'}"
        elif pc.min(pc.binary_length(column)).as_py() == 0:
            yield f"{name!r} has empty text, which put reads as null"
    may_be_blank = all(column.null_count or pa.types.is_string(column.type) for column in batch.columns)
    if may_be_blank and reduce(pc.and_, map(_blanks, batch.columns)).true_count:
        yield "a row has only nulls or blank text, and put skips it"


def _blanks(column: pa.Array) -> pa.BooleanArray:
    if pa.types.is_string(column.type):
        return pc.or_kleene(column.is_null(), pc.match_substring_regex(column, _BLANK))
    return column.is_null()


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
    """Unlike the pool's own `map`, this takes the batches only as fast as their bytes are taken."""
    waiting: deque[Future[pa.StringArray]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches:
            if batch.num_rows:
                waiting.append(pool.submit(lines, batch))
            if len(waiting) > _THREADS:
                yield bytes_of(waiting.popleft().result())
        for future in waiting:
            yield bytes_of(future.result())
