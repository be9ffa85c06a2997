"""Queries on the files of a view. Each costs what it returns, whatever the age of the dataset."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from lowlevel.contract import changes
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.changes import FileRemoval, RemovedFile
from lowlevel.contract.enums import Removal
from lowlevel.contract.inputs import Window
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Row, Session, query_where_in
from lowlevel.store.records import DataFile, Size, Transaction

_FILE_COLUMNS = "f.id, f.txn, f.path, f.spec, f.row_count, f.size, f.blob_key, f.row_start"
_BLOB_ROWS = "(SELECT b.row_count FROM blobs b WHERE b.blob_key = f.blob_key)"

# CROSS JOIN fixes SQLite's join order, so that the plan does not hang on statistics.
_IN_VIEW = f"""
    FROM lineage l CROSS JOIN files f
    WHERE l.line = :line AND f.line = l.ancestor AND f.txn > :after AND f.txn <= {history.LAST_OF_LINE}
    AND NOT EXISTS (
        SELECT 1 FROM removals r CROSS JOIN lineage rl
        WHERE r.file = f.id AND r.txn <= :head AND rl.line = :line AND rl.ancestor = r.line AND r.txn <= rl.last_txn
    )"""


def files(session: Session, view: Transaction, window: Window | None = None) -> list[DataFile]:
    """A view's files, in the order in which they were written."""
    rows = session.query(f"SELECT {_FILE_COLUMNS}, {_BLOB_ROWS} {_IN_VIEW}", **_bounds(view, window))
    return [_file(session, row) for row in sorted(rows)]


def files_at(session: Session, view: Transaction, paths: Collection[str]) -> dict[str, DataFile]:
    """Those of these paths that a view holds."""
    # Adding zero hides the range of transactions from the planner, which would prefer it to the index of paths.
    sql = f"SELECT {_FILE_COLUMNS}, {_BLOB_ROWS} {_IN_VIEW.replace('f.txn', 'f.txn + 0')} AND f.path"
    return {row[2]: _file(session, row) for row in query_where_in(session, sql, list(paths), **_bounds(view))}


def has_files(session: Session, view: Transaction, window: Window | None = None) -> bool:
    """Whether a view, or this part of it, has any file."""
    # Newest first, since retention leaves the oldest files dead.
    sql = f"SELECT 1 {_IN_VIEW} ORDER BY l.ancestor DESC, f.txn DESC LIMIT 1"
    return bool(session.query(sql, **_bounds(view, window)))


def size(session: Session, view: Transaction, window: Window | None = None) -> Size:
    """The number of files, rows and bytes."""
    sql = f"SELECT COUNT(*), SUM(f.row_count), SUM(f.size) {_IN_VIEW}"
    [(count, rows, total)] = session.query(sql, **_bounds(view, window))
    return Size(count, int(rows or 0) if view.table else None, int(total or 0))


def transactions_of_files(session: Session, view: Transaction, window: Window) -> tuple[int, ...]:
    """For each file in this part of a view, the transaction that wrote it."""
    return tuple(txn for (txn,) in session.query(f"SELECT f.txn {_IN_VIEW}", **_bounds(view, window)))


def transactions_with_files(session: Session, view: Transaction, after: int, limit: int) -> list[int]:
    """The first transactions after `after` that still have a file in the view."""
    sql = f"SELECT DISTINCT l.ancestor, f.txn {_IN_VIEW} ORDER BY l.ancestor, f.txn LIMIT :limit"
    return [txn for _, txn in session.query(sql, **_bounds(view, Window(after, view.id)), limit=limit)]


def removed_since(session: Session, view: Transaction, seen: InputPosition) -> tuple[RemovedFile, ...]:
    """The files that a baseline within this view had taken, and that the view no longer holds."""
    sql = f"""
        SELECT r.txn, f.path, f.txn, r.cause FROM lineage l CROSS JOIN removals r CROSS JOIN files f
        WHERE l.line = :line AND r.line = l.ancestor AND r.txn > :after AND r.txn <= {history.LAST_OF_LINE}
        AND f.id = r.file"""
    rows = sorted(session.query(sql, line=view.line, after=seen.transaction, through=view.id))
    removals = [FileRemoval(txn, path, written_in, Removal(cause)) for txn, path, written_in, cause in rows]
    lost = changes.paths_lost(removals, seen.through)
    rewritten_in = {path: file.transaction for path, file in files_at(session, view, lost).items()}
    return changes.net_removals(removals, lost, rewritten_in)


def unswept_files(session: Session, dataset: str) -> list[DataFile]:
    """Every file of a dataset that still has its bytes, in whichever view it is or was."""
    sql = f"""
        SELECT {_FILE_COLUMNS}, {_BLOB_ROWS} FROM lines n CROSS JOIN files f
        WHERE n.dataset = :dataset AND f.line = n.id AND f.blob_key IS NOT NULL"""
    return [_file(session, row) for row in sorted(session.query(sql, dataset=dataset))]


def _bounds(view: Transaction, window: Window | None = None) -> dict[str, Any]:
    window = window or Window(0, view.id)
    return {"line": view.line, "head": view.id, "after": max(window.after, view.view_after), "through": window.through}


def _file(session: Session, row: Row) -> DataFile:
    return DataFile(row[0], row[1], row[2], history.spec(session, row[3]), row[4], row[5], row[6], row[7], row[8])
