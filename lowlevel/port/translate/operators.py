"""Unary, binary and conditional operators."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import BITS, fits, hull, of_type
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Unfinished, arguments_of, call, code, is_plain, negate
from lowlevel.port.source import syntax
from lowlevel.port.source.types import BOOLEAN, CHAR, INFERRED, INT, NULL, OBJECT, STRING, Type, promoted
from lowlevel.port.translate.arithmetic import arithmetic, as_double, as_number, narrowed, unboxed_first
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import coerce, convert, renumber
from lowlevel.port.translate.hints import runtime_class
from lowlevel.port.translate.narrowing import assuming
from lowlevel.port.translate.texts import concatenate
from lowlevel.port.translate.values import Value

RULES = Rules()
# Python holds these as values, or converts them, so it has no identity that matches Java's.
_NO_IDENTITY = ("String", "Path", "Optional", "BigDecimal", "Temporal", "java.util.Date", "Duration", "Object", "?")

_CLASSES = {"Number": "java.Number", "Map": "dict", "Timestamp": "datetime.datetime", "java.util.Date": "datetime.date"}


def symbol_of(node: Node) -> str:
    return syntax.text(syntax.child(node, "operator"))


@RULES.expression("parenthesized_expression")
def _parenthesized(ctx: Context, node: Node, expected: Type | None) -> Value:
    return ctx.expression(syntax.unwrap(node), expected)


@RULES.expression("unary_expression")
def _unary(ctx: Context, node: Node, expected: Type | None) -> Value:
    symbol, operand = symbol_of(node), ctx.expression(syntax.child(node, "operand"))
    if symbol == "!":
        return Value(negate(operand.required().code), BOOLEAN)
    if not operand.type.is_number:
        raise Untranslatable(f"`{symbol}` on {operand.type} is not translated")
    kind = promoted(operand.type)
    operand = renumber(operand, kind.name)
    known, result = operand.constant, code(f"{symbol}a", a=operand.code)
    if known is not None and symbol != "+":
        known = -known if symbol == "-" else ~known
    if not kind.is_integral:
        return Value(result, kind, constant=known)
    least, most = operand.span
    if symbol == "-" and known is None and not fits((-most, -least), kind.name):
        result = code("-a", a=(arguments_of(operand.code, f"java.int{BITS[kind.name]}") or [operand.code])[0])
    return narrowed(result, kind, {"+": (least, most), "-": (-most, -least), "~": (~most, ~least)}[symbol], known)


@RULES.expression("binary_expression")
def _binary(ctx: Context, node: Node, expected: Type | None) -> Value:
    symbol, left, right = symbol_of(node), syntax.child(node, "left"), syntax.child(node, "right")
    if symbol == "+":
        return _sum(ctx, node)
    first = ctx.expression(left)
    if symbol in ("&&", "||"):
        second = assuming(ctx, left, symbol == "&&").expression(right)
        return Value(
            ast.BoolOp(ast.And() if symbol == "&&" else ast.Or(), [first.required().code, second.required().code]),
            BOOLEAN,
        )
    second = ctx.expression(right)
    if symbol in ("==", "!="):
        same = _identical(ctx, first, second)
        return Value(same if symbol == "==" else negate(same), BOOLEAN)
    if symbol in ("<", "<=", ">", ">="):
        return Value(_compare(symbol, first, second), BOOLEAN)
    return combine(symbol, first, second)


def combine(symbol: str, left: Value, right: Value) -> Value:
    if left.type.primitive == "boolean":
        return Value(code(f"a {symbol} b", a=left.code, b=right.code), BOOLEAN)
    return arithmetic(symbol, left, right)


def _sum(ctx: Context, node: Node) -> Value:
    """`+` adds from the left until it meets a string, and joins from there on."""
    nodes = [node]
    while nodes[0].type == "binary_expression" and symbol_of(nodes[0]) == "+":
        nodes[:1] = syntax.child(nodes[0], "left"), syntax.child(nodes[0], "right")
    terms = [(each, ctx.expression(each)) for each in nodes]
    while len(terms) > 1 and STRING not in (terms[0][1].type, terms[1][1].type):
        terms[:2] = [(terms[1][0], arithmetic("+", terms[0][1], terms[1][1]))]
    return terms[0][1] if len(terms) == 1 else concatenate(ctx, terms)


def _compare(symbol: str, left: Value, right: Value) -> ast.expr:
    if not (left.type.is_number and right.type.is_number):
        raise Untranslatable(f"`{symbol}` between {left.type} and {right.type} is not translated")
    left = unboxed_first(left, right)
    if left.type.primitive != CHAR.name or right.type.primitive != CHAR.name:
        left, right = as_number(left), as_number(right)
    if promoted(left.type, right.type).name == "float":
        left, right = renumber(left, "float"), renumber(right, "float")
    elif promoted(left.type, right.type).name == "double":
        left, right = as_double(left), as_double(right)
    first = left.code
    if right.constant == 0 and (text := arguments_of(first, "java.length")):
        first = call("len", *text)
    elif right.constant == 0 and symbol == "==" and (operands := arguments_of(first, "java.rem")):
        first = code("a % b", a=operands[0], b=operands[1])
    elif (
        right.constant == 0 and symbol in ("<", ">=") and len(found := arguments_of(first, "java.index_of") or []) == 2
    ):
        return code("part not in text" if symbol == "<" else "part in text", text=found[0], part=found[1])
    return code(f"a {symbol} b", a=first, b=right.code)


def _identical(ctx: Context, left: Value, right: Value) -> ast.expr:
    if NULL in (left.type, right.type):
        if "Optional" in (left.type.name, right.type.name):
            raise Untranslatable("Python cannot tell a null Optional from an empty one")
        return code("a is None", a=left.code if right.type == NULL else right.code)
    if left.type.is_primitive or right.type.is_primitive:
        left, right = left.required(), right.required()
    if left.type.primitive == "boolean":
        return code("a == b", a=left.code, b=right.code)
    if left.type.is_primitive or right.type.is_primitive:
        return _compare("==", left, right)
    if ctx.is_a(left.type, "DataType"):
        # Spark's plain types are singletons in Java, and new objects in Python.
        return code("a == b", a=left.code, b=right.code)
    is_self = any(isinstance(side.code, ast.Name) and side.code.id == "self" for side in (left, right))
    if not is_self and any(ctx.is_a(side.type, *_NO_IDENTITY) or side.type.is_number for side in (left, right)):
        raise Untranslatable(f"`==` on {left.type} compares identity, which Python does not keep; is `equals` meant?")
    return code("a is b", a=left.code, b=right.code)


@RULES.expression("ternary_expression")
def _conditional(ctx: Context, node: Node, expected: Type | None) -> Value:
    condition = syntax.child(node, "condition")
    test = convert(ctx, condition, BOOLEAN)
    hint = None if expected is None or expected.is_number else expected
    branches = [
        assuming(ctx, condition, outcome).expression(syntax.child(node, field), hint)
        for outcome, field in ((True, "consequence"), (False, "alternative"))
    ]
    kind = _unboxed_type(*branches) or common_type(ctx, [branch.type for branch in branches], expected)
    yes, no = (coerce(ctx, branch, kind) for branch in branches)
    bounds = hull(yes.span, no.span) if yes.type.is_integral and no.type.is_integral else None
    return Value(ast.IfExp(test.code, yes.code, no.code), kind, yes.traits | no.traits, bounds=bounds)


def _unboxed_type(first: Value, second: Value) -> Type | None:
    """The type of a conditional whose branches are different kinds of number, or a box and its primitive."""
    if first.type.primitive == second.type.primitive:
        return next((each.type for each in (first, second) if each.type.is_primitive), None)
    if not (first.type.is_number and second.type.is_number):
        return None
    for small, other in ((first, second), (second, first)):
        is_constant = other.type == INT and other.constant is not None
        is_small = small.type.primitive in ("byte", "short", "char")
        if (
            is_small
            and (is_constant or other.type.primitive == "byte")
            and fits(other.span if is_constant else of_type("byte"), small.type.primitive)
        ):
            return Type(small.type.primitive)
    return promoted(first.type, second.type)


def common_type(ctx: Context, types: list[Type], expected: Type | None = None) -> Type:
    """The nearest type that holds values of all these types."""
    known = [each for each in types if each not in (NULL, INFERRED)]
    if not known:
        return expected or OBJECT
    if len(known) == len(types) and len(set(known)) == 1:
        return known[0]
    fullest = max(known, key=lambda each: len(each.arguments)).boxed
    shared = (base for base in ctx.program.lineage(fullest) if all(ctx.is_a(each.boxed, base.name) for each in known))
    return next(shared, OBJECT)


@RULES.expression("instanceof_expression")
def _instanceof(ctx: Context, node: Node, expected: Type | None) -> Value:
    value = ctx.expression(syntax.child(node, "left"))
    if node.child_by_field_name("right") is None or isinstance(value.code, Unfinished):
        raise Untranslatable("this pattern is not translated")
    kind = ctx.type_at(syntax.child(node, "right"))
    if ctx.program.functional(kind):
        raise Untranslatable("a lambda is no instance of its interface in Python")
    if kind == STRING and Trait.BOXED_WIDTH in value.traits:
        ctx.note(node, "a char in this Object counts as a String in Python")
    classes = code(_CLASSES[kind.name]) if kind.name in _CLASSES else runtime_class(ctx, kind)
    test = Value(call("isinstance", value.code, classes), BOOLEAN)
    if name := node.child_by_field_name("name"):
        if any(ctx.program.field(cls, syntax.text(name)) for cls in ctx.cls.enclosing):
            raise Untranslatable("a pattern variable that hides a field is not translated")
        is_steady = is_plain(value.code) and not syntax.mentioned_names(node) & syntax.assigned_names(ctx.frame.node)
        if is_steady:
            ctx.bind(syntax.text(name), Value(value.code, kind))
        else:
            target = ctx.declare(name, kind).code
            assert isinstance(target, ast.Name)
            return evolve(test, code=call("isinstance", ast.NamedExpr(target, value.code), classes))
    return test
