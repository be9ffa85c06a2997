"""`HashMap` and `HashSet`: a plain dict or set where its order never shows, and Java's own order elsewhere."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.library import table
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import call, code, dotted
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import method_called_on, uses
from lowlevel.port.source.types import Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call, Value

MEMBERS = Members()
_LOOKING_UP = """get getOrDefault containsKey containsValue contains put putIfAbsent putAll add addAll remove merge
compute computeIfAbsent size isEmpty clear removeAll retainAll containsAll"""
_SAME_EVERY_RUN = ("String", "Integer", "Long", "Short", "Byte", "Character", "Boolean", "Double", "LocalDate", "?")


def empty_table(ctx: Context, node: Node, kind: Type) -> Value:
    """A new `HashMap` or `HashSet`, for the expression at this node."""
    if not _shows_order(ctx, node):
        return Value(code("{}" if kind.name == "HashMap" else "set()"), kind)
    if kind.element.name in _SAME_EVERY_RUN:
        return Value(call(f"java.{kind.name}"), kind)
    return Value(code("{}" if kind.name == "HashMap" else "set()"), kind, Trait.UNORDERED)


def _shows_order(ctx: Context, node: Node) -> bool:
    """False only if the value goes straight into a variable or a field that is used for nothing but looking up."""
    holder = node.parent
    if holder is None or holder.type not in ("variable_declarator", "assignment_expression"):
        return (method_called_on(node) or "?") not in _LOOKING_UP.split()
    name = syntax.text(holder.children[0]).rpartition(".")[2]
    if holder.type == "assignment_expression" and getattr(holder.parent, "type", "") != "expression_statement":
        return True
    scopes = (
        [ctx.frame.outermost.node]
        if name in ctx.variables
        else [each.root for each in ctx.program.modules if name in syntax.text(each.root)]
    )
    found = [use for scope in scopes for use in uses(name, scope) if use != holder.children[0]]
    return any((method_called_on(use) or "?") not in _LOOKING_UP.split() for use in found)


@MEMBERS.handle("HashMap::new", "HashSet::new", "Maps::newHashMap", takes=(0, 1))
@MEMBERS.handle("Sets::newHashSet", takes=0)
def _new(ctx: Context, found: Call) -> Value | None:
    name = "HashMap" if found.receiver.type.name.endswith(("Map", "Maps")) else "HashSet"
    plain = table.apply(ctx, f"{name}::new", found)
    if plain is None:
        return None
    empty = empty_table(ctx, found.node, plain.type)
    given = found.arguments[0] if found.arguments else None
    if not isinstance(empty.code, ast.Call) or dotted(empty.code.func) == "set":
        return evolve(plain, traits=plain.traits & ~Trait.UNORDERED | empty.traits)
    if given is None:
        made: ast.expr = empty.code
    elif given.type.is_integral:
        made = code("a(capacity=b)", a=empty.code.func, b=given.code)
    else:
        made = code("a.copy_of(b)", a=empty.code.func, b=given.code)
    inherited = given.traits & Trait.UNORDERED if given else Traits()
    return Value(made, plain.type, plain.traits & ~Trait.UNORDERED | inherited)
