"""`lowlevel ls`: lists the datasets with their sizes."""

from __future__ import annotations

from typing import Any

import click
from attrs import asdict

from lowlevel.cli.notices import require_branch
from lowlevel.cli.options import format_option
from lowlevel.cli.project import current_store
from lowlevel.cli.terminal import print_records, say
from lowlevel.store.store import DatasetSummary


@click.command()
@click.option("--branch", "-b", metavar="NAME", help="List only this branch.")
@format_option
def command(branch: str | None, output_format: str) -> None:
    """List the datasets."""
    store = current_store()
    if branch is not None:
        require_branch(store, branch)
    entries = [_describe(each) for each in store.summaries(branch)]
    if entries or output_format == "json":
        print_records(entries, output_format)
    else:
        say("No datasets yet. `lowlevel put` adds one.")


def _describe(summary: DatasetSummary) -> dict[str, Any]:
    view = summary.head
    return {
        "dataset": view.dataset,
        "branch": summary.branch,
        "kind": "table" if view.table else "files",
        **asdict(summary.size),
        "transaction": view.id,
        "committed_at": view.committed_at,
    }
