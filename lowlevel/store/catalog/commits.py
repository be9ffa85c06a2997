"""The statements that commit drafts."""

from __future__ import annotations

import time
from collections.abc import Sequence

from lowlevel.contract import tables, transactions
from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.enums import Removal, TransactionType
from lowlevel.contract.tables import TableSpec
from lowlevel.engines import row_sets
from lowlevel.store.catalog import blobs, bounds, branches, history, loads, runs, views
from lowlevel.store.catalog.database import Session, insert_sql
from lowlevel.store.catalog.encoding import encode_spec
from lowlevel.store.drafts import Draft, ReplacedRows
from lowlevel.store.records import DEFAULT_BRANCH, Head, JobRecord, Run, Transaction


def apply(
    session: Session, drafts: Sequence[Draft], job: JobRecord | None, token: str, run: Run | None = None
) -> list[Transaction]:
    """Add the drafts to their branches. The caller has locked their datasets."""
    for seen in job.baseline.inputs if job else ():
        transactions.check_input_not_undone(seen.dataset, seen.transaction, is_undone=_is_undone(session, seen))
    job_id = runs.add(session, run, job) if job else None
    specs: set[TableSpec | None] = set()
    made = [_apply(session, draft, job_id, token, specs) for draft in drafts]
    _add_specs(session, specs)
    return made


def has_landed(session: Session, transaction: Transaction, token: str) -> bool:
    """Whether the commit with this token made this transaction."""
    return bool(session.query("SELECT 1 FROM transactions WHERE id = :id AND token = :t", id=transaction.id, t=token))


def _apply(
    session: Session, draft: Draft, job: int | None, token: str, new_specs: set[TableSpec | None]
) -> Transaction:
    head = history.find_head(session, draft.dataset, (draft.branch, DEFAULT_BRANCH))
    parent = _parent(session, draft, head)
    base = None if draft.type is TransactionType.SNAPSHOT else parent
    table = _table_after(session, draft, base)
    plain = bool(base and base.plain) or any(file.table is None for file in draft.added)
    transactions.check_table_or_files(draft.dataset, is_table=table is not None, is_plain=plain)
    removed, trimmed, rows_removed = _removals(session, draft, base)
    line = head.line if head and head.branch == draft.branch and head.line else _new_line(session, draft, parent)
    inherits = parent if job is None and parent and parent.last_job else None
    row = {
        "dataset": draft.dataset,
        "branch": draft.branch,
        "type": draft.type.value,
        "committed_at": time.time(),
        "files_added": len(draft.added),
        "files_removed": len(removed),
        "rows_added": sum(file.blob.rows or 0 for file in draft.added),
        "rows_removed": rows_removed,
        "by_retention": int(draft.by_retention),
        "job": job,
        "parent": parent.id if parent else 0,
        "line": line,
        "view_after": transactions.view_starts_after(draft.type, parent.id, parent.view_after) if parent else 0,
        "last_job": inherits.last_job if inherits else job,
        "last_built": (inherits.last_built or inherits.id) if inherits else None,
        "plain": int(plain),
        "spec": _digest(table),
        "token": token,
    }
    new_specs |= {table, *(file.table for file in draft.added)} - {parent.table if parent else None}
    txn = session.insert(insert_sql("transactions", row), **row)
    _add_files(session, draft, line, txn)
    loads.add(session, line, txn, draft.loads)
    if removed:
        rows = [{"file": file, "line": line, "txn": txn, "cause": cause.value} for file, cause in removed.items()]
        session.execute_many(insert_sql("removals", rows[0]), rows)
    _trim_files(session, trimmed, line, txn)
    branches.move(session, draft.dataset, draft.branch, txn, line)
    return history.as_inserted({**row, "id": txn}, table)


def _is_undone(session: Session, seen: InputPosition) -> bool:
    if not branches.has_left_since(session, seen.dataset, seen.branch, seen.transaction):
        return False
    head = history.find_head(session, seen.dataset, [seen.branch])
    return head is not None and history.ancestor(session, head.transaction, seen.transaction) is None


def _parent(session: Session, draft: Draft, head: Head | None) -> Transaction | None:
    if head is None:
        # A dataset that was dropped still has its row.
        sql = "INSERT INTO datasets (name, repacks) VALUES (:name, 0) ON CONFLICT (name) DO NOTHING"
        session.execute(sql, name=draft.dataset)
    if draft.expected is None:
        return head.transaction if head else None
    start = draft.expected.head
    transactions.check_head_unchanged(
        draft.dataset,
        draft.branch,
        expected=start.transaction.id if start and start.branch == draft.branch else None,
        current=head.transaction.id if head and head.branch == draft.branch else None,
    )
    return start.transaction if start else None


def _table_after(session: Session, draft: Draft, base: Transaction | None) -> TableSpec | None:
    if base is None or base.table is None:
        return tables.new_table(draft.new_schema) if draft.new_schema else draft.table
    table = base.table
    if draft.new_schema:
        has_files = views.has_files(session, base)
        table = tables.reshape(table, draft.new_schema, has_files=has_files, values_fit=draft.expected is not None)
    # The writer checked its rows against the table as it then was, which may have changed since.
    for written in dict.fromkeys(file.table.schema for file in draft.added if file.table):
        table = tables.extend(table, written)
        tables.check_types_fit(written, table.schema)
    return table


def _removals(
    session: Session, draft: Draft, base: Transaction | None
) -> tuple[dict[int, Removal], list[ReplacedRows], int]:
    """The files that leave the view, the rows that leave the other files, and how many rows that makes."""
    added = [file.path for file in draft.added if not file.has_new_path]
    present = views.files_at(session, base, {*added, *draft.deleted}) if base else {}
    removed = transactions.removed_paths(
        draft.dataset, draft.type, present, added=added, deleted=draft.deleted, by_retention=draft.by_retention
    )
    files = {present[path].id: cause for path, cause in removed.items()}
    replaced = [each for each in draft.replaced if each.file not in files]
    rows = sum(present[path].rows or 0 for path in removed) + sum(len(each.rows) for each in replaced)
    files |= {each.file: Removal.EMPTIED for each in replaced if not each.left}
    return files, [each for each in replaced if each.left], rows


def _trim_files(session: Session, trimmed: Sequence[ReplacedRows], line: int, txn: int) -> None:
    if not trimmed:
        return
    places = [({"file": each.file, "line": line, "txn": txn}, each) for each in trimmed]
    gone = [{**place, "row_count": len(each.rows), "row_set": row_sets.to_bytes(each.rows)} for place, each in places]
    left = [{**place, "row_set": row_sets.to_bytes(each.left)} for place, each in places]
    session.execute_many(insert_sql("row_removals", gone[0]), gone)
    or_update = "ON CONFLICT (file, line) DO UPDATE SET txn = excluded.txn, row_set = excluded.row_set"
    session.execute_many(f"{insert_sql('rows_left', left[0])} {or_update}", left)


def _new_line(session: Session, draft: Draft, parent: Transaction | None) -> int:
    row = {"dataset": draft.dataset, "parent": parent.line if parent else 0, "forked_at": parent.id if parent else 0}
    return session.insert(insert_sql("lines", row), **row)


def _add_specs(session: Session, specs: set[TableSpec | None]) -> None:
    # In order, so that two commits that bring the same specs cannot wait for each other.
    for digest, text in sorted(encode_spec(table) for table in specs if table):
        sql = "INSERT INTO specs (digest, spec) VALUES (:digest, :spec) ON CONFLICT (digest) DO NOTHING"
        session.execute(sql, digest=digest, spec=text)


def _add_files(session: Session, draft: Draft, line: int, txn: int) -> None:
    if not draft.added:
        return
    blobs.add(session, draft.dataset, (file.blob for file in draft.added))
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
            "bounded": bounds.coverage(file.bounds) if file.table else bounds.ALL,
        }
        for file in draft.added
    ]
    session.execute_many(insert_sql("files", rows[0]), rows)
    bounds.add(session, line, txn, {file.path: file.bounds for file in draft.added if file.bounds})


def _digest(table: TableSpec | None) -> str | None:
    return encode_spec(table)[0] if table else None
