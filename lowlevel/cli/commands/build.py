from __future__ import annotations

import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import click

from lowlevel.cli.build_output import TerminalListener, job_as_json, say_summary
from lowlevel.cli.options import build_options, build_request, check_request
from lowlevel.cli.project import Project, current_project
from lowlevel.cli.terminal import print_json
from lowlevel.cli.watch import keep_building
from lowlevel.runtime.building import run_build
from lowlevel.runtime.request import Request
from lowlevel.runtime.results import BuildResult, JobStatus


@click.command()
@build_options
@click.option("--watch", is_flag=True, help="Stay warm, and build again on each commit to an input and each edit.")
def command(targets: tuple[str, ...], output_format: str, watch: bool, **choices: Any) -> None:
    """Run the transforms that are stale.

    A TARGET is a transform's name or an output's path. It is built with what it depends on; by default, all are.
    """
    project = current_project()
    request = build_request(project, **choices)
    if watch:
        build = partial(build_once, targets=targets, output_format=output_format)
        keep_building(project.folder, partial(build_request, **choices), build)
    elif build_once(project, request, targets, output_format).with_status(JobStatus.FAILED):
        sys.exit(1)


def build_once(project: Project, request: Request, targets: tuple[str, ...], output_format: str) -> BuildResult:
    # With JSON on standard output, everything else goes aside, a transform's own prints too.
    with redirect_stdout(sys.stderr if output_format == "json" else sys.stdout), TerminalListener() as listener:
        pipeline, store = project.pipeline(), project.store(create=True)
        check_request(project, store, pipeline, request)
        result = run_build(store, pipeline, request, targets, listener)
        say_summary(result)
    if output_format == "json":
        print_json([job_as_json(job) for job in result])
    return result
