"""Stored column types: those that every engine reads alike. Each engine maps its own types onto these."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from enum import Enum
from typing import Any, TypeAlias

from attrs import frozen

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.names import MAX_NAME_BYTES, check_text

MAX_COLUMNS = 10_000
MAX_NESTING = 24
MAX_DECIMAL_DIGITS = 38

_SPARK_ROW_NUMBER = "_tmp_metadata_row_index"


class Scalar(Enum):
    """The types that have no parameters. Each value is the type's name in the catalog."""

    NULL = "null"
    BOOL = "bool"
    INT8 = "int8"
    INT16 = "int16"
    INT32 = "int32"
    INT64 = "int64"
    FLOAT = "float"
    DOUBLE = "double"
    STRING = "string"
    BINARY = "binary"
    DATE = "date32"
    INSTANT = "timestamp[us, tz=UTC]"
    ZONELESS = "timestamp[us]"

    def __str__(self) -> str:
        return self.value


@frozen
class Decimal:
    """An exact number of `precision` digits, of which `scale` come after the point."""

    precision: int
    scale: int

    def __str__(self) -> str:
        return f"decimal({self.precision}, {self.scale})"


@frozen
class List:
    """Any number of nullable elements of one type."""

    element: DataType

    def __str__(self) -> str:
        return f"list<{self.element}>"


@frozen
class Map:
    """Entries whose keys are unique within each value."""

    key: DataType
    value: DataType

    def __str__(self) -> str:
        return f"map<{self.key}, {self.value}>"


@frozen(cache_hash=True)
class Struct:
    """Named, ordered and always nullable fields. A table's schema is one of these."""

    fields: tuple[tuple[str, DataType], ...]

    def __iter__(self) -> Iterator[tuple[str, DataType]]:
        return iter(self.fields)

    def __str__(self) -> str:
        return f"struct<{', '.join(f'{name}: {kind}' for name, kind in self)}>"

    @property
    def names(self) -> list[str]:
        """The fields' names, in order."""
        return [name for name, _ in self]

    def on_disk(self) -> Struct:
        """The columns that a file holds. One that has only ever been null has no type to store yet, and is left out.

        Such a part of a column is stored as booleans. Those widen to nothing else, so a reader knows them for nulls.
        """
        if all(isinstance(kind, Scalar) and kind is not Scalar.NULL for _, kind in self.fields):
            return self
        return Struct(tuple((name, _typed(kind)) for name, kind in self if kind is not Scalar.NULL))


DataType: TypeAlias = Scalar | Decimal | List | Map | Struct
Schema: TypeAlias = Struct

INTEGER_DIGITS = {Scalar.INT8: 3, Scalar.INT16: 5, Scalar.INT32: 10, Scalar.INT64: 19}


def _typed(kind: DataType) -> DataType:
    match kind:
        case List():
            return List(_typed(kind.element))
        case Map():
            return Map(kind.key, _typed(kind.value))
        case Struct():
            return Struct(tuple((name, _typed(field)) for name, field in kind))
    return Scalar.BOOL if kind is Scalar.NULL else kind


def same_columns(one: Schema | None, other: Schema | None) -> bool:
    """Equality that leaves column order out."""
    return dict(one or ()) == dict(other or ())


def check_nesting(column: str, depth: int) -> None:
    """Refuse a type that lies more than `MAX_NESTING` levels deep."""
    if depth > MAX_NESTING:
        raise SchemaMismatchError(f"Column {column!r} is nested deeper than the limit of {MAX_NESTING} levels.")


def unstorable(column: str, kind: object) -> SchemaMismatchError:
    """The error for a column whose type has no stored equivalent."""
    return SchemaMismatchError(
        f"Column {column!r} has the type {kind}, which not every engine can read. "
        "Cast it, for example to a string or to an integer."
    )


class BadValue(Enum):
    """What makes a value unreadable for some engine, although its type is a stored one."""

    NOT_UTF8 = "a string that is not valid UTF-8. Fix it, or store it as binary"
    REPEATED_KEY = "a map that has one key twice. Keep one entry for each key, or store a list of structs"
    TOO_MANY_DIGITS = "a decimal with more digits than its type allows. Cast it to a wider type, or to a string"

    def error(self, column: str) -> SchemaMismatchError:
        """The refusal of a column that holds such a value."""
        return SchemaMismatchError(f"Not every engine could read column {column!r}, as it holds {self.value}.")


def parts_of(kind: DataType) -> Iterator[DataType]:
    """A type, and every type inside it."""
    yield kind
    match kind:
        case List():
            yield from parts_of(kind.element)
        case Map():
            yield from parts_of(kind.key)
            yield from parts_of(kind.value)
        case Struct():
            for _, field in kind:
                yield from parts_of(field)


def check_names(names: list[str]) -> None:
    """Refuse too many columns, an invalid name, or two names that differ only in case."""
    if len(names) > MAX_COLUMNS:
        raise SchemaMismatchError(f"{len(names):,} columns are more than the limit of {MAX_COLUMNS:,}.")
    seen: dict[str, str] = {}
    for name in names:
        check_text(name, "column name", MAX_NAME_BYTES)
        if name.lower() in seen:
            raise SchemaMismatchError(
                f"The columns {seen[name.lower()]!r} and {name!r} have one name, letter case aside. Rename one."
            )
        seen[name.lower()] = name


def names_spark_misreads(schema: Schema) -> list[str]:
    """The names of columns and fields that Spark's Parquet code would not take as plain text.

    It passes a schema through Hadoop's settings, which replace `${env.X}` and the like with their values.
    """
    names = [name for part in parts_of(schema) if isinstance(part, Struct) for name in part.names]
    return [name for name in names if "${" in name or name.lower() == _SPARK_ROW_NUMBER]


def check_spark_can_read(schema: Schema, *, tolerated: Collection[str] = ()) -> Schema:
    """Refuse the names that Spark would misread, but for those that are `tolerated`."""
    for name in names_spark_misreads(schema):
        if name not in tolerated:
            reason = "would take its '${' for a variable" if "${" in name else "uses that name itself"
            raise SchemaMismatchError(
                f"Spark cannot read or write a column or field called {name!r}, as it {reason}. Rename it first. "
                "If it is already stored, the other engines can read it."
            )
    return schema


def check_storable(schema: Schema) -> Schema:
    """Return the schema, unless it has a name or a type that Parquet files could not hold."""
    check_names(schema.names)
    if not schema.on_disk().fields:
        raise SchemaMismatchError("A table needs at least one column with a type. Cast a column, or give a schema.")
    for column, kind in schema.on_disk():
        _check_type(column, kind)
    return schema


def _check_type(column: str, kind: DataType) -> None:
    match kind:
        case Scalar.NULL | Struct(()):
            raise SchemaMismatchError(f"A part of column {column!r} has no type, as it holds no value. Cast it.")
        case Decimal() if not 0 <= kind.scale <= kind.precision <= MAX_DECIMAL_DIGITS:
            raise unstorable(column, kind)
        case List():
            _check_type(column, kind.element)
        case Map():
            _check_type(column, kind.key)
            _check_type(column, kind.value)
        case Struct():
            check_names(kind.names)
            for _, field in kind:
                _check_type(column, field)


def to_json(kind: DataType) -> Any:
    """A type as the catalog stores it. This is part of the storage format."""
    match kind:
        case Scalar():
            return kind.value
        case Decimal():
            return {"decimal": [kind.precision, kind.scale]}
        case List():
            return {"list": to_json(kind.element)}
        case Map():
            return {"map": [to_json(kind.key), to_json(kind.value)]}
        case Struct():
            return {"struct": [[name, to_json(field)] for name, field in kind]}


def from_json(value: Any) -> DataType:
    """The inverse of `to_json`."""
    match value:
        case {"decimal": [precision, scale]}:
            return Decimal(precision, scale)
        case {"list": element}:
            return List(from_json(element))
        case {"map": [key, item]}:
            return Map(from_json(key), from_json(item))
        case {"struct": fields}:
            return Struct(tuple((name, from_json(field)) for name, field in fields))
    return Scalar(value)
