"""The result of a generic method, from its arguments and its receiver."""

from __future__ import annotations

from tree_sitter import Node

from lowlevel.port.source import syntax
from lowlevel.port.source.model import Method
from lowlevel.port.source.types import INFERRED, LAMBDA, NULL, Type
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Call


def result_type(ctx: Context, method: Method, found: Call) -> Type:
    spelled, cls = method.node.child_by_field_name("type"), method.owner
    own, shared = _variables(method.node), _variables(cls.node)
    if spelled is None or not syntax.mentioned_names(spelled) & {*own, *shared}:
        return method.result
    seen: dict[str, set[Type]] = {name: set() for name in own}
    for index, argument in enumerate(found.arguments):
        parameter = method.parameters[min(index, len(method.parameters) - 1)].node
        declared = next(each for each in syntax.parts(parameter) if each.type != "modifiers")
        pattern = ctx.program.type_at(declared, cls.module, cls, {name: Type(name) for name in own})
        is_spread = parameter.type == "spread_parameter" and argument.type.name == "[]"
        _match(pattern, argument.type.element if is_spread else argument.type, seen)
    receiver = next((each for each in ctx.program.lineage(found.receiver.type) if each.name == cls.qualified), cls.type)
    given = dict.fromkeys((*shared, *own), INFERRED) | dict(zip(shared, receiver.arguments, strict=False))
    given |= {name: kinds.pop() for name, kinds in seen.items() if len(kinds) == 1}
    return ctx.program.type_at(spelled, cls.module, cls, given)


def _variables(declaration: Node) -> list[str]:
    variables = syntax.parts(declaration.child_by_field_name("type_parameters"))
    return [syntax.text(syntax.parts(each, "type_identifier")[0]) for each in variables]


def _match(pattern: Type, actual: Type, seen: dict[str, set[Type]]) -> None:
    if pattern.name in seen and actual not in (NULL, INFERRED, LAMBDA):
        seen[pattern.name].add(actual.boxed)
    for inner, other in zip(pattern.arguments, actual.arguments, strict=False):
        _match(inner, other, seen)
