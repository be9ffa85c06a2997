"""`lowlevel log`: lists a dataset's transactions."""

from __future__ import annotations

from typing import Any

import click

from lowlevel.cli.options import branch_option, format_option
from lowlevel.cli.project import existing_dataset
from lowlevel.cli.terminal import print_records
from lowlevel.store.records import JobRecord, Transaction


@click.command()
@click.argument("dataset")
@branch_option
@format_option
def command(dataset: str, branch: str, output_format: str) -> None:
    """List a dataset's transactions, oldest first."""
    target = existing_dataset(dataset, branch)
    with target.store.reader() as reader:
        log = reader.log(reader.head(dataset, branch))
        jobs = reader.jobs(txn.job for txn in log)
    print_records([_describe(txn, jobs.get(txn.job or 0)) for txn in log], output_format)


def _describe(txn: Transaction, job: JobRecord | None) -> dict[str, Any]:
    return {
        "id": txn.id,
        "type": txn.type,
        "committed_at": txn.committed_at,
        "branch": txn.branch,
        "files_added": txn.files_added,
        "files_removed": txn.files_removed,
        "rows_added": txn.rows_added if txn.table else None,
        "rows_removed": txn.rows_removed if txn.table else None,
        "by": job.transform if job else "retention" if txn.by_retention else None,
    }
