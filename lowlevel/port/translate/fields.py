"""Fields and their initializers."""

from __future__ import annotations

from functools import partial

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Lines, indent
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field
from lowlevel.port.translate.assignments import definition
from lowlevel.port.translate.blocks import block
from lowlevel.port.translate.context import Context, Frame, Sink
from lowlevel.port.translate.creation import default_value
from lowlevel.port.translate.lambdas import as_definition
from lowlevel.port.translate.switches import deliver
from lowlevel.port.translate.values import Value


def initialize(ctx: Context, field: Field) -> Lines:
    target = field.python_name if field.is_global else f"self.{field.python_name}"

    def take(at: Context, value: Value) -> Lines:
        at.facts.learn(field, value.traits)
        is_plain = field.initializer is not None and field.initializer.type != "switch_expression"
        if field.is_final and is_plain and value.constant is not None:
            at.facts.constants[field] = value.constant
        return [definition(at, target, at.current(evolve(value, slot=field)), value)]

    if field.initializer is None:
        return [] if field.is_final else take(ctx, default_value(field.type))
    named = as_definition(ctx, field.initializer, field.type, target) if field.is_global else []
    return named or deliver(ctx, field.initializer, Sink(field.type, take))


def global_field(ctx: Context, field: Field) -> Lines:
    """A module's constant. One that is refused becomes a function that raises, so that the module still imports."""
    inner = evolve(ctx, prelude=[])
    try:
        lines = initialize(inner, field)
    except Untranslatable as error:
        ctx.unit.untranslated.add(field)
        return [f"def {field.python_name}() -> NoReturn:", *indent(ctx.refuse(field.declaration, error))]
    return [*ctx.unit.comments.unshown(field.node), *inner.prelude, *lines]


def instance_fields(ctx: Context, *, before_super: bool = False) -> Lines:
    """What every constructor does before its own statements. The constructor's parameters are not in scope.

    A field with no initializer is zeroed before the superclass's constructor, which may call a method that sets it.
    """
    has_parent = any(each.kind == "class" for each in ctx.program.ancestry(ctx.cls)[1:])
    frame = Frame(ctx.cls.node, ctx.frame.taken, has_self=True)
    inner, lines = Context(ctx.unit, ctx.cls, frame), []
    for node in ctx.cls.body:
        if node.type == "block" and not before_super:
            lines += block(inner, node)
        for field in ctx.cls.fields.values():
            is_due = before_super == (has_parent and field.initializer is None)
            if field.declaration == node and not field.is_global and is_due:
                lines += comments_before(inner, field) + inner.guarded(node, partial(initialize, field=field))
    return lines


def comments_before(ctx: Context, field: Field) -> Lines:
    found: list[Node] = []
    node = field.declaration.prev_named_sibling
    while node is not None and node.type in syntax.COMMENTS:
        found.insert(0, node)
        node = node.prev_named_sibling
    return [line for comment in found for line in ctx.unit.comments.take(comment)]
