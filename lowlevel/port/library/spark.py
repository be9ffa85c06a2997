"""The Spark calls that change their shape in Python: typed datasets, row functions, UDFs and aggregation maps."""

from __future__ import annotations

import ast

from attrs import evolve

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.library.pyspark_api import as_column
from lowlevel.port.python.code import arguments_of, call, code
from lowlevel.port.source import syntax
from lowlevel.port.source.types import BOOLEAN, COLUMN, FRAME, INFERRED, LAMBDA, OBJECT, ROW, VOID, Type, functional
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.lambdas import function, placeholder, shape_of
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_FILE = Type("PortableFile")
_SQL_NAMES = {"String": "string", "Integer": "int", "Long": "long", "Double": "double", "Boolean": "boolean"}
_SIMPLE_TYPES = {name.lower(): name for name in (*_SQL_NAMES, "Date", "Timestamp")} | {
    "int": "Integer",
    "bigint": "Long",
}
_UDF_TYPES = (*_SQL_NAMES, "Float", "Short", "Byte", "Object", "BigDecimal", "Date", "LocalDate", "Timestamp", "Row")


@MEMBERS.handle("functions::lit", takes=1)
def _lit(ctx: Context, found: Call) -> Value:
    return Value(as_column(ctx, found.arguments[0], found.node), COLUMN)


@MEMBERS.handle("Column.equals")
def _column_equals(ctx: Context, found: Call) -> Value:
    raise Untranslatable("`equals` on a column compares two expressions, not their values; is `equalTo` meant?")


@MEMBERS.handle("functions::udf", "UDFRegistration.register")
def _udf(ctx: Context, found: Call) -> Value | None:
    if len(found.arguments) != (2 if found.name == "udf" else 3):
        return None
    *name, source, result = found.arguments
    if source.type == LAMBDA:
        node = source.pending
        if isinstance(node, Call) or node is None or node.type == "method_reference":
            raise Untranslatable("the types of this UDF are not known; cast it to a UDF1 or the like")
        shape = shape_of(ctx, node)
        kinds = shape.types or [OBJECT] * len(shape.names)
    else:
        signature = next(filter(None, map(functional, ctx.program.lineage(source.type))), None)
        kinds = list(signature.parameters) if signature else []
        cls = ctx.program.class_of(source.type)
        for method in ctx.program.methods(cls, "call") if cls else []:
            for parameter in method.original.parameters:
                ctx.facts.learn(parameter, Trait.NULL | Trait.HOLDS_NULL)
    if odd := [kind for kind in kinds if kind.name not in _UDF_TYPES and not ctx.is_a(kind, "Seq", "[]")]:
        raise Untranslatable(f"a UDF that takes {odd[0]} is not translated")
    made = function(ctx, source, [placeholder(kind) for kind in kinds])
    # Whether Arrow is the default depends on the version, and it converts results by other rules than Java's.
    udf = code("F.udf(a, b, useArrow=False)", a=made.code, b=result.code)
    registered = code("a.register(b, c)", a=found.receiver.code, b=name[0].code, c=udf) if name else udf
    return Value(registered, Type("UserDefinedFunction"))


@MEMBERS.handle("UserDefinedFunction.apply", "functions::callUDF", "functions::call_udf")
def _apply(ctx: Context, found: Call) -> None:
    outer = found.node.parent and found.node.parent.parent
    if outer and outer.type == "method_invocation" and syntax.name_of(outer) in ("when", "otherwise"):
        ctx.note(found.node, "Spark runs a Python UDF on every row, even where a `when` passes it over")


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


def _item(found: Call) -> Type:
    item = found.receiver.type.element
    if item not in (ROW, _FILE) and item.name not in _SQL_NAMES:
        raise Untranslatable(f"{found.receiver.type}.{found.name} is not translated")
    return item


def _item_type(found: Call) -> list[ast.expr]:
    """The last argument of the helpers for typed datasets."""
    return [] if _item(found) in (ROW, _FILE) else [ast.Constant(_SQL_NAMES[_item(found).name])]


def _takes_function(ctx: Context, found: Call) -> bool:
    kinds = ctx.program.lineage(found.arguments[0].type) if found.arguments else []
    return LAMBDA in kinds or any(map(functional, kinds))


@MEMBERS.handle("Dataset.collectAsList", "Dataset.collect", "Dataset.toLocalIterator", "Dataset.first", "Dataset.head")
def _collect(ctx: Context, found: Call) -> Value | None:
    item, frame = _item(found), found.receiver.code
    if found.arguments:
        return Value(code("a.head(b)", a=frame, b=found.arguments[0].code), Type("[]", (ROW,))) if item == ROW else None
    is_value = item not in (ROW, _FILE)
    if found.name in ("first", "head"):
        first = (
            code("java.collect(a.limit(1), *b)[0]", a=frame, b=_item_type(found))
            if is_value
            else code("a.first()", a=frame)
        )
        return None if item == _FILE else Value(first, item, Trait.NULL if is_value else Trait.NONE)
    rows = call("java.collect", frame, *_item_type(found)) if is_value else code("a.collect()", a=frame)
    if found.name == "toLocalIterator":
        rows = code("a.toLocalIterator()", a=frame) if item == ROW else call("iter", rows)
    kind = Type({"collectAsList": "List", "collect": "[]", "toLocalIterator": "Iterator"}[found.name], (item,))
    return Value(rows, kind, Trait.HOLDS_NULL if is_value else Trait.NONE)


@MEMBERS.handle("Dataset.filter")
def _filter(ctx: Context, found: Call) -> Value | None:
    if not _takes_function(ctx, found):
        return None
    test = function(ctx, found.arguments[0], [placeholder(_item(found))], BOOLEAN).code
    helper = "java.SomeFiles" if _item(found) == _FILE else "java.filter_rows"
    return Value(call(helper, found.receiver.code, test, *_item_type(found)), found.receiver.type)


@MEMBERS.handle("Dataset.map", "Dataset.flatMap")
def _map(ctx: Context, found: Call) -> Value | None:
    if not _takes_function(ctx, found) or len(found.arguments) != 2 or found.arguments[1].type.name != "Encoder":
        return None
    source, encoder = found.arguments
    made = encoder.type.element
    result = made if found.name == "map" else Type("Iterator", (made,))
    convert = function(ctx, source, [placeholder(_item(found))], result).code
    kind = Type("Dataset", (made,))
    if _item(found) != _FILE:
        helper = "java.map_rows" if found.name == "map" else "java.flat_map_rows"
        return Value(call(helper, found.receiver.code, convert, encoder.code, *_item_type(found)), kind)
    schema = encoder.code
    if made != ROW or found.name == "map":
        file, value = ctx.fresh_name("portable"), ctx.fresh_name("item")
        row = value if made == ROW else f"({value},)"
        items = f"[{row.replace(value, f'b({file})')}]" if found.name == "map" else f"({row} for {value} in b({file}))"
        convert = code(f"lambda {file}: {items}", b=convert)
        schema = schema if made == ROW else code('T.StructType().add("value", a)', a=schema)
    return Value(code("a.flat_map(b, c)", a=found.receiver.code, b=convert, c=schema), kind)


@MEMBERS.handle("Dataset.foreach", takes=1)
def _foreach(ctx: Context, found: Call) -> Value | None:
    if _item(found) not in (ROW, _FILE):
        return None
    action = function(evolve(ctx, calls_at_once=True), found.arguments[0], [placeholder(_item(found))], VOID)
    return Value(code("a.foreach(b)", a=found.receiver.code, b=action.code), VOID)


@MEMBERS.handle("Dataset.repartition", "Dataset.coalesce")
def _spread_files(ctx: Context, found: Call) -> Value | None:
    """lowlevel spreads files over the executors by itself."""
    return found.receiver if found.receiver.type.element == _FILE else None


@MEMBERS.handle("Dataset.count")
def _count(ctx: Context, found: Call) -> Value | None:
    is_files = found.receiver.type.element == _FILE
    return Value(code("a.count()", a=found.receiver.code), Type("long")) if is_files else None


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
    return Value(result, kind, Trait.NULL | Trait.HOLDS_NULL | Trait.CELL)
