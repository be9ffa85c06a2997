"""The way from Java's declarations to Python's text: resolve, analyse, build a tree, print it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import frozen

from lowlevel.port.analysis.facts import Facts
from lowlevel.port.findings import Finding, as_refusal
from lowlevel.port.library.dispatch import KnownLibrary
from lowlevel.port.python.naming import name_program
from lowlevel.port.python.printing import source_of
from lowlevel.port.python.tidying import drop_needless_checks
from lowlevel.port.python.tree import Block
from lowlevel.port.source.model import Module
from lowlevel.port.source.program import Program
from lowlevel.port.translate.context import Unit
from lowlevel.port.translate.grammar import GRAMMAR
from lowlevel.port.translate.modules import module_tree, refused_module
from lowlevel.port.translate.references import References


@frozen
class Ported:
    module: Module
    source: str
    findings: list[Finding]
    profiles: set[str]


def translate(program: Program, package: str) -> list[Ported]:
    """Every module as unformatted Python."""
    facts = Facts()

    def unit(module: Module) -> Unit:
        return Unit(program, module, GRAMMAR, KnownLibrary(), facts, References(package, module, facts))

    name_program(program)
    with _deep_recursion():
        # The rules know each expression's type, and so also where its value goes. This walk keeps only that.
        for module in program.modules:
            _tree(unit(module))
        facts.solve()
        return [_ported(unit(module)) for module in program.modules]


def _ported(unit: Unit) -> Ported:
    tree = _tree(unit)
    drop_needless_checks(tree)
    try:
        source = source_of(tree)
        compile(source, unit.module.label, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError) as error:
        source = source_of(refused_module(unit, as_refusal(error)))
    return Ported(unit.module, source, sorted(unit.findings), unit.profiles)


def _tree(unit: Unit) -> Block:
    try:
        return module_tree(unit)
    except Exception as error:
        return refused_module(unit, as_refusal(error))


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """A chain of a few hundred calls is ordinary in Spark code, and each link is several frames here."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 4000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
