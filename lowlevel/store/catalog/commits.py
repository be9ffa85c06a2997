"""A commit as a value, and the statements that apply it."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence

from attrs import frozen

from lowlevel.contract import tables
from lowlevel.contract.enums import Removal, TransactionType
from lowlevel.contract.errors import ConflictError, ContractError, PathNotFoundError, SchemaMismatchError
from lowlevel.contract.schema import Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.store.catalog import history, views
from lowlevel.store.catalog.database import Session, insert_sql
from lowlevel.store.catalog.encoding import encode_job, encode_spec
from lowlevel.store.records import DEFAULT_BRANCH, Blob, Head, JobRecord, StagedFile, Transaction

_OPEN_END = 2**62


@frozen
class Expected:
    """The head that a job started from: its own branch's, a fallback's to fork from, or none."""

    head: Head | None


@frozen
class Draft:
    """A transaction that is not yet committed."""

    dataset: str
    branch: str
    type: TransactionType
    files: tuple[StagedFile, ...] = ()
    table: TableSpec | None = None
    """The table that the writer made or added to, even if with no row."""
    deleted: tuple[str, ...] = ()
    by_retention: bool = False
    new_schema: Schema | None = None
    expected: Expected | None = None
    """Without this, the draft goes on top of whatever the head then is."""


def apply(session: Session, drafts: Sequence[Draft], job: JobRecord | None, token: str) -> list[Transaction]:
    """Add the drafts to their branches. The caller has locked their datasets."""
    job_id = session.insert("INSERT INTO jobs (record) VALUES (:record)", record=encode_job(job)) if job else None
    specs: set[TableSpec | None] = set()
    made = [(draft.dataset, _apply(session, draft, job_id, token, specs)) for draft in drafts]
    _add_specs(session, specs)
    return [history.transaction(session, dataset, txn) for dataset, txn in made]


def has_landed(session: Session, transaction: Transaction, token: str) -> bool:
    return bool(session.query("SELECT 1 FROM transactions WHERE id = :id AND token = :t", id=transaction.id, t=token))


def move_branch(session: Session, dataset: str, branch: str, head: int, line: int | None = None) -> None:
    """`line` is the line that the branch's next commit may extend; without one, that commit starts a line."""
    sql = """
        INSERT INTO branches (dataset, name, head, line) VALUES (:dataset, :branch, :head, :line)
        ON CONFLICT (dataset, name) DO UPDATE SET head = excluded.head, line = excluded.line"""
    session.execute(sql, dataset=dataset, branch=branch, head=head, line=line)


def add_blobs(session: Session, dataset: str, blobs: Iterable[Blob]) -> None:
    sql = """
        INSERT INTO blobs (blob_key, dataset, size, checksum, row_count, vacated_in, vacated_at)
        VALUES (:key, :dataset, :size, :checksum, :rows, 0, 0)"""
    rows = [{"key": b.key, "dataset": dataset, "size": b.size, "checksum": b.checksum, "rows": b.rows} for b in blobs]
    session.execute_many(sql, rows)


def check_kind(dataset: str, *, is_table: bool, is_plain: bool) -> None:
    if is_table and is_plain:
        raise SchemaMismatchError(
            f"{dataset} would hold both a table and plain files. Only a SNAPSHOT can change it from one to the other."
        )


def _apply(session: Session, draft: Draft, job: int | None, token: str, new_specs: set[TableSpec | None]) -> int:
    parent = _parent(session, draft)
    base = None if draft.type is TransactionType.SNAPSHOT else parent
    table = _table_after(session, draft, base)
    plain = bool(base and base.plain) or any(file.table is None for file in draft.files)
    check_kind(draft.dataset, is_table=table is not None, is_plain=plain)
    removed = _removed_files(session, draft, base)
    line = _line(session, draft, parent)
    inherits = parent if job is None and parent and parent.last_job else None
    row = {
        "dataset": draft.dataset,
        "branch": draft.branch,
        "type": draft.type.value,
        "committed_at": time.time(),
        "files_added": len(draft.files),
        "files_removed": len(removed),
        "rows_added": sum(file.blob.rows or 0 for file in draft.files),
        "by_retention": int(draft.by_retention),
        "job": job,
        "parent": parent.id if parent else 0,
        "line": line,
        "view_after": base.view_after if base else parent.id if parent else 0,
        "last_job": inherits.last_job if inherits else job,
        "last_built": (inherits.last_built or inherits.id) if inherits else None,
        "plain": int(plain),
        "spec": _digest(table),
        "token": token,
    }
    new_specs |= {table, *(file.table for file in draft.files)} - {parent.table if parent else None}
    txn = session.insert(insert_sql("transactions", row), **row)
    _add_files(session, draft, line, txn)
    if removed:
        rows = [{"file": file, "line": line, "txn": txn, "cause": _cause(draft).value} for file in removed]
        session.execute_many(insert_sql("removals", rows[0]), rows)
    move_branch(session, draft.dataset, draft.branch, txn, line)
    return txn


def _parent(session: Session, draft: Draft) -> Transaction | None:
    heads = history.branches(session, draft.dataset)
    current = heads.get(draft.branch)
    if not heads:
        session.execute("INSERT INTO datasets (name, repacks) VALUES (:name, 0)", name=draft.dataset)
    if draft.expected is None:
        return current or heads.get(DEFAULT_BRANCH)
    start = draft.expected.head
    if current != (start.transaction if start and start.branch == draft.branch else None):
        raise ConflictError(
            f"Someone else changed {draft.dataset} on {draft.branch} meanwhile. Nothing was committed; try again."
        )
    return start.transaction if start else None


def _table_after(session: Session, draft: Draft, base: Transaction | None) -> TableSpec | None:
    if base is None or base.table is None:
        return tables.new_table(draft.new_schema) if draft.new_schema else draft.table
    if draft.new_schema:
        return tables.reshape(base.table, draft.new_schema, has_files=views.has_files(session, base))
    # The writer checked its rows against the table as it then was, which may have changed since.
    table = base.table
    for written in dict.fromkeys(file.table.schema for file in draft.files if file.table):
        table = tables.extend(table, written)
        for error in tables.misfits(written, table.schema).values():
            raise error
    return table


def _removed_files(session: Session, draft: Draft, base: Transaction | None) -> list[int]:
    paths = draft.deleted or [file.path for file in draft.files]
    present = views.files_at(session, base, paths) if base else {}
    if present and draft.type is TransactionType.APPEND:
        raise ContractError(
            f"{draft.dataset} already has {min(present)!r}, and an APPEND cannot replace a file. "
            "Use another path, or an UPDATE without strict_append."
        )
    for path in draft.deleted:
        if path not in present:
            raise PathNotFoundError(f"{draft.dataset} has no file {path!r} to delete.")
    return [file.id for file in present.values()]


def _cause(draft: Draft) -> Removal:
    if draft.type is not TransactionType.DELETE:
        return Removal.REPLACED
    return Removal.RETENTION if draft.by_retention else Removal.USER_DELETE


def _line(session: Session, draft: Draft, parent: Transaction | None) -> int:
    sql = "SELECT line FROM branches WHERE dataset = :dataset AND name = :branch AND line IS NOT NULL"
    for (own,) in session.query(sql, dataset=draft.dataset, branch=draft.branch):
        return int(own)
    line = session.insert("INSERT INTO lines (dataset) VALUES (:dataset)", dataset=draft.dataset)
    rows = [{"line": line, "ancestor": line, "last_txn": _OPEN_END}]
    if parent:
        inherited = session.query("SELECT ancestor, last_txn FROM lineage WHERE line = :line", line=parent.line)
        rows += [{"line": line, "ancestor": older, "last_txn": min(last, parent.id)} for older, last in inherited]
    session.execute_many(insert_sql("lineage", rows[0]), rows)
    return line


def _add_specs(session: Session, specs: set[TableSpec | None]) -> None:
    # In order, so that two commits that bring the same specs cannot wait for each other.
    for digest, text in sorted(encode_spec(table) for table in specs if table):
        sql = "INSERT INTO specs (digest, spec) VALUES (:digest, :spec) ON CONFLICT (digest) DO NOTHING"
        session.execute(sql, digest=digest, spec=text)


def _add_files(session: Session, draft: Draft, line: int, txn: int) -> None:
    if not draft.files:
        return
    add_blobs(session, draft.dataset, (file.blob for file in draft.files))
    rows = [
        {
            "line": line,
            "txn": txn,
            "path": file.path,
            "spec": _digest(file.table),
            "row_count": file.blob.rows,
            "size": file.blob.size,
            "blob_key": file.blob.key,
            "row_start": 0,
        }
        for file in draft.files
    ]
    session.execute_many(insert_sql("files", rows[0]), rows)


def _digest(table: TableSpec | None) -> str | None:
    return encode_spec(table)[0] if table else None
