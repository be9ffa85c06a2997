"""Assembles a port's module `java` from the definitions in `lowlevel.port.semantics` that the port uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from lowlevel.port import semantics

_DOCSTRING = '''"""Java's behaviour, where Python's differs.

Each use marks a place where the plain Python operation could give another result. Where the difference cannot arise
in your data, use the plain one.
"""'''


def support_module(sources: Iterable[str]) -> str | None:
    """The module's source, or None if no source mentions it."""
    imports: list[str] = []
    definitions: dict[str, tuple[str, set[str]]] = {}
    for path in sorted(Path(semantics.__file__).parent.glob("[a-z]*.py"), key=lambda each: each.stem != "numbers"):
        lines = path.read_text(encoding="utf-8").split("\n")
        _, *nodes = ast.parse("\n".join(lines)).body
        for node in nodes:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))
            while lines[first - 2].startswith("#"):
                first -= 1
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if isinstance(node, ast.Import | ast.ImportFrom):
                imports += [text] * ("lowlevel" not in text and "__future__" not in text)
            else:
                name = getattr(node, "name", None) or re.split(r"\W", ast.unparse(node))[0]
                definitions[name] = text, {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    wanted = {name for source in sources for name in re.findall(r"\bjava\.(\w+)", source)} & definitions.keys()
    while more := {name for each in wanted for name in definitions[each][1]} & definitions.keys() - wanted:
        wanted |= more
    body = [text for name, (text, _) in definitions.items() if name in wanted]
    return (
        "\n".join([_DOCSTRING, "from __future__ import annotations", *sorted(set(imports)), *body, ""])
        if body
        else None
    )
