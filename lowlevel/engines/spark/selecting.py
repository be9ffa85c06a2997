"""Keeps the selected rows of a Spark scan, by each row's file and number."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterator, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f

from lowlevel.engines import row_sets
from lowlevel.engines.arrow.masks import mask_of
from lowlevel.engines.files import FileSlice
from lowlevel.engines.scans import group_alike

# Finding a row's file costs more than reading the row, so the largest files get a scan of their own.
_LARGE_ROWS = 2**19
_MAX_OWN_SCANS = 32
_FIELDS = {
    "file": "string",
    "low": "long",
    "high": "long",
    "gaps_from": "long",
    "gaps_to": "long",
    "bits": "array<long>",
}
_SELECTIONS = f"array<struct<{', '.join(map(': '.join, _FIELDS.items()))}>>"
# As text, since each operation on a Column is several calls into the JVM.
_HOLDS = """{row} >= {low} AND {row} <= {high} AND IF(
    {row} >= {gaps_from} AND {row} < {gaps_to},
    bit_get({bits}[INT(shiftright({row} - {gaps_from}, 6))], INT(({row} - {gaps_from}) & 63)) = 0,
    true
)"""


def scans_of(slices: Sequence[FileSlice]) -> Iterator[list[FileSlice]]:
    """The groups of slices that one scan each can read."""
    for alike in group_alike(slices):
        large = [file for file in alike if file.rows is not None and file.total_rows >= _LARGE_ROWS]
        own = {file.key: file for file in sorted(large, key=lambda file: -file.total_rows)[:_MAX_OWN_SCANS]}
        yield from ([file] for file in own.values())
        if shared := [file for file in alike if file.key not in own]:
            yield shared


def selected(frame: DataFrame, group: Sequence[FileSlice]) -> DataFrame:
    """The rows that the slices name, of a frame that has just scanned their files."""
    taken = {name.lower() for name in frame.columns}
    metadata = "_metadata"
    while metadata in taken:
        metadata = f"_{metadata}"  # As Spark does.
    # Spark 3.5 cannot have a metadata column in a join's condition, so it gets a name that no column has.
    file, row, name = ("_" * max(map(len, taken)) + ending for ending in ("file", "row", "selection"))
    number = {row: f.col(f"{metadata}.row_index")}
    if len(group) == 1:
        only = _selection(group[0])
        with_bits = frame.withColumns({**number, name: _constant(only["bits"], "array<long>")})
        return with_bits.where(_HOLDS.format_map({**only, "bits": name, "row": row})).drop(row, name)
    selections = _constant(list(map(_selection, group)), _SELECTIONS)
    table = frame.sparkSession.range(0, 1, 1, 1).select(f.explode(selections).alias(name))
    located = frame.withColumns({**number, file: f.expr(f"substring_index({metadata}.file_path, '/data/', -1)")})
    holds = _HOLDS.format(row=row, **{field: f"{name}.{field}" for field in _FIELDS})
    return located.join(f.broadcast(table), f.expr(f"{file} = {name}.file AND {holds}"), "left_semi").drop(file, row)


def _constant(value: object, kind: str) -> Column:
    return f.from_json(f.lit(json.dumps(value, separators=(",", ":"))), kind)


def _selection(file: FileSlice) -> dict[str, object]:
    """The first and last row, and a bit for each row from the first gap between them to the last."""
    rows = file.row_set
    gaps = row_sets.row_range(rows.min(), rows.max()) - rows
    start, stop = (gaps.min(), gaps.max() + 1) if gaps else (0, 0)
    length = -((start - stop) // 64) * 64
    bits = mask_of(gaps.shift(-start), length).buffers()[1][: length // 8] if gaps else b""
    return {
        "file": file.key.removeprefix("data/"),
        "low": rows.min(),
        "high": rows.max(),
        "gaps_from": start,
        "gaps_to": stop,
        "bits": array("q", bytes(bits)).tolist(),
    }
