"""How a table's rows are laid out in files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import field, fields, frozen

from lowlevel.contract.errors import ContractError, InvalidValueError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import INTEGER_DIGITS, DataType, List, Map, Scalar, Schema, Struct

FORMATS = ("parquet", "csv", "json", "orc")
MAX_BUCKETS = 10_000
_PARTITION_TYPES = {Scalar.STRING, Scalar.BOOL, Scalar.DATE, *INTEGER_DIGITS}


def _format(name: str) -> str:
    if not isinstance(name, str) or name.lower() not in FORMATS:
        raise InvalidValueError(f"The format {name!r} is not one of {', '.join(FORMATS)}.")
    return name.lower()


def _bucket_count(number: int, least: int = 0) -> int:
    if not isinstance(number, int) or isinstance(number, bool) or not least <= number <= MAX_BUCKETS:
        raise InvalidValueError(f"The number of buckets must be from 1 to {MAX_BUCKETS:,}, but is {number!r}.")
    return number


def _columns(names: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(names, tuple | list):
        raise InvalidValueError(f"Give column names as a tuple or a list, not as {names!r}.")
    for name in names:
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"Give each column name as a string or an argument of its own, not as {name!r}.")
    return tuple(dict.fromkeys(names))


@frozen
class DatasetFormatSettings:
    """The format of a table's files, and how its rows are spread over them and sorted in them."""

    format: str = field(default="parquet", converter=_format)
    """One of parquet, csv, json and orc."""
    partition_columns: tuple[str, ...] = field(default=(), converter=_columns)
    """Rows that differ in these columns go to different files."""
    num_buckets: int = field(default=0, converter=_bucket_count)
    """How many buckets to spread the rows over; 0 for none."""
    bucket_columns: tuple[str, ...] = field(default=(), converter=_columns)
    """The columns whose hash picks a row's bucket."""
    sort_columns: tuple[str, ...] = field(default=(), converter=_columns)
    """The columns that the rows of each file are sorted by."""

    def __attrs_post_init__(self) -> None:
        if bool(self.num_buckets) != bool(self.bucket_columns):
            raise InvalidValueError("Buckets need both their number and their columns.")

    @staticmethod
    def builder() -> FormatSettingsBuilder:
        """Start to build settings, as in Java."""
        return FormatSettingsBuilder()

    @property
    def arranging_columns(self) -> tuple[str, ...]:
        """Internal: the columns that rows are partitioned, sorted or bucketed by."""
        return (*self.partition_columns, *self.sort_columns, *self.bucket_columns)

    def check_against(self, schema: Schema) -> None:
        """Internal: refuse settings that do not fit a table's columns."""
        types = dict(schema)
        for column in self.arranging_columns:
            if column not in types:
                raise ContractError(
                    f"The format settings name the column {column!r}, which the table would not have."
                    + did_you_mean(column, types)
                )
            if _is_nested(types[column]) or types[column] is Scalar.NULL:
                raise ContractError(f"Rows cannot be arranged by {column!r}, a column of type {types[column]}.")
        for column in self.partition_columns:
            if types[column] not in _PARTITION_TYPES:
                raise ContractError(
                    f"The partition column {column!r} is {types[column]}. Use a string, integer, date or boolean."
                )
        for column, kind in schema if self.format == "csv" else ():
            if _is_nested(kind) or kind is Scalar.BINARY:
                raise ContractError(f"CSV cannot hold {column!r}, a column of type {kind}. Use another format.")


def stored_settings(values: Mapping[str, Any]) -> DatasetFormatSettings:
    """Settings as a catalog has them, unchecked: an earlier release stored some that are now refused."""
    settings = DatasetFormatSettings()
    for attribute in fields(DatasetFormatSettings):
        object.__setattr__(settings, attribute.name, values.get(attribute.name, attribute.default))
    return settings


class FormatSettingsBuilder:
    """Get one from `DatasetFormatSettings.builder()`. Each method but `build` returns the builder."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def format(self, name: str) -> FormatSettingsBuilder:
        """Set the format in which the files open.

        Args:
            name: One of parquet, csv, json and orc.
        """
        self._values["format"] = _format(name)
        return self

    def num_buckets(self, number: int) -> FormatSettingsBuilder:
        """Set the number of buckets.

        Args:
            number: From 1 to 10,000.
        """
        self._values["num_buckets"] = _bucket_count(number, least=1)
        return self

    def add_partition_columns(self, *columns: str) -> FormatSettingsBuilder:
        """Partition the rows.

        Args:
            *columns: String, integer, date or boolean columns.
        """
        return self._add("partition_columns", columns)

    def add_bucket_columns(self, *columns: str) -> FormatSettingsBuilder:
        """Spread the rows over buckets.

        Args:
            *columns: The columns to hash.
        """
        return self._add("bucket_columns", columns)

    def add_sort_columns(self, *columns: str) -> FormatSettingsBuilder:
        """Sort the rows of each file, ascending.

        Args:
            *columns: The columns to sort by.
        """
        return self._add("sort_columns", columns)

    def build(self) -> DatasetFormatSettings:
        """Check the choices, and make the settings."""
        return DatasetFormatSettings(**self._values)

    def _add(self, setting: str, columns: tuple[str, ...]) -> FormatSettingsBuilder:
        self._values[setting] = self._values.get(setting, ()) + _columns(columns)
        return self


def _is_nested(kind: DataType) -> bool:
    return isinstance(kind, List | Map | Struct)
