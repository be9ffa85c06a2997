"""Infers a column's format and type from all of its values, and then converts them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading.options import ReadOptions
from lowlevel.loading.text import FileError, quoted
from lowlevel.loading.values import (
    DATETIME,
    INFERRED,
    NULL_WORDS,
    NUMBER,
    ConversionError,
    ValueFormat,
    family_of,
    parse,
    refuse_codes,
    value_formats,
)

_VALUE, _LIST, _OBJECT = "a single value", "a list", "an object"
_UNROUNDED = "unrounded"
"""Stands for the type of a stored float column, where no digit may be lost."""


class _BadValue(NamedTuple):
    line: int
    value: str
    reason: str


class ColumnProfile:
    """What is known about one column of one file, or one nested field. A file's rows are a column of objects."""

    def __init__(self, name: str, stored: pa.DataType | None, options: ReadOptions, *, is_json: bool) -> None:
        self.name = name
        self.children: dict[str, ColumnProfile] = {}
        self.is_blank = True
        self._stored = stored
        self._options = options
        self._is_json = is_json
        self._shape = None if stored is None else _shape_of(stored)
        self._missing = pa.array(NULL_WORDS + options.nulls)
        self._holds_floats = stored is not None and pa.types.is_floating(stored) and name not in options.types
        self._kinds = INFERRED if stored is None else () if _is_text(stored) else (stored,)
        self._formats = [each for each in value_formats(options) if each.family in map(family_of, self._kinds)]
        # The first value that rules out a format (with no type), or one type in that format.
        self._bad_values: dict[tuple[ValueFormat, pa.DataType | str | None], _BadValue] = {}
        self._ambiguous: dict[str, _BadValue] = {}
        self._has_values = self._has_bare_values = self._looks_typed = False

    def scan(self, values: pa.Array, lines: pa.Array) -> None:
        """Rule out the formats and types that this batch does not fit."""
        if pa.types.is_null(values.type):
            return
        self.is_blank &= values.null_count == len(values)
        shape = _shape_of(values.type)
        if self._shape not in (None, shape) and values.null_count < len(values):
            line = lines.filter(values.is_valid())[0].as_py()
            raise FileError(f"{shape}, where the column holds {self._stored or self._shape}.", line, self.name)
        self._shape = self._shape or shape
        if shape == _OBJECT:
            for field, child in zip(values.type, values.flatten(), strict=True):
                self._child(field.name).scan(child, lines)
        elif shape == _LIST:
            self._child("item").scan(values.flatten(), lines.take(pc.list_parent_indices(values)))
        elif self._possible_formats():
            self._has_bare_values |= pa.types.is_binary(values.type)
            self._scan_text(values.cast(pa.string()), lines)

    def _child(self, name: str) -> ColumnProfile:
        if name not in self.children:
            stored = None if self._stored is None else _parts(self._stored).get(name)
            path = f"{self.name}.{name}" if self.name else name
            self.children[name] = ColumnProfile(path, stored, self._options, is_json=self._is_json)
        return self.children[name]

    def _scan_text(self, values: pa.Array, lines: pa.Array) -> None:
        distinct = self._present(values.unique()).drop_null()
        if not len(distinct):
            return
        self._has_values = True

        def bad_value(index: int, reason: str) -> _BadValue:
            row = pc.index(pc.utf8_trim_whitespace(values), distinct[index]).as_py()
            return _BadValue(lines[row].as_py(), distinct[index].as_py(), reason)

        def attempt(step: Callable[[pa.Array], pa.Array], given: pa.Array, *key: ValueFormat | pa.DataType) -> pa.Array:
            try:
                # Arrow is slow to fail on many values, and most guesses fail at once.
                if len(given) > 1000:
                    step(given.slice(0, 4))
                return step(given)
            except (ValueError, NotImplementedError):
                self._bad_values[key[0], key[1]] = bad_value(*_first_bad_value(step, given))
                return None

        rewritten: dict[str, pa.Array] = {}
        for format in self._possible_formats():
            plain = attempt(functools.partial(self._rewrite, format), distinct, format, None)
            if plain is None:
                continue
            for kind in self._kinds_for(format):
                attempt(functools.partial(self._parse, kind), plain, format, kind)
            if self._holds_floats and (format, _UNROUNDED) not in self._bad_values:
                attempt(self._parse_unrounded, plain, format, _UNROUNDED)
            other = rewritten.setdefault(format.family, plain)
            if format.family not in self._ambiguous and not other.equals(plain):
                index = pc.index(pc.equal(other, plain), False).as_py()
                self._ambiguous[format.family] = bad_value(index, "")
        if not any(map(self._kinds_for, self._possible_formats())):
            self._looks_typed |= pc.match_substring_regex(distinct, r"^\W?\d").true_count * 2 > len(distinct)

    def _present(self, values: pa.Array) -> pa.Array:
        values = pc.utf8_trim_whitespace(values)
        return pc.if_else(pc.is_in(values, self._missing), None, values)

    def _rewrite(self, format: ValueFormat, values: pa.Array) -> pa.Array:
        plain = format.rewrite(values)
        if format.family == NUMBER and self._is_json and pc.match_substring(values, ",").true_count:
            raise ConversionError("a number in JSON has no comma")
        if format.family == NUMBER and self.name not in self._options.types:
            refuse_codes(values, inferring=self._stored is None and not self._is_json)
        return plain

    def _parse(self, kind: pa.DataType, values: pa.Array) -> pa.Array:
        return parse(values, kind, self._options, inferring=self._stored is None)

    def _parse_unrounded(self, values: pa.Array) -> pa.Array:
        return parse(values, self._stored, self._options, inferring=True)

    def _possible_formats(self) -> list[ValueFormat]:
        return [format for format in self._formats if (format, None) not in self._bad_values]

    def _kinds_for(self, format: ValueFormat) -> list[pa.DataType]:
        return [k for k in self._kinds if family_of(k) == format.family and (format, k) not in self._bad_values]

    def leaves(self) -> Iterator[ColumnProfile]:
        """This column or its nested fields, as far as they hold single values."""
        if self._shape == _VALUE:
            yield self
        for child in self.children.values():
            yield from child.leaves()

    def evidence(self) -> set[str]:
        """The options for the formats that this column proves the file to use."""
        families = [format.family for format in self._possible_formats()]
        return {s.option for s in self._possible_formats() if families.count(s.family) == 1 and self._kinds_for(s)}

    def choose_formats(self, evidence: set[str], *, point_is_usual: bool) -> None:
        """Keep one format of each family. Raises if the values are ambiguous, or do not fit the stored type."""
        for family in {format.family for format in self._possible_formats()}:
            candidates = [format for format in self._possible_formats() if format.family == family]
            ambiguous = self._ambiguous.get(family)
            if self._stored is None and self._is_json and not self._has_bare_values and family != DATETIME:
                candidates = []
            elif ambiguous and len(candidates) > 1 and any(map(self._kinds_for, candidates)):
                proven = [format for format in candidates if format.option in evidence]
                usual = family == NUMBER and point_is_usual and "," not in ambiguous.value
                if len(proven) != 1 and not usual:
                    first, second = (f"{s.rewrite(pa.array([ambiguous.value]))[0]} ({s.option})" for s in candidates)
                    problem = f"{quoted(ambiguous.value)} could be {first} or {second}. Pass one of these options."
                    raise FileError(problem, ambiguous.line, self.name)
                candidates = proven if len(proven) == 1 else candidates
            self._formats = [s for s in self._formats if s.family != family or s in candidates[:1]]
        if self._stored is not None and self._kinds and not self._fitting_kinds():
            line, value, reason = self._last_bad_value()
            problem = _sentence(f"{quoted(value)} does not fit the column's type, {self._stored}", reason)
            raise FileError(problem, line, self.name)

    def _fitting_kinds(self) -> list[pa.DataType]:
        return [kind for format in self._possible_formats() for kind in self._kinds_for(format)]

    def _last_bad_value(self) -> _BadValue:
        """The value that ruled out the last remaining format and type."""
        ends = [
            min(found)
            for format in self._formats
            for kind in self._kinds
            if family_of(kind) == format.family
            and (
                found := [self._bad_values[key] for key in ((format, None), (format, kind)) if key in self._bad_values]
            )
        ]
        return max(ends)

    def note(self) -> str | None:
        """A note for the user: that a float column rounds a value, or why a new column is text."""
        for format in self._possible_formats():
            if rounded := self._bad_values.get((format, _UNROUNDED)):
                return (
                    f"{self.name!r} is {self._stored}, which rounds {quoted(rounded.value)} on line {rounded.line}. "
                    "A decimal or string column would keep every digit."
                )
        if self._stored is not None or not self._looks_typed or self._fitting_kinds():
            return None
        line, value, reason = self._last_bad_value()
        if "leading zero" in reason or (self._is_json and not self._has_bare_values):
            return None
        return _sentence(f"{self.name!r} is text, because line {line} has {quoted(value)}", reason)

    def convert(self, values: pa.Array, kind: pa.DataType) -> pa.Array:
        """A batch of text values as `kind`. Call `choose_formats` first."""
        if values.null_count == len(values):
            return pa.nulls(len(values), kind)
        if self._shape == _OBJECT:
            given = dict(zip((field.name for field in values.type), values.flatten(), strict=True))
            parts = [
                self.children[name].convert(given[name], part) if name in given else pa.nulls(len(values), part)
                for name, part in _parts(kind).items()
            ]
            return pa.StructArray.from_arrays(parts, fields=list(kind), mask=values.is_null())
        if self._shape == _LIST:
            items = self.children["item"].convert(values.values, kind.value_type)
            return pa.ListArray.from_arrays(values.offsets, items, mask=values.is_null()).cast(kind)
        values = values.cast(pa.string())
        if _is_text(kind):
            nulls = pa.array(self._options.nulls, pa.string())
            return (pc.if_else(pc.is_in(values, nulls), None, values) if len(nulls) else values).cast(kind)
        encoded = values.dictionary_encode()
        distinct = self._present(encoded.dictionary).dictionary_encode()
        if not len(distinct.dictionary):
            return pa.nulls(len(values), kind)
        format = next(each for each in self._possible_formats() if each.family == family_of(kind))
        return self._parse(kind, format.rewrite(distinct.dictionary)).take(distinct.indices).take(encoded.indices)

    @staticmethod
    def common_type(columns: Sequence[ColumnProfile]) -> pa.DataType:
        """The type that holds the values of one column in all of these files."""
        first = columns[0]
        shapes = {column._shape for column in columns} - {None}
        if len(shapes) > 1:
            raise FileError("the files do not agree on whether it is a list, an object or one value.", None, first.name)
        if first._stored is not None and _VALUE in shapes:
            return first._stored
        if shapes <= {_VALUE}:
            fitting = [column._fitting_kinds() for column in columns if column._has_values]
            return next((k for k in INFERRED if fitting and all(k in kinds for kinds in fitting)), pa.string())
        parts = {} if first._stored is None else _parts(first._stored)
        for name in dict.fromkeys(name for column in columns for name in column.children):
            parts[name] = ColumnProfile.common_type(
                [column.children[name] for column in columns if name in column.children]
            )
        return pa.list_(parts["item"]) if _LIST in shapes else pa.struct(parts)


def _first_bad_value(step: Callable[[pa.Array], pa.Array], values: pa.Array) -> tuple[int, str]:
    """The position of the first value on which `step` fails, and the reason if it gives one."""
    start, size = 0, 1
    while True:
        try:
            step(values.slice(start, size))
            start, size = start + size, size * 2
        except (ValueError, NotImplementedError) as error:
            if size == 1:
                return start, str(error) if isinstance(error, ConversionError) else ""
            size = 1


def _sentence(problem: str, reason: str) -> str:
    return f"{problem}: {reason}." if reason else f"{problem}."


def _shape_of(kind: pa.DataType) -> str:
    if pa.types.is_struct(kind):
        return _OBJECT
    return _LIST if pa.types.is_list(kind) or pa.types.is_large_list(kind) else _VALUE


def _parts(kind: pa.DataType) -> dict[str, pa.DataType]:
    return {"item": kind.value_type} if _shape_of(kind) == _LIST else {field.name: field.type for field in kind}


def _is_text(kind: pa.DataType) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()))
