from __future__ import annotations

import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from lowlevel.cli.options import branch_option, build_request, check_request, fallback_option
from lowlevel.cli.project import current_project
from lowlevel.cli.report.page import render
from lowlevel.cli.report.survey import survey
from lowlevel.cli.terminal import say
from lowlevel.runtime.forecast import forecast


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
@click.option("--param", "params", multiple=True, metavar="NAME=VALUE", help="A parameter that the build would get.")
@branch_option
@fallback_option
def command(targets: tuple[str, ...], output: Path, launch: bool, **choices: Any) -> None:
    """Write the lineage, timelines and builds as one HTML file."""
    project = current_project()
    with redirect_stdout(sys.stderr):
        pipeline = project.pipeline()
    store, request = project.store(), build_request(project, **choices)
    check_request(project, store, pipeline, request)
    facts = survey(store, forecast(store, pipeline, request, targets), request, whole_store=not targets)
    page = render({"project": project.folder.name, "at": time.time(), **facts}).encode()
    if output == Path("-"):
        click.echo(page, nl=False)
        return
    output.write_bytes(page)
    say(f"Wrote {output}.")
    if launch:
        click.launch(str(output.resolve()))
