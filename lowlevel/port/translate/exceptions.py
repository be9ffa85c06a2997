"""`throw`, `try` and try-with-resources."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, call, dotted, names_in
from lowlevel.port.python.tree import Block, comment
from lowlevel.port.source import syntax
from lowlevel.port.source.types import Type
from lowlevel.port.translate.blocks import block
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.hints import runtime_class

RULES = Rules()
# Python raises a class of its own wherever Java throws one of these, and raises it nowhere else.
_CATCHABLE = """Throwable Exception RuntimeException IOException IllegalArgumentException NumberFormatException
ArithmeticException IndexOutOfBoundsException ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException
DateTimeException DateTimeParseException ParseException NullPointerException AnalysisException"""
# Only known names of charsets and digests are translated, and no threads.
_NEVER_THROWN = ("NoSuchAlgorithmException", "UnsupportedEncodingException", "InterruptedException")
_CLOSEABLE = ("InputStream", "OutputStream", "Reader", "Writer", "Stream")

_ANY_INDEX = "Python has one IndexError for arrays, lists and strings, so this also catches the others'"
# What the body of a `try` may do, the exceptions for which that matters, and why.
_DOUBTS = (
    (Trait.INDEXES_NO_ARRAY, ("ArrayIndexOutOfBoundsException",), _ANY_INDEX),
    (Trait.INDEXES_NO_STRING, ("StringIndexOutOfBoundsException",), _ANY_INDEX),
    (
        Trait.TRUSTS_CLASS,
        ("Throwable", "Exception", "RuntimeException", "NullPointerException"),
        "Python checks no cast and no cell's type, so this does not run where Java throws a ClassCastException",
    ),
)


@RULES.statement("throw_statement")
def _throw(ctx: Context, node: Node) -> Block:
    thrown = syntax.unwrap(syntax.parts(node)[0])
    names = [syntax.text(each) for each in syntax.parts(thrown.child_by_field_name("arguments"))]
    causes = [value for value in map(ctx.variable, names) if value and ctx.is_a(value.type, "Throwable")]
    return [ast.Raise(ctx.expression(thrown).code, causes[0].code if causes else None)]


@RULES.statement("try_statement", "try_with_resources_statement")
def _try(ctx: Context, node: Node) -> Block:
    inner = evolve(ctx.block(), effects=("effects", ctx.slot_at(node)))
    effects = ctx.facts.of(inner.effects)
    ctx.facts.learn(ctx.effects, effects)
    managers = [_open(inner, resource) for resource in syntax.parts(node.child_by_field_name("resources"))]
    body = block(inner, syntax.child(node, "body"))
    if managers:
        body = [ast.With(managers, body, lineno=0)]
    handlers = _handlers(ctx, node, effects)
    final = [each for clause in syntax.parts(node, "finally_clause") for each in block(ctx, syntax.parts(clause)[0])]
    return [ast.Try(body, handlers, [], final)] if handlers or final else body


def _handlers(ctx: Context, node: Node, effects: Traits) -> list[ast.ExceptHandler]:
    clauses = [(clause, _caught(ctx, clause)) for clause in syntax.parts(node, "catch_clause")]
    handlers = [_handler(ctx.block(), clause, kinds) for clause, kinds in clauses if kinds]
    caught = [name for _, kinds in clauses for name in {dotted(_python_classes(ctx, kind)[0]) for kind in kinds}]
    if len(set(caught)) < len(caught) or any("Exception" in names_in(each.type or each) for each in handlers[:-1]):
        raise Untranslatable("Python cannot tell apart the exceptions that these `catch` clauses do")
    for clause, kinds in clauses:
        for trait, names, message in _DOUBTS:
            if trait in effects and any(kind.name in names for kind in kinds):
                ctx.note(clause, message)
    changes = any(
        each.type in ("update_expression", "assignment_expression")
        and any(outer.type == "argument_list" for outer in syntax.ancestors(each))
        for each in syntax.walk(syntax.child(node, "body"))
    )
    if (
        Trait.FAILS_EARLY in effects
        and handlers
        and (changes or {*caught} - {"Exception", "OSError", "java.ParseError"})
    ):
        ctx.note(
            clauses[0][0], "a call on null fails before its arguments are worked out in Python, and afterwards in Java"
        )
    if passing := _passing(ctx, node):
        handlers.insert(-1, _passing_on([atom(name) for name in passing], "Not a RuntimeException."))
    if Trait.INCOMPLETE in effects and "Exception" in caught:
        handlers.insert(0, _passing_on([atom("NotImplementedError")], "What is left to port must not be swallowed."))
    return handlers


def _passing_on(classes: list[ast.expr], reason: str) -> ast.ExceptHandler:
    return ast.ExceptHandler(_any_of(classes), None, [ast.Raise(), comment(reason, trails=True)])


def _any_of(classes: list[ast.expr]) -> ast.expr:
    return classes[0] if len(classes) == 1 else ast.Tuple(classes)


def _python_classes(ctx: Context, kind: Type) -> list[ast.expr]:
    if kind.name == "NullPointerException":
        # Python raises either for a None, depending on what is done with it.
        return [atom("TypeError"), atom("AttributeError")]
    return [runtime_class(ctx, Type("Exception") if kind.name == "RuntimeException" else kind)]


def caught_as(ctx: Context, *kinds: Type) -> ast.expr:
    """What an `except` must name to catch these exceptions."""
    return _any_of([each for kind in kinds for each in _python_classes(ctx, kind)])


def _passing(ctx: Context, node: Node) -> list[str]:
    """The checked exceptions that a `catch` of RuntimeException lets by, and `except Exception` would not."""
    caught = _named(ctx, syntax.parts(node, "catch_clause"))
    if Type("RuntimeException") not in caught:
        return []
    inside = [each for part in syntax.parts(node, "block", "resource_specification") for each in syntax.walk(part)]
    called = {syntax.name_of(each) for each in inside if each.type == "method_invocation"}
    made = [each for each in inside if each.type == "object_creation_expression"]
    thrown = [ctx.type_at(syntax.child(each, "type")) for each in made]
    for cls in ctx.program.classes.values():
        callees = [each for each in cls.methods if each.name in called] + cls.constructors * (cls.type in thrown)
        declared = (
            each for callee in callees for part in syntax.parts(callee.node, "throws") for each in syntax.parts(part)
        )
        thrown += [ctx.program.type_at(each, cls.module, cls) for each in declared]
    # What a library throws shows only in how the code around it provides for that.
    clauses = [each for outer in syntax.ancestors(node) for each in syntax.parts(outer, "throws", "catch_clause")]
    around = _named(ctx, clauses)
    thrown += [each for each in around if each.name in ("AnalysisException", "ParseException")]
    thrown += [Type("IOException")] * any(each.name in ("IOException", "Exception") for each in around)
    thrown += [Type("ParseException")] * ("parse" in called and "DateFormat" in syntax.text(ctx.unit.module.root))
    handled = [each.name for each in caught]
    checked = [each for each in thrown if ctx.is_a(each, "Throwable") and not ctx.is_a(each, *handled)]
    if any(each.name in ("Exception", "Throwable") for each in checked):
        raise Untranslatable("Python cannot tell apart a RuntimeException and the Exception that may be thrown here")
    return sorted({dotted(runtime_class(ctx, each)) for each in checked})


def _named(ctx: Context, clauses: list[Node]) -> list[Type]:
    """The exceptions in these `throws` and `catch` clauses."""
    parameters = (each for clause in clauses for each in syntax.parts(clause, "catch_formal_parameter"))
    lists = [each for each in clauses if each.type == "throws"]
    lists += [each for parameter in parameters for each in syntax.parts(parameter, "catch_type")]
    return [ctx.type_at(each) for names in lists for each in syntax.parts(names)]


def _open(ctx: Context, resource: Node) -> ast.withitem:
    name = resource.child_by_field_name("name")
    value = ctx.expression(syntax.child(resource, "value") if name else syntax.parts(resource)[0])
    is_own = ctx.is_a(value.type, "AutoCloseable", "Closeable") and ctx.program.class_of(value.type)
    if not is_own and not ctx.is_a(value.type, *_CLOSEABLE):
        raise Untranslatable(f"{value.type} is not translated as a resource")
    manager = call("contextlib.nullcontext", value.code) if value.type.name == "Stream" else value.code
    manager = call("contextlib.closing", manager) if is_own else manager
    if name is None:
        return ast.withitem(manager)
    declared = ctx.type_at(syntax.child(resource, "type"))
    variable = ctx.declare(name, value.type if declared.name == "var" else coerce(ctx, value, declared).type)
    return ast.withitem(manager, variable.code)


def _caught(ctx: Context, clause: Node) -> list[Type]:
    kinds = [kind for kind in _named(ctx, [clause]) if kind.name not in _NEVER_THROWN]
    if unknown := [kind for kind in kinds if kind.name not in _CATCHABLE.split() and not ctx.program.class_of(kind)]:
        error = Untranslatable(f"Python does not raise where Java throws {unknown[0]}, so it cannot be caught")
        error.line = syntax.line(clause)
        raise error
    return kinds


def _handler(ctx: Context, clause: Node, kinds: list[Type]) -> ast.ExceptHandler:
    name, body = syntax.child(syntax.parts(clause, "catch_formal_parameter")[0], "name"), syntax.child(clause, "body")
    alias = dotted(ctx.declare(name, kinds[0]).code) if syntax.text(name) in syntax.mentioned_names(body) else None
    return ast.ExceptHandler(caught_as(ctx, *kinds), alias, block(ctx, body))
