"""Ports a tree of Java files to a Python package."""

from __future__ import annotations

import keyword
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError
from lowlevel.port.findings import Finding
from lowlevel.port.project import Needs, conftest, definers_module, definers_of, settings_file
from lowlevel.port.python.naming import RESOURCES
from lowlevel.port.python.package import Package, formatted
from lowlevel.port.python.support import support_module
from lowlevel.port.source.reading import read_program
from lowlevel.port.source.repository import java_files, registered_definers, resources
from lowlevel.port.stages import translate
from lowlevel.runtime.config import Config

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
    # The project's `lowlevel.toml`, and the TOML that is still to be added to it.
    settings: Path | None = None
    missing_settings: str = ""

    @property
    def is_complete(self) -> bool:
        return not self.problems and not self.kept


def port(sources: Iterable[str | Path], out: str | Path, *, force: bool = False, encoding: str = "utf-8") -> Port:
    """Translates Java files and source trees into the package in the folder `out`. `force` overwrites edited files."""
    folder = Path(out).resolve()
    name = folder.name
    if (
        not name.isidentifier()
        or keyword.iskeyword(name)
        or name in (*sys.stdlib_module_names, "lowlevel", "pyspark", "tests")
    ):
        raise InvalidValueError(
            f"A package called {name!r} could not be imported. Give --out a folder with another name."
        )
    java = java_files(map(Path, sources))
    program, findings = read_program(java, encoding)
    ported = translate(program, name)
    tests = f"../tests/{name}/"
    paths = {each: tests * each.is_test + "/".join(each.python_path) + ".py" for each in program.modules}
    modules = {each.label: path for each, path in paths.items()}
    files = {paths[each.module]: each.source for each in ported}
    needs = Needs(
        name, definers_of(program, registered_definers(java)), set().union(*(each.profiles for each in ported))
    )
    if len(needs.definers) > 1:
        files["definers.py"] = definers_module(needs.definers, name)
    if any(each.is_test for each in program.modules):
        files[f"{tests}conftest.py"] = conftest(needs_spark=any("pyspark" in each for each in files.values()))
    package = Package(folder)
    staying = [
        text for path, text in package.sources().items() if path not in (*files, "java.py") or package.is_edited(path)
    ]
    if support := support_module([*files.values(), *staying]):
        files["java.py"] = support
    files = formatted(files, name)
    files |= {
        (parent / "__init__.py").as_posix(): ""
        for path in [REPORT, *files]
        for parent in Path(path).parents
        if parent.name != ".."
    }
    left_over = [Finding(path, 1, _LEFT_OVER, is_problem=False) for path in package.left_over({*files, "java.py"})]
    findings = sorted({*findings, *left_over, *(finding for each in ported for finding in each.findings)})
    problems, notes = ([each for each in findings if each.is_problem == kind] for kind in (True, False))
    kept = package.write({**files, **_resources(java, tests), REPORT: _report(modules, problems, notes)}, force=force)
    if not any(method.is_compute for cls in program.classes.values() for method in cls.methods):
        return Port(modules, problems, notes, kept)
    settings = settings_file(folder)
    if not settings.exists():
        settings.write_text(needs.missing_from(None), encoding="utf-8")
    return Port(modules, problems, notes, kept, settings, needs.missing_from(Config.read(settings.parent)))


def _resources(java: Collection[Path], tests: str) -> dict[str, bytes]:
    return {
        f"{tests * of_tests}{RESOURCES}/{name}": path.read_bytes()
        for of_tests in (False, True)
        for name, path in resources(java, of_tests=of_tests).items()
        if not name.startswith("META-INF/")
    }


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
