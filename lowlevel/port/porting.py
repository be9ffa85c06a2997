"""Ports a tree of Java files to a Python package."""

from __future__ import annotations

import keyword
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError
from lowlevel.port.findings import Finding
from lowlevel.port.python.package import Package, formatted
from lowlevel.port.python.support import support_module
from lowlevel.port.source.reading import java_files, read_program
from lowlevel.port.stages import translate

REPORT = "PORTING.md"
_LEFT_OVER = "an earlier port wrote this, and it still builds; delete it if its Java was removed or renamed"


@frozen
class Port:
    """What `port` did. `modules` maps each Java file that could be read to its Python file."""

    modules: dict[str, str]
    problems: list[Finding]
    notes: list[Finding]
    # Edited files whose new translation was not written.
    kept: list[str]

    @property
    def is_complete(self) -> bool:
        return not self.problems and not self.kept


def port(sources: Iterable[str | Path], out: str | Path, *, force: bool = False, encoding: str = "utf-8") -> Port:
    """Translates Java files and source trees into the package in the folder `out`. `force` overwrites edited files."""
    folder = Path(out).resolve()
    name = folder.name
    if not name.isidentifier() or keyword.iskeyword(name) or name in (*sys.stdlib_module_names, "lowlevel", "pyspark"):
        raise InvalidValueError(
            f"A package called {name!r} could not be imported. Give --out a folder with another name."
        )
    program, findings = read_program(java_files(map(Path, sources)), encoding)
    ported = translate(program, name)
    modules = {each.module.label: "/".join(each.module.python_path) + ".py" for each in ported}
    files = {"/".join(each.module.python_path) + ".py": each.source for each in ported}
    package = Package(folder)
    staying = [
        text for path, text in package.sources().items() if path not in (*files, "java.py") or package.is_edited(path)
    ]
    if support := support_module([*files.values(), *staying]):
        files["java.py"] = support
    files = formatted(files, name)
    files |= {(parent / "__init__.py").as_posix(): "" for path in [REPORT, *files] for parent in Path(path).parents}
    left_over = [Finding(path, 1, _LEFT_OVER, is_problem=False) for path in package.left_over({*files, "java.py"})]
    findings = sorted({*findings, *left_over, *(finding for each in ported for finding in each.findings)})
    problems, notes = ([each for each in findings if each.is_problem == kind] for kind in (True, False))
    kept = package.write(files | {REPORT: _report(modules, problems, notes)}, force=force)
    return Port(modules, problems, notes, kept)


def _report(modules: dict[str, str], problems: list[Finding], notes: list[Finding]) -> str:
    def items(findings: list[Finding], bullet: str) -> list[str]:
        return [f"{bullet} {_literal(f'{each.file}:{each.line}')} {_prose(each.message)}" for each in findings]

    lines = ["# Porting report", "", "## Left to do", ""]
    if problems:
        lines += ["Search the package for `TODO: port by hand`: each stands above a statement that raises.", ""]
    lines += items(problems, "- [ ]") or ["Nothing."]
    if notes:
        lines += ["", "## Translated, and worth a look", "", *items(notes, "-")]
    lines += ["", "## Files", "", *(f"- {_literal(java)} is {_literal(python)}" for java, python in modules.items())]
    return "\n".join([*lines, ""])


def _literal(text: str) -> str:
    return "`" + re.sub(r"[`\n]", " ", text) + "`"


def _prose(message: str) -> str:
    """The message with generics such as List<Row> kept from being read as markup."""
    return re.sub(r"`[^`]*`|[<\[*_\\]", lambda found: found[0] if len(found[0]) > 1 else f"\\{found[0]}", message)
