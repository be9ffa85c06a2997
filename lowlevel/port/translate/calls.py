"""Method calls: finds whose method is meant, and picks among a class's overloads."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.traits import Trait, Traits, union
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import annotated, call, is_inert, spread
from lowlevel.port.python.comments import follows_code, inside_expression
from lowlevel.port.python.tree import Comment
from lowlevel.port.source import syntax
from lowlevel.port.source.model import JavaClass, Method
from lowlevel.port.source.types import INFERRED, NULL, OBJECT, VOID, Type, functional
from lowlevel.port.translate.context import Context, Rules
from lowlevel.port.translate.conversions import coerce
from lowlevel.port.translate.generics import result_type
from lowlevel.port.translate.names import instance_of, read_field, static_owners
from lowlevel.port.translate.values import Call, Value, class_name, fill

RULES = Rules()
_VARARGS_COST = 1000

_NEVER_NULL = (
    *("Dataset", "Column", "Row", "SparkSession", "PortableFile", "InputStream", "OutputStream", "Optional"),
    *("Foundry", "TransformContext", "Pipeline", "ReadRange", "WriteMode", "Struct", "WindowSpec"),
)


def items(ctx: Context, node: Node, expected: Type | None = None) -> list[Value]:
    """The arguments of a call or the items of an array, with the comments between them."""
    values: list[Value] = []
    comments: list[Node] = []
    for part in node.named_children:
        if part.type in syntax.COMMENTS:
            comments.append(part)
            continue
        value = ctx.expression(part, expected)
        values.append(
            evolve(value, code=annotated(value.code, before=inside_expression(comments))) if comments else value
        )
        comments = []
    if values and comments and follows_code(comments[0]):
        values[-1] = evolve(values[-1], code=annotated(values[-1].code, after=inside_expression(comments)))
    return values


@RULES.expression("method_invocation")
def _invocation(ctx: Context, node: Node, expected: Type | None) -> Value:
    name, target = syntax.name_of(node), node.child_by_field_name("object")
    if stated := syntax.parts(node.child_by_field_name("type_arguments")):
        is_result = name.startswith("get")
        expected = ctx.type_at(stated[0]) if is_result else Type("", tuple(map(ctx.type_at, stated)))
    if target is None and (closure := ctx.variable(f"{name}()")):
        return Value(call(closure.code), closure.type, unknown_traits(closure.type))
    if target is not None and syntax.text(target) in ("System.out", "System.err"):
        receiver = class_name(Type(syntax.text(target)))
    else:
        receiver = ctx.expression(target) if target else _implicit_receiver(ctx, name)
    found = Call(node, receiver, name, items(ctx, syntax.child(node, "arguments")), expected)
    if not all(is_inert(each.code) for each in found.arguments) and not ctx.is_a(receiver.type, "Column", "Dataset"):
        ctx.facts.learn(ctx.effects, receiver.traits.implying(Trait.NULL, Trait.FAILS_EARLY))
    result = invoke(ctx, found)
    comments = syntax.parts(node, *syntax.COMMENTS)
    return _with_chain_comments(result, receiver, inside_expression(comments)) if comments else result


def _with_chain_comments(result: Value, receiver: Value, comments: list[Comment]) -> Value:
    outer = result.code
    if isinstance(outer, ast.Call) and isinstance(outer.func, ast.Attribute) and outer.func.value is receiver.code:
        marked = annotated(outer.func, above_dot=comments)
        return evolve(result, code=ast.Call(marked, outer.args, outer.keywords))
    if isinstance(outer, ast.Attribute) and outer.value is receiver.code:
        return evolve(result, code=annotated(outer, above_dot=comments))
    # The calls of a builder have become the items of a literal.
    if isinstance(outer, ast.Dict) and isinstance(receiver.code, ast.Dict) and outer.keys[len(receiver.code.keys) :]:
        key = outer.keys[-1]
        return evolve(result, code=ast.Dict([*outer.keys[:-1], key and annotated(key, before=comments)], outer.values))
    if isinstance(outer, ast.List) and isinstance(receiver.code, ast.List) and outer.elts[len(receiver.code.elts) :]:
        return evolve(result, code=ast.List([*outer.elts[:-1], annotated(outer.elts[-1], before=comments)]))
    return result


def _implicit_receiver(ctx: Context, name: str) -> Value:
    for cls in ctx.cls.enclosing:
        if methods := ctx.program.methods(cls, name):
            is_bound = cls is ctx.cls and ctx.frame.has_self
            return instance_of(ctx, cls) if is_bound or not any(m.is_global for m in methods) else class_name(cls.type)
        if cls.kind in ("enum", "record") and (name in cls.fields or name in ("name", "ordinal", "compareTo")):
            return instance_of(ctx, cls)
        if cls.kind == "enum" and name in ("values", "valueOf"):
            return class_name(cls.type)
    if name in ("getClass", "endOfData"):
        return class_name(OBJECT)
    if name in ("hasNext", "next") and ctx.is_a(ctx.cls.type, "Iterator"):
        return instance_of(ctx, ctx.cls)
    for owner in static_owners(ctx, name):
        home = ctx.program.class_of(owner)
        if ctx.program.methods(home, name) if home else ctx.unit.library.has_static(owner.name, name):
            return class_name(owner)
    owners = [owner for owner, member in ctx.unit.module.static_imports if member == name]
    raise Untranslatable(f"{owners[0]}.{name} is not translated" if owners else f"{name}() is not in the sources")


def invoke(ctx: Context, found: Call) -> Value:
    receiver = found.receiver
    cls = ctx.program.class_of(receiver.type)
    methods = ctx.program.methods(cls, found.name) if cls else []
    methods = [method for method in methods if _takes(method, len(found.arguments))]
    if cls and cls.kind == "record" and found.name in cls.fields and not (methods or found.arguments):
        return read_field(ctx, cls.fields[found.name], receiver)
    if methods:
        return _call_own(ctx, found, choose(ctx, methods, found.arguments))
    for base in ctx.program.lineage(receiver.type):
        signature = functional(base)
        if signature and signature.method == found.name and not receiver.is_class:
            pairs = zip(found.arguments, signature.parameters, strict=False)
            result = call(receiver.code, *(coerce(ctx, value, kind).code for value, kind in pairs))
            return Value(result, signature.result, unknown_traits(signature.result))
    return ctx.unit.library.call(ctx, found)


def unknown_traits(type_: Type) -> Traits:
    """The traits to assume of a value that comes from out of sight."""
    if type_.is_primitive or type_.name.startswith(_NEVER_NULL):
        return Traits()
    is_date = type_.name.endswith(("Date", "Timestamp", "Instant"))
    return Traits(Trait.NULL | (Trait.HOLDS_NULL if type_.arguments else Trait.CELL if is_date else Trait.NONE))


def _takes(method: Method, count: int) -> bool:
    return count == len(method.parameters) or (method.is_varargs and count >= len(method.parameters) - 1)


def choose(ctx: Context, overloads: list[Method], arguments: list[Value]) -> Method:
    """The overload that Java would call."""
    candidates = [method for method in overloads if _takes(method, len(arguments))]
    if len(candidates) == 1:
        return candidates[0]
    costs = {method: cost for method in candidates if (cost := _cost(ctx, method, arguments)) is not None}
    best = [method for method, cost in costs.items() if cost == min(costs.values())]
    # A value whose type is not known could have picked another overload.
    is_unsure = len(costs) > 1 and any(value.type in (OBJECT, INFERRED) and value.slot is None for value in arguments)
    if len(best) != 1 or is_unsure:
        types = ", ".join(str(value.type) for value in arguments)
        raise Untranslatable(f"cannot tell which overload of {overloads[0].name} takes ({types})")
    return best[0]


def _cost(ctx: Context, method: Method, arguments: list[Value]) -> int | None:
    kinds, spreads = _parameter_types(ctx, method, arguments)
    distances = [ctx.program.distance(value.type, kind) for value, kind in zip(arguments, kinds, strict=True)]
    if None in distances:
        return None
    # Java tries widening alone, then boxing, and varargs last.
    boxes = any(value.type.is_primitive != kind.is_primitive for value, kind in zip(arguments, kinds, strict=True))
    return sum(filter(None, distances)) + _VARARGS_COST * spreads + _VARARGS_COST // 2 * boxes


def _parameter_types(ctx: Context, method: Method, arguments: list[Value]) -> tuple[list[Type], bool]:
    """The type that each argument is passed as, and whether the last ones are gathered into an array."""
    kinds = [parameter.type for parameter in method.parameters]
    if not method.is_varargs:
        return kinds, False
    last = arguments[-1].type if len(arguments) == len(kinds) else VOID
    if last == NULL or (last.name == "[]" and ctx.program.distance(last, kinds[-1]) is not None):
        return kinds, False
    return kinds[:-1] + [kinds[-1].element] * (len(arguments) - len(kinds) + 1), True


def passed(ctx: Context, method: Method, arguments: list[Value]) -> list[ast.expr]:
    """The Python arguments for a method of the tree, whose parameters learn what they may be given."""
    kinds, gathers = _parameter_types(ctx, method, arguments)
    ctx.run(method)
    parameters, result = method.original.parameters, []
    for index, (argument, kind) in enumerate(zip(arguments, kinds, strict=True)):
        value, parameter = coerce(ctx, argument, kind), parameters[min(index, len(parameters) - 1)]
        is_rest = method.is_varargs and index >= len(parameters) - 1
        ctx.facts.learn(parameter, value.container_traits if is_rest and gathers else value.traits)
        # The method may fill a collection that it is given.
        if kind.arguments:
            fill(ctx.facts, argument, ctx.facts.of((parameter, "filled")))
        result += spread(value.code) if is_rest and not gathers else [value.code]
    return result


def _call_own(ctx: Context, found: Call, method: Method) -> Value:
    function: ast.expr
    caller = ctx.frame.outermost.node
    ctx.facts.links[caller].add(method.node)
    if caller in ctx.facts.reachable(method.node):
        ctx.note(found.node, "this call is recursive, and Python fails at a depth of about 1,000")
    if method.python_name == "__iter__":
        return ctx.unit.library.call(ctx, found)
    if method.is_global:
        is_qualified = found.node.type == "method_reference" or found.node.child_by_field_name("object") is not None
        home, on_import = method.owner.module, ctx.frame.runs_on_import
        function = ctx.unit.references.to(home, method.python_name, qualified=is_qualified, on_import=on_import)
    elif method.python_name == "__hash__":
        raise Untranslatable("Python's hash of an object is not Java's")
    elif method.python_name == "__call__":
        function = found.receiver.code
        ctx.facts.learn(method.original, unknown_traits(method.result) if method.body is None else Trait.NONE)
    elif method.python_name in ("__str__", "__eq__"):
        return ctx.unit.library.call(ctx, found)
    else:
        function = ast.Attribute(found.receiver.code, method.python_name)
    result = call(function, *passed(ctx, method, found.arguments))
    return Value(result, result_type(ctx, method, found), ctx.facts.of(method.original))


def constructor_of(ctx: Context, cls: JavaClass, arguments: list[Value]) -> Method | None:
    return choose(ctx, cls.constructors, arguments) if cls.constructors else None


def gathered(values: list[Value]) -> Traits:
    return union(value.container_traits for value in values)
