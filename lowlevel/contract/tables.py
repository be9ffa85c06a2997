"""How a table's schema may change: by the rows that are added to it, or by `set_schema`."""

from __future__ import annotations

from attrs import evolve, field, frozen

from lowlevel.contract.errors import ContractError, SchemaMismatchError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.contract.schema import (
    DataType,
    Schema,
    check_names,
    check_spark_can_read,
    check_storable,
    names_spark_misreads,
)
from lowlevel.contract.widening import accepts, can_become, depends_on_values, merged, widens


@frozen(cache_hash=True)
class TableSpec:
    """All that makes a view a table."""

    schema: Schema
    settings: DatasetFormatSettings = field(factory=DatasetFormatSettings)
    dropped: tuple[str, ...] = ()
    """Columns that files in the view may still hold. Taking such a name again would bring old values back."""


def new_table(
    schema: Schema, settings: DatasetFormatSettings | None = None, replacing: TableSpec | None = None
) -> TableSpec:
    """The table of a new view. `replacing` is the dataset's table until now, if it has one."""
    return check_table(TableSpec(_check_new_names(schema, replacing), settings or DatasetFormatSettings()))


def extend(table: TableSpec, offered: Schema) -> TableSpec:
    """The table once it has taken rows of the `offered` schema. See `type_mismatches` for the columns' types."""
    if offered == table.schema:
        return table
    check_names(offered.names)
    stored, arriving = dict(table.schema), dict(offered)
    added = [(name, kind) for name, kind in offered if name not in stored]
    check_names([*stored, *(name for name, _ in added)])
    for name, kind in table.schema:
        if name not in arriving:
            raise SchemaMismatchError(
                f"The new rows lack the column {name!r} ({kind}). Add it, with nulls if need be, or write a SNAPSHOT."
            )
    kept = [(name, merged(kind, arriving[name])) for name, kind in table.schema]
    return check_table(evolve(table, schema=_check_new_names(Schema((*kept, *added)), table)))


def check_settings_kept(dataset: str, table: TableSpec, settings: DatasetFormatSettings | None) -> None:
    """Refuse rows that are added to a table with other format settings than its own."""
    if settings not in (None, table.settings):
        raise ContractError(
            f"Only a SNAPSHOT can change the format settings of {dataset}, "
            f"which are {table.settings}. To write one, raise semantic_version or build with --snapshot."
        )


def check_types_fit(offered: Schema, target: Schema) -> None:
    """Refuse written files that have a column of a type that the table cannot hold."""
    types = dict(target)
    for name, kind in offered:
        if not widens(kind, types[name]):
            raise type_mismatch(name, types[name], kind)


def type_mismatches(offered: Schema, target: Schema) -> dict[str, SchemaMismatchError]:
    """The offered columns that fit only if they hold nothing but nulls, each with the error for when they hold more."""
    types = dict(target)
    return {name: type_mismatch(name, types[name], kind) for name, kind in offered if not accepts(types[name], kind)}


def schema_to_read(dataset: str, table: TableSpec | None, wanted: Schema | None, *, is_plain: bool) -> Schema:
    """The columns that a table handle gives: the table's, together with those that `read(schema)` asks for."""
    if is_plain:
        raise ContractError(f"{dataset} holds plain files, so it cannot be read as a table. Read it as files.")
    if table is None:
        if wanted is None:
            raise ContractError(f"{dataset} has never had rows. To read it as an empty table, use read(schema=...).")
        return wanted
    if wanted is None:
        return table.schema
    types = dict(wanted)
    for name, kind in table.schema:
        if not widens(kind, types.setdefault(name, kind)):
            raise SchemaMismatchError(f"Column {name!r} of {dataset} is {kind}, but `schema` says {types[name]}.")
    return check_table(evolve(table, schema=Schema(tuple(types.items())))).schema


def columns_to_check(table: TableSpec, schema: Schema) -> dict[str, DataType]:
    """The columns that can get their type in `schema` only if each stored value fits it."""
    stored = dict(table.schema)
    return {name: kind for name, kind in schema if name in stored and depends_on_values(stored[name], kind)}


def reshape(table: TableSpec, schema: Schema, *, has_files: bool, values_fit: bool = False) -> TableSpec:
    """The table after `set_schema`: columns may come, go and widen, since files stay as they were written.

    `values_fit` says that the `columns_to_check` have been checked.
    """
    if not has_files:
        return new_table(schema, table.settings, table)
    wanted, unchecked = dict(schema), {} if values_fit else columns_to_check(table, schema)
    for name, kind in table.schema:
        if name in unchecked or not can_become(kind, wanted.get(name, kind)):
            raise SchemaMismatchError(
                f"Column {name!r} is {kind} and cannot become {wanted[name]} without loss. Write a SNAPSHOT."
            )
    dropped = (*table.dropped, *(name for name in table.schema.names if name not in wanted))
    return check_table(TableSpec(_check_new_names(schema, table), table.settings, dropped))


def _check_new_names(schema: Schema, before: TableSpec | None) -> Schema:
    """A name that not every engine can read is refused, unless an earlier release stored it in this dataset."""
    check_names(schema.names)
    return check_spark_can_read(schema, tolerated=names_spark_misreads(before.schema) if before else ())


def type_mismatch(name: str, stored: object, offered: object) -> SchemaMismatchError:
    """The refusal of new rows with values that their column cannot hold."""
    return SchemaMismatchError(
        f"Column {name!r} is {stored}, but the new rows have {offered}. Cast it, or write a SNAPSHOT."
    )


def check_table(table: TableSpec) -> TableSpec:
    """Refuse a table whose types, settings or names cannot be stored."""
    check_storable(table.schema)
    table.settings.check_against(table.schema)
    dropped = {name.lower() for name in table.dropped}
    for name in table.schema.names:
        if name.lower() in dropped:
            raise SchemaMismatchError(
                f"Column {name!r} was dropped, and older files still hold its values. "
                "Use another name, or write a SNAPSHOT."
            )
    return table
