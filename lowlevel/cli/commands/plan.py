from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any

import click
from attrs import asdict

from lowlevel.cli.build_output import say_change, say_job
from lowlevel.cli.options import build_options, build_request, check_request
from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import amount, print_json, say
from lowlevel.runtime.forecast import Forecast, forecast


@click.command()
@build_options
def command(targets: tuple[str, ...], output_format: str, **choices: Any) -> None:
    """Tell what a build would do, and run no transform."""
    project = current_project()
    with redirect_stdout(sys.stderr):
        pipeline = project.pipeline()
    store, request = project.store(), build_request(project, **choices)
    check_request(project, store, pipeline, request)
    entries = forecast(store, pipeline, request, targets)
    if output_format == "json":
        print_json([_as_json(entry) for entry in entries])
        return
    for entry in entries:
        _print(entry)


def _print(entry: Forecast) -> None:
    name, plan = entry.transform.name, entry.plan
    if not entry.may_run:
        say(f"{name}: up to date", dim=True)
        return
    upstream = ", ".join(entry.waits_for)
    say_job(name, f"would run: {entry.stale_because}" if entry.stale_because else f"would run if {upstream} changes")
    for each in plan.inputs if plan else ():
        say_change(each.dataset, each.change)
        for part, size in entry.sizes[each.parameter].items():
            say(f"    {part!s:<11}  {amount(size.files, size.rows)}")
        if each.has_backlog:
            say("    its transaction_limit leaves more for further jobs")
    if plan and upstream:
        say(f"  That is how things stand now; {upstream} may be built first.", dim=True)
    if plan and entry.stale_because and plan.breaks_requirement:
        say("  It would fail, as it has require_incremental.", fg="red")


def _as_json(entry: Forecast) -> dict[str, Any]:
    plan = entry.plan
    inputs = [
        {
            "parameter": each.parameter,
            "dataset": each.dataset,
            "branch": each.head.branch,
            "transaction": each.head.transaction.id,
            "type": each.change.type,
            "schema_type": each.schema_type,
            "reason": each.change.reason,
            "has_backlog": each.has_backlog,
            "ranges": {str(part): asdict(size) for part, size in entry.sizes[each.parameter].items()},
        }
        for each in (plan.inputs if plan else ())
    ]
    return {
        "transform": entry.transform.name,
        "stale": entry.stale_because is not None,
        "reason": entry.stale_because,
        "waits_for": entry.waits_for,
        "is_incremental": plan.is_incremental if plan else False,
        "inputs": inputs,
        "outputs": entry.transform.output_paths,
    }
