"""Builds a `Program` from Java files."""

from __future__ import annotations

from pathlib import Path

from tree_sitter import Node

from lowlevel.contract.errors import InvalidValueError
from lowlevel.port.findings import Finding
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, JavaClass, Method, Module, Parameter
from lowlevel.port.source.program import Program, with_dimensions
from lowlevel.port.source.repository import is_in_tests
from lowlevel.port.source.types import OBJECT, Type, array_of

CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_MARKERS = ("Serializable", "Cloneable", "Object")


class UndecodableError(InvalidValueError):
    line = 1


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as cause:
        error = UndecodableError(f"{path} is not {encoding}. Name its --encoding.")
        error.line += cause.object.count(b"\n", 0, cause.start)
        raise error from cause
    except LookupError as cause:
        raise InvalidValueError(f"There is no text encoding called {encoding!r}.") from cause


def read_program(files: dict[Path, str], encoding: str) -> tuple[Program, list[Finding]]:
    """The files that could be read, and a problem for each of the others."""
    modules: list[Module] = []
    problems: list[Finding] = []
    declared: dict[str, str] = {}
    for path, label in files.items():
        module = _read_module(path, label, encoding)
        if isinstance(module, Finding):
            problems.append(module)
        elif twin := next((cls for cls in module.classes if cls.qualified in declared), None):
            message = f"{twin.qualified} is also declared in {declared[twin.qualified]}, so this file was not ported"
            problems.append(Finding(label, syntax.line(twin.node), message))
        else:
            declared |= {cls.qualified: label for cls in module.classes}
            modules.append(module)
    program = Program(modules)
    for step in (_read_bases, _read_members):
        for cls in program.classes.values():
            step(program, cls)
    for cls in program.classes.values():
        _link_overrides(program, cls)
    return program, problems


def _read_module(path: Path, label: str, encoding: str) -> Module | Finding:
    try:
        source = read_text(path, encoding)
    except UndecodableError as error:
        return Finding(label, error.line, f"the file is not {encoding}, so it was not ported; name its --encoding")
    module = Module(label, path.stem, syntax.parse(source))
    if fault := syntax.first_error(module.root):
        what = f"expected {fault.type!r}" if fault.is_missing else f"at {syntax.text(fault).splitlines()[0][:40]!r}"
        return Finding(label, syntax.line(fault), f"syntax error, {what}; the file was not ported")
    for node in syntax.parts(module.root):
        if node.type == "package_declaration":
            module.package = syntax.text(syntax.parts(node)[-1])
        elif node.type == "import_declaration":
            _read_import(module, node)
        elif node.type in CLASSES:
            _read_class(module, node, None)
        elif node.type != "annotation_type_declaration":
            return Finding(label, syntax.line(node), "syntax error, code outside a class; the file was not ported")
    members = (member for cls in module.classes for member in cls.body)
    module.is_test = is_in_tests(path) or any("Test" in syntax.annotations_on(each) for each in members)
    return module


def _read_import(module: Module, node: Node) -> None:
    name = syntax.text(syntax.parts(node)[0])
    owner, _, last = name.rpartition(".")
    is_wildcard = bool(syntax.parts(node, "asterisk"))
    if any(word.type == "static" for word in node.children):
        module.static_imports.append((name, "*") if is_wildcard else (owner, last))
    elif is_wildcard:
        module.wildcards.append(name)
    else:
        module.imports[last] = name


def _read_class(module: Module, node: Node, outer: JavaClass | None) -> None:
    name, prefix = syntax.name_of(node), outer.qualified if outer else module.package
    cls = JavaClass(node, module, outer, name, f"{prefix}.{name}" if prefix else name)
    module.classes.append(cls)
    for member in cls.body:
        if member.type in CLASSES:
            _read_class(module, member, cls)


def _read_bases(program: Program, cls: JavaClass) -> None:
    clauses = syntax.parts(cls.node, "superclass", "super_interfaces", "extends_interfaces")
    nodes = [node for clause in clauses for part in syntax.parts(clause) for node in _listed(part)]
    bases = [program.type_at(node, cls.module, cls.outer) for node in nodes]
    cls.bases = [base for base in bases if base.name not in _MARKERS] + [Type("Enum")] * (cls.kind == "enum")


def _listed(node: Node) -> list[Node]:
    return syntax.parts(node) if node.type == "type_list" else [node]


def _read_members(program: Program, cls: JavaClass) -> None:
    components = read_parameters(program, cls, cls.node.child_by_field_name("parameters"))
    cls.fields = {each.name: Field(cls, each.node, each.node, each.name, each.type, False, True) for each in components}
    for node in cls.body:
        words = syntax.keywords(node)
        if node.type in ("field_declaration", "constant_declaration"):
            declared = program.type_at(syntax.child(node, "type"), cls.module, cls)
            is_static, is_final = (word in words or cls.kind == "interface" for word in ("static", "final"))
            for each in syntax.parts(node, "variable_declarator"):
                name = syntax.name_of(each)
                cls.fields[name] = Field(cls, node, each, name, with_dimensions(declared, each), is_static, is_final)
        elif node.type == "enum_constant":
            cls.fields[syntax.name_of(node)] = Field(cls, node, node, syntax.name_of(node), cls.type, True, True)
        elif node.type in ("method_declaration", "constructor_declaration"):
            parameters = read_parameters(program, cls, syntax.child(node, "parameters"))
            spelled = node.child_by_field_name("type")
            result = program.type_at(spelled, cls.module, cls) if spelled else cls.type
            method = Method(cls, node, syntax.name_of(node), parameters, result, "static" in words)
            (cls.methods if spelled else cls.constructors).append(method)
    if cls.kind == "record":
        cls.constructors.append(Method(cls, cls.node, cls.name, components, cls.type))


def read_parameters(program: Program, cls: JavaClass, node: Node | None) -> list[Parameter]:
    parameters = []
    for each in syntax.parts(node, "formal_parameter", "spread_parameter"):
        spelled, named = (part for part in syntax.parts(each) if part.type not in ("modifiers", "dimensions"))
        declared = with_dimensions(program.type_at(spelled, cls.module, cls), each)
        is_varargs = each.type == "spread_parameter"
        parameters.append(Parameter(each, syntax.text(named), array_of(declared) if is_varargs else declared))
    return parameters


def _link_overrides(program: Program, cls: JavaClass) -> None:
    inherited = [method for parent in program.ancestry(cls)[1:] for method in parent.methods]
    for method in cls.methods:
        overridden = [other for other in inherited if _overrides(method, other)]
        if overridden:
            method.original = max(overridden, key=lambda other: -len(program.ancestry(other.owner)))


def _overrides(method: Method, other: Method) -> bool:
    if (method.name, len(method.parameters)) != (other.name, len(other.parameters)):
        return False
    if syntax.keywords(other.node) & {"static", "private"}:
        return False
    # A type variable has been erased to Object by now, and is overridden by whatever fills it.
    is_generic = other.owner.node.child_by_field_name("type_parameters") is not None
    pairs = zip(method.parameters, other.parameters, strict=True)
    return all(mine.type.name == its.type.name or (is_generic and its.type == OBJECT) for mine, its in pairs)
