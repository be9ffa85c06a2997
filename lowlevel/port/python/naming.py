"""Gives every declaration a Python name that no other shadows."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable
from itertools import count, takewhile

from lowlevel.port.python.imports import IMPORTS
from lowlevel.port.source import syntax
from lowlevel.port.source.model import JavaClass, Method, Module
from lowlevel.port.source.program import Program

_BUILTINS = """abs all any bool bytearray bytes chr dict float hash hex int isinstance iter len list map max min
next object ord print range round set sorted str sum super tuple Exception NotImplementedError OSError RuntimeError
ValueError IndexError"""
# Translated code may use any of these, so no Java name may hide one.
RESERVED = frozenset((*keyword.kwlist, *_BUILTINS.split(), *IMPORTS, "self", "cls", "annotations"))
_SPECIAL_METHODS = {("toString", 0): "__str__", ("equals", 1): "__eq__", ("hashCode", 0): "__hash__"}


def snake(name: str) -> str:
    """`readForRange` as `read_for_range`. A name in capitals stays as it is."""
    name = re.sub(r"^__+", "_", unicodedata.normalize("NFKC", name).replace("$", "_"))
    if name.isupper():
        return name
    name = name.replace("DataFrame", "Dataframe")
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", name).lower()


def claim(wanted: str, taken: set[str], reserved: Iterable[str] = RESERVED) -> str:
    """The wanted name or its nearest free variant, which is then taken."""
    blocked = taken.union(reserved)
    variants = (wanted if number == 0 else f"{wanted}_{number if number > 1 else ''}" for number in count())
    name = next(variant for variant in variants if variant not in blocked)
    taken.add(name)
    return name


def common_package(program: Program) -> list[str]:
    """The part of the Java package names that the Python package's own name replaces."""
    packages = [module.package.split(".") if module.package else [] for module in program.modules]
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*packages, strict=False))]


def subpackage(java_package: str, program: Program) -> tuple[str, ...]:
    names = java_package.split(".")[len(common_package(program)) :] if java_package else []
    return tuple(claim(name, set(), (*keyword.kwlist, "java")) for name in names)


def name_program(program: Program) -> None:
    _name_modules(program)
    _find_instances(program)
    # Parents come first, since an override takes the name of the method that it overrides.
    classes = sorted(program.classes.values(), key=lambda cls: len(program.ancestry(cls)))
    for cls in classes:
        if cls.has_instances:
            cls.python_name = claim(cls.name.replace("$", "_"), cls.module.python_names)
    attributes = {cls: set[str]() for cls in classes}
    for cls in classes:
        attributes[cls].update(*(attributes[parent] for parent in program.ancestry(cls)))
        _name_members(program, cls, attributes[cls])
    for cls in classes:
        for method in (*cls.methods, *cls.constructors):
            taken = visible_names(method)
            for parameter in method.parameters:
                parameter.python_name = claim(snake(parameter.name), taken)


def visible_names(method: Method) -> set[str]:
    """The module's names that a variable of this method must not hide. Its own is free unless it calls itself."""
    calls = (node for node in syntax.walk(method.node) if node.type in ("method_invocation", "method_reference"))
    is_recursive = any(
        syntax.text(node.child_by_field_name("name") or node.children[-1]) == method.name for node in calls
    )
    return method.owner.module.python_names - ({method.python_name} if method.is_global and not is_recursive else set())


def _name_modules(program: Program) -> None:
    folders = {module: subpackage(module.package, program) for module in program.modules}
    taken: dict[tuple[str, ...], set[str]] = {(): {"java"}}
    for folder in folders.values():
        for depth, name in enumerate(folder):
            taken.setdefault(folder[:depth], set()).add(name)
    for module, folder in folders.items():
        stem = re.sub(r"\W|^(?=\d)", "_", snake(module.stem).lower())
        module.python_path = (*folder, claim(stem, taken.setdefault(folder, set()), keyword.kwlist))


def _find_instances(program: Program) -> None:
    used = {base.name for cls in program.classes.values() for base in cls.bases}
    for cls in program.classes.values():
        used |= _types_in_use(program, cls.module, cls)
    for cls in program.classes.values():
        has_state = any(not field.is_static for field in cls.fields.values())
        builds = any(
            syntax.parts(each.body) and "private" not in syntax.keywords(each.node) for each in cls.constructors
        )
        initializes = any(member.type == "block" for member in cls.body)
        cls.has_instances = bool(cls.bases or cls.qualified in used or has_state or builds or initializes)
        cls.has_instances |= cls.kind == "record" or any(method.body is None for method in cls.methods)


def _types_in_use(program: Program, module: Module, cls: JavaClass) -> set[str]:
    """The classes that this one creates, or declares a variable of."""
    used = set()
    for node in syntax.walk(syntax.child(cls.node, "body")):
        parent = node.parent.type if node.parent else ""
        if node.type in ("type_identifier", "scoped_type_identifier") and parent not in ("class_literal", node.type):
            if parent != "scoped_type_identifier":
                used.add(program.type_at(node, module, cls).name)
        elif node.type == "method_reference" and node.children[-1].type == "new":
            used.add(program.type_at(node.children[0], module, cls).name)
        elif node.type == "this" and parent in ("argument_list", "return_statement", "variable_declarator"):
            used.add(cls.qualified)
    return used


def _name_members(program: Program, cls: JavaClass, attributes: set[str]) -> None:
    module_names = cls.module.python_names
    reserved = (*keyword.kwlist, *(("name", "value") if cls.kind == "enum" else ()))
    for method in cls.methods:
        if method.is_global:
            method.python_name = claim(_function_name(method), module_names)
        elif method.original is not method:
            method.python_name = method.original.python_name
        else:
            special = _special_name(program, method)
            method.python_name = special or claim(_function_name(method), attributes, reserved)
    for field in cls.fields.values():
        if field.node.type == "enum_constant":
            field.python_name = claim(field.name, attributes, reserved)
        elif field.is_global:
            field.python_name = claim(snake(field.name), module_names)
        else:
            is_private = "private" in syntax.keywords(field.declaration) and cls.outer is None
            hidden = is_private or snake(field.name) in attributes
            field.python_name = claim("_" * hidden + snake(field.name).lstrip("_"), attributes, reserved)
    main = [each for each in cls.constructors if each.delegation is None][-1:]
    for each in cls.constructors:
        wanted = "_".join(["from", *(snake(p.name) for p in each.parameters)]) if each.parameters else "default"
        each.python_name = "__init__" if each in main else claim(wanted, attributes, reserved)


def _special_name(program: Program, method: Method) -> str | None:
    for base in program.lineage(method.owner.type):
        signature = program.functional(base)
        if signature and (signature.method, len(signature.parameters)) == (method.name, len(method.parameters)):
            return "__call__"
    return _SPECIAL_METHODS.get((method.name, len(method.parameters)))


def _function_name(method: Method) -> str:
    cls = method.owner
    if method.is_compute and method.is_global:
        return snake(cls.name).lower()
    is_private = "private" in syntax.keywords(method.node)
    name = "_" * is_private + snake(method.name).lstrip("_") or "call"
    if method.is_static and method.result == cls.type and not is_private:
        # `Parcel.of(...)` would make little sense as a bare `of(...)`.
        name = f"{snake(cls.name)}_{name}"
    first = next(each for each in cls.methods if each.name == method.name)
    if first is method:
        return name
    known = {(each.name, each.type) for each in first.parameters}
    new = [each for each in method.parameters if (each.name, each.type) not in known]
    if new and new[0].name not in dict(known):
        return f"{name}_with_{snake(new[0].name)}"
    return f"{name}_{snake(new[0].type.name.rpartition('.')[2].replace('[]', 'array'))}" if new else f"{name}_default"
