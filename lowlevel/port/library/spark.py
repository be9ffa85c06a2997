"""The Spark calls on columns, rows and schemas that change their shape in Python."""

from __future__ import annotations

import ast

from attrs import evolve

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.library.pyspark_api import as_column
from lowlevel.port.python.code import arguments_of, call, code
from lowlevel.port.source import syntax
from lowlevel.port.source.types import COLUMN, FRAME, INFERRED, OBJECT, ROW, VOID
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.lambdas import function, placeholder
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_SIMPLE_TYPES = {name.lower(): name for name in ("String", "Integer", "Long", "Double", "Boolean", "Date", "Timestamp")}
_SIMPLE_TYPES |= {"int": "Integer", "bigint": "Long"}


@MEMBERS.handle("functions::lit", takes=1)
def _lit(ctx: Context, found: Call) -> Value:
    return Value(as_column(ctx, found.arguments[0], found.node), COLUMN)


@MEMBERS.handle("Column.equals")
def _column_equals(ctx: Context, found: Call) -> Value:
    raise Untranslatable("`equals` on a column compares two expressions, not their values; is `equalTo` meant?")


@MEMBERS.handle("Dataset.agg", "RelationalGroupedDataset.agg")
def _agg(ctx: Context, found: Call) -> Value | None:
    if len(found.arguments) != 1 or not ctx.is_a(found.arguments[0].type, "Map"):
        return None
    groups, mapping = found.receiver.code, found.arguments[0]
    if Trait.UNORDERED in mapping.traits:
        ctx.note(found.node, "the order of these columns follows a hash map's; do not rely on their positions")
        return Value(code("a.agg(b)", a=groups, b=mapping.code), FRAME)
    if isinstance(mapping.code, ast.Dict) and len(mapping.code.keys) <= 4:
        names = [getattr(each, "value", None) for each in mapping.code.values]
        if all(name in ("sum", "min", "max", "avg", "count") for name in names):
            columns = [call(f"F.{name}", key) for name, key in zip(names, mapping.code.keys, strict=True) if key]
            return Value(code("a.agg(*b)", a=groups, b=columns), FRAME)
    return Value(call("java.agg", groups, mapping.code), FRAME)


@MEMBERS.handle("RelationalGroupedDataset.pivot", takes=(1, 2))
def _pivot(ctx: Context, found: Call) -> Value | None:
    column, *values = found.arguments
    if column.type != COLUMN:
        return None
    groups, given = found.receiver, [each.code for each in values]
    match column.code:
        case ast.Subscript(slice=ast.Constant(value=str()) as name, value=ast.Name()) if (
            syntax.text(found.node.children[-1]).count(".col(") == 1
        ):
            return evolve(groups, code=code("a.pivot(b, *c)", a=groups.code, b=name, c=given))
    if names := arguments_of(column.code, "F.col"):
        return evolve(groups, code=code("a.pivot(*b)", a=groups.code, b=[*names, *given]))
    return evolve(groups, code=call("java.pivot", groups.code, column.code, *given))


@MEMBERS.handle("RowFactory::create")
def _row(ctx: Context, found: Call) -> Value | None:
    """Spark reads only a plain dict as a map."""
    if not any(ctx.is_a(each.type, "Map") for each in found.arguments):
        return None
    cells = [call("java.for_spark", each.code) if ctx.is_a(each.type, "Map") else each.code for each in found.arguments]
    return Value(call("Row", *cells), ROW)


@MEMBERS.handle("Dataset.transform", takes=1)
def _transform(ctx: Context, found: Call) -> Value:
    step = function(evolve(ctx, calls_at_once=True), found.arguments[0], [placeholder(found.receiver.type)], INFERRED)
    return Value(code("a.transform(b)", a=found.receiver.code, b=step.code), step.result.type)


@MEMBERS.handle("Dataset.withColumns")
def _with_columns(ctx: Context, found: Call) -> None:
    ctx.note(found.node, "Java may add more than four columns in a hash order, where Python keeps the map's")


@MEMBERS.handle("Dataset.col", "Dataset.apply", takes=1)
def _col(ctx: Context, found: Call) -> Value:
    return Value(code("a[b]", a=found.receiver.code, b=found.arguments[0].code), COLUMN)


@MEMBERS.handle("DataFrameNaFunctions.fill", takes=(1, 2))
def _fill(ctx: Context, found: Call) -> None:
    value = found.arguments[0]
    if value.type.is_integral and abs(value.constant or 0) > 2**53:
        raise Untranslatable("PySpark would round this number to a double")


@MEMBERS.handle("StructType.add", takes=(1, 4))
def _add_field(ctx: Context, found: Call) -> Value | None:
    """Java's `add` gives a new schema, where PySpark's changes the one that it is called on."""
    schema, arguments = found.receiver.code, [each.code for each in found.arguments]
    if len(arguments) > 3 and found.arguments[3].type.name != "String":
        return None
    if len(arguments) > 1 and found.arguments[1].type.name == "String":
        known = _SIMPLE_TYPES.get(str(found.arguments[1].constant).lower())
        arguments[1] = code(f"T.{known}Type()") if known else call("T.DataType.fromDDL", arguments[1])
    start = schema
    while isinstance(start, ast.Call) and isinstance(start.func, ast.Attribute) and start.func.attr == "add":
        start = start.func.value
    is_new = arguments_of(start, "T.StructType") is not None
    target = schema if is_new else code("T.StructType(list(a))", a=schema)
    keywords = [ast.keyword("nullable", each) for each in arguments[2:3]]
    keywords += [ast.keyword("metadata", code('{"comment": a}', a=each)) for each in arguments[3:]]
    return Value(ast.Call(ast.Attribute(target, "add"), arguments[:2], keywords), found.receiver.type)


@MEMBERS.handle("Row.getAs", "Row.get", takes=1)
def _get(ctx: Context, found: Call) -> Value | None:
    is_typed = found.name == "getAs" and found.expected not in (None, VOID)
    kind = found.expected.boxed if is_typed and found.expected else INFERRED if found.name == "getAs" else OBJECT
    result = code("a[b]", a=found.receiver.code, b=found.arguments[0].code)
    return Value(result, kind, found.receiver.traits & Trait.COLLECTED | Trait.NULL | Trait.HOLDS_NULL | Trait.CELL)
