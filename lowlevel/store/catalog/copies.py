"""Statements that compare two catalogs, and replace one with a copy of the other."""

from __future__ import annotations

from lowlevel.store.catalog import migrations
from lowlevel.store.catalog.database import Session

UNFINISHED_COPY = "unfinished_copy"
"""A row of the `meta` table, until the first copy into the catalog is complete."""

_NOT_COPIED = ("meta", "leases")


def count_transactions(session: Session) -> int:
    """The number of transactions in all datasets."""
    return int(session.query("SELECT COUNT(*) FROM transactions")[0][0])


def diverged_datasets(source: Session, target: Session) -> set[str]:
    """The datasets in which the target has history that the source lacks."""
    newest = "SELECT id, token, dataset FROM transactions WHERE id IN (SELECT MAX(id) FROM transactions GROUP BY line)"
    same = "SELECT 1 FROM transactions WHERE id = :id AND token = :token"
    changed = {name for txn, token, name in target.query(newest) if not source.query(same, id=txn, token=token)}
    for sql in (
        "SELECT dataset, branch, head, left_at FROM departures",
        "SELECT dataset, name FROM branches UNION SELECT dataset, branch FROM departures",
    ):
        changed |= {row[0] for row in set(target.query(sql)) - set(source.query(sql))}
    return changed


def replace_all(source: Session, target: Session, *, keeping_lease: str) -> None:
    """Give the target the source's content."""
    # Work that is under way there began on the old catalog. Without its lease, it cannot commit.
    target.execute("DELETE FROM leases WHERE name <> :name", name=keeping_lease)
    for table in migrations.tables():
        if table not in _NOT_COPIED:
            target.execute(f"DELETE FROM {table}")
            target.load(table, source.dump(table))
    target.execute("DELETE FROM meta WHERE name = :name", name=UNFINISHED_COPY)
