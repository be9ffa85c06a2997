"""Statements on the record of the files that `put` has loaded."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from attrs import asdict

from lowlevel.contract.enums import Removal
from lowlevel.store.catalog import views
from lowlevel.store.catalog.database import Session, insert_sql, query_where_in
from lowlevel.store.catalog.history import LINEAGE
from lowlevel.store.records import Load, Transaction

Field = Literal["path", "stamp", "source"]

_FIELDS = {"path": "d.path", "stamp": "substr(d.stamp, 1, 16)", "source": "d.source"}
_IN_HISTORY = """FROM lineage l CROSS JOIN loads d
    WHERE d.line = l.ancestor AND d.txn <= l.last_txn AND d.txn <= :head"""
_REMOVAL = """SELECT r.cause FROM files f CROSS JOIN removals r CROSS JOIN lineage rl
    WHERE f.line = d.line AND f.path = d.stored_path AND f.txn = d.txn AND r.file = f.id
    AND r.txn <= :head AND rl.ancestor = r.line AND r.txn <= rl.last_txn"""


class PastLoad(NamedTuple):
    """A load, and why its file has left the view, if it has."""

    load: Load
    left: Removal | None


def add(session: Session, line: int, txn: int, loads: Sequence[Load]) -> None:
    """Record the loads of one transaction."""
    rows = [{**asdict(x), "value_formats": json.dumps(x.value_formats), "line": line, "txn": txn} for x in loads]
    if rows:
        session.execute_many(insert_sql("loads", rows[0]), rows)


def in_view(session: Session, view: Transaction, by: Field, values: Collection[str]) -> list[PastLoad]:
    """The loads since the view began that have one of these values, oldest first."""
    sql = f"""{LINEAGE}
        SELECT d.txn, d.path, d.stored_path, d.content, d.stamp, d.options, d.value_formats, d.source, ({_REMOVAL})
        {_IN_HISTORY} AND d.txn > :after AND {_FIELDS[by]}"""
    rows = sorted(query_where_in(session, sql, list(values), **views.bounds_of(view)), key=lambda row: row[:2])
    found = []
    for _, path, stored, content, stamp, options, formats, source, cause in rows:
        load = Load(path, stored, content, stamp, options, tuple(json.loads(formats)), source)
        found.append(PastLoad(load, cause and Removal(cause)))
    return found


def set_sources(session: Session, dataset: str, sources: Mapping[Load, str]) -> None:
    """Note where these files have been moved to."""
    sql = """UPDATE loads SET source = :source
        WHERE line IN (SELECT id FROM lines WHERE dataset = :dataset) AND path = :path AND stamp = :stamp"""
    rows = [{"dataset": dataset, "path": x.path, "stamp": x.stamp, "source": source} for x, source in sources.items()]
    session.execute_many(sql, rows)


def value_formats(session: Session, last: Transaction) -> set[str]:
    """The value formats of all loads in the history that ends in `last`, across snapshots."""
    sql = f"{LINEAGE} SELECT DISTINCT d.value_formats {_IN_HISTORY}"
    rows = session.query(sql, line=last.line, head=last.id, after=0)
    return {each for (formats,) in rows for each in json.loads(formats)}
