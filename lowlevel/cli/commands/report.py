"""`lowlevel report`: writes the project's lineage and builds as HTML."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from lowlevel.cli.options import branch_option, fallback_option
from lowlevel.cli.parameters import parse_parameters
from lowlevel.cli.project import current_project, imported
from lowlevel.cli.terminal import say


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="lowlevel-report.html",
    show_default=True,
    help="The file to write, or - for standard output.",
)
@click.option("--open", "launch", is_flag=True, help="Open the file in a browser.")
@click.option("--param", "params", multiple=True, metavar="NAME=VALUE", help="Set a context parameter, as for build.")
@branch_option
@fallback_option
def command(output: Path, launch: bool, params: tuple[str, ...], **choices: Any) -> None:
    """Write the lineage, timelines and builds as one HTML file."""
    project = current_project()
    with redirect_stdout(sys.stderr), imported(project):
        page = project.report(**choices, parameters=parse_parameters(project, params)).encode()
    if output == Path("-"):
        click.echo(page, nl=False)
        return
    output.write_bytes(page)
    say(f"Wrote {output}.")
    if launch:
        click.launch(str(output.resolve()))
