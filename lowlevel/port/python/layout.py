"""Prints an expression as a person would spell it, where `ast.unparse` would not."""

from __future__ import annotations

import ast
import contextlib
import copy
import functools
import re
from itertools import groupby

from lowlevel.port.python.code import arguments_of, code
from lowlevel.port.python.literals import is_raw_spellable, string_literal
from lowlevel.port.python.tree import Comment

# Private-use characters, which no printed literal holds unescaped.
_MARK = re.compile("(\\.?)((?:\ue000\\d+\ue001)+)")
_LONG_LINE = 80
_LONG_FIELD = 60


def render(expression: ast.expr, shown: set[int] | None = None) -> str:
    """The expression's text. With `shown`, it holds the comments that have room in it, and their places are added."""
    comments: dict[int, Comment] = {}
    marked = ast.unparse(_Polish(comments).visit(copy.deepcopy(expression)))
    bare = _MARK.sub(r"\1", marked)
    if shown is None or bare == marked:
        return bare

    def expand(marks: re.Match[str]) -> str:
        found = [comments[int(place)] for place in re.findall(r"\d+", marks[2])]
        lines = "\n".join(line for each in found for line in each.lines)
        return f"{'  ' if found[0].trails else chr(10)}{lines}\n{marks[1]}"

    for candidate in (text := _MARK.sub(expand, marked), f"({text})"):
        with contextlib.suppress(SyntaxError):
            if ast.dump(ast.parse(candidate)) == ast.dump(ast.parse(bare)):
                shown.update(map(int, re.findall("\ue000(\\d+)", marked)))
                return candidate
    return bare


def _verbatim(text: str) -> ast.expr:
    return ast.Name(text)


class _Polish(ast.NodeTransformer):
    def __init__(self, comments: dict[int, Comment]) -> None:
        self._comments = comments

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if spelling := vars(node).get("spelling"):
            return _verbatim(spelling)
        is_raw = isinstance(node.value, str) and is_raw_spellable(node.value)
        return self._in_rows(node, _verbatim(f'r"{node.value!s}"') if is_raw else node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        """One f-string, or several joined by `+` around the expressions that would not read well inside one."""
        operands: list[ast.expr] = []
        for fits, group in groupby(node.values, lambda piece: _inside_f_string(piece) is not None):
            run = list(group)
            texts = [str(piece.value) for piece in run if isinstance(piece, ast.Constant)]
            if len(texts) == len(run):
                operands.append(self.visit(ast.Constant("".join(texts))))
            elif fits and (len(run) > 1 or _spec(run[0])):
                operands.append(_verbatim('f"' + "".join(_inside_f_string(piece) or "" for piece in run) + '"'))
            else:
                operands += [self.visit(copy.deepcopy(_outside_f_string(piece))) for piece in run]
        return self._in_rows(node, functools.reduce(lambda a, b: ast.BinOp(a, ast.Add(), b), operands))

    def _in_rows(self, node: ast.expr, whole: ast.expr) -> ast.expr:
        """A long query keeps the line breaks that its author chose."""
        if "rows" not in vars(node) or len(ast.unparse(whole)) <= _LONG_LINE:
            return whole
        rows = [self.visit(row) for row in copy.deepcopy(vars(node)["rows"])]
        is_adjacent = all(isinstance(row, ast.Constant) or getattr(row, "id", "")[1:2] == '"' for row in rows)
        return _verbatim(f"({' '.join(map(ast.unparse, rows))})") if is_adjacent else whole

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        runs = [v.values if isinstance(v, ast.BoolOp) and type(v.op) is type(node.op) else [v] for v in node.values]
        return ast.BoolOp(node.op, [value for run in runs for value in run])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitOr):
            node.left, node.right = (
                _verbatim(f"({ast.unparse(side)})") if isinstance(getattr(side, "op", None), ast.BitAnd) else side
                for side in (node.left, node.right)
            )
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return ast.Attribute(self.visit(node.value), self._marks(node, "above_dot") + node.attr)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        arguments, keywords = self._items(node.args), [self.visit(each) for each in node.keywords]
        if len(arguments) == 1 and isinstance(arguments[0], ast.GeneratorExp) and not keywords:
            arguments = [_verbatim(ast.unparse(arguments[0])[1:-1])]
        return ast.Call(self.visit(node.func), arguments, keywords)

    def visit_List(self, node: ast.List) -> ast.expr:
        return ast.List(self._items(node.elts))

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        return ast.Dict([key and self._items([key])[0] for key in node.keys], self._items(node.values))

    def _items(self, items: list[ast.expr]) -> list[ast.expr]:
        shown = []
        for item in items:
            before, after, polished = self._marks(item, "before"), self._marks(item, "after"), self.visit(item)
            shown.append(_verbatim(before + ast.unparse(polished) + after) if before or after else polished)
        return shown

    def _marks(self, node: ast.expr, side: str) -> str:
        found = {each.place: each for each in vars(node).get(side, ())}
        self._comments.update(found)
        return "".join(f"\ue000{place}\ue001" for place in found)


def _spec(piece: ast.expr) -> str:
    return str(getattr(getattr(piece, "format_spec", None), "value", ""))


def _inside_f_string(piece: ast.expr) -> str | None:
    if isinstance(piece, ast.Constant):
        return string_literal(str(piece.value))[1:-1].replace("{", "{{").replace("}", "}}")
    assert isinstance(piece, ast.FormattedValue)
    source = render((arguments_of(piece.value, "str") or [piece.value])[0])
    if len(source) > _LONG_FIELD or re.search(r'["\\#{}\n:]| if ', source):
        return None
    return f"{{{source}:{_spec(piece)}}}" if _spec(piece) else f"{{{source}}}"


def _outside_f_string(piece: ast.expr) -> ast.expr:
    assert isinstance(piece, ast.FormattedValue)
    template = ast.Constant(f"{{:{_spec(piece)}}}")
    return code("a.format(b)", a=template, b=piece.value) if _spec(piece) else piece.value
