"""Where variables, and the objects that they hold, are changed."""

from __future__ import annotations

import re

from tree_sitter import Node

from lowlevel.port.source import syntax
from lowlevel.port.source.program import Program

_CHANGING = re.compile(
    r"(add|put|set|remove|retain|clear|sort|reverse|swap|shuffle|fill|merge|compute|replaceAll|append|insert|delete"
    r"|push|pop|poll|offer|increment|decrement|getAnd)([A-Z].*)?"
)
_DEPTH = 4


def is_changing(method: str) -> bool:
    """Whether a method of this name changes the collection or object that it is called on."""
    return _CHANGING.fullmatch(method) is not None


def uses(name: str, scope: Node) -> list[Node]:
    """Each place where a variable or a field of this name is read or assigned, with its `this.` or `Owner.`."""
    found = []
    for node in syntax.walk(scope):
        outer = node.parent if node.type == "identifier" and syntax.text(node) == name else None
        if outer is not None and outer.child_by_field_name("name") != node:
            found.append(outer if outer.child_by_field_name("field") == node else node)
    return found


def assignments_to(name: str, scope: Node) -> list[Node]:
    return [use.parent for use in uses(name, scope) if use.parent and _is_assigned(use)]


def _is_assigned(use: Node) -> bool:
    outer = use.parent
    return outer is not None and (
        outer.type == "update_expression" or (outer.type == "assignment_expression" and outer.children[0] == use)
    )


def method_called_on(use: Node) -> str | None:
    outer = use.parent
    is_receiver = outer is not None and outer.type == "method_invocation" and outer.child_by_field_name("object") == use
    return syntax.name_of(outer) if outer and is_receiver else None


def changes_to(program: Program, name: str, scope: Node, depth: int = _DEPTH) -> list[Node]:
    """The uses that may change the object: directly, under another name, or in a method that is given it."""
    found = []
    for use in uses(name, scope):
        outer = use.parent
        if outer and outer.type == "variable_declarator" and depth:
            found += changes_to(program, syntax.name_of(outer), scope, depth - 1)
        elif _changes(program, use, depth):
            found.append(use)
    return found


def _changes(program: Program, use: Node, depth: int) -> bool:
    outer = use.parent
    if outer is None:
        return False
    if method := method_called_on(use):
        return is_changing(method) or (method == "get" and _changes(program, outer, depth))
    if outer.type in ("array_access", "field_access") and outer.children[0] == use:
        return _is_assigned(outer) or _changes(program, outer, depth)
    if outer.type == "method_reference":
        return is_changing(syntax.text(outer.children[-1]))
    invocation = outer.parent
    if outer.type != "argument_list" or invocation is None or invocation.type != "method_invocation":
        return False
    name, position = syntax.name_of(invocation), syntax.parts(outer).index(use)
    if syntax.text(invocation).startswith(("Collections.", "Arrays.")):
        return position == 0 and is_changing(name)
    callees = [each for cls in program.classes.values() for each in cls.methods if each.name == name and depth]
    given = [(each.parameters[position].name, each.node) for each in callees if position < len(each.parameters)]
    return any(changes_to(program, parameter, body, depth - 1) for parameter, body in given)


def may_follow(later: Node, earlier: Node) -> bool:
    """Whether one piece of a method may run after another, by coming later or by sharing a loop with it."""
    if earlier.start_byte <= later.start_byte < earlier.end_byte:
        return False
    loops = (each for each in syntax.ancestors(earlier) if each.type in syntax.LOOPS)
    return later.start_byte > earlier.start_byte or any(loop.start_byte <= later.start_byte for loop in loops)


def declaration_of(name: str, use: Node) -> Node | None:
    """The declarator of the local variable that a name means at this place."""
    for scope in syntax.ancestors(use):
        for statement in syntax.parts(scope, "local_variable_declaration"):
            for each in syntax.parts(statement, "variable_declarator"):
                if syntax.name_of(each) == name and each.start_byte < use.start_byte:
                    return each
    return None


def changes_after(program: Program, name: str, place: Node, method: Node) -> list[Node]:
    """The changes that may reach the object which the name holds at this place. Each turn of a loop makes its own."""
    made = declaration_of(name, place)
    changes = [each for each in changes_to(program, name, method) if may_follow(each, place)]
    is_shared = made is None or not may_follow(made, place)
    return [each for each in changes if is_shared or each.start_byte > place.start_byte]
