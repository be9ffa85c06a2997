"""The type that a Parquet column is stored as, and the cast to it."""

from __future__ import annotations

import binascii
import contextlib
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.schema import MAX_DECIMAL_DIGITS, DataType, Decimal, Scalar, Schema, check_storable
from lowlevel.contract.tables import type_mismatch
from lowlevel.contract.widening import accepts, can_become, merged, widens
from lowlevel.engines.arrow.types import arrow_type, convert, stored_type
from lowlevel.loading.options import ReadOptions
from lowlevel.loading.values import NUMBER, family_of


def column_type(name: str, offered: pa.DataType, stored: pa.DataType | None, values: Iterable[pa.Array]) -> pa.DataType:
    """The `stored` type, widened if it is an integer and the values need that; or a new column's type."""
    own = _own_type(name, offered)
    if isinstance(own, Decimal) and own.scale < MAX_DECIMAL_DIGITS < own.precision:
        own = Decimal(MAX_DECIMAL_DIGITS, own.scale)
    if stored is None:
        try:
            if own is not Scalar.NULL:
                check_storable(Schema(((name, own or stored_type(name, offered)),)))
        except SchemaMismatchError as error:
            raise SchemaMismatchError(f"{error} Pass --type {name}=string, or another type.") from error
    wanted = Scalar.NULL if stored is None else stored_type(name, stored)
    if own is None or widens(own, wanted):
        return arrow_type(wanted)
    if stored is not None and pa.types.is_integer(stored) and family_of(offered) == NUMBER:
        with contextlib.suppress(pa.ArrowInvalid):
            for part in values:
                _exactly(part, stored)
            return stored
        return pa.int64() if pa.types.is_integer(offered) else pa.float64() if pa.types.is_floating(offered) else stored
    # A part that is not storable is refused when its values are cast.
    with contextlib.suppress(ValueError):
        return arrow_type(merged(wanted, own))
    return arrow_type(wanted)


def cast_column(name: str, values: pa.Array, kind: pa.DataType, options: ReadOptions) -> pa.Array:
    """The values as `kind`, unchanged. Without `--type`, only a number may change its type, or become text."""
    if values.type == kind or values.null_count == len(values):
        return convert(values, kind)
    own, wanted = _own_type(name, values.type), stored_type(name, kind)
    is_asked = name in options.types
    if own is None:
        is_allowed = wanted is Scalar.STRING
    else:
        is_allowed = (
            accepts(wanted, own) or can_become(own, wanted) or family_of(values.type) == family_of(kind) == NUMBER
        )
    if not (is_allowed or is_asked):
        raise type_mismatch(name, wanted, own or values.type)
    if values.type == pa.uuid() and wanted is Scalar.STRING:
        return _uuids(values.storage)
    if isinstance(values.type, pa.BaseExtensionType):
        values = values.storage
    try:
        if is_asked and pa.types.is_timestamp(values.type) and pa.types.is_timestamp(kind):
            values = _in_microseconds(name, values, kind, options)
        return _exactly(values, kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        advice = ""
        if pa.types.is_timestamp(values.type) and pa.types.is_timestamp(kind) and not is_asked:
            advice = f" To cut it to microseconds, pass --type {name}=timestamp{'tz' if kind.tz else ''}."
        raise SchemaMismatchError(
            f"Column {name!r} is {wanted}, but the file has {values.type} that does not convert without loss: "
            f"{error}.{advice}"
        ) from error


def _own_type(name: str, kind: pa.DataType) -> DataType | None:
    if getattr(kind, "extension_name", None) in ("arrow.uuid", "arrow.json"):
        return Scalar.STRING
    with contextlib.suppress(SchemaMismatchError):
        return stored_type(name, kind)
    return None


def _exactly(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """Arrow's own checks let a float be rounded, a time of day be dropped, and any number be true."""
    cast = convert(values, kind)
    source = values.type
    is_rounded = pa.types.is_floating(source) or (pa.types.is_decimal(source) and pa.types.is_floating(kind))
    is_cut = pa.types.is_date(kind) and pa.types.is_timestamp(source)
    if (is_rounded or is_cut or (pa.types.is_boolean(kind) and family_of(source) == NUMBER)) and kind != pa.string():
        is_same = pc.equal(convert(cast, source), values)
        if (pc.or_(is_same, pc.is_nan(values)) if pa.types.is_floating(source) else is_same).false_count:
            raise pa.ArrowInvalid("a value would change")
    return cast


def _in_microseconds(name: str, values: pa.Array, kind: pa.DataType, options: ReadOptions) -> pa.Array:
    if kind.tz and not values.type.tz and options.timezone:
        values = pc.assume_timezone(values, options.timezone)
    if bool(kind.tz) != bool(values.type.tz):
        advice = "Give its zone, as in --timezone UTC." if kind.tz else f"Pass --type {name}=timestamptz."
        raise SchemaMismatchError(f"Column {name!r} has {'no' if kind.tz else 'a'} time zone in the file. {advice}")
    return (
        pc.floor_temporal(values.cast(pa.timestamp("ns")), unit="microsecond") if values.type.unit == "ns" else values
    )


def _uuids(values: pa.Array) -> pa.Array:
    valid, data = values.buffers()
    buffers = [valid, pa.py_buffer(binascii.hexlify(data))]
    digits = pa.Array.from_buffers(pa.binary(32), len(values), buffers, offset=values.offset).cast(pa.binary())
    return pc.replace_substring_regex(digits.cast(pa.string()), r"^(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-")
