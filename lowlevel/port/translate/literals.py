"""Literals, whose escapes and number forms are read by Java's rules."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.python.code import spelled
from lowlevel.port.python.literals import block_literal
from lowlevel.port.semantics.numbers import wrap
from lowlevel.port.semantics.strings import from_chars
from lowlevel.port.source import syntax
from lowlevel.port.source.types import BOOLEAN, CHAR, DOUBLE, INT, LONG, NULL, STRING, Type
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import renumber
from lowlevel.port.translate.values import Value

RULES = Rules()
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", "s": " ", "\n": ""}
_BASES = {"hex": 16, "octal": 8, "binary": 2, "decimal": 10}


def unescape(source: str) -> str:
    # Unicode escapes are replaced before anything else is read, so one may spell the backslash of another escape.
    source = re.sub(
        r"\\\\|\\u+([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)) if found[1] else found[0], source
    )
    plain = re.sub(
        r"(?s)\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))",
        lambda found: chr(int(found[1], 8)) if found[1] else _ESCAPES.get(found[2], found[2]),
        source,
    )
    return from_chars(plain)


@RULES.expression("string_literal")
def _string(ctx: Context, node: Node, expected: Type | None) -> Value:
    source = syntax.text(node)
    if not source.startswith('"""'):
        text = unescape(source[1:-1])
        return Value(ast.Constant(text), STRING, constant=text)
    lines = source[3:-3].split("\n")[1:]
    margin = min(len(line) - len(line.lstrip()) for line in lines if line.strip() or line is lines[-1])
    text = unescape("\n".join(line[margin:].rstrip() for line in lines))
    return Value(spelled(text, block_literal(text).replace('"""', '"""\\\n', 1)), STRING, constant=text)


@RULES.expression("character_literal")
def _char(ctx: Context, node: Node, expected: Type | None) -> Value:
    char = unescape(syntax.text(node)[1:-1])
    return Value(ast.Constant(char), CHAR, constant=char)


@RULES.expression(*(f"{base}_integer_literal" for base in _BASES))
def _integer(ctx: Context, node: Node, expected: Type | None) -> Value:
    source, base = syntax.text(node), _BASES[node.type.partition("_")[0]]
    digits = re.sub("_+", "_", source.rstrip("lL"))
    is_long = source[-1] in "lL"
    base = 8 if base == 10 and digits.startswith("0") else base
    written = int(digits, base)
    number = written if base == 10 else wrap(written, 64 if is_long else 32)
    keeps_spelling = base != 8 and number == written and not digits.isdigit()
    plain = ast.UnaryOp(ast.USub(), ast.Constant(-number)) if number < 0 else ast.Constant(number)
    return Value(spelled(number, digits) if keeps_spelling else plain, LONG if is_long else INT, constant=number)


@RULES.expression("decimal_floating_point_literal", "hex_floating_point_literal")
def _floating(ctx: Context, node: Node, expected: Type | None) -> Value:
    source = syntax.text(node).replace("_", "")
    digits = source.rstrip("fFdD")
    number = float.fromhex(digits) if node.type.startswith("hex") else float(digits)
    value = Value(ast.Constant(number), DOUBLE, constant=number)
    return renumber(value, "float") if source[-1] in "fF" else value


@RULES.expression("true", "false")
def _boolean(ctx: Context, node: Node, expected: Type | None) -> Value:
    return Value(ast.Constant(node.type == "true"), BOOLEAN, constant=node.type == "true")


@RULES.expression("null_literal")
def _null(ctx: Context, node: Node, expected: Type | None) -> Value:
    return Value(ast.Constant(None), NULL, Trait.NULL)
