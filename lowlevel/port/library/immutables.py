"""Immutable collections and their builders, as literals."""

from __future__ import annotations

import ast

from attrs import evolve

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.library import table
from lowlevel.port.library.members import ANY, Members
from lowlevel.port.python.code import call, code, spread, unchecked
from lowlevel.port.source.model import Field
from lowlevel.port.source.types import INFERRED, Type
from lowlevel.port.translate.calls import gathered
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.iteration import iterable
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()


@MEMBERS.handle("Map::of", "ImmutableMap::of")
def _map_of(ctx: Context, found: Call) -> Value | None:
    if len(found.arguments) % 2:
        return None
    kind, keys, values = _entries(ctx, found.arguments, found.expected)
    is_open = found.receiver.type.name == "Map" and len(keys) > 1
    traits = gathered(values) | (Trait.UNORDERED if is_open else Trait.NONE)
    result: ast.expr = ast.Dict([key.code for key in keys], [value.code for value in values])
    if not _are_distinct(keys):
        pairs = [ast.Tuple([key.code, value.code]) for key, value in zip(keys, values, strict=True)]
        result = code("java.to_map([*a], {}, ValueError)", a=pairs)
    return Value(result, Type("Map", kind), traits)


@MEMBERS.handle("Set::of", takes=(2, ANY))
def _set_of(ctx: Context, found: Call) -> Value | None:
    plain = table.apply(ctx, "Set::of", found)
    if plain is None or _are_distinct(found.arguments) or not isinstance(plain.code, ast.Set):
        return plain
    return evolve(plain, code=call("java.set_of", *map(unchecked, plain.code.elts)))


def _are_distinct(keys: list[Value]) -> bool:
    """Whether no two can be equal. Java throws if they are, where a Python literal keeps one."""
    known = {_identity_of(key) for key in keys}
    return len(keys) < 2 or (None not in known and len(known) == len(keys))


def _identity_of(key: Value) -> object:
    is_member = isinstance(key.slot, Field) and key.slot.node.type == "enum_constant"
    return key.slot if is_member else key.constant


def _entries(
    ctx: Context, flat: list[Value], expected: Type | None
) -> tuple[tuple[Type, ...], list[Value], list[Value]]:
    sides = flat[::2], flat[1::2]
    kinds = tuple(common_type(ctx, [each.type for each in side]).boxed for side in sides)
    if expected is not None and len(expected.arguments) == 2 and INFERRED not in expected.arguments:
        kinds = expected.arguments
    keys, values = (
        [coerce(ctx, each.required(), kind) for each in side] for kind, side in zip(kinds, sides, strict=True)
    )
    return kinds, keys, values


@MEMBERS.handle("ImmutableMap.Builder.put", takes=2)
@MEMBERS.handle("ImmutableMap.Builder.putAll", takes=1)
def _put(ctx: Context, found: Call) -> Value | None:
    builder = found.receiver
    added, traits = found.arguments[0].code, found.arguments[0].traits & ~Trait.NULL
    keys: list[Value] = []
    if found.name == "put":
        _, keys, values = _entries(ctx, found.arguments, builder.type)
        added, traits = ast.Dict([keys[0].code], [values[0].code]), gathered(values)
    ctx.facts.learn(builder.slot, traits)
    # The calls so far are a literal, and `pending` holds its keys.
    earlier = builder.pending.arguments if isinstance(builder.pending, Call) else []
    if isinstance(builder.code, ast.Dict) and isinstance(added, ast.Dict) and keys and _are_distinct(earlier + keys):
        merged = ast.Dict(builder.code.keys + added.keys, builder.code.values + added.values)
        return Value(merged, builder.type, builder.traits | traits, pending=evolve(found, arguments=earlier + keys))
    return Value(call("java.put", builder.code, added), builder.type, builder.traits | traits)


@MEMBERS.handle(
    *(f"Immutable{kind}.Builder.{name}" for kind in ("List", "Set") for name in ("add", "addAll")), takes=(1, ANY)
)
def _add(ctx: Context, found: Call) -> Value:
    builder, first = found.receiver, found.arguments[0]
    if found.name == "addAll" or first.type.name == "[]":
        added, traits = spread(iterable(ctx, first, found.node)), first.traits & ~Trait.NULL
    else:
        values = [coerce(ctx, each.required(), builder.type.element) for each in found.arguments]
        added, traits = [each.code for each in values], gathered(values)
    ctx.facts.learn(builder.slot, traits)
    if isinstance(builder.code, ast.List):
        return evolve(builder, code=ast.List(builder.code.elts + added), traits=builder.traits | traits)
    return evolve(builder, code=call("java.extend", builder.code, code("[*a]", a=added)))
