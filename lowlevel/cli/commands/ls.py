from __future__ import annotations

from typing import Any

import click

from lowlevel.cli.notices import require_branch
from lowlevel.cli.options import format_option
from lowlevel.cli.project import current_project
from lowlevel.cli.terminal import print_records, say
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.records import Head


@click.command()
@click.option("--branch", "-b", metavar="NAME", help="Only this branch.")
@format_option
def command(branch: str | None, output_format: str) -> None:
    """List the datasets."""
    store = current_project().store()
    if branch is not None:
        require_branch(store, branch)
    with store.database.reading() as session:
        entries = [_describe(session, head) for head in history.all_heads(session) if branch in (None, head.branch)]
    if entries or output_format == "json":
        print_records(entries, output_format)
    else:
        say("No datasets yet. `lowlevel put` adds one.")


def _describe(session: Session, head: Head) -> dict[str, Any]:
    view = head.transaction
    files, rows, size = views.totals(session, view)
    return {
        "dataset": view.dataset,
        "branch": head.branch,
        "kind": "table" if view.table else "files",
        "files": files,
        "rows": rows if view.table else None,
        "bytes": size,
        "transaction": view.id,
        "committed_at": view.committed_at,
    }
