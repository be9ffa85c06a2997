"""Datasets of values, beans and files, and the functions that are run on a dataset's items."""

from __future__ import annotations

import ast
import keyword
import re

from attrs import evolve

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.capturing import catch_up
from lowlevel.port.library.iterators import new_iterator
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import atom, call, code
from lowlevel.port.python.naming import RESOURCES, root_of, snake
from lowlevel.port.source import syntax
from lowlevel.port.source.types import BOOLEAN, FRAME, LAMBDA, LONG, ROW, VOID, Type, functional
from lowlevel.port.translate.calls import unknown_traits
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.hints import own_class
from lowlevel.port.translate.lambdas import function, placeholder
from lowlevel.port.translate.names import BYTES
from lowlevel.port.translate.values import NOTHING, Call, Value

MEMBERS = Members()
_FILE = Type("PortableFile")
_SQL_TYPES = {
    name: name
    for name in ("String", "Integer", "Long", "Double", "Float", "Short", "Byte", "Boolean", "Date", "Timestamp")
}
_SQL_TYPES |= {"LocalDate": "Date"}
_ON_ITEMS = {"map": "map_rows", "flatMap": "flat_map_rows", "mapPartitions": "map_partitions"}

_TEST_DATA = "src/test/resources/"


def _sql_type(ctx: Context, kind: Type) -> ast.expr:
    if ctx.is_a(kind, "List", "[]") and kind != BYTES:
        return call("T.ArrayType", _sql_type(ctx, kind.element))
    if kind.name == "BigDecimal" or kind == BYTES:
        return code("T.BinaryType()" if kind == BYTES else "T.DecimalType(38, 18)")
    if kind.boxed.name not in _SQL_TYPES:
        raise Untranslatable(f"a dataset that holds {kind} is not translated")
    return call(f"T.{_SQL_TYPES[kind.boxed.name]}Type")


def encoder_of(ctx: Context, item: Type) -> ast.expr:
    cls = ctx.program.class_of(item)
    if cls is None:
        return _sql_type(ctx, item)
    columns = {}
    for method in (each for parent in ctx.program.ancestry(cls) for each in parent.methods):
        getter = re.fullmatch(r"get([A-Z]\w*)" + r"|is([A-Z]\w*)" * (method.result == BOOLEAN), method.name)
        if getter and not method.parameters and not method.is_static and "public" in syntax.keywords(method.node):
            name = getter[1] or getter[2]
            if re.search("[A-Z]{2}", name) or method.python_name != snake(method.name):
                raise Untranslatable(f"the bean property {name} is not translated")
            columns[name[0].lower() + name[1:]] = _sql_type(ctx, method.result)
            for setter in ctx.program.methods(cls, f"set{name}"):
                for parameter in setter.parameters:
                    ctx.facts.learn(parameter, unknown_traits(parameter.type))
    make = own_class(ctx, cls, on_import=ctx.frame.runs_on_import)
    empty = next((each.python_name for each in cls.constructors if not each.parameters), "__init__")
    make = make if empty == "__init__" else ast.Attribute(make, empty)
    if any(map(keyword.iskeyword, columns)):
        return ast.Call(
            atom("java.Bean"),
            [make],
            [
                ast.keyword(
                    None, ast.Dict([*map(ast.Constant, sorted(columns))], [columns[name] for name in sorted(columns)])
                )
            ],
        )
    return ast.Call(atom("java.Bean"), [make], [ast.keyword(name, columns[name]) for name in sorted(columns)])


def _encoder(ctx: Context, dataset: Value) -> list[ast.expr]:
    """The last argument of the helpers, which rows and files do without."""
    item = dataset.type.element
    return [] if item in (ROW, _FILE) else [encoder_of(ctx, item)]


def _item(dataset: Value) -> Value:
    item = dataset.type.element
    return placeholder(item, None if item.name in _SQL_TYPES else Traits())


def _items(dataset: Value) -> Value:
    return placeholder(Type("Iterator", (dataset.type.element,)), _item(dataset).container_traits)


def _sent(ctx: Context, found: Call, parameters: list[Value], result: Type) -> ast.expr:
    """The call's function, which Spark runs later."""
    catch_up(ctx, found.arguments[0], found.node)
    return function(ctx, found.arguments[0], parameters, result).code


def _takes_function(ctx: Context, found: Call) -> bool:
    kinds = ctx.program.lineage(found.arguments[0].type)
    return LAMBDA in kinds or any(map(functional, kinds))


@MEMBERS.handle("Dataset.encoder", "Dataset.exprEnc", takes=0)
def _own_encoder(ctx: Context, found: Call) -> Value:
    encoder = _encoder(ctx, found.receiver) or [code("a.schema", a=found.receiver.code)]
    return Value(encoder[0], Type("Encoder", found.receiver.type.arguments))


@MEMBERS.handle("Encoders::bean", takes=1)
def _bean(ctx: Context, found: Call) -> Value:
    item = found.arguments[0].type.element
    return Value(encoder_of(ctx, item), Type("Encoder", (item,)))


@MEMBERS.handle("SparkSession.createDataFrame", "SparkSession.createDataset", takes=2)
def _create(ctx: Context, found: Call) -> Value | None:
    items, how = found.arguments
    if not ctx.is_a(items.type, "List", "Seq") or how.type.name == "StructType":
        return None
    is_class = how.type.name == "Class"
    made = call(
        "java.create_dataset",
        found.receiver.code,
        items.code,
        encoder_of(ctx, how.type.element) if is_class else how.code,
    )
    return Value(made, FRAME if is_class else Type("Dataset", how.type.arguments))


@MEMBERS.handle("Dataset.collectAsList", "Dataset.collect", "Dataset.toLocalIterator", "Dataset.first", takes=0)
@MEMBERS.handle("Dataset.head", takes=(0, 1))
@MEMBERS.handle("Dataset.take", "Dataset.takeAsList", takes=1)
def _collect(ctx: Context, found: Call) -> Value | None:
    dataset, site = found.receiver, (ctx.slot_at(found.node), found.node.end_byte)
    is_one = found.name in ("first", "head") and not found.arguments
    count = [ast.Constant(1)] if is_one else [each.code for each in found.arguments]
    item, frame = _item(dataset), code("a.limit(*b)", a=dataset.code, b=count) if count else dataset.code
    if item.type == _FILE and count:
        return None
    if item.type == ROW:
        item = evolve(item, traits=ctx.facts.origin(site, Trait.COLLECTED))
    if encoder := _encoder(ctx, dataset):
        rows = call("java.collect", frame, *encoder)
    elif ctx.facts.is_demanded(site, Trait.COLLECTED):
        rows = call("java.typed_rows", frame)
    elif is_one:
        return evolve(item, code=code("a.first()", a=dataset.code))
    else:
        is_lazy = found.name == "toLocalIterator" and item.type == ROW
        rows = code(
            "a.take(*b)" if count else "a.toLocalIterator()" if is_lazy else "a.collect()", a=dataset.code, b=count
        )
    if is_one:
        return evolve(item, code=code("a[0]", a=rows))
    shape = "Iterator" if found.name == "toLocalIterator" else "List" if found.name.endswith("List") else "[]"
    return Value(
        new_iterator(ctx, rows) if shape == "Iterator" else rows, Type(shape, (item.type,)), item.container_traits
    )


@MEMBERS.handle("Dataset.filter", takes=1)
def _filter(ctx: Context, found: Call) -> Value | None:
    if not _takes_function(ctx, found):
        return None
    dataset = found.receiver
    helper = "java.SomeFiles" if dataset.type.element == _FILE else "java.filter_rows"
    test = _sent(ctx, found, [_item(dataset)], BOOLEAN)
    return Value(call(helper, dataset.code, test, *_encoder(ctx, dataset)), dataset.type)


@MEMBERS.handle(*(f"Dataset.{name}" for name in _ON_ITEMS), takes=2)
def _map(ctx: Context, found: Call) -> Value | None:
    dataset, encoder = found.receiver, found.arguments[1]
    is_files, is_whole = dataset.type.element == _FILE, found.name == "mapPartitions"
    if not _takes_function(ctx, found) or not ctx.is_a(encoder.type, "Encoder") or (is_files and is_whole):
        return None
    made = encoder.type.element
    result = made if found.name == "map" else Type("Iterator", (made,))
    convert = _sent(ctx, found, [_items(dataset) if is_whole else _item(dataset)], result)
    kind = Type("Dataset", (made,))
    if is_files and made == ROW and found.name == "flatMap":
        return Value(code("a.flat_map(b, c)", a=dataset.code, b=convert, c=encoder.code), kind)
    helper = f"{snake(found.name)}_files" if is_files else _ON_ITEMS[found.name]
    return Value(call(f"java.{helper}", dataset.code, convert, encoder.code, *_encoder(ctx, dataset)), kind)


@MEMBERS.handle("Dataset.foreach", "Dataset.foreachPartition", "Dataset.reduce", takes=1)
def _run(ctx: Context, found: Call) -> Value | None:
    dataset, item = found.receiver, _item(found.receiver)
    if item.type == _FILE and found.name != "foreach":
        return None
    parameters = {"foreach": [item], "foreachPartition": [_items(dataset)], "reduce": [item, item]}[found.name]
    result = item.type if found.name == "reduce" else VOID
    action = function(evolve(ctx, calls_at_once=True), found.arguments[0], parameters, result).code
    encoder = _encoder(ctx, dataset)
    if found.name == "foreach":
        items = call("java.rdd_of", dataset.code, *encoder) if encoder else dataset.code
        return Value(code("a.foreach(b)", a=items, b=action), VOID)
    helper = "java.reduce_rows" if found.name == "reduce" else "java.foreach_partition"
    return Value(call(helper, dataset.code, action, *encoder), result, item.traits)


@MEMBERS.handle("Dataset.groupByKey", takes=2)
def _group(ctx: Context, found: Call) -> Value | None:
    dataset, key = found.receiver, found.arguments[1].type.element
    if key.name not in _SQL_TYPES or dataset.type.element == _FILE:
        return None
    key_of = _sent(ctx, found, [_item(dataset)], key)
    groups = call("java.Groups", dataset.code, key_of, found.arguments[1].code, *_encoder(ctx, dataset))
    return Value(groups, Type("KeyValueGroupedDataset", (key, dataset.type.element)))


@MEMBERS.handle("KeyValueGroupedDataset.mapGroups", "KeyValueGroupedDataset.flatMapGroups", takes=2)
def _map_groups(ctx: Context, found: Call) -> Value:
    groups, encoder = found.receiver, found.arguments[1]
    made, members = encoder.type.element, Value(groups.code, Type("Dataset", (groups.type.argument(1),)))
    result = made if found.name == "mapGroups" else Type("Iterator", (made,))
    convert = _sent(ctx, found, [placeholder(groups.type.element), _items(members)], result)
    return Value(
        code(f"a.{snake(found.name)}(b, c)", a=groups.code, b=convert, c=encoder.code), Type("Dataset", (made,))
    )


@MEMBERS.handle("Dataset.repartition", "Dataset.coalesce", "Dataset.cache", "Dataset.count", "Dataset.sparkSession")
@MEMBERS.handle("Dataset.sqlContext", "Dataset.isEmpty", takes=0)
def _of_files(ctx: Context, found: Call) -> Value | None:
    """lowlevel spreads files over the executors by itself."""
    if found.receiver.type.element != _FILE:
        return None
    if found.name in ("sparkSession", "sqlContext"):
        return Value(code("SparkSession.active()"), Type("SparkSession"))
    if found.name in ("count", "isEmpty"):
        is_count = found.name == "count"
        return Value(
            code("a.count()" if is_count else "a.count() == 0", a=found.receiver.code), LONG if is_count else BOOLEAN
        )
    return found.receiver


@MEMBERS.handle("Dataset.rdd", "Dataset.javaRDD", "Dataset.toJavaRDD", takes=0)
def _rdd(ctx: Context, found: Call) -> Value | None:
    dataset = found.receiver
    if dataset.type.element == _FILE:
        return None
    encoder = _encoder(ctx, dataset)
    rdd = call("java.rdd_of", dataset.code, *encoder) if encoder else code("a.rdd", a=dataset.code)
    return Value(rdd, Type("JavaRDD", dataset.type.arguments), _item(dataset).container_traits)


@MEMBERS.handle("DataFrameReader.csv", "DataFrameReader.json", "DataFrameReader.parquet", takes=1)
def _parse(ctx: Context, found: Call) -> Value | None:
    lines = found.arguments[0]
    if ctx.unit.module.is_test and str(lines.constant).startswith(_TEST_DATA):
        path = "/".join(
            [*root_of(ctx.unit.module, ctx.unit.references.package), RESOURCES, lines.constant.removeprefix(_TEST_DATA)]
        )
        return Value(code(f"a.{found.name}(b)", a=found.receiver.code, b=ast.Constant(path)), FRAME)
    if lines.type != Type.parse("Dataset<String>"):
        return None
    return Value(code(f"a.{found.name}(java.rdd_of(b, T.StringType()))", a=found.receiver.code, b=lines.code), FRAME)


@MEMBERS.handle("TaskContext.addTaskCompletionListener", takes=1)
def _listener(ctx: Context, found: Call) -> Value:
    body = "".join(syntax.text(found.node.children[-1]).partition("->")[2].split())
    if not re.fullmatch(r"\{?((\w+\.)?closeQuietly\(\w+\)|\w+\.close\(\));?}?\)", body):
        raise Untranslatable("a task's listener is translated only if it does nothing but close a stream")
    # Python closes a stream when the last name for it goes.
    return NOTHING
