"""Queries on branches and transactions.

History is a tree, cut into lines: runs of transactions without a fork. Each line names the transaction that it forked
from. Any stretch of history is thus a few index ranges, however long the whole is.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from lowlevel.contract.consumers import branch_read
from lowlevel.contract.enums import TransactionType
from lowlevel.contract.errors import NotFoundError
from lowlevel.contract.names import did_you_mean
from lowlevel.contract.tables import TableSpec
from lowlevel.store.catalog.database import Row, Session, query_where_in
from lowlevel.store.catalog.encoding import decode_job, decode_spec
from lowlevel.store.records import Head, JobRecord, Lookup, Transaction

_COLUMNS = """
    t.id, t.dataset, t.branch, t.type, t.committed_at, t.files_added, t.files_removed, t.rows_added, t.by_retention,
    t.job, t.parent, t.line, t.view_after, t.last_job, t.last_built, t.plain, t.spec, t.rows_removed"""
_NAMES = _COLUMNS.replace("t.", "").replace(",", "").split()

# Given an equality, PostgreSQL may scan a whole primary key that was small when it last took statistics. So these
# statements join by a range of one value, or add zero to the other side's key.
LINEAGE = f"""WITH RECURSIVE lineage (ancestor, last_txn) AS (
    SELECT CAST(:line AS BIGINT), CAST({2**62} AS BIGINT)
    UNION ALL
    SELECT n.parent, n.forked_at FROM lineage l CROSS JOIN lines n
    WHERE n.id BETWEEN l.ancestor AND l.ancestor AND n.forked_at > :after
)"""
"""The line `:line` and those that it descends from, back to the transaction `:after`, each with where it was left."""

# One expression, since of two upper bounds a planner uses only one for its index range, and maybe the looser.
LAST_OF_LINE = "CASE WHEN l.last_txn < :through THEN l.last_txn ELSE :through END"
# The range is given twice. PostgreSQL can use only the pairs, which keep it off the primary key and so off the
# transactions of all other datasets. SQLite can use only the others.
_LOG = f"""{LINEAGE} SELECT {_COLUMNS} FROM lineage l CROSS JOIN transactions t
    WHERE t.line = CAST(l.ancestor AS NUMERIC)
    AND t.id > CAST(:after AS NUMERIC) AND t.id <= CAST({LAST_OF_LINE} AS NUMERIC)
    AND (t.line, t.id) > (l.ancestor, :after) AND (t.line, t.id) <= (l.ancestor, {LAST_OF_LINE})"""
_SHORT_LOG = 32

_specs_by_digest: dict[str, TableSpec] = {}


def spec(session: Session, digest: str | None) -> TableSpec | None:
    """The table spec with this digest, cached; None for no digest."""
    if digest is None:
        return None
    # A digest names its content, so one cache is right for every store.
    if digest not in _specs_by_digest:
        [(text,)] = session.query("SELECT spec FROM specs WHERE digest = :digest", digest=digest)
        _specs_by_digest[digest] = decode_spec(text)
    return _specs_by_digest[digest]


def dataset_names(session: Session, *, dropped_too: bool = False) -> list[str]:
    """Of every dataset on any branch, sorted. A dropped dataset has no branch, but may still have files."""
    sql = "SELECT name FROM datasets" if dropped_too else "SELECT DISTINCT dataset FROM branches"
    return sorted(name for (name,) in session.query(sql))


def branches(session: Session, dataset: str) -> dict[str, Transaction]:
    """The newest transaction of each of a dataset's branches, sorted by branch name."""
    sql = f"SELECT b.name, {_COLUMNS} FROM branches b JOIN transactions t ON t.id = b.head WHERE b.dataset = :dataset"
    return {row[0]: _transaction(session, row[1:]) for row in sorted(session.query(sql, dataset=dataset))}


def all_heads(session: Session) -> list[Head]:
    """Every branch of every dataset, sorted by dataset and branch."""
    rows = session.query(f"SELECT b.name, {_COLUMNS} FROM branches b JOIN transactions t ON t.id = b.head")
    heads = [Head(row[0], _transaction(session, row[1:])) for row in rows]
    return sorted(heads, key=lambda head: (head.transaction.dataset, head.branch))


def find_heads(session: Session, lookups: Sequence[Lookup]) -> list[Head | None]:
    """For each dataset, the head of the first of these branches that it has."""
    candidates = dict.fromkeys(name for _, wanted in lookups for name in wanted)
    names = {f"b{place}": name for place, name in enumerate(candidates)}
    sql = f"""SELECT b.name, b.line, d.repacks, {_COLUMNS}
        FROM datasets d CROSS JOIN branches b CROSS JOIN transactions t
        WHERE b.dataset = d.name AND b.name IN (:{", :".join(names)}) AND t.id BETWEEN b.head AND b.head AND d.name"""
    rows: dict[str, dict[str, Row]] = {dataset: {} for dataset, _ in lookups}
    for row in query_where_in(session, sql, list(rows), **names):
        rows[row[4]][row[0]] = row
    found = (rows[dataset].get(branch_read(wanted, rows[dataset]) or "") for dataset, wanted in lookups)
    return [row and Head(row[0], _transaction(session, row[3:]), row[1], row[2]) for row in found]


def find_head(session: Session, dataset: str, candidates: Sequence[str]) -> Head | None:
    """The same, for one dataset."""
    return find_heads(session, [(dataset, candidates)])[0]


def require_head(session: Session, dataset: str, branch: str) -> Head:
    """Where a branch stands. Raises `NotFoundError`, with a hint, if there is none."""
    if found := find_head(session, dataset, [branch]):
        return found
    if heads := branches(session, dataset):
        raise NotFoundError(f"{dataset} has no branch {branch!r}. It has: {', '.join(heads)}.")
    raise NotFoundError(f"There is no dataset {dataset!r}.{did_you_mean(dataset, dataset_names(session))}")


def head(session: Session, dataset: str, branch: str) -> Transaction:
    """Its newest transaction."""
    return require_head(session, dataset, branch).transaction


def transaction(session: Session, dataset: str, transaction_id: int) -> Transaction:
    """By id, on any branch. Raises `NotFoundError` unless it belongs to this dataset."""
    is_id = isinstance(transaction_id, int) and 0 < transaction_id < 2**63
    found = _select(session, "transactions t WHERE t.id = :id", id=transaction_id) if is_id else []
    if not found or found[0].dataset != dataset:
        raise NotFoundError(f"{dataset} has no transaction {transaction_id!r}.")
    return found[0]


def of_dataset(session: Session, dataset: str) -> list[Transaction]:
    """Every transaction of a dataset, on any branch or undone."""
    source = "lines n CROSS JOIN transactions t WHERE n.dataset = :dataset AND t.line = n.id ORDER BY t.id"
    return _select(session, source, dataset=dataset)


def log(session: Session, last: Transaction, *, after: int = 0) -> list[Transaction]:
    """The history that ends in `last`, oldest first, or its part after the transaction `after`."""
    rows = session.query(_LOG, line=last.line, after=after, through=last.id)
    return [_transaction(session, row) for row in sorted(rows)]


def short_log(session: Session, last: Transaction, first: int) -> list[Transaction] | None:
    """The same from the id `first` on, or None if that is a long stretch."""
    if first >= last.id:
        return [last] if first == last.id else []
    rows = session.query(f"{_LOG} LIMIT {_SHORT_LOG + 1}", line=last.line, after=first - 1, through=last.id)
    return [_transaction(session, row) for row in sorted(rows)] if len(rows) <= _SHORT_LOG else None


def ancestor(session: Session, last: Transaction, transaction_id: int) -> Transaction | None:
    """That transaction, if it is in the history that ends in `last`."""
    if transaction_id == last.id:
        return last
    sql = f"""{LINEAGE} SELECT {_COLUMNS} FROM transactions t WHERE t.id = :id
        AND EXISTS (SELECT 1 FROM lineage l WHERE l.ancestor = t.line AND t.id <= {LAST_OF_LINE})"""
    rows = session.query(sql, id=transaction_id, line=last.line, after=transaction_id - 1, through=last.id)
    return _transaction(session, rows[0]) if rows else None


def lines_of(session: Session, last: Transaction, after: int = 0) -> dict[int, int]:
    """The lines of the history from `after` to `last`, oldest first, each with its last transaction in that history."""
    rows = session.query(f"{LINEAGE} SELECT ancestor, last_txn FROM lineage", line=last.line, after=after)
    return {line: min(end, last.id) for line, end in sorted(rows)}


def last_shared(session: Session, one: Transaction, other: Transaction) -> int:
    """The newest transaction that is in both histories, or 0."""
    ours, theirs = lines_of(session, one), lines_of(session, other)
    return max((min(ours[line], theirs[line]) for line in ours.keys() & theirs.keys()), default=0)


def parents_since(session: Session, dataset: str, newest: int) -> set[int]:
    """The transactions up to `newest` that later ones were committed on."""
    sql = "SELECT parent FROM transactions WHERE id > :newest AND dataset = :dataset AND parent <= :newest"
    return {parent for (parent,) in session.query(sql, dataset=dataset, newest=newest)}


def view_start(session: Session, view: Transaction) -> int:
    """The first transaction of a view."""
    sql = f"""{LINEAGE} SELECT MIN((
        SELECT t.id FROM transactions t WHERE t.line = l.ancestor AND t.id > :after ORDER BY t.id LIMIT 1
    )) FROM lineage l"""
    return int(session.query(sql, line=view.line, after=view.view_after)[0][0])


def jobs(session: Session, ids: Iterable[int]) -> dict[int, JobRecord]:
    """The records of these jobs by id, each read once."""
    return {job_id: job(session, job_id) for job_id in set(ids)}


def job(session: Session, job_id: int) -> JobRecord:
    """The record of a job that is known to exist."""
    [(record,)] = session.query("SELECT record FROM jobs WHERE id = :id", id=job_id)
    return decode_job(record)


def _select(session: Session, source: str, **parameters: Any) -> list[Transaction]:
    return [_transaction(session, row) for row in session.query(f"SELECT {_COLUMNS} FROM {source}", **parameters)]


def as_inserted(row: Mapping[str, Any], table: TableSpec | None) -> Transaction:
    """The transaction of a row that has just been inserted, and whose spec may not be stored yet."""
    return _decoded([row[name] for name in _NAMES], table)


def _transaction(session: Session, row: Row) -> Transaction:
    return _decoded(row, spec(session, row[16]))


def _decoded(row: Row, table: TableSpec | None) -> Transaction:
    return Transaction(
        id=row[0],
        dataset=row[1],
        branch=row[2],
        type=TransactionType(row[3]),
        committed_at=datetime.fromtimestamp(row[4], timezone.utc),
        files_added=row[5],
        files_removed=row[6],
        rows_added=row[7],
        rows_removed=row[17],
        by_retention=bool(row[8]),
        job=row[9],
        parent=row[10],
        line=row[11],
        view_after=row[12],
        last_job=row[13],
        last_built=row[14],
        plain=bool(row[15]),
        table=table,
    )
