"""Learns from all of a column's values how they are spelt and which types hold them, and then converts them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.loading import spellings
from lowlevel.loading.options import Options
from lowlevel.loading.spellings import INFERRED, MOMENT, NUMBER, Spelling, UnfitError, family_of
from lowlevel.loading.text import FileError, quoted

_VALUE, _LIST, _OBJECT = "a single value", "a list", "an object"
_UNROUNDED = "unrounded"
"""Stands for the type of a stored float column, where no digit may be lost."""


class _Misfit(NamedTuple):
    line: int
    value: str
    reason: str


class Column:
    """One column of one file, or one part of a nested column. A file's rows are a column of objects."""

    def __init__(self, name: str, stored: pa.DataType | None, options: Options, *, is_json: bool) -> None:
        self.name = name
        self.children: dict[str, Column] = {}
        self.is_blank = True
        self._stored = stored
        self._options = options
        self._is_json = is_json
        self._shape = None if stored is None else _shape_of(stored)
        self._missing = pa.array(spellings.MISSING + options.nulls)
        self._holds_floats = stored is not None and pa.types.is_floating(stored) and name not in options.types
        self._kinds = INFERRED if stored is None else () if _is_text(stored) else (stored,)
        self._spellings = [each for each in spellings.spellings(options) if each.family in map(family_of, self._kinds)]
        # The first value that rules out a spelling (with no type), or one type under that spelling.
        self._misfits: dict[tuple[Spelling, pa.DataType | str | None], _Misfit] = {}
        self._doubts: dict[str, _Misfit] = {}
        self._has_values = self._has_bare_values = self._looks_typed = False

    def survey(self, values: pa.Array, lines: pa.Array) -> None:
        """Take in the next batch."""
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
                self._child(field.name).survey(child, lines)
        elif shape == _LIST:
            self._child("item").survey(values.flatten(), lines.take(pc.list_parent_indices(values)))
        elif self._open_spellings():
            self._has_bare_values |= pa.types.is_binary(values.type)
            self._survey_text(values.cast(pa.string()), lines)

    def _child(self, name: str) -> Column:
        if name not in self.children:
            stored = None if self._stored is None else _parts(self._stored).get(name)
            path = f"{self.name}.{name}" if self.name else name
            self.children[name] = Column(path, stored, self._options, is_json=self._is_json)
        return self.children[name]

    def _survey_text(self, values: pa.Array, lines: pa.Array) -> None:
        distinct = self._present(values.unique()).drop_null()
        if not len(distinct):
            return
        self._has_values = True

        def misfit(index: int, reason: str) -> _Misfit:
            row = pc.index(pc.utf8_trim_whitespace(values), distinct[index]).as_py()
            return _Misfit(lines[row].as_py(), distinct[index].as_py(), reason)

        def attempt(step: Callable[[pa.Array], pa.Array], given: pa.Array, *key: Spelling | pa.DataType) -> pa.Array:
            try:
                # Arrow is slow to fail on many values, and most guesses fail at once.
                if len(given) > 1000:
                    step(given.slice(0, 4))
                return step(given)
            except (ValueError, NotImplementedError):
                self._misfits[key[0], key[1]] = misfit(*_first_misfit(step, given))
                return None

        rewritten: dict[str, pa.Array] = {}
        for spelling in self._open_spellings():
            plain = attempt(functools.partial(self._rewrite, spelling), distinct, spelling, None)
            if plain is None:
                continue
            for kind in self._kinds_under(spelling):
                attempt(functools.partial(self._parse, kind), plain, spelling, kind)
            if self._holds_floats and (spelling, _UNROUNDED) not in self._misfits:
                attempt(self._parse_unrounded, plain, spelling, _UNROUNDED)
            other = rewritten.setdefault(spelling.family, plain)
            if spelling.family not in self._doubts and not other.equals(plain):
                index = pc.index(pc.equal(other, plain), False).as_py()
                self._doubts[spelling.family] = misfit(index, "")
        if not any(map(self._kinds_under, self._open_spellings())):
            self._looks_typed |= pc.match_substring_regex(distinct, r"^\W?\d").true_count * 2 > len(distinct)

    def _present(self, values: pa.Array) -> pa.Array:
        values = pc.utf8_trim_whitespace(values)
        return pc.if_else(pc.is_in(values, self._missing), None, values)

    def _rewrite(self, spelling: Spelling, values: pa.Array) -> pa.Array:
        plain = spelling.rewrite(values)
        if spelling.family == NUMBER and self._is_json and pc.match_substring(values, ",").true_count:
            raise UnfitError("a number in JSON has no comma")
        if spelling.family == NUMBER and self.name not in self._options.types:
            spellings.refuse_codes(values, inferring=self._stored is None and not self._is_json)
        return plain

    def _parse(self, kind: pa.DataType, values: pa.Array) -> pa.Array:
        return spellings.parse(values, kind, self._options, inferring=self._stored is None)

    def _parse_unrounded(self, values: pa.Array) -> pa.Array:
        return spellings.parse(values, self._stored, self._options, inferring=True)

    def _open_spellings(self) -> list[Spelling]:
        return [spelling for spelling in self._spellings if (spelling, None) not in self._misfits]

    def _kinds_under(self, spelling: Spelling) -> list[pa.DataType]:
        return [k for k in self._kinds if family_of(k) == spelling.family and (spelling, k) not in self._misfits]

    def leaves(self) -> Iterator[Column]:
        yield from [self] if self._shape == _VALUE else ()
        for child in self.children.values():
            yield from child.leaves()

    def evidence(self) -> set[str]:
        """The spellings that this column proves the file to use."""
        families = [spelling.family for spelling in self._open_spellings()]
        return {s.option for s in self._open_spellings() if families.count(s.family) == 1 and self._kinds_under(s)}

    def settle(self, evidence: set[str], *, point_is_usual: bool) -> None:
        """Keep one spelling of each family. Raises if the values could be read in two ways, or fit no stored type."""
        for family in {spelling.family for spelling in self._open_spellings()}:
            rivals = [spelling for spelling in self._open_spellings() if spelling.family == family]
            doubt = self._doubts.get(family)
            if self._stored is None and self._is_json and not self._has_bare_values and family != MOMENT:
                rivals = []
            elif doubt and len(rivals) > 1 and any(map(self._kinds_under, rivals)):
                proven = [spelling for spelling in rivals if spelling.option in evidence]
                usual = family == NUMBER and point_is_usual and "," not in doubt.value
                if len(proven) != 1 and not usual:
                    first, second = (f"{s.rewrite(pa.array([doubt.value]))[0]} ({s.option})" for s in rivals)
                    problem = f"{quoted(doubt.value)} could be {first} or {second}. Pass one of these options."
                    raise FileError(problem, doubt.line, self.name)
                rivals = proven if len(proven) == 1 else rivals
            self._spellings = [s for s in self._spellings if s.family != family or s in rivals[:1]]
        if self._stored is not None and self._kinds and not self._fitting_kinds():
            line, value, reason = self._last_misfit()
            problem = f"{quoted(value)} does not fit the column's type, {self._stored}{reason and ': ' + reason}."
            raise FileError(problem, line, self.name)

    def _fitting_kinds(self) -> list[pa.DataType]:
        return [kind for spelling in self._open_spellings() for kind in self._kinds_under(spelling)]

    def _last_misfit(self) -> _Misfit:
        """The value that ended the reading which had lasted longest."""
        ends = [
            min(found)
            for spelling in self._spellings
            for kind in self._kinds
            if family_of(kind) == spelling.family
            and (found := [self._misfits[key] for key in ((spelling, None), (spelling, kind)) if key in self._misfits])
        ]
        return max(ends)

    def remark(self) -> str | None:
        """What may come as a surprise: that a float column rounds a value, or why a new column is text."""
        for spelling in self._open_spellings():
            if rounded := self._misfits.get((spelling, _UNROUNDED)):
                return (
                    f"{self.name!r} is {self._stored}, which rounds {quoted(rounded.value)} on line {rounded.line}. "
                    "A decimal or string column would keep every digit."
                )
        if self._stored is not None or not self._looks_typed or self._fitting_kinds():
            return None
        line, value, reason = self._last_misfit()
        if "leading zero" in reason or (self._is_json and not self._has_bare_values):
            return None
        return f"{self.name!r} is text, because line {line} has {quoted(value)}{reason and ': ' + reason}."

    def convert(self, values: pa.Array, kind: pa.DataType) -> pa.Array:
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
        spelling = next(each for each in self._open_spellings() if each.family == family_of(kind))
        return self._parse(kind, spelling.rewrite(distinct.dictionary)).take(distinct.indices).take(encoded.indices)

    @staticmethod
    def common_type(columns: Sequence[Column]) -> pa.DataType:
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
            parts[name] = Column.common_type([column.children[name] for column in columns if name in column.children])
        return pa.list_(parts["item"]) if _LIST in shapes else pa.struct(parts)


def _first_misfit(step: Callable[[pa.Array], pa.Array], values: pa.Array) -> tuple[int, str]:
    """The position of the first value on which `step` fails, and the reason if it gives one."""
    start, size = 0, 1
    while True:
        try:
            step(values.slice(start, size))
            start, size = start + size, size * 2
        except (ValueError, NotImplementedError) as error:
            if size == 1:
                return start, str(error) if isinstance(error, UnfitError) else ""
            size = 1


def _shape_of(kind: pa.DataType) -> str:
    if pa.types.is_struct(kind):
        return _OBJECT
    return _LIST if pa.types.is_list(kind) or pa.types.is_large_list(kind) else _VALUE


def _parts(kind: pa.DataType) -> dict[str, pa.DataType]:
    return {"item": kind.value_type} if _shape_of(kind) == _LIST else {field.name: field.type for field in kind}


def _is_text(kind: pa.DataType) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()))
