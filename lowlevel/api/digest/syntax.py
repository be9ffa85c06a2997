"""What the text of a module, or the bytecode of a function, says about the things it uses."""

from __future__ import annotations

import ast
import dis
import importlib.util
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

from attrs import frozen

_IMPORTS_BY_NAME = {"import_module", "__import__", "iter_modules", "walk_packages", "run_module"}
_FINDS_OWN_FOLDER = {"__file__", "__path__", "__spec__", "getfile", "resources"}
_DIFFERS_EACH_TIME = {
    *("now", "utcnow", "time", "time_ns", "monotonic", "perf_counter", "getpid", "gethostname"),
    *("uuid1", "uuid4", "token_hex", "mkdtemp", "TemporaryDirectory", "random", "Random", "default_rng"),
}


class Syntax:
    """The facts in a module's text. One that does not compile has none."""

    def __init__(self, text: bytes, package: str) -> None:
        self.imports: set[str] = set()
        """Every name that an import statement, wherever it stands, may mean as a module."""
        self.strings: set[str] = set()
        self._text = text
        names: set[str] = set()
        tree = _compiled(text, ast.PyCF_ONLY_AST) or ast.Module([], [])
        for node in ast.walk(tree):
            if isinstance(node, ast.Name | ast.Attribute):
                names.add(_last_name(node))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.add(node.value)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.imports.update(_imported(node, package))
        self.imports_by_name = not names.isdisjoint(_IMPORTS_BY_NAME)
        self.finds_own_folder = not names.isdisjoint(_FINDS_OWN_FOLDER)
        self.volatile = set() if names.isdisjoint(_DIFFERS_EACH_TIME) else _volatile(tree)
        """The variables that it sets from the clock or from chance, and so to another value in each process."""

    @cached_property
    def functions(self) -> dict[CodeType, str]:
        """A name for each function that it compiles to, which is the same on every version of Python."""
        module, seen = _compiled(self._text, 0), Counter[str]()
        names: dict[CodeType, str] = {}
        for code in _with_nested(module) if module else ():
            place = f"{code.co_name}:{code.co_firstlineno}"
            names.setdefault(code, f"{place}:{seen[place]}")
            seen[place] += 1
        return names


@lru_cache(maxsize=2048)
def syntax_of(text: bytes, package: str) -> Syntax:
    """The facts of a module of this package."""
    return Syntax(text, package)


@frozen
class Uses:
    """What a function takes from outside itself, also in the functions that it defines."""

    paths: frozenset[tuple[str, ...]]
    """Each global with the attributes that follow it, such as `("config", "LIMIT")`."""
    imports: frozenset[str]


@lru_cache(maxsize=8192)
def uses_of(function: CodeType) -> Uses:
    """Read from bytecode, since `co_names` does not tell a global from an attribute."""
    paths: list[list[str]] = []
    imports: set[str] = set()
    for code in _with_nested(function):
        path: list[str] = []
        module = ""
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                paths.append(path := [step.argval])
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(step.argval)
            elif step.opname == "IMPORT_NAME":
                imports.add(module := step.argval)
            elif step.opname == "IMPORT_FROM":
                imports.add(f"{module}.{step.argval}")
            elif step.opname != "EXTENDED_ARG":
                path = []
    return Uses(frozenset(map(tuple, paths)), frozenset(imports))


def _compiled(text: bytes, flags: int) -> Any:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The import has given them already.
        return compile(text, "<digest>", "exec", flags, dont_inherit=True)
    return None


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    try:
        base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
    except ImportError:
        return []
    return [f"{base}.{alias.name}" for alias in node.names]


def _volatile(module: ast.Module) -> set[str]:
    found: set[str] = set()
    for statement in module.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            nodes = list(ast.walk(statement.value))
            calls = (node for node in nodes if isinstance(node, ast.Call))
            # With arguments, `time(9, 30)` and `Random(seed)` are the same each time.
            if any(_last_name(call.func) in _DIFFERS_EACH_TIME and _takes_no_value(call) for call in calls):
                targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
                found.update(target.id for target in targets if isinstance(target, ast.Name))
    return found


def _takes_no_value(call: ast.Call) -> bool:
    return _last_name(call.func) not in ("time", "Random", "default_rng") or not (call.args or call.keywords)


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
