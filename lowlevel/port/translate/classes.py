"""Classes. Static members move out to the module, and a class with nothing else disappears."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve, frozen
from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Lines, indent, render
from lowlevel.port.python.comments import as_docstring, follows_code, is_javadoc
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Field, JavaClass, Method
from lowlevel.port.source.reading import CLASSES
from lowlevel.port.source.types import functional
from lowlevel.port.translate import enums, fields, methods
from lowlevel.port.translate.blocks import block
from lowlevel.port.translate.context import Context, Frame, Unit
from lowlevel.port.translate.hints import hint, runtime_class


@frozen
class Chunk:
    """One definition at the top level of a module."""

    lines: Lines
    # For an assignment or a static block, the class whose initialization it is a step of.
    initializes: JavaClass | None = None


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


def documented(unit: Unit, member: Member) -> tuple[Lines, Lines]:
    """The comments above a definition, and its docstring."""
    docstring: Lines = []
    if member.before and is_javadoc(member.before[-1]) and unit.comments.take(member.before[-1]):
        docstring = as_docstring(member.before[-1])
    return [line for each in (*member.before, *member.after) for line in unit.comments.take(each)], docstring


def _commented(unit: Unit, member: Member, lines: Lines) -> Lines:
    before, after = (
        [line for each in side for line in unit.comments.take(each)] for side in (member.before, member.after)
    )
    first = member.before[0] if member.before else member.node
    previous = first.prev_named_sibling
    gap = [""] * (previous is not None and syntax.line(first) > syntax.last_line(previous) + 1)
    if len(after) == 1 and lines:
        return [*gap, *before, *lines[:-1], f"{lines[-1]}  {after[0]}"]
    return [*gap, *before, *after, *lines]


def chunks(unit: Unit, cls: JavaClass, heading: Member, taken: set[str]) -> Iterator[Chunk]:
    ctx = Context(unit, cls, Frame(cls.node, taken, runs_on_import=True))
    comments, docstring = documented(unit, heading) if cls.has_instances else (_commented(unit, heading, []), [])
    methods.refusals(ctx, cls.node)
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
    yield Chunk(unit.comments.unshown(cls.node))


def _is_static(cls: JavaClass, node: Node) -> bool:
    is_constant = node.type in ("constant_declaration", "static_initializer", "annotation_type_declaration")
    return is_constant or node.type in CLASSES or "static" in syntax.keywords(node)


def _static(ctx: Context, member: Member, taken: set[str]) -> Iterator[Chunk]:
    node, cls = member.node, ctx.cls
    if node.type in CLASSES:
        yield from chunks(ctx.unit, next(each for each in cls.module.classes if each.node == node), member, taken)
    elif node.type == "static_initializer":
        yield Chunk(_commented(ctx.unit, member, _static_block(ctx, node)), cls)
    elif method := next((each for each in cls.methods if each.node == node), None):
        comments, docstring = documented(ctx.unit, member)
        yield Chunk([*comments, *methods.define(ctx, method, docstring)])
    elif node.type in ("constructor_declaration", "annotation_type_declaration"):
        ctx.unit.comments.unshown(node)
        documented(ctx.unit, member)
    for field in cls.fields.values():
        if field.declaration == node and field.name != "serialVersionUID":
            problems = methods.refusals(ctx, node)
            lines = [] if _is_lost(ctx, field) and not problems else fields.global_field(ctx, field)
            yield Chunk(_commented(ctx.unit, member, lines), None if field in ctx.facts.constants else cls)


def _is_lost(ctx: Context, field: Field) -> bool:
    return field.initializer is None and field.is_final


def _static_block(ctx: Context, node: Node) -> Lines:
    """A static block's statements. If any is refused, the fields that it may have set up are refused with it."""
    known = set(ctx.unit.findings)
    touched = [each for each in ctx.cls.fields.values() if each.is_static and each.name in syntax.mentioned_names(node)]
    touched = [each for each in touched if each not in ctx.facts.constants]
    # The block is judged as if its own fields were sound, or else one refusal would keep it refused for good.
    unit = evolve(ctx.unit, facts=evolve(ctx.facts, untranslated=ctx.facts.untranslated - set(touched)))
    lines = block(evolve(ctx, unit=unit), syntax.parts(node, "block")[0])
    problems = sorted(each for each in ctx.unit.findings - known if each.is_problem)
    if not problems and not ctx.unit.untranslated.intersection(touched):
        return lines
    error = Untranslatable(problems[0].message if problems else "this block fills a field that is not translated")
    error.line = problems[0].line if problems else None
    ctx.unit.untranslated.update(touched)
    names = [each.python_name for each in touched] or [ctx.fresh_name("_static_block")]
    return [
        f"def {names[0]}() -> NoReturn:",
        *indent(ctx.refuse(node, error)),
        *(f"{name} = {names[0]}" for name in names[1:]),
    ]


def _class(ctx: Context, own: list[Member], docstring: Lines) -> Lines:
    cls = ctx.cls
    bases, problems = _bases(ctx)
    body = _record_fields(ctx) if cls.kind == "record" else []
    if cls.kind == "enum":
        constants = [each for each in own if each.node.type == "enum_constant"]
        values, properties = enums.members(ctx, [each.node for each in constants])
        body += [line for pair in zip(constants, values, strict=True) for line in _commented(ctx.unit, *pair)]
        body += properties
        own = [each for each in own if each.node.type != "constructor_declaration"]
    needs_init = any(not each.is_global for each in cls.fields.values()) or any(m.node.type == "block" for m in own)
    if problems:
        body += ["def __new__(cls, *args: Any) -> NoReturn:", *indent(problems)]
    if needs_init and not cls.constructors and cls.kind != "enum":
        inner = methods.enter(ctx, Method(cls, cls.node, cls.name, [], cls.type))
        body += ["def __init__(self) -> None:", *indent(methods.super_call(inner, []) + fields.instance_fields(inner))]
    for member in own:
        node = member.node
        if node.type == "compact_constructor_declaration":
            error = Untranslatable("a compact constructor is not translated")
            body += ["def __post_init__(self) -> None:", *indent(ctx.refuse(node, error))]
        for method in (each for each in (*cls.constructors, *cls.methods) if each.node == node):
            comments, text = documented(ctx.unit, member)
            if method in cls.constructors:
                body += comments + methods.constructor(ctx, method, text)
            else:
                body += comments + methods.define(ctx, method, text)
    head = f"class {cls.python_name}({', '.join(bases)}):" if bases else f"class {cls.python_name}:"
    return ["@dataclasses.dataclass(frozen=True)"] * (cls.kind == "record") + [head, *indent(docstring + body)]


def _bases(ctx: Context) -> tuple[list[str], Lines]:
    cls, bases, problems = ctx.cls, [], []
    inherited = {each for base in cls.bases for each in ctx.program.lineage(base)[1:]}
    for base in cls.bases:
        if base.name == "Enum":
            bases.append("enum.Enum")
        elif ctx.program.class_of(base) or ctx.is_a(base, "Throwable"):
            bases += [render(runtime_class(ctx, base))] * (base not in inherited)
        elif base.name == "PipelineDefiner":
            bases.append(base.name)
        elif not functional(base):
            clause = syntax.parts(cls.node, "superclass", "super_interfaces", "extends_interfaces")[0]
            problems += ctx.refuse(clause, Untranslatable(f"the supertype {base.name} is not translated"))
    # An enum cannot mix in a class of another metaclass, so interfaces are left as plain classes.
    return bases + ["abc.ABC"] * (
        not bases and cls.kind == "class" and "abstract" in syntax.keywords(cls.node)
    ), problems


def _record_fields(ctx: Context) -> Lines:
    lines, accessors = [], []
    for parameter in ctx.cls.constructors[-1].parameters:
        field = ctx.cls.fields[parameter.name]
        ctx.facts.learn(field, ctx.facts.of(parameter))
        typed = hint(ctx, field.type, ctx.facts.of(field))
        lines.append(f"{field.python_name}: {typed}")
        for method in ctx.program.methods(ctx.cls, field.name):
            if method.owner is not ctx.cls and not method.parameters:
                ctx.facts.learn(method.original, ctx.facts.of(field))
                accessors += [f"def {method.python_name}(self) -> {typed}:", f"    return self.{field.python_name}"]
    return lines + accessors
