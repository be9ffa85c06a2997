"""`lowlevel runs`: lists past jobs."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

import click
from click.core import ParameterSource

from lowlevel.cli.options import Count, age, format_option
from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import print_json, print_records, say
from lowlevel.contract.names import count
from lowlevel.contract.outcomes import JobStatus
from lowlevel.store.records import Run


@click.command()
@click.argument("transform", required=False)
@click.option("--branch", "-b", metavar="NAME", help="Only this branch. By default, all.")
@click.option("--status", type=click.Choice(["built", "aborted", "failed"]), help="Only the jobs that ended this way.")
@click.option("--limit", default=20, show_default=True, type=Count(0), help="How many of the latest; 0 for all.")
@click.option("--prune", type=age, metavar="AGE", help="List nothing, and forget all runs older than this, as in 90d.")
@format_option
def command(
    transform: str | None,
    branch: str | None,
    status: str | None,
    limit: int,
    prune: timedelta | None,
    output_format: str,
) -> None:
    """List the latest jobs, failed and aborted ones too, oldest first."""
    if prune is not None:
        has_limit = click.get_current_context().get_parameter_source("limit") is not ParameterSource.DEFAULT
        if has_limit or (transform, branch, status) != (None, None, None):
            raise click.UsageError("--prune applies to all runs. It takes no transform, --branch, --status or --limit.")
        pruned = current_store().prune_runs(prune)
        if output_format == "json":
            print_json({"pruned": pruned})
        else:
            say(f"Pruned {count(pruned, 'run')}.")
        return
    ended = JobStatus(status) if status else None
    runs = current_store().runs(transform, branch=branch, status=ended, limit=limit or None)
    if output_format == "json":
        print_json([run.as_json() for run in runs])
    elif runs:
        print_records([_as_row(run) for run in runs], output_format)
    else:
        say("No run matches." if transform or branch or status else "No job has run yet.")


def _as_row(run: Run) -> dict[str, Any]:
    offending = [
        f"{check.name}: {check.count:,}{' (warning)' if check.warn else ''}" for check in run.checks if check.count
    ]
    passed = len(run.checks) - len(offending)
    return {
        "started": run.started_at,
        "transform": run.transform,
        "branch": run.branch,
        "status": run.status.value,
        "seconds": None if run.seconds is None else round(run.seconds, 2),
        "rows_read": _total(each.rows_read for each in run.inputs),
        "written": _total(each.rows for each in run.outputs),
        "removed": _total(each.rows_removed for each in run.outputs) or None,
        "reason": run.reason,
        "checks": "; ".join([*offending, f"{passed} passed"] if passed else offending),
        "error": run.error or (run.error_kind and run.error_kind.value),
    }


def _total(numbers: Iterable[int | None]) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None
