"""A build, as it goes in the terminal or afterwards as JSON."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import click
from attrs import asdict

from lowlevel.cli.documents import error_as_json
from lowlevel.cli.failures import describe_failure
from lowlevel.cli.labels import Labels
from lowlevel.cli.progress import Progress
from lowlevel.cli.rows_output import show_sample
from lowlevel.cli.terminal import amount, say
from lowlevel.contract.enums import ModificationType
from lowlevel.contract.inputs import InputStatus
from lowlevel.contract.names import count, printable
from lowlevel.contract.outcomes import JobStatus
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.events import JobProgress, Listener
from lowlevel.runtime.planning import JobPlan
from lowlevel.runtime.results import BuildResult, JobResult

_COLOURS = {
    ModificationType.UNCHANGED: "reset",
    ModificationType.APPENDED: "green",
    ModificationType.UPDATED: "yellow",
    ModificationType.NEW_VIEW: "magenta",
}


class TerminalListener(Listener):
    """Prints what each job was told, read and wrote. Use it in a `with` block, which ends its spinner."""

    def __init__(self) -> None:
        self._running = ExitStack()
        self._progress: Progress | None = None
        self._has_run = False

    def __enter__(self) -> TerminalListener:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def job_waiting(self, transform: Transform) -> None:
        """Say so, and start the spinner."""
        _say_waiting(transform)
        self._spin("waiting")

    def job_started(self, plan: JobPlan) -> None:
        """Print why it runs and each input's type, and start the spinner."""
        self._running.close()
        _say_plan(plan)
        self._has_run = True
        self._spin("running")

    def progress(self, event: JobProgress) -> None:
        """Show the activity beside the spinner."""
        if self._progress:
            self._progress.activity = str(event)

    def job_finished(self, result: JobResult) -> None:
        """Stop the spinner, and print what the job read and wrote, or why it did not run."""
        self._running.close()
        has_run, self._has_run = self._has_run, False
        _say_result(result, has_run=has_run)

    def _spin(self, activity: str) -> None:
        self._running.close()
        self._progress = self._running.enter_context(Progress(activity))


class ConcurrentListener(Listener):
    """For jobs that run at once: a line when one starts, and all about it in one piece when it ends."""

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._labels = Labels()
        self._progress = Progress("planning", spins=False)
        self._running: dict[int, JobPlan] = {}

    def __enter__(self) -> ConcurrentListener:
        self._undo.enter_context(self._labels.applied())
        self._undo.enter_context(self._progress)
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def job_waiting(self, transform: Transform) -> None:
        """Say so."""
        _say_waiting(transform)
        self._note_running()

    def job_started(self, plan: JobPlan) -> None:
        """Say so."""
        say(f"{plan.transform.name}: started", dim=True)
        self._running[id(plan.transform)] = plan
        self._note_running()

    def job_finished(self, result: JobResult) -> None:
        """Print what the job was told, read and wrote."""
        plan = self._running.pop(id(result.transform), None)
        self._note_running()
        with self._labels.lock:
            self._labels.end_lines(result.transform)
            if plan:
                _say_plan(plan)
            _say_result(result, has_run=plan is not None)

    def _note_running(self) -> None:
        names = ", ".join(plan.transform.name for plan in self._running.values())
        self._progress.activity = f"running {names}" if names else "waiting"


def _say_waiting(transform: Transform) -> None:
    say_job(transform.name, "waiting for another build that is running it")


def _say_plan(plan: JobPlan) -> None:
    say_job(plan.transform.name, plan.stale_because or "")
    for each in plan.inputs:
        say_input(each)


def _say_result(result: JobResult, *, has_run: bool) -> None:
    if not has_run:
        say(f"{result.name}: {result.status.value}, {result.reason}", dim=result.status is JobStatus.SKIPPED)
    for read in result.inputs:
        if read.ranges:
            ranges = " and ".join(map(str, read.ranges))
            say(f"  read {ranges} of {read.dataset}: {amount(read.files_read, read.rows_read)}")
        if read.read_removed and read.rows_removed:
            say(f"  read {count(read.rows_removed, 'removed row')} of {read.dataset}")
    for out in result.outputs:
        written = f"wrote {out.mode} to {out.dataset}: {amount(out.files, out.rows)}"
        if out.rows_removed:
            written += f"; removed {count(out.rows_removed, 'row')}"
        if out.files_deleted:
            written += f"; deleted {count(out.files_deleted, 'file')}"
        say(f"  {written}" if out.mode else f"  left {out.dataset} untouched")
    for check in result.checks:
        say(f"  {check}", fg="red" if check.failed else "yellow" if check.count else None, dim=not check.count or None)
        if check.sample:
            show_sample(check.sample)
    for note in result.notes:
        say(f"  {note}", fg="yellow")
    if result.status is JobStatus.BUILT:
        say(f"  built in {result.seconds:.2f} s", dim=True)
    elif result.status is JobStatus.ABORTED:
        say(f"  aborted after {result.seconds:.2f} s, as {result.reason}; nothing was committed")
    elif result.error is not None:
        say_failure(result.name, result.error)


def say_job(name: str, reason: str) -> None:
    """Print a job's heading: its name in bold, and why it runs."""
    click.echo(f"{click.style(printable(name), bold=True)}: {printable(reason)}")


def say_input(status: InputStatus) -> None:
    """Print what an input reports."""
    kind = click.style(status.type, fg=_COLOURS[status.type])
    click.echo(f"  {printable(status.dataset)} is {kind}: {printable(status.reason)}")


def say_failure(name: str, error: Exception) -> None:
    """Print a job's error to standard error, with a shortened traceback."""
    heading = click.style(printable(f"{name} failed:"), fg="red", bold=True)
    click.echo(f"{heading} {printable(describe_failure(error), keep_lines=True)}", err=True)


def job_as_json(job: JobResult) -> dict[str, Any]:
    """One entry of the output of `build --format json`."""
    committed = {transaction.dataset: transaction.id for transaction in job.transactions}
    return {
        "transform": job.name,
        "status": job.status.value,
        "reason": job.reason,
        "inputs": [asdict(read) for read in job.inputs],
        "outputs": [{**asdict(out), "transaction": committed[out.dataset]} for out in job.outputs],
        "seconds": job.seconds,
        "notes": job.notes,
        "checks": [check.as_json() for check in job.checks],
        **error_as_json(job.error),
    }


def stopped_build_as_json(error: BaseException) -> list[dict[str, Any]]:
    """The jobs that had ended, and then an entry of the same shape for the build itself, which has no transform."""
    entry = {"transform": None, "status": JobStatus.FAILED.value, "reason": "the build stopped", "seconds": 0.0}
    lists = dict.fromkeys(("inputs", "outputs", "notes", "checks"), ())
    return [*map(job_as_json, BuildResult.of(error) or ()), entry | lists | error_as_json(error)]
