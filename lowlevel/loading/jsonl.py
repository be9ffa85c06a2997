"""Splits a JSON Lines file into batches.

Arrow reads the blocks that have the types known so far. Left to infer them, it would turn a big integer into a float.
So in the other blocks every scalar stays text: a JSON string as `string`, and a number or boolean as `binary`.
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from lowlevel.contract.schema import MAX_NESTING
from lowlevel.engines.arrow.values import leaves_of
from lowlevel.loading.plain import one_value, parts_of
from lowlevel.loading.text import MAX_COLUMNS, FileError, quoted
from lowlevel.loading.values import SURE_DIGITS, exact_floats

_NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
_ONLY_NUMBERS = bytes(byte if byte in b"0123456789.eE+-" else ord(" ") for byte in range(256))
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.E", b"0000000000e")
_SHAPES: dict[type, str] = {dict: "an object", list: "a list"}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key appears twice")
    return record


_decode = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, object_pairs_hook=_object, strict=False
).decode


def split(
    block: bytes, first_line: int | None, schema: pa.Schema, stored: Callable[[list[str]], pa.DataType]
) -> tuple[pa.Array, pa.Array]:
    """Each record's line, and its values by key. Without a `first_line`, the lines are not to be relied on.

    `stored` gives the types that the dataset has for some keys, as a struct.
    """
    records = _by_arrow(block, schema)
    if records is not None and (first_line is None or len(records) == block.count(b"\n", 0, -1) + 1):
        return pc.cumulative_sum(pa.repeat(1, len(records)), start=(first_line or 1) - 1), records
    numbered = enumerate(map(bytes.decode, block.splitlines()), first_line or 1)
    found = {line: _record(raw, line) for line, raw in numbered if raw.strip()}
    kind = stored(list(dict.fromkeys(itertools.chain.from_iterable(found.values()))))
    return pa.array(list(found), pa.int64()), cells_of(list(found.values()), list(found), (), kind)


def _by_arrow(block: bytes, schema: pa.Schema) -> pa.StructArray | None:
    if not (len(schema) and block.startswith(b"{")):
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        records = table.combine_chunks().to_batches()[0].to_struct_array()
        records.validate()
        if floats := [leaf for leaf in leaves_of(records) if pa.types.is_floating(leaf.type)]:
            _check_digits(block, floats)
    except (ValueError, NotImplementedError):
        return None
    return records


def _check_digits(block: bytes, floats: list[pa.Array]) -> None:
    """Raise if Arrow has rounded one of these floats. Only a long one or a tiny one can be, which few blocks have."""
    shapes = block.translate(_DIGITS_AS_ZEROS)
    if b"0" * (SURE_DIGITS + 1) in shapes or b"e-000" in shapes:
        words = pc.ascii_split_whitespace(one_value(block.translate(_ONLY_NUMBERS), pa.string())).flatten()
        is_long = pc.greater(pc.binary_length(words), SURE_DIGITS)
        words = words.filter(pc.or_(is_long, pc.greater(pc.find_substring(words, "-"), 0)))
        words = words.filter(pc.match_substring_regex(words, _NUMBER))
        is_float = pc.is_in(words.cast(pa.float64()), pa.concat_arrays(floats))
        exact_floats(words.filter(is_float), pa.float64(), inferring=True)


def _record(raw: str, line: int) -> dict[str, Any]:
    if raw.lstrip().startswith("["):
        raise FileError("this is a JSON array. JSON Lines has one object on each line: jq -c '.[]' writes that.", line)
    record = _parsed(raw, line)
    if not isinstance(record, dict):
        raise FileError(f"{quoted(raw.strip())} is not a JSON object.", line)
    return record


def _parsed(raw: str, line: int, column: str | None = None) -> Any:
    try:
        return _decode(raw)
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        problem = f"{quoted(raw.strip())} is not one complete JSON {'value' if column else 'object'} ({reason})."
        raise FileError(problem, line, column) from error


def cells_of(values: list[Any], lines: list[int], path: tuple[str, ...], stored: pa.DataType | None) -> pa.Array:
    """Decoded JSON values as an array. Where the `stored` type is nested, a string is taken for JSON too."""
    name, parts = ".".join(path), {}
    if stored is not None and pa.types.is_nested(stored):
        parts = parts_of(stored)
        values = [_parsed(v, line, name) if isinstance(v, str) else v for v, line in zip(values, lines, strict=True)]
        if pa.types.is_map(stored):
            values = [[{"key": k, "value": v[k]} for k in v] if isinstance(v, dict) else v for v in values]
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
    if len(path) > MAX_NESTING and not parts:
        raise FileError(f"values are nested more than {MAX_NESTING} deep.", present[0][0], path[0])
    mask = pa.array([value is None for value in values])
    if list in kinds:
        lists = [value or () for value in values]
        item_lines = [line for line, items in zip(lines, lists, strict=True) for _ in items]
        items = cells_of(list(itertools.chain.from_iterable(lists)), item_lines, (*path, "item"), parts.get("item"))
        return pa.ListArray.from_arrays([0, *itertools.accumulate(map(len, lists))], items, mask=mask)
    objects = [value or {} for value in values]
    keys = list(dict.fromkeys(itertools.chain.from_iterable(objects)))
    if sum(parts.get(key, pa.null()) == pa.null() for key in keys) > MAX_COLUMNS:
        raise FileError(f"there are more than {MAX_COLUMNS:,} different keys, which is the limit.", column=name)
    fields = [cells_of([each.get(key) for each in objects], lines, (*path, key), parts.get(key)) for key in keys]
    return pa.StructArray.from_arrays(fields, keys, mask=mask) if keys else pa.array(values, pa.struct([]))
