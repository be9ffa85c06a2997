"""How a table's rows are laid out in files."""

from __future__ import annotations

from attrs import evolve, frozen

from lowlevel.contract.errors import ContractError, InvalidValueError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import INTEGER_DIGITS, DataType, List, Map, Scalar, Schema, Struct

FORMATS = ("parquet", "csv", "json", "orc")
MAX_BUCKETS = 10_000
_PARTITION_TYPES = {Scalar.STRING, Scalar.BOOL, Scalar.DATE, *INTEGER_DIGITS}


@frozen
class DatasetFormatSettings:
    """The format of a table's files, and how its rows are spread over them and sorted in them."""

    format: str = "parquet"
    partition_columns: tuple[str, ...] = ()
    num_buckets: int = 0
    bucket_columns: tuple[str, ...] = ()
    sort_columns: tuple[str, ...] = ()

    @staticmethod
    def builder() -> FormatSettingsBuilder:
        return FormatSettingsBuilder()

    @property
    def arranges_rows(self) -> bool:
        return bool(self.partition_columns or self.bucket_columns or self.sort_columns)

    def check_against(self, schema: Schema) -> None:
        types = dict(schema)
        for column in (*self.partition_columns, *self.bucket_columns, *self.sort_columns):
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


class FormatSettingsBuilder:
    """Java's `DatasetFormatSettings.builder()`."""

    def __init__(self) -> None:
        self._settings = DatasetFormatSettings()

    def format(self, name: str) -> FormatSettingsBuilder:
        if str(name).lower() not in FORMATS:
            raise InvalidValueError(f"The format {name!r} is not one of {', '.join(FORMATS)}.")
        self._settings = evolve(self._settings, format=name.lower())
        return self

    def num_buckets(self, number: int) -> FormatSettingsBuilder:
        if not isinstance(number, int) or not 1 <= number <= MAX_BUCKETS:
            raise InvalidValueError(f"The number of buckets must be from 1 to {MAX_BUCKETS:,}, but is {number!r}.")
        self._settings = evolve(self._settings, num_buckets=number)
        return self

    def add_partition_columns(self, *columns: str) -> FormatSettingsBuilder:
        self._settings = evolve(self._settings, partition_columns=_join(self._settings.partition_columns, columns))
        return self

    def add_bucket_columns(self, *columns: str) -> FormatSettingsBuilder:
        self._settings = evolve(self._settings, bucket_columns=_join(self._settings.bucket_columns, columns))
        return self

    def add_sort_columns(self, *columns: str) -> FormatSettingsBuilder:
        self._settings = evolve(self._settings, sort_columns=_join(self._settings.sort_columns, columns))
        return self

    def build(self) -> DatasetFormatSettings:
        if bool(self._settings.num_buckets) != bool(self._settings.bucket_columns):
            raise InvalidValueError("Buckets need both num_buckets(...) and add_bucket_columns(...).")
        return self._settings


def _join(known: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    if not all(isinstance(column, str) for column in more):
        raise InvalidValueError(f"Give each column name as an argument of its own, not as {more!r}.")
    return tuple(dict.fromkeys(known + more))


def _is_nested(kind: DataType) -> bool:
    return isinstance(kind, List | Map | Struct)
