"""A whole file, and a whole tree."""

from __future__ import annotations

import ast
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import frozen

from lowlevel.port.findings import Finding, Untranslatable
from lowlevel.port.python.code import Lines, indent
from lowlevel.port.python.comments import as_docstring, is_javadoc
from lowlevel.port.python.imports import IMPORTS
from lowlevel.port.python.naming import name_program
from lowlevel.port.source.model import Module
from lowlevel.port.source.program import Program
from lowlevel.port.translate.classes import Chunk, chunks, members
from lowlevel.port.translate.context import Context, Frame, Unit
from lowlevel.port.translate.references import References
from lowlevel.port.translate.values import Facts

# Nothing else imports these, which only register their handlers.
for _name in ("literals", "statements", "loops", "exceptions"):
    importlib.import_module(f"lowlevel.port.translate.{_name}")
for _name in ("logs", "objects", "spark", "streams"):
    importlib.import_module(f"lowlevel.port.library.{_name}")


@frozen
class Ported:
    module: Module
    source: str
    findings: list[Finding]


def translate(program: Program, package: str) -> list[Ported]:
    """Every module as unformatted Python."""
    name_program(program)
    facts, earlier = Facts(), []
    with _deep_recursion():
        while facts not in earlier:
            earlier.append(facts.copy())
            units = [Unit(program, module, facts, References(package, module, facts)) for module in program.modules]
            sources = [_module(unit) for unit in units]
            facts.untranslated = {member for unit in units for member in unit.untranslated}
            facts.has_problems = any(each.is_problem for unit in units for each in unit.findings)
    return [Ported(unit.module, source, sorted(unit.findings)) for unit, source in zip(units, sources, strict=True)]


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """A chain of a few hundred calls is ordinary in Spark code, and each link is several frames here."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 4000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _module(unit: Unit) -> str:
    try:
        source = _assemble(unit)
        compile(source, unit.module.label, "exec", dont_inherit=True)
    except Untranslatable as error:
        return _refused(unit, error)
    except (SyntaxError, RecursionError) as error:
        return _refused(unit, Untranslatable(f"Python cannot hold this file's translation ({type(error).__name__})"))
    return source


def _refused(unit: Unit, error: Untranslatable) -> str:
    """The whole file as a comment, in a module that raises when any of its names is asked for."""
    cls = unit.module.classes[0]
    lines = Context(unit, cls, Frame(cls.node, set())).refuse(unit.module.root, error)
    return "\n".join(
        [
            "def __getattr__(name: str) -> object:",
            '    if name.startswith("__"):',
            "        raise AttributeError(name)",
            *indent(lines),
            "",
        ]
    )


def _assemble(unit: Unit) -> str:
    module = unit.module
    top = members(module.root.named_children)
    docstring: Lines = []
    header = [
        line
        for each in top
        if not _is_class(module, each.node)
        for comment in (*each.before, *each.after)
        for line in unit.comments.take(comment)
    ]
    body: list[Chunk] = []
    taken = set(module.python_names)
    for member in top:
        for cls in (each for each in module.classes if each.node == member.node):
            describes_file = not body and not cls.has_instances and member.before and is_javadoc(member.before[-1])
            if describes_file and unit.comments.take(member.before[-1]):
                docstring = as_docstring(member.before[-1])
            body += chunks(unit, cls, member, taken)
    code = "\n".join([line for chunk in _in_order(body) for line in chunk.lines] + unit.comments.unshown(module.root))
    used = _names(ast.parse(code))
    imports = [IMPORTS[name].format(package=unit.references.package) for name in IMPORTS if name in used]
    late = [f"{line}  # noqa: E402" for line in unit.references.imports(at_end=True)]
    if late or any(cls.has_instances for cls in module.classes):
        imports.insert(0, "from __future__ import annotations")
    ending = ["", "# Imported last, because these import this module too.", *late] if late else []
    return "\n".join([*header, *docstring, "", *imports, *unit.references.imports(at_end=False), "", code, *ending, ""])


def _is_class(module: Module, node: object) -> bool:
    return any(cls.node == node for cls in module.classes)


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _in_order(body: list[Chunk]) -> list[Chunk]:
    """The chunks in their own order, except that a definition must come before the code that runs it."""
    trees = [ast.parse("\n".join(chunk.lines)) for chunk in body]
    homes = {name: index for index, tree in reversed(list(enumerate(trees))) for name in _defined(tree)}
    order: list[int] = []
    started: set[int] = set()

    def place(index: int) -> None:
        if index in started:
            return
        started.add(index)
        if owner := body[index].initializes:
            # Java initializes another class as a whole, when it is first used.
            used = closure(index)
            others = {body[each].initializes for each in used} - {owner, None}
            needs = [earlier for earlier in range(index) if body[earlier].initializes is owner]
            needs += [each for each in sorted(used) if not body[each].initializes]
            needs += [each for each, chunk in enumerate(body) if chunk.initializes in others]
        else:
            needs = [homes[name] for name in sorted(_needed_to_define(trees[index])) if name in homes]
        for need in needs:
            place(need)
        order.append(index)

    def closure(index: int) -> set[int]:
        found = {index}
        while more := {homes[name] for each in found for name in _names(trees[each]) if name in homes} - found:
            found |= more
        return found

    for index in range(len(body)):
        place(index)
    return [body[index] for index in order]


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        else:
            yield from (
                each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            )


def _needed_to_define(node: ast.AST) -> set[str]:
    """The names that a `def` or a `class` statement itself evaluates."""
    if isinstance(node, ast.FunctionDef):
        markers = [
            each for each in ast.walk(node) if isinstance(each, ast.Call) and _names(each.func) & {"Input", "Output"}
        ]
        return set().union(*map(_names, [*node.decorator_list, *markers]))
    if isinstance(node, ast.Module | ast.ClassDef):
        return set().union(*map(_needed_to_define, ast.iter_child_nodes(node)))
    return set() if isinstance(node, ast.AnnAssign) else _names(node)
