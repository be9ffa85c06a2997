"""Variables, fields, array elements and class names."""

from __future__ import annotations

import ast
import contextlib
import re
from typing import Any

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import MOST, Bounds, of_counter
from lowlevel.port.analysis.facts import Facts
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Unfinished, atom, call, code
from lowlevel.port.python.instances import is_only_a_name
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import assignments_to
from lowlevel.port.source.model import Field, JavaClass
from lowlevel.port.source.types import INT, OBJECT, STRING, Type
from lowlevel.port.translate.context import Context, Frame, Rules, Unit, effects_of
from lowlevel.port.translate.conversions import as_index, convert, wrapped
from lowlevel.port.translate.hints import own_class
from lowlevel.port.translate.narrowing import as_proven
from lowlevel.port.translate.references import References
from lowlevel.port.translate.values import Call, Value, class_name

RULES = Rules()
BYTES = Type.parse("byte[]")


def static_owners(ctx: Context, member: str) -> list[Type]:
    """The classes from which a static import may bring the member, explicit imports first."""
    imports = ctx.unit.module.static_imports
    owners = [owner for wanted in (member, "*") for owner, name in imports if name == wanted]
    return [ctx.program.qualified_type(owner) for owner in owners]


def instance_of(ctx: Context, cls: JavaClass) -> Value:
    """The object that an unqualified member of the class belongs to."""
    if not cls.has_instances:
        return class_name(cls.type)
    if cls is not ctx.cls or not ctx.frame.has_self:
        raise Untranslatable(f"an inner class that uses the {cls.name} around it is not translated")
    return Value(atom("self"), cls.type)


@RULES.expression("identifier")
def _identifier(ctx: Context, node: Node, expected: Type | None) -> Value:
    name = syntax.text(node)
    if variable := ctx.variable(name):
        return as_proven(ctx, variable, node)
    for cls in ctx.cls.enclosing:
        if field := ctx.program.field(cls, name):
            return read_field(ctx, field, None if field.is_global else instance_of(ctx, cls))
    for owner in static_owners(ctx, name):
        home = ctx.program.class_of(owner)
        if home and (field := ctx.program.field(home, name)):
            return read_field(ctx, field, None)
        if constant := ctx.unit.library.constant(owner, name):
            return constant
    is_qualifier = node.parent is not None and node.parent.type in (
        "method_invocation",
        "field_access",
        "method_reference",
    )
    if not is_qualifier:
        raise Untranslatable(f"{name} is not declared in the sources that were given")
    return class_name(ctx.program.named_type(name, ctx.unit.module, ctx.cls))


@RULES.expression("this")
def _this(ctx: Context, node: Node, expected: Type | None) -> Value:
    if _in_anonymous_class(node):
        raise Untranslatable("`this` in an anonymous class is not translated")
    return instance_of(ctx, ctx.cls)


def _in_anonymous_class(node: Node) -> bool:
    while node.parent is not None and node.type != "class_body":
        node = node.parent
    return node.parent is not None and node.parent.type == "object_creation_expression"


@RULES.expression("super")
def _super(ctx: Context, node: Node, expected: Type | None) -> Value:
    if not ctx.cls.bases or not ctx.program.class_of(ctx.cls.bases[0]):
        raise Untranslatable("a member of a superclass outside the sources is not translated")
    is_direct = ctx.frame.parent is None
    return Value(
        call("super") if is_direct else call("super", atom(ctx.cls.python_name), atom("self")), ctx.cls.bases[0]
    )


@RULES.expression("class_literal")
def _class_literal(ctx: Context, node: Node, expected: Type | None) -> Value:
    return Value(Unfinished(), Type("Class", (ctx.type_at(syntax.parts(node)[0]),)))


@RULES.expression("type_identifier", "scoped_type_identifier", "generic_type", "array_type")
def _type(ctx: Context, node: Node, expected: Type | None) -> Value:
    return class_name(ctx.type_at(node))


@RULES.expression("field_access")
def _field_access(ctx: Context, node: Node, expected: Type | None) -> Value:
    dotted, name = "".join(syntax.text(node).split()), syntax.text(syntax.child(node, "field"))
    head = dotted.partition(".")[0]
    is_variable = head in ctx.variables or any(ctx.program.field(cls, head) for cls in ctx.cls.enclosing)
    is_qualified_class = re.fullmatch(r"([a-z]\w*\.)+([A-Z][\w$]*|functions)", dotted) and head not in ("this", "super")
    if is_qualified_class and not is_variable:
        return class_name(ctx.program.qualified_type(dotted))
    target = syntax.child(node, "object")
    owner = ctx.expression(target)
    if target.type == "super":
        owner = evolve(instance_of(ctx, ctx.cls), type=owner.type)
    if owner.type.name == "[]" and name == "length":
        return Value(call("len", owner.code), INT, bounds=(0, MOST))
    if cls := ctx.program.class_of(owner.type):
        if field := ctx.program.field(cls, name):
            return read_field(ctx, field, owner)
        if f"{cls.qualified}.{name}" in ctx.program.classes:
            return class_name(Type(f"{cls.qualified}.{name}"))
    elif name == "MODULE$" and owner.is_class:
        return ctx.unit.library.constant(Type("DataTypes"), owner.type.name.removesuffix("$")) or class_name(
            Type(owner.type.name.removesuffix("$"))
        )
    elif owner.type.name == "Tuple2" and not owner.is_class:
        return ctx.unit.library.call(ctx, Call(node, owner, name, []))
    elif dotted.endswith("Normalizer.Form"):
        return class_name(Type("Normalizer.Form"))
    elif dotted == "Map.Entry":
        return class_name(Type("Entry"))
    elif owner.is_class and (constant := ctx.unit.library.constant(owner.type, name)):
        return constant
    raise Untranslatable(f"{owner.type.name}.{name} is not translated")


def read_field(ctx: Context, field: Field, owner: Value | None) -> Value:
    result: ast.expr
    if is_only_a_name(ctx.program, field):
        return class_name(field.type)
    if field.node.type == "enum_constant":
        result = ast.Attribute(own_class(ctx, field.owner, on_import=ctx.frame.runs_on_import), field.python_name)
    elif field.is_global:
        result = ctx.unit.references.to(
            field.owner.module,
            field.python_name,
            qualified=owner is not None,
            on_import=ctx.frame.runs_on_import,
            changes=not field.is_final,
        )
        if field not in ctx.sets_up:
            ctx.run(field)
            result = call(result) if is_refused(ctx, field) else result
    else:
        assert owner is not None
        result = ast.Attribute(owner.code, field.python_name)
    return ctx.current(Value(result, field.type, constant=constant_of(ctx, field), slot=field, bounds=_bounds(field)))


def _bounds(field: Field) -> Bounds | None:
    """The bounds of a private counter."""
    start = "0" if field.initializer is None else syntax.text(field.initializer).rstrip("L")
    if not (field.type.is_integral and start in ("0", "1") and "private" in syntax.keywords(field.declaration)):
        return None
    changes = assignments_to(field.name, field.owner.module.root)
    return of_counter((0, 1), changes, field.type.primitive) if changes else None


def is_refused(ctx: Context, field: Field) -> bool:
    """Whether a function that raises stands in for a module's constant."""
    return Trait.BLOCKED in ctx.facts.of(effects_of(field))


def constant_of(ctx: Context, field: Field) -> Any:
    """A final field's value, if it is known now."""
    known, initializer, home = ctx.facts.constants, field.initializer, field.owner.module
    is_simple = field.type == STRING or field.type.boxed != Type(field.type.primitive)
    if field not in known and field.is_final and is_simple and initializer is not None:
        # An initializer that leads back to its own field finds no value.
        known[field] = None
        scratch = Facts()
        scratch.constants = known
        references = References(ctx.unit.references.package, home, scratch)
        unit = Unit(ctx.program, home, ctx.unit.grammar, ctx.unit.library, scratch, references)
        inner = Context(unit, field.owner, Frame(field.owner.node, set(), has_self=not field.is_global))
        with contextlib.suppress(Untranslatable):
            known[field] = convert(inner, initializer, field.type).constant
    return known.get(field)


def element(ctx: Context, node: Node) -> tuple[Value, Value]:
    """An array and its element."""
    array, index = ctx.expression(syntax.child(node, "array")), convert(ctx, syntax.child(node, "index"), INT)
    ctx.may(Trait.INDEXES_NO_STRING)
    kind = array.type.element if array.type.name == "[]" else OBJECT
    return array, ctx.current(Value(code("a[i]", a=array.code, i=as_index(index)), kind, array.element_traits))


@RULES.expression("array_access")
def _array_access(ctx: Context, node: Node, expected: Type | None) -> Value:
    array, item = element(ctx, node)
    # Python's bytes run from 0 to 255, and Java's from -128 to 127.
    return evolve(item, code=wrapped(item.code, "byte")) if array.type == BYTES else item
