"""Fields and their initializers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom
from lowlevel.port.python.instances import is_only_a_name
from lowlevel.port.python.tree import Block, assign, raising
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, Method
from lowlevel.port.translate.assignments import definition
from lowlevel.port.translate.blocks import block
from lowlevel.port.translate.context import Context, Frame, Sink, effects_of
from lowlevel.port.translate.creation import default_value
from lowlevel.port.translate.lambdas import as_definition
from lowlevel.port.translate.names import constant_of, is_refused
from lowlevel.port.translate.switches import deliver
from lowlevel.port.translate.values import Value


def initialize(ctx: Context, field: Field) -> Block:
    target = field.python_name if field.is_global else f"self.{field.python_name}"

    def take(at: Context, value: Value) -> Block:
        at.facts.learn(field, value.traits)
        return [definition(at, atom(target), at.current(evolve(value, slot=field)), value)]

    if field.initializer is None:
        return [] if field.is_final or _is_set_first(ctx, field) else take(ctx, default_value(field.type))
    named = as_definition(ctx, field.initializer, field.type, target) if field.is_global else []
    return named or deliver(ctx, field.initializer, Sink(field.type, take))


def _is_set_first(ctx: Context, field: Field) -> bool:
    """Whether every constructor gives the field a value before anything could read it."""
    cls = field.owner
    full = [each for each in cls.constructors if each.delegation is None]
    if (
        field.is_global
        or not full
        or len(ctx.program.ancestry(cls)) > 1
        or any(each.type == "block" for each in cls.body)
    ):
        return False
    if any(
        each.initializer and "(" in syntax.text(each.initializer) and "new " not in syntax.text(each.initializer)
        for each in cls.fields.values()
        if not each.is_global
    ):
        return False

    def kept(constructor: Method) -> set[str]:
        names = "|".join(re.escape(each.name) for each in constructor.parameters)
        found = (
            re.fullmatch(rf"this\.(\w+)\s*=\s*({names});", syntax.text(each)) for each in syntax.parts(constructor.body)
        )
        return {each[1] for each in takewhile(bool, found) if each}

    return all(field.name in kept(each) for each in full)


def global_field(ctx: Context, field: Field) -> Block:
    inner = evolve(ctx, effects=effects_of(field))
    if field.initializer is None:
        return [] if is_refused(ctx, field) else initialize(inner, field)
    return _on_import(inner, field.declaration, [field], partial(initialize, field=field))


def static_block(ctx: Context, node: Node) -> Block:
    """A static block's statements. If any is refused, the fields that it may have set up are refused with it."""
    mentioned = syntax.mentioned_names(node)
    touched = [each for each in ctx.cls.fields.values() if each.is_static and each.name in mentioned]
    touched = [each for each in touched if constant_of(ctx, each) is None and each.node.type != "enum_constant"]
    inner = evolve(ctx, effects=("effects", ctx.slot_at(node)), sets_up=touched)
    for field in touched:
        ctx.facts.learn(effects_of(field), ctx.facts.of(inner.effects))
        ctx.facts.learn(inner.effects, ctx.facts.of(effects_of(field)))
    return _on_import(inner, node, touched, lambda at: block(at, syntax.parts(node, "block")[0]))


def _on_import(ctx: Context, node: Node, fields: list[Field], translate: Callable[[Context], Block]) -> Block:
    """Code that sets up constants. If it is refused, they become a function that raises, and the module imports."""
    known = set(ctx.unit.findings)
    body = ctx.guarded(node, translate)
    if Trait.BLOCKED not in ctx.facts.of(ctx.effects):
        return body
    problems = sorted(each for each in ctx.unit.findings - known if each.is_problem)
    if not problems and node.type != "static_initializer":
        # The static block that is to blame puts the function in this value's place.
        return body
    error = Untranslatable(problems[0].message if problems else "this block fills a field that is not translated")
    error.line = problems[0].line if problems else None
    first, *others = [each.python_name for each in fields] or [ctx.fresh_name("_static_block")]
    return [raising(first, ctx.refuse(node, error)), *(assign(name, atom(first)) for name in others)]


def instance_fields(ctx: Context, *, before_super: bool = False) -> Block:
    """What every constructor does before its own statements. The constructor's parameters are not in scope.

    A field with no initializer is zeroed before the superclass's constructor, which may call a method that sets it.
    """
    has_parent = any(each.kind == "class" for each in ctx.program.ancestry(ctx.cls)[1:])
    frame = Frame(ctx.cls.node, ctx.frame.taken, has_self=True)
    inner, lines = Context(ctx.unit, ctx.cls, frame, effects=ctx.effects), []
    for node in ctx.cls.body:
        if node.type == "block" and not before_super:
            lines += block(inner, node)
        for field in ctx.cls.fields.values():
            is_due = before_super == (has_parent and field.initializer is None)
            if field.declaration == node and not field.is_global and is_due and not is_only_a_name(ctx.program, field):
                lines += comments_before(inner, field) + inner.guarded(node, partial(initialize, field=field))
    return lines


def comments_before(ctx: Context, field: Field) -> Block:
    found: list[Node] = []
    node = field.declaration.prev_named_sibling
    while node is not None and node.type in syntax.COMMENTS:
        found.insert(0, node)
        node = node.prev_named_sibling
    return ctx.unit.comments.take(*found)
