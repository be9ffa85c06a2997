"""Java's implicit conversions and casts. Python has no `int` that turns into a `float` by being assigned."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import BITS, fits
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import call, code, is_literal, mask
from lowlevel.port.semantics import numbers
from lowlevel.port.source import syntax
from lowlevel.port.source.types import INFERRED, LAMBDA, NULL, OBJECT, VOID, Type
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.spelling import is_opaque, is_spellable
from lowlevel.port.translate.values import Call, Value

RULES = Rules()


def convert(ctx: Context, node: Node, target: Type) -> Value:
    """Translates an expression whose value is assigned to the type."""
    return coerce(ctx, ctx.expression(node, target), target)


def coerce(ctx: Context, value: Value, target: Type) -> Value:
    if value.type == LAMBDA and isinstance(value.pending, Node):
        value = ctx.expression(value.pending, target)
        if value.type == LAMBDA:
            raise Untranslatable(f"a lambda for {target} is not translated")
        return value
    if value.type.name == "Ordering" and isinstance(value.pending, Call) and target.name == "Comparator":
        return ctx.unit.library.call(ctx, evolve(value.pending, expected=target))
    if target in (VOID, INFERRED):
        return value
    if value.type == VOID:
        raise Untranslatable("the result of this call has no Python counterpart")
    if target.is_primitive:
        value = value.required()
    if value.type.is_number and target.is_number:
        value = renumber(value, target.primitive)
    elif value.type.primitive in ("long", "float", "short", "byte"):
        value = _boxed(ctx, value)
    if is_opaque(target) and is_spellable(ctx, target) and not is_spellable(ctx, value.type):
        value = evolve(value, traits=value.traits | Trait.ODD_TEXT)
    if target == OBJECT and value.type.primitive == "char":
        value = evolve(value, traits=value.traits | Trait.BOXED_WIDTH)
    traits = value.traits & Trait.NULL if target.is_number or target.name == "String" else value.traits
    return evolve(value, type=target, traits=traits)


def _boxed(ctx: Context, value: Value) -> Value:
    """A number on its way into an Object. It takes its width along only if it may end up in a Spark literal."""
    site, width = ("boxed", ctx.slot_at(ctx.frame.node), value.type.primitive), ast.Constant(value.type.primitive)
    is_needed = ctx.facts.is_demanded(site, Trait.BOXED_WIDTH)
    traits = value.traits | ctx.facts.origin(site, Trait.BOXED_WIDTH)
    return Value(call("java.boxed", value.code, width) if is_needed else value.code, value.type, traits)


def as_index(value: Value) -> ast.expr:
    """A position or a size, for which Java throws where Python would count from the end or make nothing."""
    return value.code if value.span[0] >= 0 else call("java.index", value.code)


def renumber(value: Value, target: str) -> Value:
    """A number as another primitive type."""
    source, known, result = value.type.primitive, value.constant, value.code
    if source == target:
        return value
    if source == "char":
        result, known, source = call("ord", result), known and ord(known), "int"
    if target in ("float", "double"):
        if source not in ("float", "double") and (target == "double" or source != "long"):
            result = ast.Constant(float(known)) if is_literal(result) else call("float", result)
        if target == "float" and (known is None or source == "long" or known != numbers.float32(known)):
            result, known = call("java.float32", result), known and numbers.float32(known)
        bounds = value.span if value.type.is_integral and target == "double" else None
        return Value(result, Type(target), constant=None if known is None else float(known), bounds=bounds)
    if source in ("float", "double"):
        source = "long" if target == "long" else "int"
        result = call(f"java.to_{source}", result)
        known = None if known is None else (numbers.to_long if source == "long" else numbers.to_int)(known)
        value = Value(result, Type(source), constant=known)
    is_kept = fits(value.span, target)
    if target == "char":
        units = result if is_kept else code("a & mask", a=result, mask=mask(16))
        return Value(call("chr", units), Type(target), constant=None if known is None else chr(known & 0xFFFF))
    if is_kept:
        return Value(result, Type(target), constant=known, bounds=value.span)
    return Value(wrapped(result, target), Type(target), constant=known and numbers.wrap(known, BITS[target]))


def wrapped(number: ast.expr, primitive: str) -> ast.expr:
    bits = BITS[primitive]
    return call(f"java.int{bits}", number) if bits >= 32 else call("java.wrap", number, ast.Constant(bits))


@RULES.expression("cast_expression")
def _cast(ctx: Context, node: Node, expected: Type | None) -> Value:
    target = ctx.type_at(node.children_by_field_name("type")[0])
    value = ctx.expression(syntax.child(node, "value"), target)
    if value.type == NULL:
        return evolve(value, type=target)
    if value.type.name in ("Object", "?", "Number", "Comparable") or ctx.program.class_of(target):
        ctx.may(Trait.TRUSTS_CLASS)
    return coerce(ctx, value, target)
