"""Annotations: Foundry's, JUnit's, and those that have no effect."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from lowlevel.port.analysis.traits import Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, code, finished, spread
from lowlevel.port.python.tree import Block
from lowlevel.port.settings import PROFILE
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import declaration_of
from lowlevel.port.source.model import Method
from lowlevel.port.source.types import STRING, Type, array_of
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import convert
from lowlevel.port.translate.exceptions import caught_as
from lowlevel.port.translate.hints import hint

_WITHOUT_EFFECT = """Override SuppressWarnings Deprecated FunctionalInterface SafeVarargs Serial VisibleForTesting
Nullable Nonnull NotNull CheckForNull CanIgnoreReturnValue CheckReturnValue SuppressFBWarnings Input Output Compute
AutoService Test DisplayName Tag ExtendWith RegisterExtension Rule ClassRule TestInstance"""
_DECORATORS = {
    "UseIncrementalOptions": ("use_incremental_options", Type("IncrementalOptions")),
    "MaxAllowedDuration": ("max_allowed_duration", STRING),
    "TransformProfiles": ("transform_profiles", STRING),
}
_OF_TESTS = {
    **dict.fromkeys(("Before", "BeforeEach", "After", "AfterEach"), "pytest.fixture(autouse=True)"),
    **dict.fromkeys(
        ("BeforeClass", "BeforeAll", "AfterClass", "AfterAll"), 'pytest.fixture(autouse=True, scope="module")'
    ),
    **dict.fromkeys(("Ignore", "Disabled"), "pytest.mark.skip"),
}
_PLATFORM = ("StopPropagating", "StopRequiring", "AdditionalInputs")


def refusals(ctx: Context, declaration: Node) -> Block:
    """A refusal for each annotation that may have an effect which the port would lose."""
    body = []
    for name, node in syntax.annotations_on(declaration).items():
        if name not in (*_DECORATORS, *_OF_TESTS, *_WITHOUT_EFFECT.split()):
            why = "has no counterpart off the platform" if name in _PLATFORM else "is not translated"
            body += ctx.refuse(node, Untranslatable(f"@{name} {why}"))
    return body


def marked(ctx: Context, declaration: Node, kind: Type, traits: Traits, problems: Block) -> ast.expr:
    """The annotation of a parameter or a result, with its `Input` or `Output`."""
    for name, node in syntax.annotations_on(declaration).items():
        if name in ("Input", "Output") and (arguments := _arguments(ctx, node, STRING, problems)):
            return code("Annotated[a, b]", a=hint(ctx, kind), b=call(name, *arguments))
    return hint(ctx, kind, traits)


def decorators_of(ctx: Context, method: Method, problems: Block) -> list[ast.expr]:
    annotations = syntax.annotations_on(method.owner.node) | syntax.annotations_on(method.node)
    if not method.is_compute:
        return [
            code(_OF_TESTS[name])
            for name in annotations
            if name in _OF_TESTS and (method.is_test or "skip" not in _OF_TESTS[name])
        ]
    sources = (syntax.text(each.root) for each in ctx.program.modules if not each.is_test)
    made = re.compile(rf"\bnew\s+(\w+\.)*{re.escape(method.owner.name)}\s*\(")
    if method.is_global and not method.names_datasets and not any(map(made.search, sources)):
        ctx.note(method.node, "this names no dataset and no definer registers it, so it is a plain function")
        return []
    decorators: dict[str, list[ast.expr]] = {"TransformProfiles": [ast.Constant(PROFILE)]}
    for name, node in annotations.items():
        if name in _DECORATORS and (arguments := _arguments(ctx, node, _DECORATORS[name][1], problems)):
            decorators.setdefault(name, []).extend(arguments)
            if name == "TransformProfiles":
                name_profiles(ctx, syntax.child(node, "arguments"))
    return [atom("compute"), *(call(_DECORATORS[name][0], *arguments) for name, arguments in decorators.items())]


def as_test(ctx: Context, method: Method, body: Block) -> Block:
    """The body of a method with what JUnit does around it."""
    annotations = syntax.annotations_on(method.node)
    if any(name.startswith("After") and name in _OF_TESTS for name in annotations):
        return [ast.Expr(ast.Yield()), *body]
    literals = (
        [each for each in syntax.walk(annotations["Test"]) if each.type == "class_literal"]
        if "Test" in annotations
        else []
    )

    def expecting(at: Context) -> Block:
        raises = call("pytest.raises", caught_as(at, at.expression(literals[0]).type.element))
        return [ast.With([ast.withitem(raises)], body, lineno=0)]

    return ctx.guarded(annotations["Test"], expecting) if literals else body


def name_profiles(ctx: Context, given: Node) -> None:
    """Records the profiles that these arguments name, so that the project can declare them."""
    fields = [each for cls in ctx.program.classes.values() for each in cls.fields.values()]
    pending, found = [given], set()
    for node in pending:
        found |= {ctx.expression(each).constant for each in syntax.walk(node) if each.type == "string_literal"}
        names = syntax.mentioned_names(node)
        sources = [
            *(declaration_of(name, given) for name in names),
            *(each.node for each in fields if each.name in names),
        ]
        pending += [each for each in sources if each and each not in pending]
    ctx.unit.profiles |= found
    if not found:
        ctx.note(given, "a build needs these profiles to be defined in lowlevel.toml")


def _arguments(ctx: Context, annotation: Node, kind: Type, problems: Block) -> list[ast.expr]:
    try:
        given = syntax.parts(annotation.child_by_field_name("arguments"))
        if len(given) != 1 or (given[0].type == "element_value_pair" and syntax.text(given[0].children[0]) != "value"):
            raise Untranslatable(f"these elements of @{syntax.name_of(annotation)} are not translated")
        node = syntax.child(given[0], "value") if given[0].type == "element_value_pair" else given[0]
        is_list = node.type == "element_value_array_initializer"
        value = convert(ctx, node, array_of(kind) if is_list else kind).code
        finished(value)
        return spread(value) if is_list else [value]
    except Untranslatable as error:
        problems += ctx.refuse(annotation, error)
        # The transform must still be importable, and fail only when it is built.
        is_dataset = syntax.name_of(annotation).endswith(("Input", "Output"))
        return [ast.Constant(f"/TODO/{ctx.cls.name}/{annotation.start_byte}")] if is_dataset else []
