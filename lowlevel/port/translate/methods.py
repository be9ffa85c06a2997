"""Methods and constructors."""

from __future__ import annotations

import ast
from collections.abc import Callable

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, code, dotted
from lowlevel.port.python.naming import visible_names
from lowlevel.port.python.tree import Block, assign, function_def, parameters_of
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Method
from lowlevel.port.source.types import VOID
from lowlevel.port.translate.annotations import as_test, decorators_of, marked, refusals
from lowlevel.port.translate.blocks import block, sequence, with_globals
from lowlevel.port.translate.calls import constructor_of, items, passed, unknown_traits
from lowlevel.port.translate.context import Context, Frame, Rules, Sink, effects_of
from lowlevel.port.translate.creation import exception_arguments
from lowlevel.port.translate.fields import instance_fields
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.values import Value

RULES = Rules()


def enter(ctx: Context, method: Method) -> Context:
    """The context of a method's body, with its parameters in scope."""
    names = {each.name: each.python_name for each in method.parameters}
    frame = Frame(method.node, {*visible_names(method), *names.values()}, names)
    frame.has_self = not method.is_global

    def take(at: Context, value: Value) -> Block:
        at.facts.learn(method.original, value.traits)
        return [ast.Return(value.code)]

    inner = Context(
        ctx.unit, ctx.cls, frame, returns=Sink(method.result, take, leaves=True), effects=effects_of(method)
    )
    # Nothing is known about the arguments of a method that the sources never call.
    is_called_back = method.python_name == "__call__" or method.name not in ctx.program.called_names
    for mine, shared in zip(method.parameters, method.original.parameters, strict=True):
        is_marked = {"Nullable", "CheckForNull"} & set(syntax.annotations_on(mine.node))
        ctx.facts.learn(
            shared, Trait.NULL if is_marked else unknown_traits(mine.type) if is_called_back else Trait.NONE
        )
        inner.bind(mine.name, Value(atom(mine.python_name), mine.type, slot=shared))
    return inner


def define(ctx: Context, method: Method, docstring: Block, body: Callable[[Context], Block] | None = None) -> Block:
    inner = enter(ctx, method)
    declarations = [method.node, *(each.node for each in method.parameters), *[method.owner.node] * method.is_compute]
    problems = [statement for node in declarations for statement in refusals(inner, node)]
    lines = body(inner) if body else block(inner, method.body) if method.body else []
    if method.is_varargs and method.body and _needs_list(rest := method.parameters[-1].python_name, lines):
        lines.insert(0, assign(rest, call("list", atom(rest))))
    decorators, lines = decorators_of(ctx, method, problems), as_test(inner, method, lines)
    if method.body is None and body is None:
        decorators, lines = [atom("abc.abstractmethod")], [] if docstring else [ast.Expr(ast.Constant(...))]
    elif method in method.owner.constructors and method.python_name != "__init__":
        decorators = [atom("classmethod")]
    parameters, result = _signature(ctx, method, problems)
    comments = [] if method.node is method.owner.node else ctx.unit.comments.within(method.node)
    whole = [*docstring, *with_globals(inner, problems + lines)]
    return [*comments, function_def(method.python_name, parameters, result, whole, decorators)]


def _needs_list(name: str, body: Block) -> bool:
    """Varargs arrive as a tuple, which will do only where they are spread, counted, gone through or indexed."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    stored = [target for node in nodes if isinstance(node, ast.Assign) for target in node.targets]
    stored += [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    if any(isinstance(each, ast.Subscript) and dotted(each.value) == name for each in stored):
        return True
    harmless: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Starred(value=used) | ast.Subscript(value=used, slice=ast.Name() | ast.Constant()):
                harmless.append(used)
            case ast.For(iter=used) | ast.comprehension(iter=used):
                harmless.append(used)
            case ast.Call(func=ast.Name(id="len" | "list" | "set") | ast.Attribute(attr="join"), args=[used]):
                harmless.append(used)
    return any(isinstance(node, ast.Name) and node.id == name and node not in harmless for node in nodes)


def _signature(ctx: Context, method: Method, problems: Block) -> tuple[ast.arguments, ast.expr]:
    is_factory = method in method.owner.constructors and method.python_name != "__init__"
    plain, rest = [] if method.is_global else [ast.arg("cls" if is_factory else "self")], None
    for mine, shared in zip(method.parameters, method.original.parameters, strict=True):
        if mine.node.type == "spread_parameter":
            rest = ast.arg(mine.python_name, hint(ctx, mine.type.element))
        else:
            plain.append(ast.arg(mine.python_name, marked(ctx, mine.node, mine.type, ctx.facts.of(shared), problems)))
    result = VOID if method.python_name == "__init__" else method.result
    return parameters_of(plain, rest=rest), marked(ctx, method.node, result, ctx.facts.of(method.original), problems)


@RULES.statement("explicit_constructor_invocation")
def _super_call(ctx: Context, node: Node) -> Block:
    arguments = items(ctx, syntax.child(node, "arguments"))
    if syntax.child(node, "constructor").type == "this":
        target = constructor_of(ctx, ctx.cls, arguments)
        assert target is not None
        function = "cls" if target.python_name == "__init__" else f"cls.{target.python_name}"
        return [assign("self", call(function, *passed(ctx, target, arguments)))]
    return super_call(ctx, arguments)


def super_call(ctx: Context, arguments: list[Value]) -> Block:
    if ctx.is_a(ctx.cls.type, "Throwable") and not ctx.program.class_of(ctx.cls.bases[0]):
        return [ast.Expr(code("b.__init__(*a)", b=_parent(ctx), a=exception_arguments(arguments)))]
    parent = next((each for each in ctx.program.ancestry(ctx.cls)[1:] if each.kind == "class"), None)
    if parent is None:
        return []
    target = constructor_of(ctx, parent, arguments)
    if target is not None and target.python_name != "__init__":
        raise Untranslatable("a call to a second constructor of the superclass is not translated")
    start = code("b.__init__(*a)", b=_parent(ctx), a=passed(ctx, target, arguments) if target else [])
    return [*instance_fields(ctx, before_super=True), ast.Expr(start)]


def _parent(ctx: Context) -> ast.expr:
    is_second = any(each.node == ctx.frame.node and each.python_name != "__init__" for each in ctx.cls.constructors)
    return code(f"super({ctx.cls.python_name}, self)" if is_second else "super()")


def constructor(ctx: Context, method: Method, docstring: Block) -> Block:
    """`__init__` for the last full constructor, and a class method for each of the others."""
    nodes = method.body.named_children if method.body else []
    split = next((index + 1 for index, node in enumerate(nodes) if node.type == "explicit_constructor_invocation"), 0)

    def body(inner: Context) -> Block:
        if method.python_name != "__init__":
            inner = evolve(inner, returns=None)
        if method.delegation is not None:
            # If the call is refused, `self` is still what the statements after it use.
            inner.frame.names["this"] = "self"
            lines = sequence(inner, nodes)
            return (
                [ast.Return(lines[0].value)]
                if len(lines) == 1 and isinstance(lines[0], ast.Assign)
                else [*lines, ast.Return(atom("self"))]
            )
        brace = method.node.children[-1].children[0]
        start = sequence(inner, nodes[:split]) if split else inner.guarded(brace, lambda at: super_call(at, []))
        lines = [*start, *instance_fields(inner), *sequence(inner, nodes[split:])]
        if method.python_name == "__init__":
            return lines
        return [assign("self", code("cls.__new__(cls)")), *lines, ast.Return(atom("self"))]

    return define(ctx, method, docstring, body)
