"""What all objects have, enums, and the builders of immutable collections."""

from __future__ import annotations

import ast
import re

from attrs import evolve

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import ANY, Members
from lowlevel.port.python.code import Unfinished, call, code, spread
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Parameter
from lowlevel.port.source.types import BOOLEAN, INFERRED, INT, NULL, OBJECT, STRING, VOID, Type, array_of
from lowlevel.port.translate.calls import gathered
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.hints import own_class
from lowlevel.port.translate.iteration import is_iterable, iterable
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.texts import formatted, is_message, text_of
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_BY_VALUE = ("String", "Path", "Character", "Boolean", "Byte", "Short", "Integer", "Long", "LocalDate", "Date")
_BY_VALUE_TOO = ("Timestamp", "Enum", "DataType", "StructField", "List", "Set", "Map", "Optional", "Row")


@MEMBERS.handle("Object.equals", "Objects::equals", "Objects::equal", takes=(1, 2))
def _equals(ctx: Context, found: Call) -> Value | None:
    first, second = found.arguments if found.receiver.is_class else (found.receiver, *found.arguments)
    kinds = [each.type.boxed for each in (first, second) if each.type not in (NULL, OBJECT, INFERRED)]
    if len(kinds) == 2 and common_type(ctx, kinds).name in ("Object", "Number", "Enum", "CharSequence"):
        raise Untranslatable(f"`equals` between {kinds[0]} and {kinds[1]} is always false in Java, but not in Python")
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
    receiver = evolve(found.receiver, traits=found.receiver.traits & ~Trait.NULL)
    return None if found.arguments else Value(text_of(ctx, receiver, found.node), STRING)


@MEMBERS.handle("String::format", "String.formatted")
def _format(ctx: Context, found: Call) -> Value:
    values = found.arguments if found.receiver.is_class else [found.receiver, *found.arguments]
    template, *rest = values[1:] if values[0].type.name == "Locale" else values
    return formatted(ctx, template, rest, found.node)


@MEMBERS.handle("String::join", takes=2)
def _join(ctx: Context, found: Call) -> Value | None:
    """Java spells a null item, where Python's `join` raises."""
    separator, *rest = found.arguments
    if len(rest) != 1 or Trait.HOLDS_NULL not in rest[0].traits or not is_iterable(ctx, rest[0]):
        return None
    items = iterable(ctx, rest[0], found.node)
    return Value(code("a.join(map(java.to_string, b))", a=separator.code, b=items), STRING)


@MEMBERS.handle("Throwable.getMessage")
def _message(ctx: Context, found: Call) -> Value:
    if not is_message(found.node):
        raise Untranslatable("Python's exceptions have other messages, so only a log or another exception may use one")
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
    if found.name == "values":
        return Value(call("list", members), array_of(cls.type))
    return Value(call("java.enum_value", members, found.arguments[0].code), cls.type)


@MEMBERS.handle("Map::of", "ImmutableMap::of")
def _map_of(ctx: Context, found: Call) -> Value:
    kind, keys, values = _entries(ctx, found.arguments, found.expected)
    is_open = found.receiver.type.name == "Map" and len(keys) > 1
    traits = gathered(values) | (Trait.UNORDERED if is_open else Trait.NONE)
    return Value(ast.Dict([key.code for key in keys], [value.code for value in values]), Type("Map", kind), traits)


def _entries(
    ctx: Context, flat: list[Value], expected: Type | None
) -> tuple[tuple[Type, ...], list[Value], list[Value]]:
    sides = flat[::2], flat[1::2]
    kinds = tuple(common_type(ctx, [each.type for each in side]).boxed for side in sides)
    if expected is not None and len(expected.arguments) == 2 and INFERRED not in expected.arguments:
        kinds = expected.arguments
    keys, values = ([coerce(ctx, each, kind) for each in side] for kind, side in zip(kinds, sides, strict=True))
    return kinds, keys, values


@MEMBERS.handle("ImmutableMap.Builder.put", "ImmutableMap.Builder.putAll", takes=(1, 2))
def _put(ctx: Context, found: Call) -> Value | None:
    builder = found.receiver
    if found.name == "put":
        _, keys, values = _entries(ctx, found.arguments, builder.type)
        added, traits = ast.Dict([keys[0].code], [values[0].code]), gathered(values)
    else:
        added, traits = ast.Dict([None], [found.arguments[0].code]), found.arguments[0].traits
    ctx.facts.learn(builder.slot, traits)
    if isinstance(builder.code, ast.Dict):
        merged = ast.Dict(builder.code.keys + added.keys, builder.code.values + added.values)
        return evolve(builder, code=merged, traits=builder.traits | traits)
    return evolve(builder, code=call("java.put", builder.code, added))


@MEMBERS.handle(
    *(f"Immutable{kind}.Builder.{name}" for kind in ("List", "Set") for name in ("add", "addAll")), takes=(1, ANY)
)
def _add(ctx: Context, found: Call) -> Value:
    builder, first = found.receiver, found.arguments[0]
    if found.name == "addAll" or first.type.name == "[]":
        added, traits = spread(iterable(ctx, first, found.node)), first.traits
    else:
        values = [coerce(ctx, each, builder.type.element) for each in found.arguments]
        added, traits = [each.code for each in values], gathered(values)
    ctx.facts.learn(builder.slot, traits)
    if isinstance(builder.code, ast.List):
        return evolve(builder, code=ast.List(builder.code.elts + added), traits=builder.traits | traits)
    return evolve(builder, code=call("java.extend", builder.code, code("[*a]", a=added)))


@MEMBERS.handle("List.remove", takes=1)
def _positional(ctx: Context, found: Call) -> Value | None:
    """`remove` takes a position if it is given an int."""
    if found.arguments and found.arguments[0].type.name in ("int", "short", "byte"):
        return Value(
            code("a.pop(b)", a=found.receiver.code, b=found.arguments[0].code),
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


@MEMBERS.handle("BigDecimal::new")
def _decimal(ctx: Context, found: Call) -> Value | None:
    is_plain = len(found.arguments) == 1 and re.fullmatch(
        r"(-(?=.*[1-9]))?\d+(\.\d+)?", str(found.arguments[0].constant)
    )
    return Value(call("Decimal", found.arguments[0].code), found.receiver.type) if is_plain else None


@MEMBERS.handle("Enum.ordinal")
def _ordinal(ctx: Context, found: Call) -> Value | None:
    is_own = ctx.program.class_of(found.receiver.type) is not None
    return Value(call("java.natural_order", found.receiver.code), INT) if is_own else None


@MEMBERS.handle("Object::getClass", "Object.getClass", "Class.getName")
def _get_class(ctx: Context, found: Call) -> Value:
    """Good for naming a logger, and for nothing else."""
    return Value(Unfinished(), Type("Class"))


@MEMBERS.handle("PrintWriter.printf", "PrintWriter.format", "System.out::printf", takes=(1, ANY))
def _printf(ctx: Context, found: Call) -> Value:
    text = formatted(ctx, found.arguments[0], found.arguments[1:], found.node).code
    template = 'print(a, end="")' if found.receiver.is_class else "this.write(a)"
    return Value(code(template, this=found.receiver.code, a=text), VOID)


@MEMBERS.handle("Function::identity", "UnaryOperator::identity")
def _identity(ctx: Context, found: Call) -> Value:
    return Value(code("lambda item: item"), Type("UnaryOperator", (INFERRED,)), pending=found)


@MEMBERS.handle("DateTimeFormatter::ofPattern", takes=1)
def _date_pattern(ctx: Context, found: Call) -> Value:
    pattern = found.arguments[0]
    if not re.fullmatch(r"((yyyy|uuuu)(?![yu])|MM(?!M)|dd(?!d)|[-/._ ])+", pattern.constant or ""):
        raise Untranslatable("only a constant date pattern of yyyy, MM, dd and separators is translated")
    return Value(pattern.code, found.receiver.type)
