"""The record of past jobs."""

from __future__ import annotations

from datetime import timedelta

from lowlevel.contract.errors import ArgumentError
from lowlevel.contract.names import check_name
from lowlevel.contract.outcomes import JobStatus
from lowlevel.store.catalog import runs
from lowlevel.store.catalog.database import Database, with_pauses
from lowlevel.store.records import Run
from lowlevel.store.upkeep.retention import cutoff_for

RUNS_IN_A_COMMIT = 50_000


def list_runs(
    database: Database, transform: str | None, branch: str | None, status: JobStatus | None, limit: int | None
) -> list[Run]:
    """The latest runs that match, oldest first."""
    if not isinstance(status, JobStatus | None):
        raise ArgumentError(f"status takes a JobStatus, but got {status!r}.")
    if limit is not None and not (isinstance(limit, int) and 0 < limit <= 10**18):
        raise ArgumentError(f"limit takes a whole number from 1 to 10**18, or None, but got {limit!r}.")
    if branch is not None:
        check_name(branch, "branch")
    with database.reading() as session:
        holders = {holder for holder, _ in runs.unfinished(session)}
    # Before the runs are read, or a job that ended meanwhile would be taken for one that died.
    dead = {holder for holder in holders if not database.is_alive(holder)}
    with database.reading() as session:
        found = runs.latest(session, limit, transform, branch, status)[::-1]
        killed = [run for holder, run in runs.unfinished(session) if holder in dead]
    for run in killed:
        if transform in (None, run.transform) and branch in (None, run.branch) and status in (None, run.status):
            found.append(run)
    return sorted(found, key=lambda run: run.started_at)[-limit if limit else 0 :]


def prune_runs(database: Database, older_than: timedelta) -> int:
    """Forget old runs, and return their number."""
    cutoff = cutoff_for(older_than, "older_than")
    with database.reading() as session:
        ids = runs.ids_started_by(session, cutoff)
    pruned = 0
    for start in with_pauses(range(0, len(ids), RUNS_IN_A_COMMIT)):
        with database.writing() as session:
            pruned += runs.prune(session, cutoff, ids[start : start + RUNS_IN_A_COMMIT])
    return pruned
