"""Queries on the files of a view. Each costs what it returns, whatever the age of the dataset."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from lowlevel.contract.inputs import Window
from lowlevel.engines import row_sets
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Row, Session, in_chunks, query_where_in
from lowlevel.store.catalog.encoding import decode_extents
from lowlevel.store.catalog.history import LINEAGE
from lowlevel.store.extents import DataFile, Extent
from lowlevel.store.records import Size, Transaction

_FILE_COLUMNS = """f.id, f.txn, f.path, f.spec, f.row_count, f.size, f.blob_key, f.row_start, f.extents,
    (SELECT b.row_count FROM blobs b WHERE b.blob_key = f.blob_key)"""

# CROSS JOIN fixes SQLite's join order, so that the plan does not hang on statistics.
_UP_TO_HEAD = "r.txn <= :head AND rl.ancestor = r.line AND r.txn <= rl.last_txn"
_NOT_REMOVED = f"""NOT EXISTS (
    SELECT 1 FROM removals r CROSS JOIN lineage rl WHERE r.file = f.id + 0 AND {_UP_TO_HEAD})"""
_ON_LINE = f"f.line = l.ancestor AND f.txn > :after AND f.txn <= {history.LAST_OF_LINE} AND {_NOT_REMOVED}"
_IN_VIEW = f"FROM lineage l CROSS JOIN files f WHERE {_ON_LINE}"
REPLACED_ROWS = f"""COALESCE(
    (SELECT SUM(r.row_count) FROM row_removals r CROSS JOIN lineage rl WHERE r.file = f.id + 0 AND {_UP_TO_HEAD}), 0)"""
"""How many rows of the file `f` had been replaced at the transaction `:head` of the line `:line`."""
_LAST_REPLACEMENT = f"""SELECT r.txn FROM row_removals r CROSS JOIN lineage rl
    WHERE r.file = f.id + 0 AND {_UP_TO_HEAD} ORDER BY r.line DESC, r.txn DESC LIMIT 1"""
_SELECT_FILES = f"{LINEAGE} SELECT {_FILE_COLUMNS}, ({_LAST_REPLACEMENT})"


def files(session: Session, view: Transaction, window: Window | None = None) -> list[DataFile]:
    """A view's files with the rows that they still have, in the order in which they were written."""
    rows = session.query(f"{_SELECT_FILES} {_IN_VIEW}", **bounds_of(view, window))
    return _as_in_view(session, view, rows)


def swept_files(session: Session, view: Transaction) -> list[DataFile]:
    """Those of a view's files that `gc` has freed, or freed some of the view's rows of."""
    sql = f"{_SELECT_FILES} {_IN_VIEW} AND (f.blob_key IS NULL OR f.extents IS NOT NULL)"
    return [file for file in _as_in_view(session, view, session.query(sql, **bounds_of(view))) if file.is_swept]


def files_at(session: Session, view: Transaction, paths: Collection[str]) -> dict[str, DataFile]:
    """Those of these paths that a view holds."""
    # Only a path's newest file can be in the view. No other index than that of paths gives this order.
    newest = f"""SELECT CASE WHEN x.path = w.column1 AND x.txn > :after THEN x.id END FROM files x
        WHERE x.line = l.ancestor AND (x.path, x.txn) <= (w.column1, {history.LAST_OF_LINE})
        ORDER BY x.path DESC, x.txn DESC LIMIT 1"""
    found = []
    for chunk in in_chunks(list(paths)):
        wanted = ", ".join(f"(CAST(:{name} AS TEXT))" for name in chunk)
        sql = f"{LINEAGE} SELECT (SELECT MAX(({newest})) FROM lineage l) FROM (VALUES {wanted}) w"
        found += [file for (file,) in session.query(sql, **bounds_of(view), **chunk) if file]
    return {file.path: file for file in files_among(session, view, found)}


def files_among(session: Session, view: Transaction, file_ids: Collection[int]) -> list[DataFile]:
    """Those that a view still holds, of files that its transactions wrote."""
    sql = f"{_SELECT_FILES} FROM files f WHERE {_NOT_REMOVED} AND f.id"
    return _as_in_view(session, view, query_where_in(session, sql, list(file_ids), **bounds_of(view)))


def whole_files(session: Session, file_ids: Collection[int]) -> list[DataFile]:
    """These files as they were written, whatever view they are in."""
    rows = query_where_in(session, f"SELECT {_FILE_COLUMNS} FROM files f WHERE f.id", list(file_ids))
    return [_file(session, row) for row in sorted(rows)]


def unswept_files(session: Session, dataset: str) -> list[DataFile]:
    """Every file of a dataset that still has some of its bytes, in whichever view it is or was."""
    return _of_dataset(session, dataset, "AND f.blob_key IS NOT NULL")


def all_files(session: Session, dataset: str) -> list[DataFile]:
    """Every file that was ever written to a dataset."""
    return _of_dataset(session, dataset, "")


def _of_dataset(session: Session, dataset: str, condition: str) -> list[DataFile]:
    sql = f"""SELECT {_FILE_COLUMNS} FROM lines n CROSS JOIN files f
        WHERE n.dataset = :dataset AND f.line = n.id {condition}"""
    return [_file(session, row) for row in sorted(session.query(sql, dataset=dataset))]


def replaced_rows(session: Session, view: Transaction, file_ids: Sequence[int], window: Window) -> dict[int, RowSet]:
    """The rows of these files that the window's transactions replaced."""
    sql = f"""{LINEAGE} SELECT r.file, r.row_set FROM row_removals r CROSS JOIN lineage rl
        WHERE r.txn + 0 > :after AND {_UP_TO_HEAD} AND r.file"""
    found: dict[int, list[RowSet]] = {file: [] for file in file_ids}
    for file, rows in query_where_in(session, sql, file_ids, line=view.line, after=window.after, head=window.through):
        found[file].append(row_sets.from_bytes(rows))
    return {file: row_sets.union(sets) for file, sets in found.items()}


def has_files(session: Session, view: Transaction, window: Window | None = None) -> bool:
    """Whether a view, or this part of it, has any file."""
    # Newest first, since retention leaves the oldest files dead.
    sql = f"""{LINEAGE} SELECT 1 FROM lineage l
        WHERE (SELECT f.txn FROM files f WHERE {_ON_LINE} ORDER BY f.txn DESC LIMIT 1) > 0 LIMIT 1"""
    return bool(session.query(sql, **bounds_of(view, window)))


def size(session: Session, view: Transaction, window: Window | None = None) -> Size:
    """The number of files, rows and bytes."""
    sql = f"{LINEAGE} SELECT COUNT(*), SUM(f.row_count - {REPLACED_ROWS}), SUM(f.size) {_IN_VIEW}"
    [(count, rows, total)] = session.query(sql, **bounds_of(view, window))
    return Size(count, int(rows or 0) if view.table else None, int(total or 0))


def file_ids(session: Session, view: Transaction, window: Window | None = None) -> dict[int, int]:
    """For each file in this part of a view, the transaction that wrote it."""
    return dict(session.query(f"{LINEAGE} SELECT f.id, f.txn {_IN_VIEW}", **bounds_of(view, window)))


def transactions_with_files(session: Session, view: Transaction, after: int, limit: int) -> list[int]:
    """The first transactions after `after` that still have a file in the view."""
    sql = f"""{LINEAGE} SELECT DISTINCT f.txn FROM files f
        WHERE f.line = :own AND f.txn > :after AND f.txn <= :last AND {_NOT_REMOVED} ORDER BY f.txn LIMIT :limit"""
    window = bounds_of(view, Window(after, view.id))
    found: list[int] = []
    # Line by line, so that the index gives the order and a long backlog is not read.
    for line, last in history.lines_of(session, view, window["after"]).items():
        found += (txn for (txn,) in session.query(sql, **window, own=line, last=last, limit=limit - len(found)))
        if len(found) == limit:
            break
    return found


def bounds_of(view: Transaction, window: Window | None = None) -> dict[str, Any]:
    """The parameters that confine a query to a view, or to this part of it."""
    window = window or Window(0, view.id)
    return {"line": view.line, "head": view.id, "after": max(window.after, view.view_after), "through": window.through}


def _as_in_view(session: Session, view: Transaction, rows: Iterable[Row]) -> list[DataFile]:
    found = [(_file(session, row), row[-1]) for row in sorted(rows)]
    last = {file.id: txn for file, txn in found if txn}
    sql = f"""{LINEAGE} SELECT r.file, r.txn, r.row_set FROM rows_left r CROSS JOIN lineage rl
        WHERE {_UP_TO_HEAD} AND r.file"""
    kept = query_where_in(session, sql, list(last), line=view.line, after=0, head=view.id)
    left = {file: row_sets.from_bytes(rows) for file, txn, rows in kept if txn == last[file]}
    # Only a line's newest set is kept, and format 2 kept none. Other views add up their replacements.
    replaced = replaced_rows(session, view, list(last.keys() - left.keys()), Window(0, view.id))
    left |= {file.id: file.row_set - replaced[file.id] for file, _ in found if file.id in replaced}
    return [file.only(left[file.id]) if txn else file for file, txn in found]


def _file(session: Session, row: Row) -> DataFile:
    key, start, text, blob_rows = row[6:10]
    extents = decode_extents(text) if text else (Extent(key, blob_rows, start),) if key else ()
    return DataFile(row[0], row[1], row[2], history.spec(session, row[3]), row[4], row[5], extents)
