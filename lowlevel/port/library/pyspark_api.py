"""Spark calls that keep their shape in Python, checked against the signatures of the installed PySpark."""

from __future__ import annotations

import ast
import inspect
import re
from typing import Any

import pyspark
from attrs import evolve
from pyspark.sql import Column, DataFrame, GroupedData, Window, WindowSpec, functions
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, atom, call, code, dotted, is_literal, spread
from lowlevel.port.python.naming import snake
from lowlevel.port.source import syntax
from lowlevel.port.source.types import FRAME, INFERRED, LAMBDA, NULL, OBJECT, ROW, STRING, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import coerce, renumber
from lowlevel.port.translate.iteration import iterable
from lowlevel.port.translate.values import Call, Value

_OWNERS: dict[str, tuple[object, str | None]] = {
    "functions::": (functions, "F"),
    "Window::": (Window, "Window"),
    "WindowSpec.": (WindowSpec, None),
    "Dataset.": (DataFrame, None),
    "Column.": (Column, None),
    "RelationalGroupedDataset.": (GroupedData, None),
}
_RESULTS = {
    "Column": "Column",
    "DataFrame": "Dataset<Row>",
    "GroupedData": "RelationalGroupedDataset",
    "None": "void",
    "WindowSpec": "WindowSpec",
    "StructType": "StructType",
    "SparkSession": "SparkSession",
    "int": "long",
    "bool": "boolean",
    "List[str]": "String[]",
    "List[Row]": "Row[]",
    "List[DataFrame]": "Dataset<Row>[]",
}
# What a parameter's annotation must mention for it to take a value of each Java type.
_ACCEPTS = {
    "Column": "Column",
    "String": r"\bstr\b|Name",
    "boolean": "bool",
    **dict.fromkeys(("byte", "short", "int", "long"), r"\bint\b|float"),
    **dict.fromkeys(("float", "double"), "float"),
    "Dataset": "DataFrame",
    "WindowSpec": "WindowSpec",
    "DataType": "Type",
    "StorageLevel": "StorageLevel",
    "Map": "Dict|dict|Mapping",
    **dict.fromkeys(("[]", "Iterable"), "List|list|Sequence"),
    "null": "None|Optional",
}
_ANY_LITERAL = r"\bAny\b(?!, )|LiteralType|PrimitiveType"
_LITERALS = ("String", "char", "boolean", "int", "double", "null", "Object", "?", "Number", "BigDecimal", "Column")
_OTHER_WIDTHS = ("byte", "short", "long", "float")
# After a column, a string is a literal in every other function of Java's.
_NAME_AFTER_COLUMN = ("pow", "atan2", "hypot")
_KEEP_ITEMS = ("filter", "where", "distinct", "limit", "sort", "orderBy", "union", "cache", "repartition", "coalesce")
_KEEP_ITEMS_TOO = ("unionAll", "persist", "unpersist", "checkpoint", "localCheckpoint", "sample", "intersect", "hint")


def member(key: str) -> tuple[str, Any] | None:
    """The name and the attribute that PySpark has for a Java member."""
    prefix = next((prefix for prefix in _OWNERS if key.startswith(prefix)), None)
    if prefix is None:
        return None
    owner, name = _OWNERS[prefix][0], key.removeprefix(prefix)
    # PySpark 4 keeps a few old camel-case functions only to warn about them.
    spellings = (snake(name), name.lower(), name) if owner is functions else (name, name.lower())
    return next(((each, getattr(owner, each)) for each in spellings if hasattr(owner, each)), None)


def literal(ctx: Context, value: Value, node: Node) -> ast.expr:
    """A value for Spark to make a literal of. PySpark would make an int of a long, and a double of a float."""
    kind = value.type.primitive
    if kind in _OTHER_WIDTHS and (kind != "long" or value.constant is None or -(2**31) <= value.constant < 2**31):
        plain = (arguments_of(value.code, "java.float32") or [value.code])[0]
        return call("java.lit", plain, ast.Constant(kind))
    if kind not in (*_LITERALS, "long", "LocalDate", "Date", "Timestamp") and value.type != Type.parse("byte[]"):
        raise Untranslatable(f"{value.type} is not translated as a Spark literal")
    if kind not in ("Object", "?", "Number"):
        return value.code
    ctx.facts.demand(value.traits, Trait.BOXED_WIDTH | Trait.COLLECTED)
    if Trait.CELL in value.traits and Trait.COLLECTED not in value.traits:
        ctx.note(node, "if this value is a small long or a float, PySpark makes an int or a double literal of it")
    return call("java.lit_of", value.code) if Trait.BOXED_WIDTH | Trait.COLLECTED in value.traits else value.code


def as_column(ctx: Context, value: Value, node: Node) -> ast.expr:
    result = literal(ctx, value, node)
    return result if result is not value.code or value.type.name == "Column" else call("F.lit", result)


def apply(ctx: Context, key: str, found: Call) -> Value | None:
    if not key.startswith(tuple(_OWNERS)):
        return None
    known = member(key)
    if known is None:
        raise Untranslatable(f"PySpark {pyspark.__version__} has no counterpart of {key.replace('::', '.')}")
    name, attribute = known
    module = next(alias for prefix, (_, alias) in _OWNERS.items() if key.startswith(prefix))
    target = ast.Attribute(atom(module) if module else found.receiver.code, name)
    if isinstance(attribute, int):
        return Value(target, Type("long"))
    is_property = isinstance(attribute, property)
    # PySpark 3.5 makes `where` an alias that has no signature of its own.
    described = DataFrame.filter if key == "Dataset.where" else attribute
    signature = inspect.signature(attribute.fget if is_property else described)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    arguments, result = _arguments(ctx, key, found, parameters), _result(found, _spelling(signature.return_annotation))
    if arguments is None or result is None:
        return None
    if (
        found.name in ("orderBy", "sort")
        and key.startswith("Dataset.")
        and len(arguments) == 1
        and isinstance(arguments[0], ast.Starred)
    ):
        # PySpark refuses to sort by nothing.
        arguments = [ast.Starred(code("a or [F.lit(True)]", a=arguments[0].value))]
    elif key == "Dataset.join" and len(arguments) > 1 and ctx.is_a(found.arguments[1].type, "Seq", "[]"):
        arguments[1] = arguments[1] if _is_filled(ctx, arguments[1]) else code("a or None", a=arguments[1])
    return Value(target if is_property else call(target, *arguments), result)


def _is_filled(ctx: Context, items: ast.expr) -> bool:
    """Whether a list is written out with an item in it, here or in a constant."""
    items = (arguments_of(items, "list") or [items])[0]
    if isinstance(items, ast.List):
        return any(not isinstance(each, ast.Starred) for each in items.elts)
    fields = (each for cls in ctx.program.classes.values() for each in cls.fields.values() if each.is_final)
    sources = [
        syntax.text(each.initializer)
        for each in fields
        if each.initializer and each.python_name == dotted(items).rpartition(".")[2]
    ]
    return bool(sources) and all(re.search(r'(\.of|\.asList)\(\s*"', each) for each in sources)


def _spelling(annotation: object) -> str:
    text = annotation.__name__ if type(annotation) is type else str(annotation)
    return re.sub(r"\b(\w+\.)+|ForwardRef|['()]", "", text).replace("list[", "List[")


def _result(found: Call, annotation: str) -> Type | None:
    if annotation not in _RESULTS:
        return None
    result, receiver = Type.parse(_RESULTS[annotation]), found.receiver.type
    if receiver.name != "Dataset" or receiver.element in (ROW, OBJECT):
        return result
    if receiver.element.name == "PortableFile":
        return None
    if result.name == "[]" and result.element != STRING:
        return None
    return receiver if result == FRAME and found.name in (*_KEEP_ITEMS, *_KEEP_ITEMS_TOO) else result


def _arguments(ctx: Context, key: str, found: Call, parameters: list[inspect.Parameter]) -> list[ast.expr] | None:
    positional = [each for each in parameters if each.kind not in (each.KEYWORD_ONLY, each.VAR_KEYWORD)]
    is_open = bool(positional) and positional[-1].kind == inspect.Parameter.VAR_POSITIONAL
    required = sum(each.default is each.empty for each in positional) - is_open
    if len(found.arguments) > len(positional) and not is_open:
        return None
    result: list[ast.expr] = []
    follows_column = False
    for index, value in enumerate(found.arguments):
        accepted = _spelling(positional[min(index, len(positional) - 1)].annotation)
        if is_open and index == len(found.arguments) - 1 and ctx.is_a(value.type, "[]", "Seq"):
            fits = _accepts(ctx, _spelling(positional[-1].annotation), value.type.element)
            return [*result, *spread(iterable(ctx, value, found.node))] if fits else None
        is_text = follows_column and value.type.name == "String" and not re.search(r"\bstr\b|Any", accepted)
        if is_text and key.startswith("functions::") and found.name not in _NAME_AFTER_COLUMN:
            result.append(call("F.lit", value.code))
        elif (argument := _argument(ctx, accepted, value, found.node)) is not None:
            result.append(argument)
        else:
            return None
        follows_column |= value.type.name == "Column"
    return result if len(result) >= required else None


def _argument(ctx: Context, accepted: str, value: Value, at: Node) -> ast.expr | None:
    if value.type == LAMBDA:
        node = value.pending
        pairs = node is not None and not isinstance(node, Call) and node.children[0].named_child_count == 2
        wanted = "Function2<Column,Column,Column>" if pairs else "Function1<Column,Column>"
        # PySpark would pass an index for a variable that was bound as a default.
        at_once = evolve(ctx, calls_at_once=True)
        return coerce(at_once, value, Type.parse(wanted)).code if "Callable" in accepted else None
    if re.search(_ANY_LITERAL, accepted) and not re.match(r"(Optional\[)?(Dict|List|Mapping)", accepted):
        return literal(ctx, value, at)
    if value.type.is_integral and "float" in accepted and not re.search(r"\bint\b", accepted):
        # Java widens it, which shows in the name of an unnamed column.
        return renumber(value, "double").code
    if _accepts(ctx, accepted, value.type):
        return value.code
    is_plain_value = value.type.is_number or value.type.primitive == "boolean" or is_literal(value.code)
    return as_column(ctx, value, at) if is_plain_value and "Column" in accepted else None


def _accepts(ctx: Context, accepted: str, given: Type) -> bool:
    if given in (INFERRED, OBJECT) or (given != NULL and re.fullmatch(_ANY_LITERAL, accepted)):
        return given == INFERRED or bool(re.search(_ANY_LITERAL, accepted))
    names = [each.primitive for each in ctx.program.lineage(given)]
    return any(re.search(_ACCEPTS[name], accepted) for name in names if name in _ACCEPTS)
