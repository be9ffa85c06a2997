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
_SELECTIONS = "array<struct<file: string, first: long, last: long, gaps_from: long, gaps_to: long, bits: array<long>>>"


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
    row = f.col(f"{metadata}.row_index")
    selections = f.from_json(f.lit(json.dumps(list(map(_selection, group)), separators=(",", ":"))), _SELECTIONS)
    if len(group) == 1:
        return frame.where(_holds(selections[0], row))
    # Spark 3.5 cannot have a metadata column in a join's condition, so both get names that no column has.
    file, number, name = ("_" * max(map(len, taken)) + ending for ending in ("file", "row", "selection"))
    table = frame.sparkSession.range(0, 1, 1, 1).select(f.explode(selections).alias(name))
    located = frame.withColumns({file: f.substring_index(f.col(f"{metadata}.file_path"), "/data/", -1), number: row})
    is_selected = (f.col(file) == f.col(name)["file"]) & _holds(f.col(name), f.col(number))
    return located.join(f.broadcast(table), is_selected, "left_semi").drop(file, number)


def _selection(file: FileSlice) -> dict[str, object]:
    """The first and last row, and a bit for each row from the first gap between them to the last."""
    rows = file.row_set
    gaps = row_sets.row_range(rows.min(), rows.max()) - rows
    start, stop = (gaps.min(), gaps.max() + 1) if gaps else (0, 0)
    length = -((start - stop) // 64) * 64
    bits = mask_of(gaps.shift(-start), length).buffers()[1][: length // 8] if gaps else b""
    return {
        "file": file.key.removeprefix("data/"),
        "first": rows.min(),
        "last": rows.max(),
        "gaps_from": start,
        "gaps_to": stop,
        "bits": array("q", bytes(bits)).tolist(),
    }


def _holds(selection: Column, row: Column) -> Column:
    place = row - selection["gaps_from"]
    is_gap = f.bit_get(selection["bits"][f.shiftright(place, 6).cast("int")], place.bitwiseAND(63).cast("int")) == 1
    is_kept = f.when((place >= 0) & (row < selection["gaps_to"]), ~is_gap).otherwise(True)
    return row.between(selection["first"], selection["last"]) & is_kept
