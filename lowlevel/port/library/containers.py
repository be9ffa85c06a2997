"""The uses of collections that Python's lists, sets and dicts cannot stand in for."""

from __future__ import annotations

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import OF_ONE_COLLECTION, Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import changes_after, is_changing, method_called_on
from lowlevel.port.source.model import Field
from lowlevel.port.source.types import Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call, Value

_VIEWS = ("subList", "keySet", "values", "entrySet")
_LIVE = ("List.subList", "Lists.reverse", "Lists.partition", "Sets.difference", "Sets.union", "Sets.intersection")
_COMPARING = "contains containsAll containsValue indexOf remove removeAll retainAll distinct equals"
_ASKING = ("contains", "containsKey", "indexOf", "get", "getOrDefault")
_LAZY = ("map", "mapToObj", "mapToInt", "mapToLong", "mapToDouble", "filter", "flatMap")

_HOLDERS = ("_statement", "variable_declarator", "assignment_expression")


def prepared(ctx: Context, call: Call) -> Call:
    """The call with the checks that Java makes before it. Refuses it if it would mean something else."""
    subject = _subject(call)
    if ctx.is_a(subject.type, "Collection", "Map", "Iterator") and is_changing(call.name) and not subject.is_class:
        message = "changing a list through `subList`, or a map through its keys or values, is not translated"
        ctx.forbid(subject.traits, Trait.VIEW, message)
        is_resizing = call.name.startswith(("add", "remove", "clear", "retain", "put", "merge", "compute"))
        if Trait.FROZEN in subject.traits and (is_resizing or Trait.REFUSES_NULL in subject.traits):
            ctx.note(
                call.node, "Java throws here if the collection is immutable or of a fixed size, and Python changes it"
            )
    if ctx.is_a(subject.type, "List", "Map", "Stream") and call.name in _COMPARING.split():
        is_position = call.name == "remove" and all(each.type.is_primitive for each in call.arguments)
        if not is_position and not (ctx.is_a(subject.type, "Map") and call.name == "remove"):
            _compare(ctx, call, (subject.type.arguments or (subject.type,))[-1], hashed=call.name == "distinct")
    if (
        Trait.REFUSES_NULL in subject.traits
        and call.name in _ASKING
        and call.arguments
        and call.arguments[0].may_be_null
    ):
        if subject.slot is None or (
            isinstance(subject.slot, Field) and subject.slot.initializer and subject.slot.is_final
        ):
            return evolve(
                call, arguments=[evolve(call.arguments[0], code=call.arguments[0].required().code), *call.arguments[1:]]
            )
        ctx.note(call.node, "Java throws if a collection from `of` is asked about null, and Python does not")
    return call


def checked(ctx: Context, call: Call, result: Value) -> Value:
    """The result of a library call, marked if it is a view or cannot be changed."""
    subject, owner = _subject(call), call.receiver.type.name
    is_new = (call.receiver.is_class or call.name == "collect") and ctx.is_a(result.type, "Set", "Map")
    if is_new and not (ctx.is_a(result.type, "SortedSet", "SortedMap") and result.type.element.name == "BigDecimal"):
        _compare(ctx, call, result.type.element, hashed=True)
    _note_later_changes(ctx, call, result)
    if not ctx.is_a(result.type, "Collection", "Map", "Iterator") or call.name in (
        "get",
        "getOrDefault",
        "computeIfAbsent",
    ):
        return result
    own = Traits()
    if (call.name in _VIEWS and ctx.is_a(subject.type, "List", "Map")) or (owner, call.name) == ("Lists", "reverse"):
        own |= Trait.VIEW
    elif call.name == "iterator":
        own |= subject.traits & OF_ONE_COLLECTION
    elif owner in ("List", "Set", "Map") and call.receiver.is_class:
        own |= Trait.FROZEN | Trait.REFUSES_NULL
    elif owner.startswith(("Immutable", "Collections")) or (owner, call.name) in (
        ("Arrays", "asList"),
        ("Stream", "toList"),
    ):
        own |= Trait.FROZEN
    return evolve(result, traits=result.traits & ~OF_ONE_COLLECTION | own)


def _subject(call: Call) -> Value:
    return call.arguments[0] if call.receiver.type.name == "Collections" and call.arguments else call.receiver


def _note_later_changes(ctx: Context, call: Call, result: Value) -> None:
    """Where Java keeps a view or waits to do its work, and Python makes a copy or looks its variables up late."""
    holder = next((each for each in syntax.ancestors(call.node) if each.type.endswith(_HOLDERS)), call.node)
    owner = "List" if ctx.is_a(call.receiver.type, "List") else call.receiver.type.name
    is_view = f"{owner}.{call.name}" in _LIVE and call.node.parent == holder and holder.type != "return_statement"
    is_entry = (
        call.name == "entrySet"
        and holder.type == "variable_declarator"
        and "Entry<" in syntax.text(holder.parent or holder).partition("=")[0]
    )
    # After `items = items.subList(...)`, the source has no name left to be changed by.
    sources = syntax.mentioned_names(call.node) - {syntax.text(holder.children[0])} if is_view or is_entry else set()
    if any(changes_after(ctx.program, name, call.node, ctx.frame.outermost.node) for name in sources):
        ctx.note(call.node, "Java's result shows the changes that are made to its source later, and Python's does not")
    if result.type.name == "Stream" and call.name in _LAZY and _outlives_statement(call.node):
        captured = (ctx.variables.get(name) for name in syntax.mentioned_names(call.node.children[-1]))
        if any(each and each.in_loop for each in captured):
            ctx.note(call.node, "if this stream is used after its turn of the loop, it sees a later turn's variables")


def _outlives_statement(node: Node) -> bool:
    """Whether the chain of calls ends in a stream or an iterator, and not in a result."""
    while method_called_on(node) and node.parent:
        node = node.parent
    return node.type == "method_invocation" and syntax.name_of(node) in (*_LAZY, "iterator", "limit", "skip", "boxed")


def _compare(ctx: Context, call: Call, item: Type, *, hashed: bool) -> None:
    if item.name in ("Column", "BigDecimal", "[]"):
        raise Untranslatable(f"a collection compares its {item} items by other rules in Python")
    cls = ctx.program.class_of(item)
    parts = [each.type for each in cls.fields.values() if not each.is_static] if cls and cls.kind == "record" else []
    if hashed and any(ctx.is_a(each, "Collection", "Map", "[]") for each in (item, *parts)):
        raise Untranslatable(f"Python cannot use a {item} as a key or in a set")
    if item.name in ("Object", "Number", "Comparable"):
        ctx.note(call.node, "Python counts 1, 1L, 1.0 and true as one item, and also 'a' and \"a\"")
    elif item.name in ("Double", "Float"):
        ctx.note(call.node, "Python counts 0.0 and -0.0 as one item, and may not find NaN")
