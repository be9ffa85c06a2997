"""Queries on the files and rows that have left a view since a baseline."""

from __future__ import annotations

from lowlevel.contract import changes
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.changes import FileRemoval, RemovedFile, TrimmedFile
from lowlevel.contract.enums import Removal
from lowlevel.contract.inputs import Removed, Window
from lowlevel.engines import row_sets
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.extents import DataFile
from lowlevel.store.records import Transaction

_SINCE = f"x.line = l.ancestor AND x.txn > :head AND x.txn <= {history.LAST_OF_LINE} AND f.id = x.file"


def since(session: Session, view: Transaction, earlier: int) -> list[FileRemoval]:
    """Every removal of a file after the transaction `earlier` in this history, oldest first."""
    sql = f"""{history.LINEAGE} SELECT x.txn, f.path, f.txn, x.cause, f.id, f.row_count - {views.REPLACED_ROWS}
        FROM lineage l CROSS JOIN removals x CROSS JOIN files f WHERE {_SINCE}"""
    rows = session.query(sql, line=view.line, after=0, head=earlier, through=view.id)
    return [FileRemoval(row[0], row[1], row[2], Removal(row[3]), row[4], int(row[5] or 0)) for row in sorted(rows)]


def of_dataset(session: Session, dataset: str) -> list[tuple[int, int, Removal]]:
    """Every removal of a file, on any branch or undone: the transaction, the file and the cause."""
    sql = "SELECT x.txn, x.file, x.cause FROM lines n CROSS JOIN removals x WHERE n.dataset = :name AND x.line = n.id"
    return [(txn, file, Removal(cause)) for txn, file, cause in session.query(sql, name=dataset)]


def rows_of_dataset(session: Session, dataset: str) -> list[tuple[int, int, RowSet]]:
    """Every replacement of some of a file's rows: the transaction, the file and the rows."""
    sql = """SELECT x.txn, x.file, x.row_set FROM lines n CROSS JOIN row_removals x
        WHERE n.dataset = :name AND x.line = n.id"""
    return [(txn, file, row_sets.from_bytes(rows)) for txn, file, rows in session.query(sql, name=dataset)]


def lost_files(session: Session, view: Transaction, seen: InputPosition) -> tuple[RemovedFile, ...]:
    """The files that a baseline within this view had taken, and that the view no longer holds."""
    removals = since(session, view, seen.transaction)
    lost = changes.paths_lost(removals, seen.through)
    rewritten_in = {path: file.transaction for path, file in views.files_at(session, view, lost).items()}
    return changes.net_removals(removals, lost, rewritten_in)


def trimmed_files(session: Session, view: Transaction, seen: InputPosition) -> tuple[TrimmedFile, ...]:
    """The files that a baseline within this view had taken, and some of whose rows were replaced since."""
    sql = f"""{history.LINEAGE} SELECT f.id, f.path, x.txn, x.row_count
        FROM lineage l CROSS JOIN row_removals x CROSS JOIN files f WHERE {_SINCE} AND f.txn + 0 <= :taken"""
    start = seen.transaction
    rows = session.query(sql, line=view.line, after=start, head=start, through=view.id, taken=seen.through)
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
