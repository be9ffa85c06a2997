"""`lowlevel build`: runs the transforms that are stale."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from lowlevel.cli.build_output import TerminalListener, job_as_json
from lowlevel.cli.options import build_options
from lowlevel.cli.parameters import parse_parameters
from lowlevel.cli.project import current_project, imported, store_to_write
from lowlevel.cli.terminal import print_json, say
from lowlevel.runtime.project import Project
from lowlevel.runtime.results import BuildResult


@click.command()
@build_options
@click.option("--watch", is_flag=True, help="Keep running, and build again after each commit or edit.")
def command(output_format: str, watch: bool, params: tuple[str, ...], **choices: Any) -> None:
    """Run the transforms that are stale.

    A TARGET is a transform's name or an output's path. It is built with what it depends on; by default, all are.
    """

    def build(project: Project, **overrides: Any) -> BuildResult:
        arguments = {**choices, **overrides, "parameters": parse_parameters(project, params)}
        # With JSON on standard output, everything else goes to standard error, a transform's own prints too.
        with redirect_stdout(sys.stderr if output_format == "json" else sys.stdout):
            with imported(project), TerminalListener() as listener:
                store_to_write(project)
                result = project.build(**arguments, listener=listener, raise_errors=False)
            say(str(result))
        if output_format == "json":
            print_json([job_as_json(job) for job in result])
        return result

    project = current_project()
    if watch:
        from lowlevel.cli.watch import keep_building

        parse_parameters(project, params)  # A bad one ends the command at once.
        keep_building(project.folder, project.request(branch=choices["branch"], fallback=choices["fallback"]), build)
    elif build(project).failed:
        sys.exit(1)
