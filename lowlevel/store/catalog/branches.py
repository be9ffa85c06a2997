"""Statements that move branches, and the record of the heads that they have left."""

from __future__ import annotations

import time

from lowlevel.store.catalog.database import Session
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
