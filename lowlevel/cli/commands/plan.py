"""`lowlevel plan`: shows what a build would do."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any

import click
from attrs import asdict

from lowlevel.cli.build_output import say_input, say_job
from lowlevel.cli.documents import reserve_standard_output
from lowlevel.cli.options import build_options
from lowlevel.cli.parameters import parse_parameters
from lowlevel.cli.project import current_project, imported
from lowlevel.cli.terminal import amount, print_json, say
from lowlevel.contract.names import count
from lowlevel.runtime.forecast import PlannedJob


@click.command()
@build_options
def command(output_format: str, params: tuple[str, ...], **choices: Any) -> None:
    """Show what a build would do, without running any transform."""
    if output_format == "json":
        reserve_standard_output()
    project = current_project()
    with redirect_stdout(sys.stderr), imported(project):
        jobs = project.plan(**choices, parameters=parse_parameters(project, params))
    if output_format == "json":
        print_json([_as_json(job) for job in jobs])
        return
    for job in jobs:
        _print(job)


def _print(job: PlannedJob) -> None:
    if not job.may_run:
        say(f"{job.name}: up to date", dim=True)
        return
    upstream = ", ".join(job.waits_for)
    say_job(job.name, f"would run: {job.stale_because}" if job.stale_because else f"would run if {upstream} changes")
    for each in job.inputs:
        say_input(each)
        for part, size in job.sizes[each.parameter].items():
            say(f"    {part!s:<11}  {amount(size.files, size.rows)}")
        if each.rows_removed:
            say(f"    {'removed':<11}  {count(each.rows_removed, 'row')}")
        if each.has_backlog:
            say("    its transaction_limit leaves more for further jobs")
    if job.inputs and upstream:
        say(f"  That is how things stand now; {upstream} may be built first.", dim=True)
    if job.would_fail:
        say("  It would fail, as it has require_incremental.", fg="red")


def _as_json(job: PlannedJob) -> dict[str, Any]:
    inputs = [
        {
            "parameter": each.parameter,
            "dataset": each.dataset,
            "branch": each.branch,
            "transaction": each.transaction,
            "type": each.type,
            "schema_type": each.schema_type,
            "reason": each.reason,
            "rows_removed": each.rows_removed,
            "has_backlog": each.has_backlog,
            "ranges": {str(part): asdict(size) for part, size in job.sizes[each.parameter].items()},
        }
        for each in job.inputs
    ]
    return {
        "transform": job.name,
        "stale": job.stale_because is not None,
        "reason": job.stale_because,
        "waits_for": job.waits_for,
        "is_incremental": job.is_incremental,
        "inputs": inputs,
        "outputs": job.transform.output_paths,
    }
