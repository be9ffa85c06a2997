"""UDFs, and the columns that call them."""

from __future__ import annotations

import ast
import re
from collections.abc import Hashable

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import OF_COLUMNS, Trait, union
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.capturing import catch_up
from lowlevel.port.library.members import ANY, Members
from lowlevel.port.python.code import call, code, spread
from lowlevel.port.source.types import COLUMN, LAMBDA, OBJECT, Type, functional
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.lambdas import function, placeholder, shape_of
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_PLAIN_TYPES = (
    "String Integer Long Double Boolean Float Short Byte Object BigDecimal Row Seq [] LocalDate java.util.Date"
)
_NAMING = ("select", "agg", "groupBy", "rollup", "cube")
_SKIPPING = ("when", "otherwise", "or", "and", "$bar$bar", "$amp$amp", "coalesce", "nvl", "ifnull", "filter", "where")
_TAKING_SQL = ("expr", "selectExpr", "sql", "filter", "where")
_UDF = Type("UserDefinedFunction")


@MEMBERS.handle("functions::udf", takes=2)
@MEMBERS.handle("UDFRegistration.register", takes=(2, 3))
def _udf(ctx: Context, found: Call) -> Value | None:
    name, given = (None, found.arguments) if found.name == "udf" else (found.arguments[0], found.arguments[1:])
    if len(given) == 1 and given[0].type != _UDF:
        return None
    udf = given[0].code
    if len(given) == 2:
        udf = call("java.Udf", _function(ctx, given[0], found.node), given[1].code)
    if name is None:
        return Value(udf, _UDF)
    if name.constant is None:
        ctx.note(
            found.node, "a UDF that is called by a name made at run time also runs on rows that `when` or `or` skips"
        )
    ctx.facts.learn(_registered(name.constant), Trait.UDF)
    return Value(code("a.register(b, c)", a=udf, b=found.receiver.code, c=name.code), _UDF)


def _function(ctx: Context, source: Value, place: Node) -> ast.expr:
    if source.type == LAMBDA:
        node = source.pending
        if isinstance(node, Call) or node is None or node.type == "method_reference":
            raise Untranslatable("the types of this UDF are not known; cast it to a UDF1 or the like")
        shape = shape_of(ctx, node)
        kinds = shape.types or [OBJECT] * len(shape.names)
    else:
        signature = next(filter(None, map(functional, ctx.program.lineage(source.type))), None)
        kinds = list(signature.parameters) if signature else []
    if odd := [kind for kind in kinds if not ctx.is_a(kind, *_PLAIN_TYPES.split())]:
        raise Untranslatable(f"a UDF that takes {odd[0]} is not translated")
    catch_up(ctx, source, place)
    return function(ctx, source, [placeholder(kind) for kind in kinds]).code


def _registered(name: object) -> Hashable:
    return "udf", str(name).lower()


@MEMBERS.handle("UserDefinedFunction.apply")
@MEMBERS.handle("functions::callUDF", "functions::call_udf", takes=(1, ANY))
def _apply(ctx: Context, found: Call) -> Value:
    name, given = (None, found.arguments) if found.name == "apply" else (found.arguments[0], found.arguments[1:])
    columns = [
        part for each in given for part in (spread(each.code) if ctx.is_a(each.type, "[]", "Seq") else [each.code])
    ]
    site = ctx.slot_at(found.node), found.node.end_byte
    traits = ctx.facts.origin(site, Trait.UDF | Trait.UDF_IN_NAME)
    traits |= (
        Trait.UDF_OF_MANY if len(columns) > 1 or any(isinstance(each, ast.Starred) for each in columns) else Trait.NONE
    )
    shows_name, may_be_skipped = (ctx.facts.is_demanded(site, each) for each in (Trait.UDF_IN_NAME, Trait.UDF))
    is_udf = name is None or (Trait.UDF in ctx.facts.of(_registered(name.constant)) and name.constant is not None)
    if is_udf and shows_name and may_be_skipped:
        ctx.note(found.node, "the column that holds this call has no alias, and gets another name than in Java")
    is_guarded = is_udf and (may_be_skipped or not shows_name)
    if name is not None:
        return Value(call("java.call_udf" if is_guarded else "F.call_udf", name.code, *columns), COLUMN, traits)
    udf = found.receiver.code
    return Value(call(udf if is_guarded else ast.Attribute(udf, "unguarded"), *columns), COLUMN, traits)


def followed(ctx: Context, call: Call, result: Value) -> Value:
    """The result of any library call, with the UDFs that went into it. Learns how those are used."""
    if not ctx.is_a(result.type, "Column", "Dataset", "RelationalGroupedDataset") or not _is_of_spark(ctx, call):
        return result
    given = union(each.traits for each in (call.receiver, *call.arguments)) & OF_COLUMNS
    if call.name in _NAMING:
        ctx.facts.demand(given, Trait.UDF_IN_NAME)
    elif call.name in _SKIPPING:
        ctx.facts.demand(given, Trait.UDF)
    if (
        call.name == "join"
        and len(call.arguments) == 3
        and str(call.arguments[2].constant).lower() not in ("inner", "cross")
    ):
        message = "Spark cannot run a Python UDF of both sides in the condition of an outer, semi or anti join"
        ctx.forbid(given, Trait.UDF_OF_MANY, message)
    if call.name in _TAKING_SQL:
        _note_sql(ctx, call)
    if result.type != COLUMN:
        return result
    traits = result.traits | given
    return evolve(result, traits=traits & ~Trait.UDF_IN_NAME if call.name in ("as", "alias", "name") else traits)


def _is_of_spark(ctx: Context, call: Call) -> bool:
    return ctx.is_a(
        call.receiver.type,
        "functions",
        "Column",
        "Dataset",
        "RelationalGroupedDataset",
        "UserDefinedFunction",
        "SparkSession",
    )


def _note_sql(ctx: Context, call: Call) -> None:
    parts = (each.value for value in call.arguments for each in ast.walk(value.code) if isinstance(each, ast.Constant))
    sql = " ".join(map(str, [*parts, *(value.constant or "" for value in call.arguments)]))
    calls_udf = any(Trait.UDF in ctx.facts.of(_registered(name)) for name in re.findall(r"(\w+)\s*\(", sql))
    if calls_udf and re.search(r"(?i)\b(case|if|or|coalesce|nvl|ifnull|join)\b", sql):
        ctx.note(call.node, "in SQL, Spark runs a Python UDF on every row, even one that CASE or OR would skip")
