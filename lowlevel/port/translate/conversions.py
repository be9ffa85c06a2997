"""Java's implicit conversions and casts. Python has no `int` that turns into a `float` by being assigned."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, call, code, is_literal, mask
from lowlevel.port.semantics import numbers
from lowlevel.port.source import syntax
from lowlevel.port.source.types import INFERRED, LAMBDA, NULL, NUMBERS, VOID, Type
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.spelling import is_opaque, is_spellable
from lowlevel.port.translate.values import Value

RULES = Rules()
BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}


def convert(ctx: Context, node: Node, target: Type) -> Value:
    """Translates an expression whose value is assigned to the type."""
    return coerce(ctx, ctx.expression(node, target), target)


def coerce(ctx: Context, value: Value, target: Type) -> Value:
    if value.type == LAMBDA and isinstance(value.pending, Node):
        value = ctx.expression(value.pending, target)
        if value.type == LAMBDA:
            raise Untranslatable(f"a lambda for {target} is not translated")
        return value
    if target in (VOID, INFERRED):
        return value
    if value.type == VOID:
        raise Untranslatable("the result of this call has no Python counterpart")
    if value.type.is_number and target.is_number:
        value = renumber(value, target.primitive)
    elif value.type.primitive in ("long", "float", "short", "byte"):
        value = evolve(value, traits=value.traits | Trait.BOXED_WIDTH)
    if is_opaque(target) and is_spellable(ctx, target) and not is_spellable(ctx, value.type):
        value = evolve(value, traits=value.traits | Trait.ODD_TEXT)
    traits = value.traits & ~Trait.NULL if target.is_primitive else value.traits
    if target.is_number or target.name == "String":
        traits &= Trait.NULL
    return evolve(value, type=target, traits=traits)


def renumber(value: Value, target: str) -> Value:
    """A number as another primitive type."""
    source, known = value.type.primitive, value.constant
    result = value.code
    if source == target:
        return value
    if source == "char":
        result, known, source = call("ord", result), known and ord(known), "int"
    if target in ("float", "double"):
        known = None if known is None else float(known)
        if source not in ("float", "double"):
            result = ast.Constant(known) if is_literal(result) else call("float", result)
        if target == "float" and (known is None or known != numbers.float32(known)):
            result, known = call("java.float32", result), known and numbers.float32(known)
        return Value(result, Type(target), constant=known)
    if source in ("float", "double"):
        source = "long" if target == "long" else "int"
        whole = arguments_of(result, "java.floor", "java.ceil") if known is not None else None
        result = call("int", result) if whole else call(f"java.to_{source}", result)
        known = None if known is None else (numbers.to_long if source == "long" else numbers.to_int)(known)
    if target == "char":
        in_range = known is not None and 0 <= known <= 0xFFFF
        units = result if in_range else code("a & mask", a=result, mask=mask(16))
        return Value(call("chr", units), Type(target), constant=None if known is None else chr(known & 0xFFFF))
    if NUMBERS.index(target) < NUMBERS.index(source) and (known is None or numbers.wrap(known, BITS[target]) != known):
        result, known = wrapped(result, target), known and numbers.wrap(known, BITS[target])
    return Value(result, Type(target), constant=known)


def wrapped(number: ast.expr, primitive: str) -> ast.expr:
    bits = BITS[primitive]
    return call(f"java.int{bits}", number) if bits >= 32 else call("java.wrap", number, ast.Constant(bits))


@RULES.expression("cast_expression")
def _cast(ctx: Context, node: Node, expected: Type | None) -> Value:
    target = ctx.type_at(node.children_by_field_name("type")[0])
    value = ctx.expression(syntax.child(node, "value"), target)
    if value.type == NULL:
        return evolve(value, type=target)
    return coerce(ctx, value, target)
