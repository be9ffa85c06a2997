"""`throw`, `try` and try-with-resources."""

from __future__ import annotations

import ast

from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Lines, indent, render
from lowlevel.port.source import syntax
from lowlevel.port.source.types import Type
from lowlevel.port.translate.blocks import block
from lowlevel.port.translate.context import Context, statement
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.hints import runtime_class

# Python raises a class of its own wherever Java throws one of these, and raises it nowhere else.
_CATCHABLE = """Throwable Exception RuntimeException IOException IllegalArgumentException NumberFormatException
ArithmeticException IndexOutOfBoundsException ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException
DateTimeParseException AnalysisException"""
# Only known names of charsets and digests are translated.
_NEVER_THROWN = ("NoSuchAlgorithmException", "UnsupportedEncodingException")
_CLOSEABLE = ("InputStream", "OutputStream", "Reader", "Writer", "Stream")


@statement("throw_statement")
def _throw(ctx: Context, node: Node) -> Lines:
    thrown = syntax.unwrap(syntax.parts(node)[0])
    names = [syntax.text(each) for each in syntax.parts(thrown.child_by_field_name("arguments"))]
    causes = [value for value in map(ctx.variable, names) if value and ctx.is_a(value.type, "Throwable")]
    return [
        f"raise {ctx.show(ctx.expression(thrown).code)}" + "".join(f" from {render(each.code)}" for each in causes[:1])
    ]


@statement("try_statement", "try_with_resources_statement")
def _try(ctx: Context, node: Node) -> Lines:
    handlers = [line for clause in syntax.parts(node, "catch_clause") for line in _handler(ctx.block(), clause)]
    caught = [line.partition(" as ")[0].rstrip(":") for line in handlers if line.startswith("except ")]
    if len(set(caught)) < len(caught) or "except Exception" in caught[:-1]:
        raise Untranslatable("Python cannot tell apart the exceptions that these `catch` clauses do")
    if passing := _passing(ctx, node):
        last = max(index for index, line in enumerate(handlers) if line.startswith("except "))
        classes = passing[0] if len(passing) == 1 else f"({', '.join(passing)})"
        handlers[last:last] = [f"except {classes}:", "    raise  # Not a RuntimeException."]
    if ctx.facts.has_problems and any(line.startswith(("except Exception", "except (")) for line in handlers):
        handlers = [
            "except NotImplementedError:",
            "    raise  # What is left to port must not be swallowed.",
            *handlers,
        ]
    inner = ctx.block()
    managers = [
        each for resource in syntax.parts(node.child_by_field_name("resources")) for each in _open(inner, resource)
    ]
    lines = block(inner, syntax.child(node, "body"))
    if managers:
        lines = [f"with {', '.join(managers)}:", *indent(lines)]
    for clause in syntax.parts(node, "finally_clause"):
        handlers += ["finally:", *indent(block(ctx, syntax.parts(clause)[0]))]
    return ["try:", *indent(lines), *handlers] if handlers else lines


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
    thrown += [each for each in around if each.name == "AnalysisException"]
    thrown += [Type("IOException")] * any(each.name in ("IOException", "Exception") for each in around)
    handled = [each.name for each in caught]
    checked = [each for each in thrown if ctx.is_a(each, "Throwable") and not ctx.is_a(each, *handled)]
    if any(each.name in ("Exception", "Throwable") for each in checked):
        raise Untranslatable("Python cannot tell apart a RuntimeException and the Exception that may be thrown here")
    return sorted({render(runtime_class(ctx, each)) for each in checked})


def _named(ctx: Context, clauses: list[Node]) -> list[Type]:
    """The exceptions in these `throws` and `catch` clauses."""
    parameters = (each for clause in clauses for each in syntax.parts(clause, "catch_formal_parameter"))
    lists = [each for each in clauses if each.type == "throws"]
    lists += [each for parameter in parameters for each in syntax.parts(parameter, "catch_type")]
    return [ctx.type_at(each) for names in lists for each in syntax.parts(names)]


def _open(ctx: Context, resource: Node) -> list[str]:
    name = resource.child_by_field_name("name")
    value = ctx.expression(syntax.child(resource, "value") if name else syntax.parts(resource)[0])
    if not ctx.is_a(value.type, *_CLOSEABLE):
        raise Untranslatable(f"{value.type} is not translated as a resource")
    manager = (
        ast.Call(ast.Name("contextlib.nullcontext"), [value.code], []) if value.type.name == "Stream" else value.code
    )
    if name is None:
        return [ctx.show(manager)]
    declared = ctx.type_at(syntax.child(resource, "type"))
    variable = ctx.declare(name, value.type if declared.name == "var" else coerce(ctx, value, declared).type)
    return [f"{ctx.show(manager)} as {render(variable.code)}"]


def _handler(ctx: Context, clause: Node) -> Lines:
    parameter, body = syntax.parts(clause, "catch_formal_parameter")[0], syntax.child(clause, "body")
    kinds = [kind for kind in _named(ctx, [clause]) if kind.name not in _NEVER_THROWN]
    if not kinds:
        return []
    if unknown := [kind for kind in kinds if kind.name not in _CATCHABLE.split() and not ctx.program.class_of(kind)]:
        error = Untranslatable(f"Python does not raise where Java throws {unknown[0]}, so it cannot be caught")
        error.line = syntax.line(clause)
        raise error
    classes = [runtime_class(ctx, Type("Exception") if kind.name == "RuntimeException" else kind) for kind in kinds]
    head = f"except {render(classes[0] if len(classes) == 1 else ast.Tuple(classes))}"
    name = syntax.child(parameter, "name")
    if syntax.text(name) in syntax.mentioned_names(body):
        head += f" as {render(ctx.declare(name, kinds[0]).code)}"
    return [f"{head}:", *indent(block(ctx, body))]
