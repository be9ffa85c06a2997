"""Loops. A counting `for` becomes a `range` only if nothing in its body can move the counter or the bound."""

from __future__ import annotations

import ast
import re
from itertools import takewhile

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.analysis.bounds import fits
from lowlevel.port.analysis.traits import Trait
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import arguments_of, atom, call, code, is_literal, method_of, negate, unchecked
from lowlevel.port.python.tree import Block, assign, for_loop
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import changes_to, method_called_on, uses
from lowlevel.port.source.model import Field
from lowlevel.port.source.program import with_dimensions
from lowlevel.port.source.types import BOOLEAN, INT, STRING, Type
from lowlevel.port.translate.blocks import block, effect, sequence, statements_in
from lowlevel.port.translate.branches import test_of
from lowlevel.port.translate.context import Context, Loop, Rules
from lowlevel.port.translate.conversions import coerce, convert
from lowlevel.port.translate.iteration import element_of, iterable
from lowlevel.port.translate.names import BYTES
from lowlevel.port.translate.narrowing import assuming
from lowlevel.port.translate.values import Value

RULES = Rules()
_READ_ONLY = ("get", "size", "length", "charAt", "substring", "contains", "indexOf", "isEmpty")

_ALWAYS_RUN = (
    *("method_invocation", "argument_list", "cast_expression", "parenthesized_expression", "assignment_expression"),
    *("variable_declarator", "local_variable_declaration", "expression_statement"),
)


def _inside(ctx: Context, node: Node, loop: Loop | None = None) -> Context:
    is_labeled = node.parent is not None and node.parent.type == "labeled_statement"
    label = syntax.text(syntax.parts(node.parent)[0]) if is_labeled else None
    return evolve(ctx.block(), loops=(*ctx.loops, evolve(loop or Loop(), label=label)), repeats=True)


@RULES.statement("labeled_statement")
def _labeled(ctx: Context, node: Node) -> Block:
    return ctx.statement(syntax.parts(node)[-1])


@RULES.statement("break_statement", "continue_statement")
def _jump(ctx: Context, node: Node) -> Block:
    labels = [syntax.text(each) for each in syntax.parts(node)]
    if not ctx.loops or labels not in ([], [ctx.loops[-1].label]):
        raise Untranslatable("Python cannot jump out of more than one loop")
    if node.type == "break_statement":
        return [ast.Break()]
    step = ctx.loops[-1].step(ctx)
    left = takewhile(lambda outer: outer.type not in syntax.LOOPS, syntax.ancestors(node))
    if step and any(syntax.parts(outer, "finally_clause") for outer in left):
        raise Untranslatable("this `continue` would step the loop before `finally` has run")
    return [*step, ast.Continue()]


@RULES.statement("enhanced_for_statement")
def _for_each(ctx: Context, node: Node) -> Block:
    source = ctx.expression(syntax.child(node, "value"))
    items, inner = iterable(ctx, source, node), _inside(ctx, node)
    _note_change_underway(ctx, node, source)
    item = element_of(ctx, source)
    declared = with_dimensions(ctx.type_at(syntax.child(node, "type")), node)
    declared = item.type if declared.name == "var" else declared
    name, body = syntax.child(node, "name"), syntax.child(node, "body")
    if method_of(items) == "items" and _only_parts(name, body):
        return _for_entries(inner, node, items, evolve(item, type=declared))
    variable = inner.declare(name, declared, item.traits)
    value = coerce(ctx, evolve(item, code=variable.code), declared).code
    value = code("java.wrap(a, 8)", a=value) if source.type == BYTES else value
    widening = [] if value is variable.code else [assign(variable.code, value)]
    return [for_loop(variable.code, _plainly(items), widening + block(inner, body))]


def _note_change_underway(ctx: Context, loop: Node, source: Value) -> None:
    name = re.sub(r"\.(keySet|values|entrySet)\(\)$", "", syntax.text(syntax.child(loop, "value")))
    for use in changes_to(ctx.program, name, syntax.child(loop, "body")) if ctx.is_a(source.type, "Collection") else []:
        around = next(each for each in syntax.ancestors(use) if each.type == "block" or each == loop)
        leaves = syntax.parts(around)[-1].type in ("break_statement", "return_statement")
        if (method_called_on(use) or "").startswith(("add", "remove", "clear", "put")) and not leaves:
            ctx.note(use, "Java throws if this changes the size of what the loop goes through, and Python may go on")


def _plainly(items: ast.expr) -> ast.expr:
    """What a `for` goes through, without the steps that Python takes by itself."""
    match items:
        case ast.Call(func=ast.Attribute(value=mapping, attr="keys")):
            return mapping
        case ast.Call(func=ast.Name(id="list"), args=[chars]) if arguments_of(chars, "java.chars"):
            return chars
    return items


def _only_parts(name: Node, body: Node) -> bool:
    uses = [each for each in syntax.walk(body) if each.type == "identifier" and each.text == name.text]
    return all(each.parent and re.fullmatch(r"\w+\.get(Key|Value)\(\)", syntax.text(each.parent)) for each in uses)


def _for_entries(ctx: Context, node: Node, items: ast.expr, entry: Value) -> Block:
    key, value = (ctx.fresh_name(wanted) for wanted in ("key", "value"))
    ctx.bind(syntax.name_of(node), evolve(entry, code=code(f"{key}, {value}"), traits=entry.traits & ~Trait.NULL))
    lines = [for_loop(code(f"{key}, {value}"), items, block(ctx, syntax.child(node, "body")))]
    if not any(each.type in syntax.FUNCTIONS for each in syntax.walk(node)):
        ctx.frame.taken.difference_update({key, value})
    return lines


@RULES.statement("while_statement")
def _while(ctx: Context, node: Node) -> Block:
    condition, body, inner = syntax.child(node, "condition"), syntax.child(node, "body"), _inside(ctx, node)
    source = " ".join(syntax.text(syntax.unwrap(condition)).split())
    if direct := _draining(inner, node, source):
        return direct
    test = convert(ctx, condition, BOOLEAN).code
    inner = assuming(inner, condition, True)
    if found := re.fullmatch(r"\((\w+) = .*\) != null", source):
        variable = ctx.variables.get(found[1])
        is_only_here = found[1] not in syntax.assigned_names(body) and _is_last_use(ctx, node, found[1])
        if variable and is_only_here and (lines := _lines_read(test)):
            return [for_loop(variable.value.code, lines, block(inner, body))]
    return [ast.While(test, block(inner, body), [])]


def _draining(ctx: Context, node: Node, condition: str) -> Block:
    """`while (items.hasNext())` around a body that begins by taking the next item, and takes no other."""
    name, body = condition.removesuffix(".hasNext()"), syntax.child(node, "body")
    source, taken = ctx.variable(name) if name != condition else None, uses(name, body)
    first = next((each for each in statements_in(body) if each.type not in syntax.COMMENTS), body)
    if source is None or source.type.name != "Iterator" or list(map(method_called_on, taken)) != ["next"]:
        return []
    between = list(takewhile(lambda each: each != first.parent, syntax.ancestors(taken[0])))
    if first not in between or not all(each.type in _ALWAYS_RUN for each in between):
        return []
    item, declarators = element_of(ctx, source), syntax.parts(first, "variable_declarator")
    if len(declarators) == 1 and between[1] == declarators[0] and ctx.type_at(syntax.child(first, "type")) == item.type:
        variable = ctx.declare(syntax.child(declarators[0], "name"), item.type, item.traits)
        return [
            for_loop(variable.code, source.code, sequence(ctx, [each for each in statements_in(body) if each != first]))
        ]
    current = atom(ctx.fresh_name("item"))
    ctx.bind(name, Value(current, Type("NextItem", source.type.arguments), source.traits & ~Trait.NULL))
    return [for_loop(current, source.code, block(ctx, body))]


def _lines_read(test: ast.expr) -> ast.expr | None:
    match test:
        case ast.Compare(left=ast.NamedExpr(value=value)) if reader := arguments_of(value, "java.read_line"):
            return call("java.lines", *reader) if isinstance(unchecked(reader[0]), ast.Name) else None
    return None


def _is_last_use(ctx: Context, loop: Node, name: str) -> bool:
    later = (each for each in syntax.walk(ctx.frame.node) if each.start_byte >= loop.end_byte)
    return not any(each.type == "identifier" and syntax.text(each) == name for each in later)


@RULES.statement("do_statement")
def _do(ctx: Context, node: Node) -> Block:
    def leave(at: Context) -> Block:
        return [ast.If(negate(test_of(at, syntax.child(node, "condition"))), [ast.Break()], [])]

    body = block(_inside(ctx, node, Loop(step=leave)), syntax.child(node, "body"))
    return [ast.While(ast.Constant(True), body + leave(ctx), [])]


@RULES.statement("for_statement")
def _for(ctx: Context, node: Node) -> Block:
    outer, body = evolve(ctx.block(), repeats=True), syntax.child(node, "body")
    if direct := _counting(outer, node) or _reading(outer, node):
        return direct

    def run(at: Context, field: str) -> Block:
        nodes = node.children_by_field_name(field)
        is_declaration = nodes and nodes[0].type == "local_variable_declaration"
        return at.statement(nodes[0]) if is_declaration else [line for each in nodes for line in effect(at, each)]

    start, condition = run(outer, "init"), node.child_by_field_name("condition")
    test = test_of(outer, condition) if condition else ast.Constant(True)
    inner = _inside(outer, node, Loop(step=lambda _: run(outer, "update")))
    inner = assuming(inner, condition, True) if condition else inner
    return [*start, ast.While(test, block(inner, body) + run(outer, "update"), [])]


def _reading(ctx: Context, node: Node) -> Block:
    """`for (String line = reader.readLine(); line != null; line = reader.readLine())`."""
    head = r"for\s*\(\s*String (\w+) = ((\w+)\.readLine\(\));\s*\1 != null;\s*\1 = \2\s*\)"
    found = re.match(head, syntax.text(node))
    reader = found and ctx.variable(found[3])
    if not reader or reader.type.name != "BufferedReader":
        return []
    inner, declarator = _inside(ctx, node), syntax.child(syntax.child(node, "init"), "declarator")
    line = inner.declare(syntax.child(declarator, "name"), STRING)
    body = block(inner, syntax.child(node, "body"))
    return [for_loop(line.code, call("java.lines", reader.code), body)]


def _counting(ctx: Context, node: Node) -> Block:
    starts, steps = (node.children_by_field_name(field) for field in ("init", "update"))
    condition, body = node.child_by_field_name("condition"), syntax.child(node, "body")
    declarators = syntax.parts(starts[0], "variable_declarator") if starts else []
    if len(declarators) != 1 or len(steps) != 1 or condition is None or condition.type != "binary_expression":
        return []
    name, kind = syntax.name_of(declarators[0]), ctx.type_at(syntax.child(starts[0], "type"))
    stepping = re.fullmatch(rf"(\+\+|--)?{re.escape(name)}(?:(\+\+|--)|\s*([+-])=.*)?", syntax.text(steps[0]), re.S)
    symbol, limit = syntax.text(syntax.child(condition, "operator")), syntax.child(condition, "right")
    if not stepping or kind.name not in ("int", "long") or syntax.text(syntax.child(condition, "left")) != name:
        return []
    is_up = "+" in "".join(filter(None, stepping.groups()))
    if symbol not in (("<", "<=") if is_up else (">", ">=")) or name in syntax.assigned_names(body):
        return []
    if name in syntax.mentioned_names(limit) | (
        syntax.mentioned_names(syntax.parts(steps[0])[-1]) if stepping[3] else set()
    ):
        return []
    one = Value(ast.Constant(1), INT, constant=1)
    stride = ctx.expression(syntax.child(steps[0], "right")) if stepping[3] else one
    start, stop = convert(ctx, syntax.child(declarators[0], "value"), kind), ctx.expression(limit)
    if not (stop.type.is_integral and stride.type.is_integral and (stride.constant or 0) > 0):
        return []
    if stop.type.primitive == "char" or (stop.constant is None and not _holds_still(ctx, limit, body)):
        return []
    end = code("a + 1" if is_up else "a - 1", a=stop.code) if symbol.endswith("=") else stop.code
    bounds = [start.code, end, stride.code if is_up else code("-a", a=stride.code)]
    if is_up and stride.constant == 1:
        bounds = bounds[1:2] if start.constant == 0 and is_literal(start.code) else bounds[:2]
    inner = _inside(ctx, node)
    last = stop.span[is_up] + (0 if symbol.endswith("=") else -1 if is_up else 1)
    reach = (start.span[0], max(last, start.span[0])) if is_up else (min(last, start.span[1]), start.span[1])
    counter = inner.declare(
        syntax.child(declarators[0], "name"), kind, bounds=reach if fits(reach, kind.name) else None
    )
    return [for_loop(counter.code, call("range", *bounds), block(inner, body))]


def _holds_still(ctx: Context, bound: Node, body: Node) -> bool:
    """Whether a bound has the same value on every turn."""
    if bound.type in ("parenthesized_expression", "binary_expression"):
        return all(_holds_still(ctx, each, body) for each in syntax.parts(bound))
    if bound.type.endswith("_literal"):
        return True
    if bound.type == "identifier":
        slot = ctx.expression(bound).slot
        return slot.is_final if isinstance(slot, Field) else syntax.text(bound) not in syntax.assigned_names(body)
    owner = bound.child_by_field_name("object")
    if owner is None or not re.search(r"\.\s*(length|length\(\)|size\(\))$", syntax.text(bound)):
        return ctx.expression(bound).constant is not None
    kind: Type = ctx.expression(owner).type
    if not _holds_still(ctx, owner, body):
        return False
    if kind.name in ("[]", "String", "Row"):
        return True
    uses = [each.parent for each in syntax.walk(body) if each.type == "identifier" and each.text == owner.text]
    is_read = all(use and use.type == "method_invocation" and syntax.name_of(use) in _READ_ONLY for use in uses)
    # A field could be changed by any method that the body calls.
    return is_read and syntax.text(owner) in ctx.variables and not _has_alias(ctx, syntax.text(owner))


def _has_alias(ctx: Context, name: str) -> bool:
    """Whether the method assigns this variable to another, or another to it."""
    kinds = ("variable_declarator", "assignment_expression")
    pairs = (syntax.parts(each) for each in syntax.walk(ctx.frame.outermost.node) if each.type in kinds)
    return any(name in map(syntax.text, pair) for pair in pairs if [each.type for each in pair] == ["identifier"] * 2)
