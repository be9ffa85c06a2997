"""Puts a module's definitions in an order that Python can run. Java's members may use those below them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from attrs import frozen

from lowlevel.port.python.code import arguments_of, names_in
from lowlevel.port.python.tree import Block
from lowlevel.port.source.model import JavaClass


@frozen
class Chunk:
    """One definition at the top level of a module."""

    body: Block
    # For an assignment or a static block, the class whose initialization it is a step of.
    initializes: JavaClass | None = None


def in_running_order(chunks: list[Chunk]) -> Block:
    """The chunks in their own order, except that a definition must come before the code that runs it."""
    homes = {name: index for index, chunk in reversed(list(enumerate(chunks))) for name in _defined(chunk.body)}
    uses = [{homes[name] for name in names_in(*chunk.body) if name in homes} for chunk in chunks]
    order: list[int] = []
    started: set[int] = set()

    def place(index: int) -> None:
        if index in started:
            return
        started.add(index)
        if owner := chunks[index].initializes:
            # Java initializes another class as a whole, when it is first used.
            used = closure(index)
            others = {chunks[each].initializes for each in used} - {owner, None}
            needs = [earlier for earlier in range(index) if chunks[earlier].initializes is owner]
            needs += [each for each in sorted(used) if not chunks[each].initializes]
            needs += [each for each, chunk in enumerate(chunks) if chunk.initializes in others]
        else:
            needs = [homes[name] for name in sorted(_needed_to_define(*chunks[index].body)) if name in homes]
        for need in needs:
            place(need)
        order.append(index)

    def closure(index: int) -> set[int]:
        found = {index}
        while more := {used for each in found for used in uses[each]} - found:
            found |= more
        return found

    for index in range(len(chunks)):
        place(index)
    return [statement for index in order for statement in chunks[index].body]


def _defined(body: Block) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
            continue
        for node in ast.walk(statement):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    yield name


def _needed_to_define(*nodes: ast.AST) -> set[str]:
    """The names that `def` and `class` statements themselves evaluate."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
            names |= names_in(*node.decorator_list, *(each for each in calls if arguments_of(each, "Input", "Output")))
        elif isinstance(node, ast.ClassDef):
            names |= _needed_to_define(*ast.iter_child_nodes(node))
        elif not isinstance(node, ast.AnnAssign):
            names |= names_in(node)
    return names
