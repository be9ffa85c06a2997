"""Python expressions as `ast` trees, so that precedence and escapes are never left to string pasting."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Sequence
from typing import Any

from lowlevel.port.findings import Untranslatable

Lines = list[str]

_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


class Unfinished(ast.expr):
    """Stands for Java that has a meaning only in certain places, such as a class name or a collector."""


def code(template: str, **operands: ast.expr | Sequence[ast.expr]) -> ast.expr:
    """The template with its names replaced by operands. `*name` takes a sequence of them."""
    filled: ast.expr = _Fill(operands).visit(ast.parse(template, mode="eval").body)
    return filled


def atom(source: str) -> ast.expr:
    """Source text that never needs parentheses: a dotted name, or a literal in a chosen spelling."""
    return ast.Name(source)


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


def subscript(container: ast.expr, index: ast.expr) -> ast.expr:
    """`container[index]`, without Java's detours: `-1` for the last item, and a row's field by its name."""
    if isinstance(container, ast.Name):
        match index:
            case ast.BinOp(left=size, op=ast.Sub(), right=ast.Constant(value=1)):
                if [dotted(each) for each in arguments_of(size, "len") or []] == [container.id]:
                    index = ast.Constant(-1)
            case _:
                index = (arguments_of(index, f"{container.id}.__fields__.index") or [index])[0]
    return ast.Subscript(container, index)


def is_plain(expression: ast.expr) -> bool:
    """Whether evaluating it twice is the same as evaluating it once."""
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(expression))


def indent(lines: Lines) -> Lines:
    """The lines as the body of a compound statement."""
    has_code = any(line and not line.lstrip().startswith("#") for line in lines)
    return [f"    {line}" if line else "" for line in (lines if has_code else [*lines, "pass"])]


def render(expression: ast.expr) -> str:
    return ast.unparse(_Polish().visit(copy.deepcopy(expression)))


def render_test(test: ast.expr) -> str:
    """The condition of an `if` or a `while`, where an empty collection is false as it is."""
    return render(_truthy(test))


def _truthy(test: ast.expr) -> ast.expr:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=ast.UnaryOp(op=ast.Not(), operand=operand)):
            return operand
        case ast.BoolOp(op=op, values=values):
            return ast.BoolOp(op, [_truthy(value) for value in values])
    return test


def with_marks(expression: ast.expr, before: str = "", after: str = "") -> ast.expr:
    """A copy that carries comment marks, which `render` shows if it ends up as an argument or an item."""
    marked = copy.copy(expression)
    marked.__dict__["marks"] = (before, after)
    return marked


def is_raw_spellable(text: str) -> bool:
    return "\\" in text and text.isprintable() and '"' not in text and not text.endswith("\\")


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


class _Polish(ast.NodeTransformer):
    """Spells things as a person would, where `ast.unparse` would not."""

    def visit_Unfinished(self, node: Unfinished) -> ast.expr:
        raise Untranslatable("a class, lambda, collector or comparator is used in a way that is not translated")

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_raw = isinstance(node.value, str) and is_raw_spellable(node.value)
        return atom(f'r"{node.value!s}"') if is_raw else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        runs = [v.values if isinstance(v, ast.BoolOp) and type(v.op) is type(node.op) else [v] for v in node.values]
        return ast.BoolOp(node.op, [value for run in runs for value in run])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitOr):
            node.left, node.right = (
                atom(f"({ast.unparse(side)})") if isinstance(getattr(side, "op", None), ast.BitAnd) else side
                for side in (node.left, node.right)
            )
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        node.func, node.args = self.visit(node.func), self._items(node.args)
        node.keywords = [self.visit(each) for each in node.keywords]
        if len(node.args) == 1 and isinstance(node.args[0], ast.GeneratorExp) and not node.keywords:
            node.args = [atom(ast.unparse(node.args[0])[1:-1])]
        return node

    def visit_List(self, node: ast.List) -> ast.expr:
        return ast.List(self._items(node.elts))

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        return ast.Dict([key and self._items([key])[0] for key in node.keys], self._items(node.values))

    def _items(self, items: list[ast.expr]) -> list[ast.expr]:
        shown = []
        for item in items:
            before, after = item.__dict__.get("marks", ("", ""))
            polished = self.visit(item)
            shown.append(atom(before + ast.unparse(polished) + after) if before or after else polished)
        return shown


def string_literal(text: str) -> str:
    """The text in double quotes."""
    return '"' + "".join('\\"' if char == '"' else repr(char)[1:-1] for char in text) + '"'


def block_literal(text: str) -> str:
    """The text in triple quotes, with its line breaks as they are."""
    body = "\n".join(string_literal(line)[1:-1] for line in text.split("\n"))
    return '"""' + re.sub(r'\\"(?=[^\\])', '"', body) + '"""' if '""' not in text else f'"""{body}"""'
