"""Turning values into text: `+` on strings and `String.format`."""

from __future__ import annotations

import ast
import re
from itertools import groupby, pairwise

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import BITS
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import annotated, arguments_of, call, code, is_literal, mask
from lowlevel.port.semantics.strings import to_string
from lowlevel.port.source import syntax
from lowlevel.port.source.types import STRING, VOID
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.spelling import (
    BY_OWN_HELPER,
    SAME_IN_PYTHON,
    STRINGS,
    is_opaque,
    is_spellable,
    spells_itself,
)
from lowlevel.port.translate.values import Value

_SPECIFIER = re.compile(r"(%(?:\d+\$)?[-+0,]*\d*(?:\.\d+)?.?)")
# A piece of an f-string: literal text, or an expression with its format. One with no format gives a `str`.
Piece = str | tuple[ast.expr, str]


def is_message(node: Node) -> bool:
    """Whether the text only goes into a log or an exception, where Python's own spelling of a value will do."""
    while (outer := node.parent) is not None:
        if outer.type == "throw_statement":
            return True
        if outer.type == "method_invocation" and node.type == "argument_list":
            callee = syntax.text(outer).partition("(")[0]
            if re.fullmatch(
                r"(?i)(this\.)?\w*log(ger)?\s*\.(trace|debug|info|warn|error)|System\.(out|err)\.\w+|(\w+\.)?(check(Argument|State)|verify|isTrue)",
                callee,
            ):
                return True
            if callee != "String.format":
                return False
        elif not outer.type.endswith(("_expression", "argument_list")) or outer.type.startswith(("lambda", "assign")):
            return False
        node = outer
    return False


def text_of(ctx: Context, value: Value, node: Node) -> ast.expr:
    """A `str` that spells the value as Java would."""
    kind = value.type.primitive
    if value.type == VOID:
        raise Untranslatable("the result of this call has no Python counterpart")
    if kind in STRINGS and not value.may_be_null:
        return value.code
    if value.constant is not None and kind != "float" and is_literal(value.code):
        return ast.Constant(to_string(value.constant))
    if ctx.is_a(value.type, "Enum") and not value.may_be_null and not spells_itself(ctx, value.type):
        return code("a.name", a=value.code)
    if not value.may_be_null and (kind in SAME_IN_PYTHON or spells_itself(ctx, value.type)):
        return call("str", value.code)
    if helper := BY_OWN_HELPER.get("DataType" if ctx.is_a(value.type, "DataType") else kind):
        return call(helper, value.code)
    if is_message(node):
        if not (is_spellable(ctx, value.type) or ctx.is_a(value.type, "Throwable")):
            ctx.note(node, f"this message spells {value.type} as Python does")
        return call("str" if ctx.is_a(value.type, "Throwable") else "java.to_string", value.code)
    if not is_spellable(ctx, value.type):
        raise Untranslatable(f"Python spells {value.type} differently as text")
    ctx.forbid(
        value.traits, Trait.UNORDERED, "the text of this map or set depends on a hash order that Java leaves open"
    )
    if is_opaque(value.type):
        message = f"this {value.type} may hide a value that Python spells differently, such as a float"
        ctx.forbid(value.traits, Trait.ODD_TEXT, message)
    if is_opaque(value.type) and (Trait.CELL in value.traits or value.type.name == "Row"):
        ctx.note(node, "if this comes from a float, binary, array or map column, Python spells it differently")
    return call("java.to_string", value.code)


def _piece(ctx: Context, value: Value, node: Node) -> Piece:
    if value.constant is not None and value.type.name != "float" and is_literal(value.code):
        return to_string(value.constant)
    return text_of(ctx, value, node), ""


def _pieces(ctx: Context, node: Node, value: Value) -> list[Piece]:
    """An operand of `+`. One that is an f-string already is taken apart again."""
    if not isinstance(value.code, ast.JoinedStr):
        return [_piece(ctx, value, node)]
    return [
        (each.value, getattr(each.format_spec, "value", ""))
        if isinstance(each, ast.FormattedValue)
        else ast.literal_eval(each)
        for each in value.code.values
    ]


def concatenate(ctx: Context, terms: list[tuple[Node, Value]]) -> Value:
    is_known = all(value.constant is not None and value.type.name != "float" for _, value in terms)
    constant = "".join(to_string(value.constant) for _, value in terms) if is_known else None
    lines = [[each for term in group for each in _pieces(ctx, *term)] for _, group in groupby(terms, _line)]
    pieces = [piece for line in lines for piece in line]
    is_pair = len(pieces) == len(terms) == 2 and all(each.type == STRING and not each.may_be_null for _, each in terms)
    if is_pair and not all(isinstance(piece, str) for piece in pieces):
        return Value(code("a + b", a=terms[0][1].code, b=terms[1][1].code), STRING, constant=constant)
    whole = interpolate(pieces)
    if len(lines) > 1:
        whole = annotated(whole, rows=[interpolate(line) for line in lines])
    return Value(paired(whole, [value for _, value in terms]), STRING, constant=constant)


def paired(text: ast.expr, parts: list[Value]) -> ast.expr:
    """The joined text, in which a char may be one half of an emoji and its neighbour the other."""
    unknown = [pair for pair in pairwise(parts) if all(each.constant is None for each in pair)]
    kinds = ({each.type.primitive for each in pair} for pair in unknown)
    return call("java.from_chars", text) if any(each in ({"char"}, {"char", "String"}) for each in kinds) else text


def _line(term: tuple[Node, Value]) -> int:
    return syntax.line(term[0])


def interpolate(pieces: list[Piece]) -> ast.expr:
    if all(isinstance(piece, str) for piece in pieces):
        return ast.Constant("".join(map(str, pieces)))
    return ast.JoinedStr(
        [
            ast.Constant(each) if isinstance(each, str) else ast.FormattedValue(each[0], -1, ast.Constant(each[1]))
            for each in pieces
        ]
    )


def formatted(ctx: Context, template: Value, values: list[Value], node: Node) -> Value:
    """`String.format`: an f-string where that is exact, and the helper otherwise."""
    if template.constant is None:
        raise Untranslatable("a format that is not a constant cannot be checked")
    if len(values) == 1 and values[0].type.name == "[]":
        raise Untranslatable("an array of values for a format is not translated")
    tokens = _SPECIFIER.split(template.constant)
    specifiers = [token for token in tokens[1::2] if token not in ("%n", "%%")]
    if unknown := [token for token in specifiers if token[-1] not in "sdfbxXc"]:
        raise Untranslatable(f"the format {unknown[0]} is not translated")
    in_place = isinstance(template.code, ast.Constant | ast.JoinedStr)
    if in_place and len(specifiers) == len(values):
        remaining = iter(values)
        pieces = [
            {"%n": "\n", "%%": "%"}.get(token) or _specified(ctx, token, next(remaining), node) if index % 2 else token
            for index, token in enumerate(tokens)
        ]
        if None not in pieces and "\n" not in template.constant.rstrip("\n"):
            return Value(interpolate([piece for piece in pieces if piece]), STRING)
    in_turn = [token for token in specifiers if "$" not in token]
    if any(token[-1] in "xX" and "$" in token for token in specifiers):
        raise Untranslatable("the format %x with a position is not translated")
    for index, token in enumerate(in_turn[: len(values)]):
        if token[-1] in "xX":
            values[index] = evolve(values[index], code=_unsigned(values[index]))
    for index, value in enumerate(values):
        is_figure = value.type.primitive == "float" and not any(token[-1] == "s" for token in specifiers)
        spelling = value.code if is_figure else text_of(ctx, value, node)
        if arguments_of(spelling, *BY_OWN_HELPER.values()) and (len(in_turn) <= index or in_turn[index][-1] == "s"):
            values[index] = evolve(value, code=spelling)
    return Value(call("java.format_string", template.code, *(value.code for value in values)), STRING)


def _specified(ctx: Context, specifier: str, value: Value, node: Node) -> Piece | None:
    if specifier == "%s":
        return _piece(ctx, value, node)
    if places := re.fullmatch(r"%\.(\d+)f", specifier):
        return call("java.fixed", value.code, ast.Constant(int(places[1]))), ""
    if value.may_be_null:
        return None
    if specifier == "%d":
        return call("str", value.code), ""
    if re.fullmatch(r"%(\+?(0?[1-9]\d*)?|,)d", specifier) and not value.may_be_null:
        return value.code, specifier[1:]
    return (_unsigned(value), specifier[1:]) if re.fullmatch(r"%\d*[xX]", specifier) else None


def _unsigned(value: Value) -> ast.expr:
    """`%x` shows a negative number as its bits."""
    if value.type.primitive not in BITS:
        raise Untranslatable(f"the format %x of {value.type} is not translated")
    if value.may_be_null:
        return code("java.if_present(a, lambda bits: bits & mask)", a=value.code, mask=mask(BITS[value.type.primitive]))
    return code("a & mask", a=value.code, mask=mask(BITS[value.type.primitive]))
