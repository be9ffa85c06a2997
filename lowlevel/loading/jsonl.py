"""Splits a JSON Lines file into batches of text cells.

Arrow's own reader turns a big integer into a float and infers types from the first block. Here every scalar stays text
until its column's type is known: a JSON string as `string`, and a bare number or boolean as `binary`.
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from typing import Any, TextIO

import pyarrow as pa

from lowlevel.contract.schema import MAX_NESTING
from lowlevel.loading.text import CHUNK_CHARACTERS, MAX_COLUMNS, FileError, quoted

_SHAPES: dict[type, str] = {dict: "an object", list: "a list"}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key appears twice")
    return record


_decode = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, object_pairs_hook=_object, strict=False
).decode


def batches(text: TextIO) -> Iterator[tuple[pa.Array, pa.StructArray]]:
    """Each record's line, and its values by key."""
    first_line, found = 1, False
    while chunk := text.readlines(CHUNK_CHARACTERS):
        records = {line: _record(raw, line) for line, raw in enumerate(chunk, first_line) if not raw.isspace()}
        first_line += len(chunk)
        if any(records.values()):
            found = True
            yield pa.array(list(records), pa.int64()), _array(list(records.values()), list(records), ())
    if not found:
        raise FileError("it has no records.")


def _record(raw: str, line: int) -> dict[str, Any]:
    if raw.lstrip().startswith("["):
        raise FileError("this is a JSON array. JSON Lines has one object on each line: jq -c '.[]' writes that.", line)
    try:
        record = _decode(raw)
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        raise FileError(f"{quoted(raw.strip())} is not one complete JSON object ({reason}).", line) from error
    if not isinstance(record, dict):
        raise FileError(f"{quoted(raw.strip())} is not a JSON object.", line)
    return record


def _array(values: list[Any], lines: list[int], path: tuple[str, ...]) -> pa.Array:
    name = ".".join(path)
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds.isdisjoint(_SHAPES):
        if bool in kinds:
            values = [b"true" if value is True else b"false" if value is False else value for value in values]
        try:
            return pa.array(values, pa.string() if kinds == {str} else pa.binary())
        except UnicodeEncodeError as error:
            raise FileError(
                "a \\u escape is an unpaired surrogate.", lines[values.index(error.object)], name
            ) from error

    present = [
        (line, _SHAPES.get(type(v), "a single value")) for line, v in zip(lines, values, strict=True) if v is not None
    ]
    for line, shape in present:
        if shape != present[0][1]:
            raise FileError(f"{shape}, where line {present[0][0]} has {present[0][1]}.", line, name)
    if len(path) > MAX_NESTING:
        raise FileError(f"values are nested more than {MAX_NESTING} deep.", present[0][0], path[0])
    mask = pa.array([value is None for value in values])
    if list in kinds:
        lists = [value or () for value in values]
        item_lines = [line for line, items in zip(lines, lists, strict=True) for _ in items]
        items = _array(list(itertools.chain.from_iterable(lists)), item_lines, (*path, "item"))
        return pa.ListArray.from_arrays([0, *itertools.accumulate(map(len, lists))], items, mask=mask)
    objects = [value or {} for value in values]
    keys = list(dict.fromkeys(itertools.chain.from_iterable(objects)))
    if len(keys) > MAX_COLUMNS:
        raise FileError(f"there are more than {MAX_COLUMNS:,} different keys, which is the limit.", column=name)
    fields = [_array([each.get(key) for each in objects], lines, (*path, key)) for key in keys]
    return pa.StructArray.from_arrays(fields, keys, mask=mask) if keys else pa.nulls(len(values))
