"""Methods and constructors, with their annotations."""

from __future__ import annotations

import ast
from collections.abc import Callable

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, code, dotted, spread
from lowlevel.port.python.naming import visible_names
from lowlevel.port.python.tree import Block, assign, function_def, parameters_of
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Method
from lowlevel.port.source.types import STRING, VOID, Type, array_of
from lowlevel.port.translate.blocks import block, sequence, with_globals
from lowlevel.port.translate.calls import constructor_of, items, passed, unknown_traits
from lowlevel.port.translate.context import Context, Frame, Rules, Sink, effects_of
from lowlevel.port.translate.conversions import convert
from lowlevel.port.translate.creation import exception_arguments
from lowlevel.port.translate.fields import instance_fields
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.values import Value

RULES = Rules()
_WITHOUT_EFFECT = """Override SuppressWarnings Deprecated FunctionalInterface SafeVarargs Serial VisibleForTesting
Nullable Nonnull NotNull CheckForNull CanIgnoreReturnValue CheckReturnValue SuppressFBWarnings Input Output Compute"""
_DECORATORS = {
    "UseIncrementalOptions": ("use_incremental_options", Type("IncrementalOptions")),
    "MaxAllowedDuration": ("max_allowed_duration", STRING),
    "TransformProfiles": ("transform_profiles", STRING),
}
_PLATFORM = ("StopPropagating", "StopRequiring", "AdditionalInputs")

PROFILES_NOTE = "a build needs these profiles to be defined in lowlevel.toml"


def refusals(ctx: Context, declaration: Node) -> Block:
    """A refusal for each annotation that may have an effect which the port would lose."""
    lines = []
    for name, node in syntax.annotations_on(declaration).items():
        if name not in _DECORATORS and name not in _WITHOUT_EFFECT.split():
            why = "has no counterpart off the platform" if name in _PLATFORM else "is not translated"
            lines += ctx.refuse(node, Untranslatable(f"@{name} {why}"))
    return lines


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
    is_called_back = method.python_name == "__call__"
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
    decorators = _decorators(ctx, method, problems) if method.is_compute else []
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
            plain.append(ast.arg(mine.python_name, _typed(ctx, mine.node, mine.type, ctx.facts.of(shared), problems)))
    result = VOID if method.python_name == "__init__" else method.result
    return parameters_of(plain, rest=rest), _typed(ctx, method.node, result, ctx.facts.of(method.original), problems)


def _typed(ctx: Context, declaration: Node, kind: Type, traits: Traits, problems: Block) -> ast.expr:
    for name, node in syntax.annotations_on(declaration).items():
        if name in ("Input", "Output") and (arguments := _arguments(ctx, node, STRING, problems)):
            return code("Annotated[a, b]", a=hint(ctx, kind), b=call(name, *arguments))
    return hint(ctx, kind, traits)


def _decorators(ctx: Context, method: Method, problems: Block) -> list[ast.expr]:
    lines = [atom("compute")]
    for name, node in (syntax.annotations_on(method.owner.node) | syntax.annotations_on(method.node)).items():
        if name in _DECORATORS and (arguments := _arguments(ctx, node, _DECORATORS[name][1], problems)):
            lines.append(call(_DECORATORS[name][0], *arguments))
            if name == "TransformProfiles":
                ctx.note(node, PROFILES_NOTE)
    return lines


def _arguments(ctx: Context, annotation: Node, kind: Type, problems: Block) -> list[ast.expr]:
    try:
        given = syntax.parts(annotation.child_by_field_name("arguments"))
        if len(given) != 1 or (given[0].type == "element_value_pair" and syntax.text(given[0].children[0]) != "value"):
            raise Untranslatable(f"these elements of @{syntax.name_of(annotation)} are not translated")
        node = given[0].child_by_field_name("value") if given[0].type == "element_value_pair" else given[0]
        assert node is not None
        if node.type == "element_value_array_initializer":
            return spread(convert(ctx, node, array_of(kind)).code)
        return [convert(ctx, node, kind).code]
    except Untranslatable as error:
        problems += ctx.refuse(annotation, error)
        # The transform must still be importable, and fail only when it is built.
        is_dataset = syntax.name_of(annotation).endswith(("Input", "Output"))
        return [ast.Constant(f"/TODO/{ctx.cls.name}/{annotation.start_byte}")] if is_dataset else []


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
        return [ast.Expr(code("super().__init__(*a)", a=exception_arguments(arguments)))]
    parent = next((each for each in ctx.program.ancestry(ctx.cls)[1:] if each.kind == "class"), None)
    if parent is None:
        return []
    target = constructor_of(ctx, parent, arguments)
    if target is not None and target.python_name != "__init__":
        raise Untranslatable("a call to a second constructor of the superclass is not translated")
    start = code("super().__init__(*a)", a=passed(ctx, target, arguments) if target else [])
    return [*instance_fields(ctx, before_super=True), ast.Expr(start)]


def constructor(ctx: Context, method: Method, docstring: Block) -> Block:
    """`__init__`, or a class method for a constructor that begins with `this(...)`."""
    nodes = method.body.named_children if method.body else []
    split = next((index + 1 for index, node in enumerate(nodes) if node.type == "explicit_constructor_invocation"), 0)

    def body(inner: Context) -> Block:
        if method.python_name == "__init__":
            start = (
                sequence(inner, nodes[:split])
                if split
                else inner.guarded(method.node.children[-1].children[0], lambda at: super_call(at, []))
            )
            return [*start, *instance_fields(inner), *sequence(inner, nodes[split:])]
        if method.delegation is None:
            return inner.refuse(
                method.node, Untranslatable("a second constructor that does not call `this` is not translated")
            )
        match sequence(evolve(inner, returns=None), nodes):
            case [ast.Assign(value=made)]:
                return [ast.Return(made)]
            case lines:
                return [*lines, ast.Return(atom("self"))]

    return define(ctx, method, docstring, body)
