"""Makes copies of Java that was written for Scala 2.11 or 2.12 compile against the Spark that is installed."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from tree_sitter import Node

from lowlevel.port.source import syntax

_SCALA = "lowlevel.check.Scala"
_SEQUENCES = r"(?:Seq|Buffer|WrappedArray|IndexedSeq)\s*(?:<[^;(){}=]*>)?"
_TAKING_SEQUENCES = """select selectExpr join drop dropDuplicates groupBy rollup cube agg sort orderBy
sortWithinPartitions repartition partitionBy toDF describe fill replace pivot isin apply callUDF concat concat_ws array
struct coalesce greatest least map hash format_string sum avg min max mean createDataset"""
_TAKING_FUNCTIONS = "filter map flatMap foreach foreachPartition mapPartitions reduce groupByKey"


def for_scala_213(sources: Mapping[str, str]) -> dict[str, str]:
    """The sources with the classes that Scala 2.13 dropped replaced, and immutable sequences for Spark's varargs."""
    named = {name for text in sources.values() for name in re.findall(rf"\b{_SEQUENCES}\s+(\w+)", text)}
    return {label: _renamed(_with_immutable_sequences(text, named)) for label, text in sources.items()}


def _renamed(text: str) -> str:
    text = text.replace("scala.collection.JavaConversions", "lowlevel.check.JavaConversions")
    text = text.replace("scala.collection.mutable.WrappedArray", "scala.collection.Seq")
    return re.sub(r"\bWrappedArray\b", "scala.collection.Seq", text)


def _with_immutable_sequences(text: str, named: set[str]) -> str:
    calls = (each for each in syntax.walk(syntax.parse(text)) if each.type == "method_invocation")
    arguments = (
        part
        for each in calls
        if syntax.name_of(each) in _TAKING_SEQUENCES.split()
        for part in syntax.parts(syntax.child(each, "arguments"))
    )
    return _wrapped(text, {each: "immutable" for each in arguments if _is_sequence(each, named)})


def _is_sequence(node: Node, named: set[str]) -> bool:
    if node.type != "method_invocation":
        return node.type in ("identifier", "field_access") and syntax.text(node).rpartition(".")[2] in named
    name = syntax.name_of(node)
    return name in (*named, "toSeq", "seq", "asScala", "toBuffer") or bool(
        re.search("[aA]sScala(Buffer|Iterable)$", name)
    )


def with_typed_lambdas(text: str, places: Collection[tuple[int, int]]) -> str:
    """The source with Java's own function type for each lambda that is ambiguous at one of these places."""
    lambdas = {}
    for node in syntax.walk(syntax.parse(text)):
        if node.type == "method_invocation" and syntax.name_of(node) in _TAKING_FUNCTIONS.split():
            first = next(iter(syntax.parts(syntax.child(node, "arguments"))), node)
            dots = [each for each in node.children if each.type == "."]
            if first.type in ("lambda_expression", "method_reference") and dots and _place(dots[-1], text) in places:
                lambdas[first] = syntax.name_of(node)
    return _wrapped(text, lambdas)


def without_lines(text: str, lines: Collection[int]) -> str:
    """The source without the imports, and the statements of its methods, that touch these lines."""
    data = bytearray(text.encode())
    for node in syntax.walk(syntax.parse(text)):
        is_statement = node.type in ("import_declaration", "expression_statement", "local_variable_declaration")
        if is_statement and any(syntax.line(node) <= line <= syntax.last_line(node) for line in lines):
            data[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", data[node.start_byte : node.end_byte])
    return data.decode()


def _place(node: Node, text: str) -> tuple[int, int]:
    before = text.split("\n")[syntax.line(node) - 1].encode()[: node.start_point[1]]
    return syntax.line(node), len(before.decode())


def _wrapped(text: str, helpers: Mapping[Node, str]) -> str:
    """The source with each of these nodes passed through a method of the class `Scala`. No line moves."""
    insertions = [(node.start_byte, f"{_SCALA}.{helper}(") for node, helper in helpers.items()]
    data = text.encode()
    for position, added in sorted([*insertions, *((node.end_byte, ")") for node in helpers)], reverse=True):
        data = data[:position] + added.encode() + data[position:]
    return data.decode()
