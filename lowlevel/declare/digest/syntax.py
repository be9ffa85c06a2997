"""What the text of a module, or the bytecode of a function, says about the things it uses."""

from __future__ import annotations

import ast
import dis
import importlib.util
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

from attrs import frozen

from lowlevel.engines.bytecode import just_compiled

_IMPORTS_BY_NAME = {"import_module", "__import__", "iter_modules", "walk_packages", "run_module"}
_FINDS_OWN_FOLDER = {"__file__", "__path__", "__spec__", "getfile", "resources"}
_DIFFERS_EACH_TIME = {
    *("now", "utcnow", "time", "time_ns", "monotonic", "perf_counter", "getpid", "gethostname"),
    *("uuid1", "uuid4", "token_hex", "mkdtemp", "TemporaryDirectory", "random", "Random", "default_rng"),
}
_ONLY_CONVERTS = {"str", "int", "Path", "timedelta", "isoformat", "strftime", "timestamp", "replace"}
_WRITES = {"write_text", "write_bytes", "touch"}
_WRITE_MODES = {"a", "ab", "a+", "w", "wb", "w+"}
_NAMED, _IMPORTS = (ast.Name, ast.Attribute), (ast.Import, ast.ImportFrom)
_QUERY = re.compile(r"\b(from|join)\s|@\w", re.IGNORECASE)


class Syntax:
    """The facts in a module's text. One that does not compile has none."""

    def __init__(self, text: bytes, package: str) -> None:
        self.imports: set[str] = set()
        """Every name that an import statement, wherever it stands, may mean as a module."""
        self.strings: set[str] = set()
        self._text = text
        names: set[str] = set()
        tree = _compiled(text, ast.PyCF_ONLY_AST) or ast.Module([], [])
        for node in _nodes(tree):
            if isinstance(node, _NAMED):
                names.add(_last_name(node))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.add(node.value)
            elif isinstance(node, _IMPORTS):
                self.imports.update(_imported(node, package))
        self.imports_by_name = not names.isdisjoint(_IMPORTS_BY_NAME)
        self.finds_own_folder = not names.isdisjoint(_FINDS_OWN_FOLDER)
        self.writes_files = not (names.isdisjoint(_WRITES) and self.strings.isdisjoint(_WRITE_MODES))
        self.volatile = {} if names.isdisjoint(_DIFFERS_EACH_TIME) else _volatile(tree)
        """The variables that it sets from the clock or at random, each with the others that go into it."""

    @cached_property
    def functions(self) -> dict[CodeType, str]:
        """A name for each function that it compiles to, which is the same on every version of Python."""
        module, seen = just_compiled.pop(self._text, None) or _compiled(self._text, 0), Counter[str]()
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
    imports: frozenset[tuple[str, str | None]]
    """Each module, with the dots of a relative import, and the name that is taken from it, if any."""
    words: frozenset[str]
    """The words in its queries, which DuckDB and pandas may look up among its globals."""


@lru_cache(maxsize=8192)
def uses_of(function: CodeType) -> Uses:
    """Read from bytecode, since `co_names` does not tell a global from an attribute."""
    paths: list[list[str]] = []
    imports: set[tuple[str, str | None]] = set()
    words: set[str] = set()
    for code in _with_nested(function):
        path: list[str] = []
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for position, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                paths.append(path := [step.argval])
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(step.argval)
            else:
                path = []
            if step.opname == "IMPORT_NAME":
                level, names = steps[position - 2].argval, steps[position - 1].argval
                taken = names if isinstance(names, tuple) else [None]
                imports.update(("." * level + step.argval, name) for name in taken)
            elif step.opname == "LOAD_CONST":
                words |= words_in(step.argval)
    local = {*function.co_varnames, *function.co_cellvars}
    return Uses(frozenset(map(tuple, paths)), frozenset(imports), frozenset(words - local))


def words_in(value: object) -> set[str]:
    """If this is the text of a query, its words, each with any `@` before it."""
    return set(re.findall(r"@?\w+", value)) if type(value) is str and _QUERY.search(value) else set()


def _compiled(text: bytes, flags: int) -> Any:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The import has given them already.
        return compile(text, "<digest>", "exec", flags, dont_inherit=True)
    return None


def _nodes(tree: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, in a third of its time."""
    nodes = [tree]
    for node in nodes:
        for part in vars(node).values():
            if type(part) is list:
                nodes += [each for each in part if isinstance(each, ast.AST)]
            elif isinstance(part, ast.AST):
                nodes.append(part)
    return nodes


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


def _volatile(module: ast.Module) -> dict[str, set[str]]:
    """Only assignments whose other parts are all variables, which then count in their place."""
    found: dict[str, set[str]] = {}
    for statement in module.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            nodes = _nodes(statement.value)
            calls = [node for node in nodes if isinstance(node, ast.Call)]
            names = {node.id for node in nodes if isinstance(node, ast.Name)}
            others = {_last_name(call.func) for call in calls if not _differs_each_time(call)}
            is_volatile = any(map(_differs_each_time, calls)) or not names.isdisjoint(found)
            if is_volatile and others <= _ONLY_CONVERTS and not any(isinstance(node, ast.Subscript) for node in nodes):
                targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
                found |= {target.id: names for target in targets if isinstance(target, ast.Name)}
    return found


def _differs_each_time(call: ast.Call) -> bool:
    name = _last_name(call.func)
    # With arguments, `time(9, 30)` and `Random(seed)` are the same each time.
    is_given_a_value = name in ("time", "Random", "default_rng") and bool(call.args or call.keywords)
    return name in _DIFFERS_EACH_TIME and not is_given_a_value


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
