"""Finds the classes that need no instances, whose members can all be plain functions and constants."""

from __future__ import annotations

import re

from tree_sitter import Node

from lowlevel.port.source import syntax
from lowlevel.port.source.changes import assignments_to, method_called_on, uses
from lowlevel.port.source.model import Field, JavaClass
from lowlevel.port.source.program import Program
from lowlevel.port.source.types import TEST_SESSIONS

_SIMPLE_TYPES = ("String", "Logger")


def find_instances(program: Program) -> None:
    classes = program.classes.values()
    needed = {base.name for cls in classes for base in cls.bases}
    needed = needed.union(*(_types_in_use(program, cls) for cls in classes))
    for cls in classes:
        builds = any(
            each.parameters or (syntax.parts(each.body) and "private" not in syntax.keywords(each.node))
            for each in cls.constructors
        )
        initializes = any(member.type == "block" for member in cls.body)
        is_abstract = any(method.body is None for method in cls.methods)
        cls.has_instances = bool(
            cls.bases or cls.qualified in needed or builds or initializes or is_abstract or cls.kind == "record"
        )
    # A field that holds an object with state is state too.
    while stateful := [
        cls
        for cls in classes
        if not cls.has_instances and any(_is_state(program, each) for each in cls.fields.values())
    ]:
        for cls in stateful:
            cls.has_instances = True


def is_only_a_name(program: Program, field: Field) -> bool:
    """Whether the field holds an object that has no counterpart, since all its methods have become functions."""
    cls = program.class_of(field.type)
    return not cls.has_instances if cls else field.type.name in TEST_SESSIONS


def _is_state(program: Program, field: Field) -> bool:
    if field.is_static or is_only_a_name(program, field):
        return False
    if field.initializer is None or assignments_to(field.name, field.owner.module.root):
        return True
    calls = [node for node in syntax.walk(field.initializer) if node.type == "method_invocation"]
    is_simple = field.type.is_primitive or field.type.name in _SIMPLE_TYPES
    return not is_simple or (bool(calls) and field.type.name != "Logger")


def _types_in_use(program: Program, cls: JavaClass) -> set[str]:
    """The classes whose objects this one passes around."""
    used = set()
    for node in syntax.walk(syntax.child(cls.node, "body")):
        parent = node.parent.type if node.parent else ""
        if node.type in ("type_identifier", "scoped_type_identifier") and parent != "scoped_type_identifier":
            is_bean = parent == "class_literal" and re.search(r"(bean|createDataFrame)\s*\(", _line_of(node))
            if is_bean or (parent != "class_literal" and not _only_calls(node, cls)):
                used.add(program.type_at(node, cls.module, cls).name)
        elif node.type == "method_reference" and node.children[-1].type == "new":
            used.add(program.type_at(node.children[0], cls.module, cls).name)
        elif node.type == "this" and parent in ("argument_list", "return_statement", "variable_declarator"):
            used.add(cls.qualified)
    return used


def _line_of(literal: Node) -> str:
    return next((syntax.text(each) for each in syntax.ancestors(literal) if each.type == "method_invocation"), "")


def _only_calls(spelled: Node, cls: JavaClass) -> bool:
    """Whether this `new X()`, or this variable of type X, serves only to call X's methods."""
    outer = spelled.parent
    if outer is None:
        return False
    if outer.type == "object_creation_expression":
        holder = outer.parent
        is_kept = (
            holder is not None
            and holder.type in ("variable_declarator", "assignment_expression")
            and _is_declared_as(holder, spelled, cls)
        )
        return _is_bare(outer, spelled) and (is_kept or _is_called(outer))
    is_private = outer.type == "local_variable_declaration" or cls.module.is_test or "private" in syntax.keywords(outer)
    declarators = syntax.parts(outer, "variable_declarator")
    if not is_private or not declarators:
        return False
    values = [each.child_by_field_name("value") for each in declarators]
    found = [use for each in declarators for use in uses(syntax.name_of(each), outer.parent or outer)]
    assigned = [
        use.parent
        for use in found
        if use.parent and use.parent.type == "assignment_expression" and use.parent.children[0] == use
    ]
    is_new = all(_is_bare(each, spelled) for each in (*values, *(each.children[-1] for each in assigned)) if each)
    return (
        is_new
        and all(_is_called(use) or use.parent in assigned for use in found)
        and "public" not in syntax.keywords(outer)
    )


def _is_declared_as(holder: Node, spelled: Node, cls: JavaClass) -> bool:
    name = syntax.text(holder.children[0]).rpartition(".")[2]
    return (
        re.search(rf"\b{re.escape(syntax.text(spelled))}\s+{re.escape(name)}\s*[=;]", syntax.text(cls.node)) is not None
    )


def _is_bare(value: Node, spelled: Node) -> bool:
    return "".join(syntax.text(value).split()) == f"new{syntax.text(spelled)}()"


def _is_called(value: Node) -> bool:
    outer = value.parent
    invocation = outer.parent if outer and outer.type == "argument_list" else None
    is_registered = (
        invocation is not None
        and invocation.type == "method_invocation"
        and syntax.name_of(invocation) == "computeFunctionInstance"
    )
    return is_registered or method_called_on(value) is not None
