"""Statements on the bounds of files' columns, by which a search for keys passes over files without opening them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lowlevel.engines.bounds import Bounds
from lowlevel.engines.files import FileBounds
from lowlevel.store.catalog import history
from lowlevel.store.catalog.database import Session, query_where_in

# The values of `files.bounded`: how many of the columns that can have bounds do.
NONE, SOME, ALL = range(3)


def coverage(bounds: FileBounds | None) -> int:
    """The value of `files.bounded` for a table file."""
    return NONE if bounds is None else ALL if bounds.is_complete else SOME


def add(session: Session, line: int, txn: int, by_path: Mapping[str, FileBounds]) -> None:
    """Store the bounds of files that one transaction wrote."""
    # Only the index of paths gives this order. The one of transactions would be searched once for each file.
    file = """SELECT id FROM files WHERE line = :line AND (path, txn) >= (:path, :txn) ORDER BY path, txn LIMIT 1"""
    sql = f"""INSERT INTO bounds (file, name, line, txn, low, high, has_nulls)
        VALUES (({file}), :name, :line, :txn, :low, :high, :nulls)"""
    rows = [
        {"path": path, "name": name, "line": line, "txn": txn, "low": low, "high": high, "nulls": int(has_nulls)}
        for path, bounds in by_path.items()
        for name, (low, high, has_nulls) in bounds.columns.items()
    ]
    session.execute_many(sql, rows)


def fill_in(session: Session, file: int, bounds: FileBounds) -> None:
    """Give bounds to a file, unless it has some."""
    sql = f"SELECT line, txn, path FROM files WHERE id = :id AND bounded = {NONE}"
    for line, txn, path in session.query(sql, id=file):
        session.execute("UPDATE files SET bounded = :bounded WHERE id = :id", id=file, bounded=coverage(bounds))
        add(session, line, txn, {path: bounds})


def delete(session: Session, file_ids: Iterable[int]) -> None:
    """Drop these files' bounds, which may be values of rows that are being erased."""
    rows = [{"id": file} for file in file_ids]
    session.execute_many("DELETE FROM bounds WHERE file = :id", rows)
    session.execute_many(f"UPDATE files SET bounded = {NONE} WHERE id = :id AND blob_key IS NOT NULL", rows)
    session.execute_many(f"UPDATE files SET bounded = {ALL} WHERE id = :id AND blob_key IS NULL", rows)


def files_without(session: Session, dataset: str) -> set[int]:
    """The files of a dataset that have no bounds yet."""
    sql = f"""SELECT f.id FROM lines n CROSS JOIN files f
        WHERE n.dataset = :dataset AND f.line = n.id AND f.bounded < {ALL} AND f.bounded + 0 = {NONE}"""
    return {file for (file,) in session.query(sql, dataset=dataset)}


def overlapping(session: Session, column: str, low: bytes, high: bytes, **window: Any) -> dict[int, Bounds | None]:
    """The files written in a window that may have a value from `low` to `high`, each with its bounds if it has any."""
    written = f"x.line = l.ancestor AND x.txn > :after AND x.txn <= {history.LAST_OF_LINE}"
    sql = f"""{history.LINEAGE} SELECT x.file, x.low, x.high, x.has_nulls FROM lineage l CROSS JOIN bounds x
        WHERE {written} AND x.name = :name AND x.high >= :low AND x.low <= :high"""
    rows = session.query(sql, name=column, low=low, high=high, **window)
    found: dict[int, Bounds | None] = {file: Bounds(*values) for file, *values in rows}
    sql = f"""{history.LINEAGE} SELECT x.id FROM lineage l CROSS JOIN files x
        WHERE {written.replace("x.txn", "x.txn + 0")} AND x.bounded < {ALL}
        AND NOT EXISTS (SELECT 1 FROM bounds b WHERE b.file = x.id AND b.name = :name)"""
    return found | {file: None for (file,) in session.query(sql, name=column, **window)}


def of_files(session: Session, column: str, file_ids: Sequence[int]) -> dict[int, Bounds]:
    """One column's bounds in those of these files that have any."""
    sql = "SELECT file, low, high, has_nulls FROM bounds WHERE name = :name AND file"
    return {file: Bounds(*values) for file, *values in query_where_in(session, sql, file_ids, name=column)}
