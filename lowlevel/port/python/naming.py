"""Gives every declaration a Python name that no other shadows."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable
from itertools import count, takewhile

from lowlevel.port.python.imports import IMPORTS
from lowlevel.port.python.instances import find_instances
from lowlevel.port.source import syntax
from lowlevel.port.source.model import JavaClass, Method, Module
from lowlevel.port.source.program import Program

_BUILTINS = """abs all any bool bytearray bytes chr dict float hash hex int isinstance iter len list map max min
next object ord print range round set setattr sorted str sum super tuple Exception NotImplementedError OSError
RuntimeError ValueError IndexError TypeError AttributeError"""
# Translated code may use any of these, so no Java name may hide one.
RESERVED = frozenset((*keyword.kwlist, *_BUILTINS.split(), *IMPORTS, "self", "cls", "annotations"))
_SPECIAL_METHODS = {("toString", 0): "__str__", ("equals", 1): "__eq__", ("hashCode", 0): "__hash__"}
RESOURCES = "java-resources"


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
    modules = [each for each in program.modules if not each.is_test] or program.modules
    packages = [module.package.split(".") if module.package else [] for module in modules]
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*packages, strict=False))]


def subpackage(java_package: str, program: Program) -> tuple[str, ...]:
    names, common = java_package.split(".") if java_package else [], common_package(program)
    names = names[len(common) :] if names[: len(common)] == common else names
    return tuple(claim(name, set(), (*keyword.kwlist, "java")) for name in names)


def name_program(program: Program) -> None:
    _name_modules(program)
    find_instances(program)
    # Parents come first, since an override takes the name of the method that it overrides.
    classes = sorted(program.classes.values(), key=lambda cls: len(program.ancestry(cls)))
    for cls in classes:
        if cls.has_instances:
            cls.python_name = claim(_class_name(program, cls), cls.module.python_names)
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


def root_of(module: Module, package: str) -> tuple[str, ...]:
    """Where a module's path begins: tests stay outside the package, so that no build imports them."""
    return ("tests", package) if module.is_test else (package,)


def is_test_class(program: Program, cls: JavaClass) -> bool:
    """Whether pytest makes its instances, or those of a subclass."""
    families = (program.ancestry(each) for each in program.classes.values() if each.module.is_test)
    return cls.module.is_test and any(
        cls in family and any(m.is_test for each in family for m in each.methods) for family in families
    )


def _name_modules(program: Program) -> None:
    folders = {module: (module.is_test, *subpackage(module.package, program)) for module in program.modules}
    taken: dict[tuple[object, ...], set[str]] = {(False,): {"java", "definers"}, (True,): {"conftest"}}
    for folder in folders.values():
        for depth in range(1, len(folder)):
            taken.setdefault(folder[:depth], set()).add(str(folder[depth]))
    for module, folder in folders.items():
        stem = re.sub(r"\W|^(?=\d)", "_", snake(module.stem).lower())
        if any(is_test_class(program, cls) for cls in module.classes):
            stem = "test_" + re.sub("^tests?_|_tests?$", "", stem)
        module.python_path = (*map(str, folder[1:]), claim(stem, taken.setdefault(folder, set()), keyword.kwlist))


def _class_name(program: Program, cls: JavaClass) -> str:
    name = cls.name.replace("$", "_")
    if is_test_class(program, cls) and "abstract" not in syntax.keywords(cls.node):
        name = "Test_" + re.sub("^Tests?(?=[A-Z])|(?<=.)Tests?$", "", name)
    elif _is_transform(program, cls):
        name = _transform_name(program, cls)
    return "".join(word[:1].upper() + word[1:] for word in name.split("_")) or name


def _is_transform(program: Program, cls: JavaClass) -> bool:
    return any(method.is_compute for each in program.ancestry(cls) for method in each.methods)


def _transform_name(program: Program, cls: JavaClass) -> str:
    """The class's name, after as much of its package as tells it from other transforms of that name."""
    namesakes = (
        each
        for each in program.classes.values()
        if each is not cls and snake(each.name).lower() == snake(cls.name).lower()
    )
    others = [each.qualified.split(".")[:-1] for each in namesakes if _is_transform(program, each)]
    own = cls.qualified.split(".")[:-1]
    depth = (
        next((n for n in range(1, len(own) + 1) if all(each[-n:] != own[-n:] for each in others)), len(own))
        if others
        else 0
    )
    return "_".join([*own[len(own) - depth :], cls.name])


def _name_members(program: Program, cls: JavaClass, attributes: set[str]) -> None:
    module_names = cls.module.python_names
    reserved = (*keyword.kwlist, *(("name", "value") if cls.kind == "enum" else ()))
    for method in cls.methods:
        if method.is_global:
            method.python_name = claim(_function_name(program, method), module_names)
        elif method.original is not method:
            method.python_name = method.original.python_name
        else:
            special = _special_name(program, method)
            method.python_name = special or claim(_function_name(program, method), attributes, reserved)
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
    if method.name == "iterator" and program.is_a(method.owner.type, "Iterable"):
        return "__iter__"
    return _SPECIAL_METHODS.get((method.name, len(method.parameters)))


def _function_name(program: Program, method: Method) -> str:
    cls = method.owner
    if method.is_compute and method.is_global:
        return snake(_transform_name(program, cls)).lower()
    if method.is_test or (cls.module.is_test and method.name.startswith("test")):
        # pytest runs whatever begins with `test`.
        return ("test_" if method.is_test else "_test_") + snake(method.name).removeprefix("test_")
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
