"""The uses of collections that Python's lists, sets and dicts cannot stand in for."""

from __future__ import annotations

from attrs import evolve

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.source.types import Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call, Value

_VIEWS = ("subList", "keySet", "values", "entrySet")
_CHANGING = ("add", "set", "remove", "retain", "clear", "sort", "reverse", "swap")
_COMPARING = "contains containsAll containsValue indexOf remove removeAll retainAll distinct equals"


def checked(ctx: Context, call: Call, result: Value) -> Value:
    """The result of a library call, marked if it is a view. Refuses the call if it would mean something else."""
    is_helper = call.receiver.type.name == "Collections" and call.arguments
    subject = call.arguments[0] if is_helper else call.receiver
    if call.name.startswith(_CHANGING):
        message = "changing a list through `subList`, or a map through its keys or values, is not translated"
        ctx.forbid(subject.traits, Trait.VIEW, message)
    if ctx.is_a(subject.type, "List", "Map", "Stream") and call.name in _COMPARING.split():
        is_position = call.name == "remove" and all(each.type.is_primitive for each in call.arguments)
        if not is_position and not (ctx.is_a(subject.type, "Map") and call.name == "remove"):
            _compare(ctx, (subject.type.arguments or (subject.type,))[-1], hashed=call.name == "distinct")
    is_new = call.receiver.is_class or call.name == "collect"
    if is_new and ctx.is_a(result.type, "Set", "Map"):
        is_sorted = ctx.is_a(result.type, "SortedSet", "SortedMap")
        if not (is_sorted and result.type.element.name == "BigDecimal"):
            _compare(ctx, result.type.element, hashed=True)
    is_view = call.name in _VIEWS and ctx.is_a(subject.type, "List", "Map")
    is_view |= (call.receiver.type.name, call.name) == ("Lists", "reverse")
    return evolve(result, traits=result.traits | Trait.VIEW if is_view else result.traits & ~Trait.VIEW)


def _compare(ctx: Context, item: Type, *, hashed: bool) -> None:
    if item.name in ("Column", "BigDecimal", "[]"):
        raise Untranslatable(f"a collection compares its {item} items by other rules in Python")
    if hashed and ctx.is_a(item, "Collection", "Map"):
        raise Untranslatable(f"Python cannot use a {item} as a key or in a set")
