"""`lowlevel build`: runs the transforms that are stale."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from lowlevel.cli.build_output import ConcurrentListener, TerminalListener, job_as_json
from lowlevel.cli.documents import reserve_standard_output
from lowlevel.cli.failures import TRY_AGAIN
from lowlevel.cli.options import build_options
from lowlevel.cli.parameters import parse_parameters
from lowlevel.cli.project import current_project, imported, store_to_write
from lowlevel.cli.terminal import print_json, say
from lowlevel.runtime.building import MAX_JOBS
from lowlevel.runtime.project import Project
from lowlevel.runtime.results import BuildResult


@click.command()
@build_options
@click.option(
    "--jobs",
    "-j",
    default=1,
    show_default=True,
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="Jobs to run at once.",
)
@click.option("--watch", is_flag=True, help="Keep running, and build again after each commit or edit.")
def command(output_format: str, watch: bool, params: tuple[str, ...], **choices: Any) -> None:
    """Run the transforms that are stale.

    A TARGET is a transform's name or an output's path. It is built with what it depends on; by default, all are.

    The exit status is 1 if a job failed, or 75 if a retry may succeed.
    """

    def build(project: Project, **overrides: Any) -> BuildResult:
        arguments = {**choices, **overrides, "parameters": parse_parameters(project, params)}
        # With JSON on standard output, everything else goes to standard error, a transform's own prints too.
        with redirect_stdout(sys.stderr if output_format == "json" else sys.stdout):
            with imported(project), TerminalListener() if choices["jobs"] == 1 else ConcurrentListener() as listener:
                store_to_write(project)
                result = project.build(**arguments, listener=listener, raise_errors=False)
            say(str(result))
        if output_format == "json":
            print_json([job_as_json(job) for job in result])
        return result

    if output_format == "json":
        reserve_standard_output()
    project = current_project()
    if watch:
        from lowlevel.cli.watch import keep_building

        parse_parameters(project, params)  # A bad one ends the command at once.
        keep_building(project.folder, project.request(branch=choices["branch"], fallback=choices["fallback"]), build)
    elif (result := build(project)).failed:
        sys.exit(TRY_AGAIN if result.may_succeed_on_retry else 1)
