"""`lowlevel port`: turns Java transforms into Python, and checks a port against the running Java."""

from __future__ import annotations

import importlib.util
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lowlevel.cli.failures import describe_failure
from lowlevel.cli.options import branch_option, changes_option, ignore_column_option, rows_option
from lowlevel.cli.progress import Progress
from lowlevel.cli.project import current_project
from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.contract.names import count, printable
from lowlevel.runtime.typos import warn_of_unknown_branches

if TYPE_CHECKING:
    from lowlevel.declare.transforms import Transform
    from lowlevel.testing.histories import Content
    from lowlevel.testing.projects import InputSamples

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("sources", nargs=-1, required=True, type=_EXISTING, metavar="SOURCE...")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="PACKAGE",
    help="The Python package's folder.",
)
@click.option("--force", is_flag=True, help="Overwrite files that were edited since they were ported.")
@click.option("--encoding", default="utf-8", show_default=True, help="Encoding of the Java files.")
@click.option("--check", "checks", is_flag=True, help="Write nothing. Run the Java and the package side by side.")
@click.option("--only", metavar="CLASS", multiple=True, help="Check only this Java class. Repeatable.")
@click.option(
    "--jar", "jars", multiple=True, type=_EXISTING, help="A jar that the Java code needs for --check. Repeatable."
)
@rows_option
@click.option("--seed", default=0, show_default=True, help="Random seed for the sample and the history.")
@changes_option
@ignore_column_option
@branch_option
def command(sources: tuple[Path, ...], out: Path, force: bool, encoding: str, checks: bool, **choices: Any) -> None:
    """Translate Java transforms into a Python package, or check such a package.

    Each SOURCE is a repository, folder or file. What cannot be translated with the same meaning is reported, and
    stays in the package as a comment above a statement that raises.

    With --check, the Java is compiled and run beside the package, on samples of the project's datasets.
    """
    if not all(map(importlib.util.find_spec, ("ruff", "tree_sitter", "tree_sitter_java"))):
        raise SetupError('Porting needs ruff, tree-sitter and tree-sitter-java. In a checkout: pip install ".[port]"')
    if checks and force:
        raise click.UsageError("--check writes nothing, so it does not go with --force. Port first, and then check.")
    if checks:
        _check(sources, out.resolve(), encoding, **choices)
    else:
        _translate(sources, out, force, encoding)


def _translate(sources: tuple[Path, ...], out: Path, force: bool, encoding: str) -> None:
    from lowlevel.port.porting import REPORT, port

    with Progress("porting"):
        done = port(sources, out, force=force, encoding=encoding)
    for word, colour, findings in (("note", "yellow", done.notes), ("to do", "red", done.problems)):
        for finding in findings:
            click.echo(f"{click.style(word, fg=colour)}: {printable(str(finding))}")
    for name in done.kept:
        path = printable(os.path.normpath(out / name))
        click.echo(f"{click.style('kept', fg='red')}: {path} was edited; --force overwrites it")
    click.echo(printable(f"Ported {count(len(done.modules), 'file')} into {out}. The report is {out / REPORT}."))
    if done.missing_settings:
        advice = f"\nBefore you build, add this to {done.settings}:\n\n{done.missing_settings}"
        click.echo(printable(advice, keep_lines=True))
    elif done.settings:
        click.echo(printable(f"The project's settings are in {done.settings}."))
    if done.problems:
        raise click.ClickException(f"{count(len(done.problems), 'place')} could not be translated.")
    if done.kept:
        raise click.ClickException(f"{count(len(done.kept), 'edited file')} could not be brought up to date.")


def _check(
    sources: tuple[Path, ...],
    out: Path,
    encoding: str,
    *,
    only: tuple[str, ...],
    jars: tuple[Path, ...],
    rows: int,
    seed: int,
    changes: list[str] | None,
    ignore_columns: tuple[str, ...],
    branch: str,
) -> None:
    from attrs import evolve

    from lowlevel.port.checking import as_on_foundry, check, compile_java
    from lowlevel.port.settings import PROFILE, SETTINGS
    from lowlevel.testing.histories import CHANGES
    from lowlevel.testing.projects import InputSamples

    if not any(out.rglob("*.py")):
        raise InvalidValueError(f"{out} holds no Python to check. Run the same command without --check first.")
    project = current_project()
    store, request = project.existing_store(), project.request(branch=branch)
    warn_of_unknown_branches(store, branch)
    faults: list[str] = []
    try:
        with Progress("compiling the Java"):
            spark = request.spark_start_settings([])
            originals = compile_java(sources, jars=jars, encoding=encoding, spark=spark, on_fault=faults.append)
    finally:
        for each in faults:
            click.echo(f"{click.style('NOT CHECKED', fg='red', bold=True)}: {printable(each, keep_lines=True)}\n")
    ports = _import(out)
    chosen = [each for each in originals if not only or {each.name, each.name.rpartition(".")[2]}.intersection(only)]
    classes = sorted({each.name for each in originals})
    if unknown := set(only).difference(classes, (each.rpartition(".")[2] for each in classes)):
        raise InvalidValueError(f"--only names {min(unknown)!r}, which is none of {', '.join(classes)}.")
    producers = [as_on_foundry(each) for each in originals]
    samples = InputSamples(store, evolve(request, profiles={PROFILE: SETTINGS}), producers, rows, seed)
    kinds = changes or CHANGES
    failed = 0
    for original in chosen:
        try:
            with Progress(f"checking {original.name}"):
                settings: dict[str, Any] = {"ignore_columns": ignore_columns, "parameters": request.parameters}
                verdict = check(original, ports, _sampled(samples, original), seed=seed, changes=kinds, **settings)
            fault, summary = verdict.fault, f"agrees in {count(verdict.builds, 'build')}"
            if verdict.failed_alike:
                summary += f", in {verdict.failed_alike} of which both versions fail"
        except InvalidValueError as error:
            fault = str(error)
        failed += fault is not None
        if fault is not None:
            summary = f"{click.style('FAILED', fg='red', bold=True)}\n\n{printable(fault, keep_lines=True)}\n"
        click.echo(f"{printable(original.name)} -> {printable(', '.join(original.output_paths))}: {summary}")
    complaints = [f"{count(failed, 'transform')} did not pass."] * bool(failed)
    complaints += ["Some of the Java was not checked; see above."] * bool(faults and not only)
    if complaints:
        raise click.ClickException(" ".join(complaints))


def _sampled(samples: InputSamples, original: Transform) -> dict[str, Content]:
    try:
        return samples.of(original)
    except (InvalidValueError, SetupError):
        raise
    except Exception as error:
        reason = "\n".join(str(error).strip().splitlines()[:8])
        raise InvalidValueError(
            f"Its input could not be made, because a transform upstream failed:\n{reason}"
        ) from error


def _import(folder: Path) -> list[Transform]:
    from lowlevel.port.checking import ported_transforms

    root = folder.parent
    while (root / "__init__.py").exists():
        root = root.parent
    # A port names itself after its own folder, and a package that was written by hand may be part of a larger one.
    is_ported = (folder / ".ported.json").exists()
    root = folder.parent if is_ported else root
    sys.path.insert(0, str(root))
    try:
        return ported_transforms(".".join(folder.relative_to(root).parts))
    except Exception as error:
        raise SetupError(f"The package in {folder} could not be imported.\n{describe_failure(error)}") from error
