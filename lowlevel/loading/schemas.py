"""Changes a table's columns by name, and reads the names of types."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import InvalidValueError, SchemaMismatchError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.schema import MAX_DECIMAL_DIGITS, DataType, Decimal, List, Scalar, Schema, Struct
from lowlevel.loading.options import strings, text_pairs
from lowlevel.store.dataset import Dataset, check_is_dataset
from lowlevel.store.records import Transaction

_ALIASES = {
    "text": Scalar.STRING,
    "int": Scalar.INT32,
    "long": Scalar.INT64,
    "float": Scalar.DOUBLE,
    "date": Scalar.DATE,
    "timestamp": Scalar.ZONELESS,
    "timestamptz": Scalar.INSTANT,
    "timestamp[us,tz=utc]": Scalar.INSTANT,
}


def type_named(name: str) -> DataType:
    """The stored type for a name given to `--type`: one of ours, or of Arrow's."""
    name = name.lower().replace(" ", "")
    if name in _ALIASES:
        return _ALIASES[name]
    decimal = re.fullmatch(r"decimal\(([1-9]\d?),(\d\d?)\)", name)
    if decimal and int(decimal[2]) <= int(decimal[1]) <= MAX_DECIMAL_DIGITS:
        return Decimal(int(decimal[1]), int(decimal[2]))
    import pyarrow as pa

    from lowlevel.engines.arrow.types import stored_type

    try:
        return stored_type(name, pa.type_for_alias(name))
    except (ValueError, SchemaMismatchError) as error:
        raise InvalidValueError(
            f"{name!r} is not a type. Use string, bool, int64, double, date, timestamp, timestamptz, "
            "or a decimal of up to 38 digits such as decimal(10,2)."
        ) from error


def change_schema(
    dataset: Dataset,
    *,
    types: Mapping[str, str] | None = None,
    add: Mapping[str, str] | None = None,
    drop: Sequence[str] = (),
) -> Transaction | None:
    """Widen, add or drop columns in one transaction that changes no file, as `lowlevel schema` does.

    A name such as "device.cores" is a field of a struct column, or of a list of structs.

    Args:
        dataset: The table and branch to change. A branch that the dataset lacks starts from master.
        types: Wider types by column, such as `{"weight": "double"}`. An integer can become a wider one, a double, a
            decimal or a string, and a decimal can get more digits.
        add: The types of new columns or struct fields, which are null in the stored rows.
        drop: The columns to drop. Their names cannot be used again before the next snapshot.

    Returns:
        The committed transaction, or None if the table already has these columns.

    Raises:
        InvalidValueError: An argument is wrong, or names a column that is missing or already there.
        SchemaMismatchError: A stored value would change.
        ConflictError: Someone else committed first.
    """
    check_is_dataset(dataset)
    example = "from column names to type names, such as {'weight': 'double'}"
    changes = [(name, type_named(kind), False) for name, kind in text_pairs("--type", types, example).items()]
    changes += [(name, type_named(kind), True) for name, kind in text_pairs("--add", add, example).items()]
    dropped = strings("--drop", drop)

    def changed(schema: Schema | None) -> Schema:
        if schema is None:
            raise InvalidValueError(f"{dataset.path} is not a table, so it has no columns.")
        for name, kind, is_new in changes:
            schema = _with_field(schema, name, kind, is_new)
        for name in dropped:
            if name not in schema.names:
                raise _missing(name, schema)
        return Schema(tuple(field for field in schema if field[0] not in dropped))

    before = dataset.or_fallback().head().schema
    if changed(before) == before:
        return None
    with dataset.transaction(TransactionType.UPDATE) as txn:
        txn.stage.change_schema(changed, on_this_head=True)
    return txn.committed


def _with_field(struct: Struct, path: str, kind: DataType, is_new: bool) -> Struct:
    fields = dict(struct)
    outer = next((name for name in fields if path.startswith(f"{name}.") and _holds_struct(fields[name])), None)
    if path not in fields and outer:
        fields[outer] = _inside(fields[outer], path[len(outer) + 1 :], kind, is_new)
    elif is_new and fields.get(path, kind) != kind:
        raise InvalidValueError(f"{path!r} is already there, as {fields[path]}. Change its type with --type.")
    elif is_new or path in fields:
        fields[path] = kind
    else:
        raise _missing(path, struct)
    return Struct(tuple(fields.items()))


def _holds_struct(kind: DataType) -> bool:
    return _holds_struct(kind.element) if isinstance(kind, List) else isinstance(kind, Struct)


def _inside(outer: DataType, path: str, kind: DataType, is_new: bool) -> DataType:
    if isinstance(outer, List):
        return List(_inside(outer.element, path, kind, is_new))
    return _with_field(outer, path, kind, is_new) if isinstance(outer, Struct) else outer


def _missing(name: str, struct: Struct) -> InvalidValueError:
    return InvalidValueError(f"There is no column {name!r}.{did_you_mean(name, struct.names)}")
