"""Statements that move branches, and the record of the heads that they have left."""

from __future__ import annotations

import time
from collections.abc import Mapping

from lowlevel.store.catalog.database import Session, insert_sql
from lowlevel.store.records import Transaction


def move(session: Session, dataset: str, branch: str, head: int, line: int | None = None) -> None:
    """Point a branch at a transaction. Its next commit extends `line`, or starts a line if there is none."""
    sql = """
        INSERT INTO branches (dataset, name, head, line) VALUES (:dataset, :branch, :head, :line)
        ON CONFLICT (dataset, name) DO UPDATE SET head = excluded.head, line = excluded.line"""
    session.execute(sql, dataset=dataset, branch=branch, head=head, line=line)


def delete(session: Session, dataset: str, branch: str) -> None:
    """Remove a branch. Its transactions stay."""
    session.execute("DELETE FROM branches WHERE dataset = :dataset AND name = :name", dataset=dataset, name=branch)


def record_departure(session: Session, branch: str, head: Transaction) -> None:
    """Note that a branch leaves a head now, which starts the grace period of that view's files."""
    sql = "INSERT INTO departures (dataset, branch, head, left_at) VALUES (:dataset, :branch, :head, :now)"
    session.execute(sql, dataset=head.dataset, branch=branch, head=head.id, now=time.time())


def former_heads(session: Session, dataset: str, branch: str) -> list[int]:
    """The heads that this branch has left by a rollback or by being deleted."""
    sql = "SELECT DISTINCT head FROM departures WHERE dataset = :dataset AND branch = :branch"
    return [head for (head,) in session.query(sql, dataset=dataset, branch=branch)]


def heads_left_since(session: Session, dataset: str, cutoff: float) -> set[int]:
    """The heads that any branch has left after this time."""
    sql = "SELECT head FROM departures WHERE dataset = :dataset AND left_at > :cutoff"
    return {head for (head,) in session.query(sql, dataset=dataset, cutoff=cutoff)}


def delete_all(session: Session, dataset: str) -> None:
    """Remove every branch of a dataset. Their departures share one time, which is the dataset's latest."""
    [(latest,)] = session.query("SELECT MAX(left_at) FROM departures WHERE dataset = :dataset", dataset=dataset)
    sql = """INSERT INTO departures (dataset, branch, head, left_at)
        SELECT dataset, name, head, :now FROM branches WHERE dataset = :dataset"""
    # Another machine's clock may be ahead of this one's.
    session.execute(sql, dataset=dataset, now=max(time.time(), (latest or 0) + 0.001))
    session.execute("DELETE FROM branches WHERE dataset = :dataset", dataset=dataset)


def last_left(session: Session, dataset: str) -> dict[str, int]:
    """The heads of the dataset's latest departure, by branch: those that `delete_all` removed, if it has none."""
    sql = """SELECT branch, head FROM departures
        WHERE dataset = :dataset AND left_at = (SELECT MAX(left_at) FROM departures WHERE dataset = :dataset)"""
    return dict(session.query(sql, dataset=dataset))


def has_left_since(session: Session, dataset: str, branch: str, transaction: int) -> bool:
    """Whether the branch has ever left this transaction or a newer one."""
    sql = "SELECT 1 FROM departures WHERE dataset = :dataset AND branch = :branch AND head >= :head LIMIT 1"
    return bool(session.query(sql, dataset=dataset, branch=branch, head=transaction))


def heads(session: Session, dataset: str) -> set[int]:
    """The transactions that a dataset's branches stand at."""
    return {head for (head,) in session.query("SELECT head FROM branches WHERE dataset = :dataset", dataset=dataset)}


def record_promotion(session: Session, branch: str, moves: Mapping[str, tuple[int | None, int]]) -> None:
    """Note master's old and new head in each dataset, in place of the branch's earlier promotion."""
    session.execute("DELETE FROM promotions WHERE branch = :branch", branch=branch)
    rows = [{"branch": branch, "dataset": name, "old_head": old, "new_head": new} for name, (old, new) in moves.items()]
    session.execute_many(insert_sql("promotions", rows[0]), rows)


def last_promotion(session: Session, branch: str) -> dict[str, tuple[int | None, int]]:
    """What `record_promotion` last noted for this branch."""
    rows = session.query("SELECT dataset, old_head, new_head FROM promotions WHERE branch = :branch", branch=branch)
    return {dataset: (old, new) for dataset, old, new in sorted(rows)}
