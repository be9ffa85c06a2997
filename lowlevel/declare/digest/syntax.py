"""What the text of a module, or the bytecode of a function, says about the things it uses."""

from __future__ import annotations

import ast
import dis
import importlib.util
import inspect
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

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


class Syntax(NamedTuple):
    """The facts in a module's text, in types that `marshal` can store. One that does not compile has none."""

    code: CodeType | None
    """None also if compiling it gives a warning, which an import should show."""
    functions: dict[CodeType, tuple[str, tuple[Any, ...]]]
    """For each function, a name that is the same on every version of Python, and its `Uses`."""
    imports: set[str]
    """Every name that an import statement, wherever it stands, may mean as a module."""
    strings: set[str]
    imports_by_name: bool
    finds_own_folder: bool
    writes_files: bool
    volatile: dict[str, set[str]]
    """The variables that it sets from the clock or at random, each with the others that go into it."""


def read_syntax(text: bytes, file: str, package: str) -> Syntax:
    """The facts of a module of this package."""
    tree, code = ast.Module([], []), None
    with warnings.catch_warnings(record=True) as warned, suppress(SyntaxError, ValueError):
        warnings.simplefilter("always")
        tree = ast.parse(text, file)
        code = compile(text, file, "exec", dont_inherit=True)
    names: set[str] = set()
    strings: set[str] = set()
    imports: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, _NAMED):
            names.add(_last_name(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
        elif isinstance(node, _IMPORTS):
            imports.update(_imported(node, package))
    return Syntax(
        None if warned else code,
        _functions(code) if code else {},
        imports,
        strings,
        imports_by_name=not names.isdisjoint(_IMPORTS_BY_NAME),
        finds_own_folder=not names.isdisjoint(_FINDS_OWN_FOLDER),
        writes_files=not (names.isdisjoint(_WRITES) and strings.isdisjoint(_WRITE_MODES)),
        volatile={} if names.isdisjoint(_DIFFERS_EACH_TIME) else _volatile(tree),
    )


def _functions(module: CodeType) -> dict[CodeType, tuple[str, tuple[Any, ...]]]:
    found: dict[CodeType, tuple[str, tuple[Any, ...]]] = {}
    seen = Counter[str]()
    for code in _with_nested(module):
        place = f"{code.co_name}:{code.co_firstlineno}"
        if code.co_flags & inspect.CO_OPTIMIZED:  # A module or the body of a class is no function.
            found.setdefault(code, (f"{place}:{seen[place]}", tuple(uses_of(code))))
        seen[place] += 1
    return found


class Uses(NamedTuple):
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
            nodes = list(ast.walk(statement.value))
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
