"""Queries on the files and rows that have left a view since a baseline."""

from __future__ import annotations

from lowlevel.contract import changes
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.changes import FileRemoval, RemovedFile, TrimmedFile
from lowlevel.contract.enums import Removal
from lowlevel.contract.inputs import Removed, Window
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.extents import DataFile
from lowlevel.store.records import Transaction

_SINCE = (
    f"l.line = :line AND x.line = l.ancestor AND x.txn > :head AND x.txn <= {history.LAST_OF_LINE} AND f.id = x.file"
)


def lost_files(session: Session, view: Transaction, seen: InputPosition) -> tuple[RemovedFile, ...]:
    """The files that a baseline within this view had taken, and that the view no longer holds."""
    sql = f"""SELECT x.txn, f.path, f.txn, x.cause, f.id, f.row_count - {views.REPLACED_ROWS}
        FROM lineage l CROSS JOIN removals x CROSS JOIN files f WHERE {_SINCE}"""
    rows = sorted(session.query(sql, line=view.line, head=seen.transaction, through=view.id))
    removals = [FileRemoval(row[0], row[1], row[2], Removal(row[3]), row[4], int(row[5] or 0)) for row in rows]
    lost = changes.paths_lost(removals, seen.through)
    rewritten_in = {path: file.transaction for path, file in views.files_at(session, view, lost).items()}
    return changes.net_removals(removals, lost, rewritten_in)


def trimmed_files(session: Session, view: Transaction, seen: InputPosition) -> tuple[TrimmedFile, ...]:
    """The files that a baseline within this view had taken, and some of whose rows were replaced since."""
    sql = f"""SELECT f.id, f.path, x.txn, x.row_count
        FROM lineage l CROSS JOIN row_removals x CROSS JOIN files f WHERE {_SINCE} AND f.txn + 0 <= :taken"""
    rows = session.query(sql, line=view.line, head=seen.transaction, through=view.id, taken=seen.through)
    found: dict[int, TrimmedFile] = {}
    for file, path, txn, count in sorted(rows):
        earlier = found.get(file) or TrimmedFile(file, path, txn, 0)
        found[file] = TrimmedFile(file, path, earlier.transaction, earlier.rows + count)
    return tuple(found.values())


def removed_rows(session: Session, view: Transaction, removed: Removed) -> list[DataFile]:
    """The rows that the baseline had taken and the view no longer holds, as selections of their files."""
    before = views.replaced_rows(session, view, removed.lost_files, Window(0, removed.since))
    since = views.replaced_rows(session, view, removed.trimmed_files, Window(removed.since, view.id))
    return [
        file.only(since[file.id] if file.id in since else file.row_set - before[file.id])
        for file in views.whole_files(session, [*before, *since])
        if file.written_rows
    ]


def is_swept(session: Session, view: Transaction, removed: Removed) -> bool:
    """Whether `gc` has freed any of those rows."""
    files = views.whole_files(session, [*removed.lost_files, *removed.trimmed_files])
    return any(file.is_swept for file in files) and any(file.is_swept for file in removed_rows(session, view, removed))
