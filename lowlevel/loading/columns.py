"""Infers a column's format and type from its values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading.options import ReadOptions
from lowlevel.loading.plain import LIST, OBJECT, VALUE, cast_plain, is_text, parts_of, shape_of
from lowlevel.loading.text import FileError, quoted
from lowlevel.loading.values import (
    BASE64,
    DATETIME,
    INFERRED,
    NULL_WORDS,
    NUMBER,
    SURE_DIGITS,
    ConversionError,
    ValueFormat,
    family_of,
    parse,
    refuse_codes,
    refuse_cut_integers,
    refuse_versions,
    value_formats,
)

_UNROUNDED = "unrounded"
"""Stands for the type of a stored float column, where no digit may be lost."""


class _BadValue(NamedTuple):
    line: int
    value: str
    reason: str


class ColumnProfile:
    """What is known about one column of one file, or one nested field. A file's rows are a column of objects."""

    def __init__(self, name: str, stored: pa.DataType | None, options: ReadOptions, source: str) -> None:
        self.name = name
        self.stored = stored = None if stored is None or pa.types.is_null(stored) else stored
        self.options = options
        self.children: dict[str, ColumnProfile] = {}
        self.shape = None if stored is None else shape_of(stored)
        self.has_values = self.has_bare_values = False
        self._source = source
        """The format of the file, "export" for our own CSV, or "folder" for the values in its folders' names."""
        self._is_blank, self._looks_typed = True, False
        self._holds_floats = stored is not None and pa.types.is_floating(stored) and name not in options.types
        self._kinds = INFERRED if stored is None else () if is_text(stored) else (stored,)
        if stored is not None and pa.types.is_integer(stored) and name not in options.types:
            self._kinds = tuple(dict.fromkeys([stored, pa.int64(), pa.float64()]))
        self._formats = [each for each in value_formats(options) if each.family in map(family_of, self._kinds)]
        # The first value that rules out a format (with no type), or one type in that format.
        self._bad_values: dict[tuple[ValueFormat, pa.DataType | str | None], _BadValue] = {}
        self._ambiguous: dict[str, _BadValue] = {}
        self._settled: tuple[_BadValue, ValueFormat] | None = None

    def scan(self, values: pa.Array, lines: pa.Array) -> None:
        """Rule out the formats and types that this batch does not fit."""
        if pa.types.is_null(values.type):
            return
        self._is_blank &= values.null_count == len(values)
        shape = shape_of(values.type)
        if self.shape not in (None, shape):
            if values.null_count == len(values):
                return
            line = lines.filter(values.is_valid())[0].as_py()
            raise FileError(f"{shape}, where the column holds {self.stored or self.shape}.", line, self.name)
        self.shape = shape
        if shape == OBJECT:
            for field, child in zip(values.type, values.flatten(), strict=True):
                self.children.setdefault(field.name, self.child(field.name)).scan(child, lines)
        elif shape == LIST:
            items = self.children.setdefault("item", self.child("item"))
            items.scan(values.flatten(), lines.take(pc.list_parent_indices(values)))
        elif pa.types.is_integer(values.type):  # Arrow has read them from JSON. A double may not hold the long ones.
            self._scan_text(values.cast(pa.string()), lines)
        elif is_text(values.type):
            self.has_bare_values |= pa.types.is_binary(values.type)
            is_quoted = self._source == "export" and values.type == pa.string() and values.null_count < len(values)
            if is_quoted and self.stored is None:
                self.has_values, self._formats = True, []
            if self.stored == pa.binary():
                is_bad = pc.invert(pc.match_substring_regex(values, BASE64))
                if is_bad.true_count:
                    raise FileError("a binary column takes base64.", lines.filter(is_bad)[0].as_py(), self.name)
            self._scan_text(values.cast(pa.string()), lines)

    def child(self, name: str) -> ColumnProfile:
        """The profile of a field, or of a list's "item". It is a blank one if none was scanned."""
        if name in self.children:
            return self.children[name]
        stored = self._stored_parts.get(name)
        return ColumnProfile(f"{self.name}.{name}" if self.name else name, stored, self.options, self._source)

    @cached_property
    def _stored_parts(self) -> dict[str, pa.DataType]:
        return {} if self.stored is None else parts_of(self.stored)

    def _scan_text(self, values: pa.Array, lines: pa.Array) -> None:
        telling, kinds = values, self._fitting_kinds()
        if not kinds:
            return
        # Short values in Arrow's own spelling that fit the likeliest type fit the later ones too, in every format.
        may_skip = self.has_values and kinds[0] != pa.float32() and not self.options.timezone
        if may_skip and (plain := cast_plain(values, kinds[0], self.formats(kinds[0]), self.options)):
            is_long = pc.greater(pc.binary_length(values), SURE_DIGITS)
            telling = values.filter(pc.or_(plain[1], is_long) if family_of(kinds[0]) == NUMBER else plain[1])
        distinct = self.present(telling.unique()).drop_null()
        if not len(distinct):
            return
        had_values, self.has_values = self.has_values, True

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
        for format in self.formats():
            plain = attempt(functools.partial(self.rewrite, format), distinct, format, None)
            if plain is None:
                continue
            for kind in self._kinds_for(format):
                attempt(functools.partial(self.parse, kind), plain, format, kind)
            if self._holds_floats and (format, _UNROUNDED) not in self._bad_values:
                attempt(functools.partial(self.parse, self.stored, exactly=True), plain, format, _UNROUNDED)
            other = rewritten.setdefault(format.family, plain)
            if format.family not in self._ambiguous and not other.equals(plain):
                index = pc.index(pc.equal(other, plain), False).as_py()
                self._ambiguous[format.family] = bad_value(index, "")
        if not self._fitting_kinds():
            self._looks_typed = had_values or pc.match_substring_regex(distinct, r"^\W?\d").true_count * 2 > len(
                distinct
            )

    def present(self, values: pa.Array) -> pa.Array:
        """The values without spaces around them, and null for the words that mean it."""
        values = pc.utf8_trim_whitespace(values)
        return pc.if_else(pc.is_in(values, pa.array(NULL_WORDS + self.options.nulls)), None, values)

    def rewrite(self, format: ValueFormat, values: pa.Array) -> pa.Array:
        """Present values in the form that Arrow parses. Raises `ValueError` unless all have this format."""
        plain, is_json = format.rewrite(values), self._source == "jsonl"
        if format.family == DATETIME and is_json and self.stored is None:
            refuse_versions(values)
        if format.family == NUMBER and is_json and pc.match_substring(values, ",").true_count:
            raise ConversionError("a number in JSON has no comma")
        # Folders are padded so that they sort: month=01.
        is_padding = self._source == "folder" and self.stored is not None
        if format.family == NUMBER and self.name not in self.options.types and not is_padding:
            refuse_codes(values, inferring=self.stored is None and not is_json)
        return plain

    def parse(self, kind: pa.DataType, values: pa.Array, *, exactly: bool = False) -> pa.Array:
        """Rewritten values as `kind`. Raises `ValueError` unless all fit. If `exactly`, no float may be rounded."""
        is_widened = pa.types.is_floating(kind) and self.stored not in (None, kind)
        if is_widened:
            refuse_cut_integers(values)
        return parse(values, kind, self.options, inferring=exactly or is_widened or self.stored is None)

    def may_round(self, kind: pa.DataType) -> bool:
        """Whether the user has asked for this float type, or is told that it rounds."""
        return self.stored == kind and (not self._holds_floats or self._rounded() is not None)

    def _rounded(self) -> _BadValue | None:
        return next(filter(None, (self._bad_values.get((format, _UNROUNDED)) for format in self.formats())), None)

    def formats(self, kind: pa.DataType | None = None) -> list[ValueFormat]:
        """The formats that are still possible, or those of them that are for this type."""
        possible = [format for format in self._formats if (format, None) not in self._bad_values]
        return possible if kind is None else [format for format in possible if format.family == family_of(kind)]

    def _kinds_for(self, format: ValueFormat) -> list[pa.DataType]:
        return [k for k in self._kinds if family_of(k) == format.family and (format, k) not in self._bad_values]

    def leaves(self) -> Iterator[ColumnProfile]:
        """This column or its nested fields, as far as they hold single values."""
        if self.shape == VALUE:
            yield self
        for child in self.children.values():
            yield from child.leaves()

    def evidence(self) -> set[str]:
        """The options for the formats that this column proves the file to use."""
        families = [format.family for format in self.formats()]
        return {s.option for s in self.formats() if families.count(s.family) == 1 and self._kinds_for(s)}

    def choose_formats(self, evidence: set[str], earlier: Callable[[], set[str]], *, point_is_usual: bool) -> None:
        """Settle what is ambiguous by the file's `evidence`, or else by that of `earlier` files.

        Raises if that cannot be done, or if the values do not fit the stored type.
        """
        for family in {format.family for format in self.formats()}:
            candidates = [format for format in self.formats() if format.family == family]
            ambiguous = self._ambiguous.get(family)
            if self.stored is None and self._has_only_json_strings() and family != DATETIME:
                candidates = []
            elif ambiguous and len(candidates) > 1 and any(map(self._kinds_for, candidates)):
                proven = [format for format in candidates if format.option in evidence]
                proven = proven or [format for format in candidates if format.option in earlier()]
                usual = family == NUMBER and point_is_usual and "," not in ambiguous.value
                if len(proven) != 1 and not usual:
                    first, second = (f"{s.rewrite(pa.array([ambiguous.value]))[0]} ({s.option})" for s in candidates)
                    problem = f"{quoted(ambiguous.value)} could be {first} or {second}. Pass one of these options."
                    raise FileError(problem, ambiguous.line, self.name)
                candidates = proven if len(proven) == 1 else candidates[:1]
                self._settled = (ambiguous, candidates[0]) if family == NUMBER else self._settled
            self._formats = [s for s in self._formats if s.family != family or s in candidates]
        if self.stored is not None and self._kinds and not self._fitting_kinds():
            line, value, reason = self._last_bad_value()
            problem = _sentence(f"{quoted(value)} does not fit the column's type, {self.stored}", reason)
            if len(self._kinds) > 1 and "." not in self.name:
                problem += f" To make the column text, pass --type {self.name}=string."
            raise FileError(problem, line, self.name)

    def _has_only_json_strings(self) -> bool:
        return self._source == "jsonl" and not self.has_bare_values

    def _fitting_kinds(self) -> list[pa.DataType]:
        return [kind for format in self.formats() for kind in self._kinds_for(format)]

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
        """A note for the user: that a value is rounded or was in doubt, or why a new column is text."""
        if rounded := self._rounded():
            return (
                f"{self.name!r} is {self.stored}, which rounds {quoted(rounded.value)} on line {rounded.line}. "
                "A decimal or string column would keep every digit."
            )
        if self._settled and self._fitting_kinds() and not (self.stored and pa.types.is_integer(self.stored)):
            doubtful, format = self._settled
            if "." not in (read := str(format.rewrite(pa.array([doubtful.value]))[0])):
                return (
                    f"{self.name!r} has {quoted(doubtful.value)} on line {doubtful.line}, which was read as {read}, "
                    f"since other values need {format.option}. To keep it as text, pass --type {self.name}=string."
                )
        if self.stored is not None or not self._looks_typed or self._fitting_kinds():
            return None
        line, value, reason = self._last_bad_value()
        if "leading zero" in reason or self._has_only_json_strings():
            return None
        return _sentence(f"{self.name!r} is text, because line {line} has {quoted(value)}", reason)

    @staticmethod
    def common_type(columns: Sequence[ColumnProfile]) -> pa.DataType:
        """The type that holds the values of one column in all of these files. Without a value, it has none yet."""
        first = columns[0]
        shapes = {column.shape for column in columns} - {None}
        if len(shapes) > 1:
            raise FileError("the files do not agree on whether it is a list, an object or one value.", None, first.name)
        if shapes <= {VALUE}:
            fitting = [column._fitting_kinds() for column in columns if column.has_values]
            kind = next((k for k in first._kinds if fitting and all(k in kinds for kinds in fitting)), None)
            if first.stored is None:
                return kind or (pa.null() if all(column._is_blank for column in columns) else pa.string())
            if kind is None and fitting and all(fitting):
                problem = f"no number type holds the values of all the files. Pass --type {first.name}=string."
                raise FileError(problem, None, first.name)
            return kind or first.stored
        parts = {} if first.stored is None else parts_of(first.stored)
        for name in dict.fromkeys(name for column in columns for name in column.children):
            parts[name] = ColumnProfile.common_type([each.children[name] for each in columns if name in each.children])
        if LIST in shapes:
            is_map = first.stored is not None and pa.types.is_map(first.stored)
            return pa.map_(parts["item"][0].type, parts["item"][1].type) if is_map else pa.list_(parts["item"])
        return pa.struct(parts) if parts or not first.name else pa.null()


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
