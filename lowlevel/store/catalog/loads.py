"""Statements on the record of the files that `put` has loaded."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from attrs import asdict

from lowlevel.contract.enums import Removal
from lowlevel.store.catalog import views
from lowlevel.store.catalog.database import Session, insert_sql, query_where_in
from lowlevel.store.catalog.history import LINEAGE
from lowlevel.store.records import Load, Transaction

_IN_HISTORY = """FROM lineage l CROSS JOIN loads d
    WHERE d.line = l.ancestor AND d.txn <= l.last_txn AND d.txn <= :head"""
_REMOVAL = """SELECT r.cause FROM files f CROSS JOIN removals r CROSS JOIN lineage rl
    WHERE f.line = d.line AND f.path = d.stored_path AND f.txn = d.txn AND r.file = f.id
    AND r.txn <= :head AND rl.ancestor = r.line AND r.txn <= rl.last_txn"""


def add(session: Session, line: int, txn: int, loads: Sequence[Load]) -> None:
    """Record the loads of one transaction."""
    rows = [{**asdict(x), "value_formats": json.dumps(x.value_formats), "line": line, "txn": txn} for x in loads]
    if rows:
        session.execute_many(insert_sql("loads", rows[0]), rows)


def last_in_view(session: Session, view: Transaction, paths: Collection[str]) -> dict[str, tuple[Load, Removal | None]]:
    """The last load of each of these paths since the view began, and why its file has left the view, if it has."""
    sql = f"""{LINEAGE}
        SELECT d.txn, d.path, d.stored_path, d.content, d.stamp, d.options, d.value_formats, ({_REMOVAL})
        {_IN_HISTORY} AND d.txn > :after AND d.path"""
    rows = query_where_in(session, sql, list(paths), **views.bounds_of(view))
    return {
        path: (Load(path, stored, content, stamp, options, tuple(json.loads(formats))), cause and Removal(cause))
        for _, path, stored, content, stamp, options, formats, cause in sorted(rows, key=lambda row: row[0])
    }


def paths_by_stamp(session: Session, view: Transaction, starts: Collection[str]) -> set[str]:
    """The paths that have had a load since the view began, with a stamp that has one of these starts."""
    sql = f"{LINEAGE} SELECT d.path {_IN_HISTORY} AND d.txn > :after AND substr(d.stamp, 1, 16)"
    return {path for (path,) in query_where_in(session, sql, list(starts), **views.bounds_of(view))}


def value_formats(session: Session, last: Transaction) -> set[str]:
    """The value formats of all loads in the history that ends in `last`, across snapshots."""
    sql = f"{LINEAGE} SELECT DISTINCT d.value_formats {_IN_HISTORY}"
    rows = session.query(sql, line=last.line, head=last.id, after=0)
    return {each for (formats,) in rows for each in json.loads(formats)}
