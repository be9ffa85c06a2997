"""How one ported module names the functions, constants and classes of another."""

from __future__ import annotations

import ast
import re

from lowlevel.port.analysis.facts import Facts
from lowlevel.port.python.code import atom
from lowlevel.port.python.naming import RESERVED, claim, root_of, snake
from lowlevel.port.python.tree import Block
from lowlevel.port.source import syntax
from lowlevel.port.source.model import Module

_DECLARING = ("variable_declarator", "formal_parameter", "enhanced_for_statement", "catch_formal_parameter", "resource")


class References:
    def __init__(self, package: str, module: Module, facts: Facts) -> None:
        self.package = package
        self.aliases: set[str] = set()
        self.local_names = {snake(name) for name in _variable_names(module)}
        self._module, self._facts = module, facts
        self._imported: dict[tuple[str, ...], str] = {}
        self._deferred: dict[tuple[str, ...], bool] = {}

    def to(self, home: Module, name: str, *, qualified: bool, on_import: bool, changes: bool = False) -> ast.expr:
        """`name` or `module.name`, with the import that it needs. `qualified` is a wish; a clash overrules it."""
        if home is self._module:
            return atom(name)
        self._facts.links[self._module].add(home)
        # Importing a name copies it, which is too early in a cycle and goes stale if it is assigned again.
        in_cycle = self._module in self._facts.reachable(home)
        whole = (*root_of(home, self.package), *home.python_path)
        single = (*whole, name)
        if in_cycle or changes:
            path = whole
        elif any(map(_holds_spark_objects, self._facts.reachable(home))):
            path = single
        else:
            path = whole if (qualified and self._is_free(whole)) or not self._is_free(single) else single
        if path not in self._imported:
            wanted = path[-1] if self._is_free(path) else "_".join(path[-2:])
            self._imported[path] = claim(wanted, self.aliases, self._blocked())
        self._deferred[path] = self._deferred.get(path, True) and in_cycle and not on_import
        return atom(self._imported[path] if path == single else f"{self._imported[path]}.{name}")

    def imports(self, *, at_end: bool) -> Block:
        """The import statements. Those that close a cycle, and that only function bodies need, go at the end."""
        return [
            ast.ImportFrom(".".join(path[:-1]), [ast.alias(path[-1], None if alias == path[-1] else alias)], 0)
            for path, alias in self._imported.items()
            if self._deferred[path] == at_end
        ]

    def _is_free(self, path: tuple[str, ...]) -> bool:
        if path in self._imported:
            return self._imported[path] == path[-1]
        return path[-1] not in self._blocked() | self.aliases

    def _blocked(self) -> set[str]:
        return self.local_names | self._module.python_names | RESERVED


def _holds_spark_objects(module: Module) -> bool:
    """A UDF takes along every module that it names, whole, and these cannot be sent to a worker."""
    kinds = (str(field.type) for cls in module.classes for field in cls.fields.values() if field.is_global)
    return any(re.search(r"\b(Column|WindowSpec|Dataset|SparkSession)\b", kind) for kind in kinds)


def _variable_names(module: Module) -> set[str]:
    names = set()
    for node in syntax.walk(module.root):
        if node.type in _DECLARING and node.child_by_field_name("name"):
            names.add(syntax.name_of(node))
        elif node.type == "lambda_expression":
            names |= syntax.mentioned_names(syntax.child(node, "parameters"))
    return names
