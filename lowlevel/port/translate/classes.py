"""Classes. Static members move out to the module, and a class with nothing else disappears."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, code
from lowlevel.port.python.comments import as_docstring, follows_code, is_javadoc
from lowlevel.port.python.instances import is_only_a_name
from lowlevel.port.python.naming import is_test_class
from lowlevel.port.python.ordering import Chunk
from lowlevel.port.python.tree import Blank, Block, function_def, parameters_of, raising
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, JavaClass, Method
from lowlevel.port.source.reading import CLASSES
from lowlevel.port.source.types import functional
from lowlevel.port.translate import enums, fields, methods
from lowlevel.port.translate.annotations import refusals
from lowlevel.port.translate.context import Context, Frame, Unit
from lowlevel.port.translate.hints import hint, runtime_class
from lowlevel.port.translate.names import constant_of

_LIBRARY_BASES = {
    "PipelineDefiner": ["PipelineDefiner"],
    "Iterator": ["java.OwnIterator"],
    "AbstractIterator": ["java.AbstractIterator"],
    "Iterable": [],
    "Comparable": [],
    "AutoCloseable": [],
    "Closeable": [],
}


@frozen
class Member:
    node: Node
    before: list[Node]
    after: list[Node]


def members(nodes: list[Node]) -> list[Member]:
    """Each declaration with the comments above it, and those after it on its last line or at the very end."""
    found: list[Member] = []
    comments: list[Node] = []
    for node in nodes:
        if node.type not in syntax.COMMENTS:
            found.append(Member(node, comments, []))
            comments = []
        elif found and not comments and follows_code(node):
            found[-1].after.append(node)
        else:
            comments.append(node)
    return found


def documented(unit: Unit, member: Member) -> tuple[Block, Block]:
    """The comments above a definition, and its docstring."""
    has_doc = member.before and is_javadoc(member.before[-1]) and unit.comments.take(member.before[-1])
    return unit.comments.take(*member.before, *member.after), as_docstring(member.before[-1]) if has_doc else []


def _commented(unit: Unit, member: Member, body: Block) -> Block:
    first = member.before[0] if member.before else member.node
    previous = first.prev_named_sibling
    gap = [Blank()] * (previous is not None and syntax.line(first) > syntax.last_line(previous) + 1)
    return [*gap, *unit.comments.take(*member.before), *body, *unit.comments.take(*member.after, trails=bool(body))]


def chunks(unit: Unit, cls: JavaClass, heading: Member, taken: set[str]) -> Iterator[Chunk]:
    ctx = Context(unit, cls, Frame(cls.node, taken, runs_on_import=True))
    comments, docstring = documented(unit, heading) if cls.has_instances else (_commented(unit, heading, []), [])
    refusals(ctx, cls.node)
    body = members(cls.body)
    own = [each for each in body if cls.has_instances and not _is_static(cls, each.node)]
    whole = Chunk([*comments, *_class(ctx, own, docstring)] if cls.has_instances else comments)
    if not own or not cls.has_instances:
        yield whole
    for member in body:
        if member not in own:
            yield from _static(ctx, member, taken)
        elif member is own[0]:
            yield whole
    yield Chunk(unit.comments.within(cls.node))


def _is_static(cls: JavaClass, node: Node) -> bool:
    is_constant = node.type in ("constant_declaration", "static_initializer", "annotation_type_declaration")
    return is_constant or node.type in CLASSES or "static" in syntax.keywords(node)


def _static(ctx: Context, member: Member, taken: set[str]) -> Iterator[Chunk]:
    node, cls = member.node, ctx.cls
    if node.type in CLASSES:
        yield from chunks(ctx.unit, next(each for each in cls.module.classes if each.node == node), member, taken)
    elif node.type == "static_initializer":
        yield Chunk(_commented(ctx.unit, member, fields.static_block(ctx, node)), cls)
    elif method := next((each for each in cls.methods if each.node == node), None):
        comments, docstring = documented(ctx.unit, member)
        yield Chunk([*comments, *methods.define(ctx, method, docstring)])
    elif node.type in ("constructor_declaration", "annotation_type_declaration"):
        ctx.unit.comments.within(node)
        documented(ctx.unit, member)
    for field in cls.fields.values():
        if field.declaration == node and field.name != "serialVersionUID" and not is_only_a_name(ctx.program, field):
            problems = refusals(ctx, node)
            body = [] if _is_lost(ctx, field) and not problems else fields.global_field(ctx, field)
            yield Chunk(_commented(ctx.unit, member, body), cls if constant_of(ctx, field) is None else None)


def _is_lost(ctx: Context, field: Field) -> bool:
    return field.initializer is None and field.is_final


def _class(ctx: Context, own: list[Member], docstring: Block) -> Block:
    cls = ctx.cls
    bases, problems = _bases(ctx)
    body = _record_fields(ctx) if cls.kind == "record" else []
    if cls.kind == "enum":
        constants = [each for each in own if each.node.type == "enum_constant"]
        values, properties = enums.members(ctx, [each.node for each in constants])
        body += [line for pair in zip(constants, values, strict=True) for line in _commented(ctx.unit, *pair)]
        body += properties
        own = [each for each in own if each.node.type != "constructor_declaration"]
    if problems:
        parameters = parameters_of([ast.arg("cls")], rest=ast.arg("args", atom("Any")))
        body.append(function_def("__new__", parameters, atom("NoReturn"), problems))
    if _has_state(cls) and not cls.constructors and cls.kind != "enum":
        inner = methods.enter(ctx, Method(cls, cls.node, cls.name, [], cls.type))
        name, start = "__init__", inner.guarded(syntax.child(cls.node, "name"), lambda at: methods.super_call(at, []))
        if is_test_class(ctx.program, cls):
            # pytest passes over a class that has an `__init__`.
            inherits = any(_has_state(each) for each in ctx.program.ancestry(cls)[1:])
            name, start = "setup_method", [*start[:-1], *[ast.Expr(code("super().setup_method()"))] * inherits]
        body.append(function_def(name, [ast.arg("self")], code("None"), start + fields.instance_fields(inner)))
    elif cls.constructors and is_test_class(ctx.program, cls):
        ctx.refuse(cls.constructors[0].node, Untranslatable("pytest passes over a test class that has a constructor"))
    for member in own:
        node = member.node
        if node.type == "compact_constructor_declaration":
            error = Untranslatable("a compact constructor is not translated")
            body.append(raising("__post_init__", ctx.refuse(node, error), "self"))
        for method in (each for each in (*cls.constructors, *cls.methods) if each.node == node):
            comments, text = documented(ctx.unit, member)
            if method in cls.constructors:
                body += comments + methods.constructor(ctx, method, text)
            else:
                body += comments + methods.define(ctx, method, text)
    decorators = [code("dataclasses.dataclass(frozen=True)")] * (cls.kind == "record")
    return [ast.ClassDef(cls.python_name, bases, [], docstring + body, decorators)]


def _has_state(cls: JavaClass) -> bool:
    return any(not each.is_global for each in cls.fields.values()) or any(each.type == "block" for each in cls.body)


def _bases(ctx: Context) -> tuple[list[ast.expr], Block]:
    cls, bases, problems = ctx.cls, [], []
    inherited = {each for base in cls.bases for each in ctx.program.lineage(base)[1:]}
    for base in cls.bases:
        if base.name == "Enum":
            bases.append(atom("enum.Enum"))
        elif ctx.program.class_of(base) or ctx.is_a(base, "Throwable"):
            bases += [runtime_class(ctx, base)] * (base not in inherited)
        elif base.name in _LIBRARY_BASES:
            bases += map(atom, _LIBRARY_BASES[base.name])
        elif not functional(base):
            clause = syntax.parts(cls.node, "superclass", "super_interfaces", "extends_interfaces")[0]
            problems += ctx.refuse(clause, Untranslatable(f"the supertype {base.name} is not translated"))
    for second in [each for each in cls.methods if each.python_name == "__call__"][1:]:
        problems += ctx.refuse(second.node, Untranslatable("a class that is two kinds of function is not translated"))
    # An enum cannot mix in a class of another metaclass, so interfaces are left as plain classes.
    return bases + [atom("abc.ABC")] * (
        not bases and cls.kind == "class" and "abstract" in syntax.keywords(cls.node)
    ), problems


def _record_fields(ctx: Context) -> Block:
    lines: Block = []
    accessors: Block = []
    for parameter in ctx.cls.constructors[-1].parameters:
        field = ctx.cls.fields[parameter.name]
        ctx.facts.learn(field, ctx.facts.of(parameter))
        typed = hint(ctx, field.type, ctx.facts.of(field))
        lines.append(ast.AnnAssign(ast.Name(field.python_name), typed, None, 1))
        for method in ctx.program.methods(ctx.cls, field.name):
            if method.owner is not ctx.cls and not method.parameters:
                ctx.facts.learn(method.original, ctx.facts.of(field))
                read = ast.Return(atom(f"self.{field.python_name}"))
                accessors.append(function_def(method.python_name, [ast.arg("self")], typed, [read]))
    return lines + accessors
