"""Python expressions as `ast` trees, so that precedence and escapes are never left to string pasting."""

from __future__ import annotations

import ast
import copy
import operator
from collections.abc import Sequence
from typing import Any

from lowlevel.port.findings import Untranslatable

_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}

_FOLDED = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_INERT = ("len", "ord", "float", "str", "java.require", "java.int32", "java.int64", "java.length", "java.to_string")
_WITHOUT_EFFECT = (*_INERT, "java.index", "java.rem", "java.div")
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


class Unfinished(ast.expr):
    """Stands for Java that has a meaning only in certain places, such as a class name or a collector."""


def code(template: str, **operands: ast.expr | Sequence[ast.expr]) -> ast.expr:
    """The template with its names replaced by operands. `*name` takes a sequence of them."""
    filled: ast.expr = _Fill(operands).visit(ast.parse(template, mode="eval").body)
    return filled


def atom(name: str) -> ast.expr:
    """A name, or a dotted one."""
    owner, _, last = name.rpartition(".")
    return ast.Attribute(atom(owner), last) if owner else ast.Name(name)


def spelled(value: int | str, spelling: str) -> ast.expr:
    """A literal that is printed as its author wrote it, such as `0xFF`."""
    return annotated(ast.Constant(value), spelling=spelling)


def mask(bits: int) -> ast.expr:
    return spelled((1 << bits) - 1, "0x" + "F" * (bits // 4))


def annotated(expression: ast.expr, **layout: object) -> ast.expr:
    """A copy with wishes for the printer, which never change its meaning."""
    copied = copy.copy(expression)
    vars(copied).update(layout)
    return copied


def is_same(first: ast.expr, second: ast.expr) -> bool:
    return first is second or (dotted(first) == dotted(second) and "?" not in dotted(first))


def is_literal(expression: ast.expr) -> bool:
    if isinstance(expression, ast.UnaryOp) and isinstance(expression.op, ast.USub):
        expression = expression.operand
    return isinstance(expression, ast.Constant)


def is_empty(expression: ast.expr) -> bool:
    """Whether it makes a collection with nothing in it."""
    match expression:
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(func=function, args=[]):
            return dotted(function) == "set" or dotted(function).endswith(("Set", "Map", "Deque"))
    return False


def method_of(expression: ast.expr) -> str:
    """The name of the method, if the expression calls one."""
    return getattr(expression.func, "attr", "") if isinstance(expression, ast.Call) else ""


def names_in(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def finished(*trees: ast.AST) -> None:
    """Refuses code in which something still waits for its meaning."""
    if any(isinstance(node, Unfinished) for tree in trees for node in ast.walk(tree)):
        raise Untranslatable("a class, lambda, collector or comparator is used in a way that is not translated")


def call(function: ast.expr | str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(atom(function) if isinstance(function, str) else function, list(arguments), [])


def arguments_of(expression: ast.expr, *functions: str) -> list[ast.expr] | None:
    """The arguments, if the expression calls one of these functions."""
    return expression.args if isinstance(expression, ast.Call) and dotted(expression.func) in functions else None


def dotted(expression: ast.expr) -> str:
    """A name such as `java.trim`. It holds a `?` if the expression is more than that."""
    if isinstance(expression, ast.Attribute):
        return f"{dotted(expression.value)}.{expression.attr}"
    return expression.id if isinstance(expression, ast.Name) else "?"


def negate(test: ast.expr) -> ast.expr:
    """The opposite of a Java boolean. `<` is left alone, since NaN is neither less nor not less."""
    if isinstance(test, ast.Compare) and type(test.ops[0]) in _OPPOSITE:
        return ast.Compare(test.left, [_OPPOSITE[type(test.ops[0])]()], test.comparators)
    return ast.UnaryOp(ast.Not(), test)


def spread(items: ast.expr) -> list[ast.expr]:
    """A sequence as separate arguments."""
    if isinstance(items, ast.List):
        return items.elts
    copied = arguments_of(items, "list")
    return [ast.Starred(copied[0] if copied else items)]


def listed(items: ast.expr) -> ast.expr:
    """A new list of the items."""
    items = (arguments_of(items, "iter") or [items])[0]
    if isinstance(items, ast.GeneratorExp):
        return ast.ListComp(items.elt, items.generators)
    is_new = isinstance(items, ast.List | ast.ListComp) or arguments_of(items, "list", "sorted") is not None
    return items if is_new else call("list", items)


def unchecked(expression: ast.expr) -> ast.expr:
    """The expression without the null check around it."""
    checked = arguments_of(expression, "java.require") or []
    return checked[0] if len(checked) == 1 else expression


def subscript(container: ast.expr, index: ast.expr) -> ast.expr:
    """`container[index]`, without Java's detours: `-1` for the last item, and a row's field by its name."""
    whole = unchecked(container)
    match (arguments_of(index, "java.index") or [index])[0]:
        case ast.BinOp(left=size, op=ast.Sub(), right=ast.Constant(value=int(back))) if back > 0:
            if any(is_same(unchecked(each), whole) for each in arguments_of(size, "len") or []):
                index = ast.Constant(-back)
        case ast.Call(func=ast.Attribute(value=ast.Attribute(value=row, attr="__fields__")), args=[name]):
            index = name if is_same(unchecked(row), whole) else index
    return ast.Subscript(container, index)


def is_plain(expression: ast.expr) -> bool:
    """Whether evaluating it twice is the same as evaluating it once."""
    calls = (node for node in ast.walk(expression) if isinstance(node, ast.Call | ast.NamedExpr))
    return all(arguments_of(each, *_WITHOUT_EFFECT) is not None for each in calls)


def is_inert(expression: ast.expr) -> bool:
    """Whether it changes nothing, and can fail only on a null."""
    nodes = list(ast.walk(expression))
    divides = any(isinstance(node, ast.Subscript | ast.FloorDiv | ast.Mod | ast.NamedExpr) for node in nodes)
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return not divides and all(arguments_of(each, *_INERT) is not None for each in calls)


class _Fill(ast.NodeTransformer):
    def __init__(self, operands: dict[str, ast.expr | Sequence[ast.expr]]) -> None:
        self._operands = operands

    def visit_Name(self, node: ast.Name) -> Any:
        return self._operands.get(node.id, node)

    def visit_Starred(self, node: ast.Starred) -> Any:
        filled = self.visit(node.value)
        return spread(filled) if isinstance(filled, ast.expr) else list(filled)

    def visit_Call(self, node: ast.Call) -> Any:
        function = dotted(node.func)
        self.generic_visit(node)
        match function, node.args:
            case "list", [items]:
                return listed(items)
            case ("iter", [ast.GeneratorExp() as made]) | ("dict", [ast.Dict() as made]):
                return made
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        """Works out `12 * a` for a literal `a`. Where both sides are the author's, they stay as they were written."""
        is_own = is_literal(node.left) or is_literal(node.right)
        self.generic_visit(node)
        if is_own and type(node.op) in _FOLDED and is_literal(node.left) and is_literal(node.right):
            left, right = ast.literal_eval(node.left), ast.literal_eval(node.right)
            if isinstance(left, int) and isinstance(right, int):
                number = _FOLDED[type(node.op)](left, right)
                return ast.UnaryOp(ast.USub(), ast.Constant(-number)) if number < 0 else ast.Constant(number)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        match node.test:
            case ast.Compare(left=ast.Constant(value=a), ops=[ast.Eq()], comparators=[ast.Constant(value=b)]):
                return node.body if a == b else node.orelse
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return subscript(self.visit(node.value), self.visit(node.slice))

    def visit_List(self, node: ast.List) -> Any:
        self.generic_visit(node)
        only = node.elts[0] if len(node.elts) == 1 else None
        return listed(only.value) if isinstance(only, ast.Starred) else node
