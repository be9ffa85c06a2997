"""`lowlevel init`: creates a project from the templates in `scaffold`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from lowlevel.cli.main import cli
from lowlevel.cli.terminal import say
from lowlevel.contract.errors import InvalidValueError

_SCAFFOLD = Path(__file__).parent.parent / "scaffold"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Create a project with a transform, sample data and a test."""
    files = {folder / _name_of(template): template for template in _SCAFFOLD.rglob("*.template")}
    # A repository may well have these two already.
    files = {path: t for path, t in files.items() if not (path.name in (".gitignore", "README.md") and path.exists())}
    for path in sorted(files):
        if path.exists():
            raise InvalidValueError(f"{path} already exists, so nothing was written. Pick another folder.")
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(template.read_bytes())
    cli(
        ["-C", str(folder), "put", "/School/students", str(folder.resolve() / "data/students.csv")],
        standalone_mode=False,
    )
    say(f"Made a project in {folder}. Next:")
    for step in (
        f"cd {shlex.quote(str(folder))}",
        "lowlevel build",
        "lowlevel put /School/students data/new_students.csv",
        "lowlevel build",
        "lowlevel show /School/brown_eyes",
    ):
        say(f"  {step}")


def _name_of(template: Path) -> str:
    # Packaging leaves out files whose names start with a dot.
    return template.relative_to(_SCAFFOLD).with_suffix("").as_posix().replace("dot-", ".")
