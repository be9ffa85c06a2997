"""Prints a module's tree. ruff then breaks its long lines."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from lowlevel.port.python.layout import render
from lowlevel.port.python.literals import block_literal
from lowlevel.port.python.tree import Blank, Block, Comment, Docstring, has_code

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}


def can_augment(operator: ast.operator) -> bool:
    return type(operator) in _OPERATORS


def source_of(module: Block) -> str:
    printer = _Printer()
    printer.block(module, "")
    lines: list[str] = []
    for margin, line in printer.lines:
        if isinstance(line, str):
            lines.append(margin + line if line else "")
        elif line.trails and len(line.lines) == 1 and lines and lines[-1]:
            lines[-1] += f"  {line.lines[0]}"
        elif line.place not in printer.shown:
            lines += [margin + each for each in line.lines]
    return "\n".join([*lines, ""])


class _Printer:
    def __init__(self) -> None:
        self.lines: list[tuple[str, str | Comment]] = []
        # The places of the comments that stand inside expressions.
        self.shown: set[int] = set()

    def block(self, block: Block, margin: str) -> None:
        for statement in block:
            for part in self._parts(statement):
                if isinstance(part, list):
                    self.block(part if has_code(part) else [*part, ast.Pass()], margin + "    ")
                else:
                    self.lines.append((margin, part))

    def _parts(self, node: ast.stmt) -> Iterator[str | Comment | Block]:
        """A statement's own lines, and the blocks under them."""
        match node:
            case Comment():
                yield node
            case Docstring(text=text):
                yield from block_literal(text + "\n" * ("\n" in text)).split("\n")
            case ast.If():
                yield from self._if(node, "if")
            case ast.While(test=test, body=body):
                yield from (f"while {self._show(_truthy(test))}:", body)
            case ast.For(target=target, iter=items, body=body):
                names = ", ".join(map(render, target.elts if isinstance(target, ast.Tuple) else [target]))
                yield from (f"for {names} in {self._show(items)}:", body)
            case ast.With(items=items, body=body):
                managers = (self._named(each.context_expr, getattr(each.optional_vars, "id", None)) for each in items)
                yield from (f"with {', '.join(managers)}:", body)
            case ast.Try(body=body, handlers=handlers, finalbody=final):
                yield from ("try:", body)
                for each in handlers:
                    yield from (f"except {self._named(each.type or ast.Name('Exception'), each.name)}:", each.body)
                yield from ("finally:", final) if final else ()
            case ast.Match(subject=subject, cases=cases):
                yield f"match {self._show(subject)}:"
                yield [_Case(each) for each in cases]
            case _Case(case=case):
                yield from (f"case {_pattern(case.pattern)}:", case.body)
            case ast.FunctionDef(name=name, args=parameters, returns=result, body=body):
                yield from (f"@{self._show(each)}" for each in node.decorator_list)
                yield from (
                    f"def {name}({self._parameters(parameters)}){f' -> {render(result)}' if result else ''}:",
                    body,
                )
            case ast.ClassDef(name=name, bases=bases, body=body):
                yield from (f"@{self._show(each)}" for each in node.decorator_list)
                yield from (f"class {name}{f'({self._all(bases)})' if bases else ''}:", body)
            case _:
                yield self._simple(node)

    def _if(self, node: ast.If, word: str) -> Iterator[str | Block]:
        yield from (f"{word} {self._show(_truthy(node.test))}:", node.body)
        match node.orelse:
            case [ast.If() as chained]:
                yield from self._if(chained, "elif")
            case [_, *_]:
                yield from ("else:", node.orelse)

    def _simple(self, node: ast.stmt) -> str:
        match node:
            case Blank():
                return ""
            case ast.Expr(value=value):
                return self._show(value)
            case ast.Assign(targets=[target], value=value):
                return f"{render(target)} = {self._show(value)}"
            case ast.AugAssign(target=target, op=operator, value=value):
                return f"{render(target)} {_OPERATORS[type(operator)]}= {self._show(value)}"
            case ast.AnnAssign(target=target, annotation=kind, value=value):
                return f"{render(target)}: {render(kind)}" + (f" = {self._show(value)}" if value else "")
            case ast.Return(value=ast.expr() as value):
                return f"return {self._show(value)}"
            case ast.Raise(exc=ast.expr() as error, cause=cause):
                return f"raise {self._show(error)}" + (f" from {render(cause)}" if cause else "")
            case ast.Assert(test=test, msg=message):
                return f"assert {self._all([_truthy(test), *filter(None, [message])])}"
        return ast.unparse(node)

    def _parameters(self, parameters: ast.arguments) -> str:
        def typed(each: ast.arg) -> str:
            return each.arg + (f": {self._show(each.annotation)}" if each.annotation else "")

        defaults = [""] * (len(parameters.args) - len(parameters.defaults))
        defaults += [f" = {render(each)}" for each in parameters.defaults]
        plain = [typed(each) + default for each, default in zip(parameters.args, defaults, strict=True)]
        return ", ".join([*plain, *([f"*{typed(parameters.vararg)}"] if parameters.vararg else [])])

    def _named(self, expression: ast.expr, name: str | None) -> str:
        return self._show(expression) + (f" as {name}" if name else "")

    def _all(self, expressions: list[ast.expr]) -> str:
        return ", ".join(map(self._show, expressions))

    def _show(self, expression: ast.expr) -> str:
        return render(expression, self.shown)


class _Case(ast.stmt):
    """Lets a `case` be indented like a statement."""

    _fields = ("case",)
    case: ast.match_case

    def __init__(self, case: ast.match_case) -> None:
        self.case = case


def _pattern(pattern: ast.pattern) -> str:
    if isinstance(pattern, ast.MatchOr):
        return " | ".join(map(_pattern, pattern.patterns))
    return render(pattern.value) if isinstance(pattern, ast.MatchValue) else "_"


def _truthy(test: ast.expr) -> ast.expr:
    """A condition, in which an empty collection is false as it is."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=ast.UnaryOp(op=ast.Not(), operand=operand)):
            return operand
        case ast.BoolOp(op=op, values=values):
            return ast.BoolOp(op, [_truthy(value) for value in values])
    return test
