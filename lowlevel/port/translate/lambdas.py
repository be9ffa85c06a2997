"""Lambdas, method references and one-method anonymous classes: as a `lambda` where one will do, else as a `def`."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from attrs import evolve, frozen
from tree_sitter import Node

from lowlevel.port.analysis.traits import Traits, union
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import Unfinished, atom, call, dotted, unchecked
from lowlevel.port.python.naming import RESERVED, snake
from lowlevel.port.python.support import refuses_none
from lowlevel.port.python.tree import Block, function_def, parameters_of
from lowlevel.port.source import syntax
from lowlevel.port.source.reading import read_parameters
from lowlevel.port.source.types import INFERRED, LAMBDA, OBJECT, VOID, Type
from lowlevel.port.translate.blocks import body_of, with_globals
from lowlevel.port.translate.calls import invoke, unknown_traits
from lowlevel.port.translate.context import Context, Rules, Sink
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.creation import construct
from lowlevel.port.translate.hints import hint
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.values import Call, Value

RULES = Rules()
_VERBS = {"map": "convert", "flatMap": "expand", "filter": "keep", "foreach": "handle", "writeTo": "write"}
_VERBS |= dict.fromkeys(("readFrom", "processWithThenClose", "convertToIterator"), "read")
_NEEDS_DEF = ("block", "class_body", "assignment_expression", "update_expression", "switch_expression")


@frozen
class Function:
    code: ast.expr
    # The type and the traits of what it returns.
    result: Value


@frozen
class Shape:
    """The parts of a lambda or of an anonymous class's one method."""

    names: list[Node]
    types: list[Type]
    body: Node


def shape_of(ctx: Context, node: Node) -> Shape:
    if node.type == "class_body":
        members = [each for each in syntax.parts(node) if "serialVersionUID" not in syntax.text(each)[:60]]
        if [each.type for each in members] != ["method_declaration"]:
            raise Untranslatable("an anonymous class with more than one method is not translated")
        node = members[0]
    parameters, body = syntax.child(node, "parameters"), syntax.child(node, "body")
    if declared := read_parameters(ctx.program, ctx.cls, parameters):
        return Shape([syntax.child(each.node, "name") for each in declared], [each.type for each in declared], body)
    return Shape([parameters] if parameters.type == "identifier" else syntax.parts(parameters), [], body)


@RULES.expression("lambda_expression", "method_reference")
def function_value(ctx: Context, node: Node, expected: Type | None) -> Value:
    value = Value(Unfinished(), LAMBDA, pending=node)
    signature = expected and ctx.program.functional(expected)
    if not expected or not signature:
        return value
    made = function(ctx, value, [placeholder(each) for each in signature.parameters], signature.result)
    kind = Type(
        expected.name, tuple(made.result.type.boxed if each == INFERRED else each for each in expected.arguments)
    )
    return Value(made.code, kind, made.result.container_traits)


def placeholder(type_: Type, traits: Traits | None = None) -> Value:
    """A parameter of a function that is yet to be written."""
    return Value(Unfinished(), type_, unknown_traits(type_) if traits is None else traits)


def function(ctx: Context, source: Value, parameters: Sequence[Value], result: Type = INFERRED) -> Function:
    """A Python callable for a lambda, a method reference or any other function value."""
    node = source.pending
    if not isinstance(node, Node):
        signature = next(filter(None, map(ctx.program.functional, ctx.program.lineage(source.type))), None)
        if signature is None:
            raise Untranslatable(f"{source.type} is not translated as a function")
        return Function(source.code, placeholder(signature.result))
    inner = enter_function(ctx, node)
    values = _declare(inner, node, parameters)
    body = inline(inner, source, values, result)
    if body is None:
        return define_function(ctx, node, parameters, result, None)
    names = [dotted(value.code) for value in values]
    target = body.code
    bound = bound_early(ctx, inner)
    given = (
        [dotted(unchecked(each) if _is_strict(target) else each) for each in target.args]
        if isinstance(target, ast.Call)
        else None
    )
    if isinstance(target, ast.Call) and not (bound or target.keywords) and given == names:
        callee = dotted(target.func).split(".")
        # Spark inspects a UDF's signature, which a built-in function may not have.
        if callee[0] not in (*names, "?") and (len(callee) > 1 or callee[0] not in RESERVED) and callee[0] != "math":
            return Function(target.func, body)
    taken = parameters_of([ast.arg(name) for name in (*names, *bound)], [atom(name) for name in bound])
    return Function(ast.Lambda(taken, body.code), body)


def _is_strict(called: ast.Call) -> bool:
    return (
        len(called.args) == 1 and dotted(called.func).startswith("java.") and refuses_none(dotted(called.func)[5:], 0)
    )


def parameter_name(ctx: Context, source: Value, fallback: Type, index: int = 0) -> str:
    """A name for a function's parameter: its own if it has one, else one that suits the type."""
    node = source.pending
    if isinstance(node, Node) and node.type != "method_reference":
        return snake(syntax.text(shape_of(ctx, node).names[index]))
    simple = re.sub(r".*\.|\W", "", fallback.boxed.name)
    return (
        "number"
        if fallback.is_number and fallback.primitive != "char"
        else {"String": "text", "Dataset": "frame", "Object": "item", "": "item"}.get(simple, snake(simple))
    )


def inline(ctx: Context, source: Value, arguments: Sequence[Value], result: Type = INFERRED) -> Value | None:
    """The function's body as one expression over the arguments, which must be names. None if it needs statements."""
    node = source.pending
    if isinstance(node, Call) and node.name == "identity":
        return arguments[0]
    if not isinstance(node, Node):
        made = function(ctx, source, arguments, result)
        return evolve(made.result, code=call(made.code, *(value.code for value in arguments)))
    inner = evolve(ctx.block(), prelude=[], calls_at_once=False)
    if node.type == "method_reference":
        value = coerce(inner, _referenced(inner, node, list(arguments), result), result)
    else:
        shape = shape_of(ctx, node)
        body = _sole_expression(shape.body)
        if body is None or any(each.type in _NEEDS_DEF for each in syntax.walk(body)):
            return None
        kinds = shape.types or [each.type for each in arguments]
        for name, argument, kind in zip(shape.names, arguments, kinds, strict=False):
            inner.bind(syntax.text(name), evolve(argument, type=kind, slot=ctx.slot_at(name)))
        value = convert(inner, body, result)
    if inner.prelude and node.type == "method_reference":
        raise Untranslatable("this method reference is not translated")
    return None if inner.prelude else value


def _sole_expression(body: Node) -> Node | None:
    if body.type != "block":
        return body
    only = body.named_children
    return next(iter(syntax.parts(only[0])), None) if [each.type for each in only] == ["return_statement"] else None


def _referenced(ctx: Context, node: Node, arguments: list[Value], result: Type) -> Value:
    owner, name = ctx.expression(node.children[0]), syntax.text(node.children[-1])
    expected = None if result == INFERRED else result
    if name == "new":
        return construct(ctx, Call(node, owner, name, arguments, expected))
    if not owner.is_class:
        if any(isinstance(each, ast.Call) for each in ast.walk(owner.code)) and owner.type.name != "Column":
            raise Untranslatable("a method reference on the result of a call is not translated")
        return invoke(ctx, Call(node, owner, name, arguments, expected))
    cls = ctx.program.class_of(owner.type)
    methods = ctx.program.methods(cls, name) if cls else []
    first = arguments[0].type.boxed if arguments else VOID
    may_be_receiver = ctx.is_a(first, owner.type.name) or first in (OBJECT, INFERRED) or owner.type == OBJECT
    if may_be_receiver and arguments and not any(method.is_global for method in methods):
        receiver = arguments[0] if ctx.is_a(first, owner.type.name) or owner.type == OBJECT else None
        try:
            receiver = receiver or evolve(arguments[0], type=owner.type)
            return invoke(ctx, Call(node, receiver, name, arguments[1:], expected))
        except Untranslatable:
            if methods:
                raise
    return invoke(ctx, Call(node, owner, name, arguments, expected))


def enter_function(ctx: Context, node: Node) -> Context:
    frame = ctx.frame.nested(node, runs_now=ctx.calls_at_once)
    return evolve(ctx.block(), frame=frame, prelude=[], loops=(), repeats=False, yields=None, calls_at_once=False)


def _declare(ctx: Context, node: Node, parameters: Sequence[Value]) -> list[Value]:
    if node.type == "method_reference":
        source = Value(Unfinished(), LAMBDA)
        names = ["a", "b"] if len({each.type for each in parameters}) < len(parameters) == 2 else []
        names = names or [parameter_name(ctx, source, each.type) for each in parameters]
        return [evolve(each, code=atom(ctx.fresh_name(name))) for each, name in zip(parameters, names, strict=True)]
    shape = shape_of(ctx, node)
    if len(shape.names) != len(parameters):
        raise Untranslatable(f"a function of {len(parameters)} parameters is expected here")
    kinds = shape.types or [each.type for each in parameters]
    return [
        ctx.declare(name, kind, given.traits) for name, kind, given in zip(shape.names, kinds, parameters, strict=True)
    ]


def bound_early(ctx: Context, inner: Context) -> list[str]:
    """The captured names that a later turn of a loop would rebind. Java captures values, and Python names."""
    captured = {} if ctx.calls_at_once else inner.frame.captured
    for java_name, variable in captured.items():
        # A later block may declare the same name again, and must not reuse this one.
        variable.frame.names.pop(java_name, None)
    names = (each for variable in captured.values() if variable.in_loop for each in ast.walk(variable.value.code))
    return sorted({each.id for each in names if isinstance(each, ast.Name)} - {"self"})


def define_function(ctx: Context, node: Node, parameters: Sequence[Value], result: Type, name: str | None) -> Function:
    name = name or ctx.fresh_name(_purpose(ctx, node))
    returned: list[Value] = []

    def take(at: Context, value: Value) -> Block:
        returned.append(value)
        return [ast.Return(value.code)]

    inner = evolve(enter_function(ctx, node), returns=Sink(result, take, leaves=True))
    values = _declare(inner, node, parameters)
    lines = with_globals(inner, body_of(inner, shape_of(ctx, node).body))
    if result == INFERRED:
        result = common_type(ctx, [value.type for value in returned]) if returned else VOID
    traits = union(value.traits for value in returned)
    if len(returned) == 1 and isinstance(lines[-1], ast.Return) and getattr(lines[-1].value, "value", 0) is None:
        lines, result = lines[:-1], VOID
    typed = [ast.arg(dotted(value.code), hint(ctx, value.type, ctx.current(value).traits)) for value in values]
    bound = bound_early(ctx, inner)
    signature = parameters_of([*typed, *(ast.arg(each, atom("Any")) for each in bound)], [*map(atom, bound)])
    ctx.prelude.append(function_def(name, signature, hint(ctx, result, traits), lines))
    return Function(atom(name), placeholder(result, traits))


def as_definition(ctx: Context, initializer: Node, declared: Type, name: str) -> Block:
    """A `def`, if a variable is simply a name for a lambda."""
    signature = ctx.program.functional(declared)
    if initializer.type != "lambda_expression" or signature is None:
        return []
    inner = evolve(ctx, prelude=[])
    define_function(inner, initializer, [placeholder(each) for each in signature.parameters], signature.result, name)
    return inner.prelude


def _purpose(ctx: Context, node: Node) -> str:
    """A name for a `def`, from the call or the variable that the lambda is written for."""
    subject = "".join(f"_{snake(syntax.text(name))}" for name in shape_of(ctx, node).names[:1])
    for outer in syntax.ancestors(node):
        if outer.type in ("block", "class_body"):
            break
        if outer.type == "method_invocation":
            first = syntax.text(next(iter(syntax.parts(syntax.child(outer, "arguments"))), outer))
            if syntax.name_of(outer) == "register" and re.fullmatch(r'"[a-zA-Z]\w*"', first):
                return snake(first[1:-1])
            if syntax.name_of(outer) in _VERBS:
                return _VERBS[syntax.name_of(outer)] + subject
        elif outer.type == "variable_declarator":
            return snake(syntax.name_of(outer)).lower().removesuffix("_udf") + "_of"
    return "process" + subject
