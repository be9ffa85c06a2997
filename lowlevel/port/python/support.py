"""Assembles a port's module `java` from the definitions in `lowlevel.port.semantics` that the port uses."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterable
from pathlib import Path

from attrs import frozen

from lowlevel.port import semantics
from lowlevel.port.python.code import names_in

_DOCSTRING = '''"""Java's behaviour, where Python's differs.

Each use marks a place where the plain Python operation could give another result. Where the difference cannot arise
in your data, use the plain one.
"""'''

_PLAIN = re.compile(r"str|int|float|Decimal|datetime\.\w+|TextIO|(list|dict|Iterable|Mutable\w+)\[[^|]*]")


@frozen
class _Definition:
    node: ast.stmt
    text: str


@functools.cache
def _semantics() -> tuple[set[str], dict[str, _Definition]]:
    """The imports and the definitions of all helpers, each definition after those that it is built on."""
    imports: set[str] = set()
    definitions: dict[str, _Definition] = {}
    for module in semantics.MODULES:
        lines = Path(semantics.__file__).with_name(f"{module}.py").read_text(encoding="utf-8").split("\n")
        _, *nodes = ast.parse("\n".join(lines)).body
        for node in nodes:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))
            while lines[first - 2].startswith("#"):
                first -= 1
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if not isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "name", None) or re.split(r"\W", ast.unparse(node))[0]
                assert definitions.setdefault(name, _Definition(node, text)).text == text, f"two helpers are {name}"
            elif "lowlevel" not in text and "__future__" not in text:
                imports.add(text)
    return imports, definitions


def refuses_none(helper: str, position: int) -> bool:
    """Whether a helper raises for a None in this place. Each does where it asks for a plain text, number or date."""
    node = getattr(_semantics()[1].get(helper), "node", None)
    parameters = node.args.args[position:] if isinstance(node, ast.FunctionDef) else []
    return (
        bool(parameters)
        and position == 0
        and _PLAIN.fullmatch(ast.unparse(parameters[0].annotation or ast.Name(""))) is not None
    )


def support_module(sources: Iterable[str]) -> str | None:
    """The module's source, or None if no source mentions it."""
    imports, definitions = _semantics()
    wanted = {name for source in sources for name in re.findall(r"\bjava\.(\w+)", source)} & definitions.keys()
    while more := names_in(*(definitions[each].node for each in wanted)) & definitions.keys() - wanted:
        wanted |= more
    body = [each.text for name, each in definitions.items() if name in wanted]
    return "\n".join([_DOCSTRING, "from __future__ import annotations", *sorted(imports), *body, ""]) if body else None
