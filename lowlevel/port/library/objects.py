"""What all objects have, enums, and the builders of immutable collections."""

from __future__ import annotations

import ast
import re

from attrs import evolve

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import ANY, Members
from lowlevel.port.python.code import Unfinished, arguments_of, atom, call, code, is_same
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Parameter
from lowlevel.port.source.types import BOOLEAN, INFERRED, INT, NULL, OBJECT, STRING, VOID, Type, array_of
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import as_index
from lowlevel.port.translate.creation import default_value
from lowlevel.port.translate.hints import own_class
from lowlevel.port.translate.iteration import is_iterable, iterable
from lowlevel.port.translate.names import BYTES
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.texts import formatted, is_message, text_of
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_BY_VALUE = ("String", "Path", "Character", "Boolean", "Byte", "Short", "Integer", "Long", "Temporal", "Date")
_BY_VALUE_TOO = (
    "Timestamp",
    "Duration",
    "java.util.Date",
    "Tuple2",
    "Entry",
    "Enum",
    "DataType",
    "StructField",
    "List",
    "Set",
    "Map",
    "Optional",
    "Row",
)


@MEMBERS.handle("Object.equals", "Objects::equals", "Objects::equal", takes=(1, 2))
def _equals(ctx: Context, found: Call) -> Value | None:
    sides = found.arguments if found.receiver.is_class else [found.receiver, *found.arguments]
    if len(sides) != 2:
        return None
    first, second = sides
    kinds = [each.type.boxed for each in (first, second) if each.type not in (NULL, OBJECT, INFERRED)]
    if len(kinds) == 2 and common_type(ctx, kinds).name in ("Object", "Number", "Enum", "CharSequence", "Temporal"):
        raise Untranslatable(f"`equals` between {kinds[0]} and {kinds[1]} is always false in Java, but not in Python")
    if kinds and kinds[0].name in ("Double", "Float", "BigDecimal") and len(kinds) == 2:
        return Value(call("java.same_number", first.code, second.code), BOOLEAN)
    if any(kind.name == "java.util.Date" for kind in kinds):
        return Value(code("java.moment(a) == java.moment(b)", a=first.code, b=second.code), BOOLEAN)
    if (
        len(kinds) == 1
        and kinds[0].primitive in ("char", "String")
        and Trait.BOXED_WIDTH in first.traits | second.traits
    ):
        ctx.note(found.node, "a char in this Object counts as a String in Python")
    if not all(ctx.is_a(kind, *_BY_VALUE, *_BY_VALUE_TOO) or ctx.program.class_of(kind) for kind in kinds):
        return None
    if len(kinds) < 2 and NULL not in (first.type, second.type):
        # Python counts 1, 1.0 and True as equal.
        if kinds == [BOOLEAN.boxed]:
            return Value(code("a is b", a=second.code, b=first.code), BOOLEAN)
        if not kinds or kinds[0].is_number:
            return None
    return Value(code("a == b", a=first.code, b=second.code), BOOLEAN)


@MEMBERS.handle("Object.toString")
def _to_string(ctx: Context, found: Call) -> Value | None:
    if found.arguments or ctx.is_a(found.receiver.type, "StringWriter", "StringJoiner", "ByteArrayOutputStream"):
        return None
    return Value(text_of(ctx, found.receiver, found.node), STRING)


@MEMBERS.handle("String::format", takes=(1, ANY))
@MEMBERS.handle("String.formatted")
def _format(ctx: Context, found: Call) -> Value:
    values = found.arguments if found.receiver.is_class else [found.receiver, *found.arguments]
    template, *rest = values[1:] if values[0].type.name == "Locale" and values[1:] else values
    return formatted(ctx, template, rest, found.node)


@MEMBERS.handle("String::join", takes=2)
def _join(ctx: Context, found: Call) -> Value | None:
    """Java spells a null item, where Python's `join` raises."""
    separator, *rest = found.arguments
    if len(rest) != 1 or Trait.HOLDS_NULL not in rest[0].traits or not is_iterable(ctx, rest[0]):
        return None
    items = iterable(ctx, rest[0], found.node)
    return Value(code("a.join(map(java.to_string, b))", a=separator.code, b=items), STRING)


@MEMBERS.handle("Arrays::toString", takes=1)
def _array_text(ctx: Context, found: Call) -> Value | None:
    items = found.arguments[0]
    as_list = evolve(items, type=Type("List", (items.type.element.boxed,)))
    return Value(text_of(ctx, as_list, found.node), STRING) if items.type.name == "[]" and items.type != BYTES else None


@MEMBERS.handle("Throwable.getMessage", "Throwable.getLocalizedMessage")
def _message(ctx: Context, found: Call) -> Value:
    if not is_message(found.node):
        ctx.note(found.node, "unless the sources wrote this message, Python's has other words than Java's")
    return Value(call("str", found.receiver.code), STRING)


@MEMBERS.handle("Objects::hash")
def _hash(ctx: Context, found: Call) -> Value | None:
    is_for_lookup = ctx.frame.node.type == "method_declaration" and syntax.name_of(ctx.frame.node) == "hashCode"
    return Value(call("hash", ast.Tuple([each.code for each in found.arguments])), INT) if is_for_lookup else None


@MEMBERS.handle("Enum::values", "Enum::valueOf", takes=(0, 1))
def _enum_members(ctx: Context, found: Call) -> Value | None:
    cls = ctx.program.class_of(found.receiver.type)
    if cls is None:
        return None
    members = own_class(ctx, cls, on_import=ctx.frame.runs_on_import)
    if not found.arguments:
        return Value(call("list", members), array_of(cls.type))
    return Value(call("java.enum_value", members, found.arguments[0].code), cls.type)


@MEMBERS.handle("List.remove", takes=1)
def _positional(ctx: Context, found: Call) -> Value | None:
    """`remove` takes a position if it is given an int."""
    if found.arguments and found.arguments[0].type.name in ("int", "short", "byte"):
        return Value(
            code("a.pop(b)", a=found.receiver.code, b=as_index(found.arguments[0])),
            found.receiver.type.element,
            found.receiver.element_traits,
        )
    return None


@MEMBERS.handle("Arrays::asList")
def _as_list(ctx: Context, found: Call) -> Value | None:
    """Varargs arrive as a tuple, which would never equal a list."""
    only = found.arguments[0] if len(found.arguments) == 1 else None
    if only and isinstance(only.slot, Parameter) and only.slot.node.type == "spread_parameter":
        return Value(call("list", only.code), Type("List", only.type.arguments), only.traits)
    return None


@MEMBERS.handle("Enum.ordinal")
def _ordinal(ctx: Context, found: Call) -> Value | None:
    is_own = ctx.program.class_of(found.receiver.type) is not None
    return Value(call("java.natural_order", found.receiver.code), INT) if is_own else None


@MEMBERS.handle("Object::getClass", "Object.getClass", "Class.getName", "Class.getSimpleName", takes=0)
def _get_class(ctx: Context, found: Call) -> Value:
    """Good for naming a logger, for finding a resource and for `equals`, and for nothing else."""
    named = found.receiver.type.arguments if found.receiver.type.name == "Class" else ()
    if (
        found.name == "getSimpleName"
        and named
        and isinstance(found.receiver.code, Unfinished)
        and "getClass" not in syntax.text(found.node)
    ):
        name = named[0].name.rpartition(".")[2]
        return Value(ast.Constant(name), STRING, constant=name)
    outer = found.node.parent
    if (
        found.name == "getClass"
        and outer
        and re.fullmatch(r"(this\.)?getClass\(\) [!=]= \w+\.getClass\(\)", syntax.text(outer))
    ):
        subject = atom("self") if found.receiver.is_class else found.receiver.code
        return Value(code("a.__class__", a=subject), Type("Class"))
    return Value(Unfinished(), Type("Class", (ctx.cls.type,)))


@MEMBERS.handle("Class.getClassLoader", "Thread::currentThread", "Thread.getContextClassLoader", takes=0)
def _class_loader(ctx: Context, found: Call) -> Value:
    return Value(Unfinished(), Type("Thread" if found.name == "currentThread" else "ClassLoader"))


@MEMBERS.handle("Class.getResourceAsStream", "ClassLoader.getResourceAsStream", "Resources::getResource", takes=1)
def _resource(ctx: Context, found: Call) -> Value:
    name, cls = found.arguments[0], ctx.program.class_of(found.receiver.type.element)
    is_relative = cls is not None and cls.module.package and not str(name.constant).startswith("/")
    folder = [ast.Constant(cls.module.package.replace(".", "/"))] if cls and is_relative else []
    stream = call("java.resource", name.code, *folder)
    return (
        Value(stream, Type("InputStream"), Trait.NULL)
        if found.name != "getResource"
        else Value(stream, Type("Resource"))
    )


@MEMBERS.handle("EnumSet::allOf", takes=1)
def _all_of(ctx: Context, found: Call) -> Value | None:
    cls = ctx.program.class_of(found.arguments[0].type.element)
    members = cls and own_class(ctx, cls, on_import=ctx.frame.runs_on_import)
    return Value(call("java.EnumSet", members), Type("EnumSet", (cls.type,))) if cls and members else None


@MEMBERS.handle("Arrays::copyOfRange", takes=3)
@MEMBERS.handle("Arrays::copyOf", takes=2)
def _copy_of(ctx: Context, found: Call) -> Value | None:
    items, *ends = found.arguments
    if items.type.name != "[]" or items.type == BYTES:
        return None
    start, end = [ast.Constant(0), *(each.code for each in ends)][-2:]
    filler = default_value(items.type.element)
    is_within = any(is_same(each, items.code) for each in arguments_of(end, "len") or [])
    traits = items.traits & ~Trait.NULL | (Traits() if is_within else filler.container_traits)
    result = (
        call("java.sub_list", items.code, start, end)
        if is_within
        else call("java.copy_of_range", items.code, start, end, filler.code)
    )
    return Value(result, items.type, traits)


@MEMBERS.handle("PrintWriter.printf", "PrintWriter.format", "System.out::printf", takes=(1, ANY))
def _printf(ctx: Context, found: Call) -> Value:
    text = formatted(ctx, found.arguments[0], found.arguments[1:], found.node).code
    template = 'print(a, end="")' if found.receiver.is_class else "this.write(a)"
    return Value(code(template, this=found.receiver.code, a=text), VOID)


@MEMBERS.handle("Function::identity", "UnaryOperator::identity")
def _identity(ctx: Context, found: Call) -> Value:
    return Value(code("lambda item: item"), Type("UnaryOperator", (INFERRED,)), pending=found)
