"""The catalog's tables, as the numbered steps that make them. docs/storage-format.md explains each table."""

from __future__ import annotations

import re

from lowlevel.contract.errors import StoreError
from lowlevel.store.catalog.database import Database, Session

_FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE datasets (name TEXT PRIMARY KEY, repacks BIGINT NOT NULL);
CREATE TABLE branches (
    dataset TEXT NOT NULL, name TEXT NOT NULL, head BIGINT NOT NULL, line BIGINT, PRIMARY KEY (dataset, name)
);
CREATE TABLE departures (
    dataset TEXT NOT NULL, branch TEXT NOT NULL, head BIGINT NOT NULL, left_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE lines (id {id}, dataset TEXT NOT NULL);
CREATE INDEX lines_by_dataset ON lines (dataset);
CREATE TABLE lineage (
    line BIGINT NOT NULL, ancestor BIGINT NOT NULL, last_txn BIGINT NOT NULL, PRIMARY KEY (line, ancestor)
);
CREATE TABLE specs (digest TEXT PRIMARY KEY, spec TEXT NOT NULL);
CREATE TABLE jobs (id {id}, record TEXT NOT NULL);
CREATE TABLE transactions (
    id {id}, dataset TEXT NOT NULL, branch TEXT NOT NULL, type TEXT NOT NULL, committed_at DOUBLE PRECISION NOT NULL,
    files_added BIGINT NOT NULL, files_removed BIGINT NOT NULL, rows_added BIGINT NOT NULL,
    by_retention SMALLINT NOT NULL, job BIGINT, parent BIGINT NOT NULL, line BIGINT NOT NULL,
    view_after BIGINT NOT NULL, last_job BIGINT, last_built BIGINT, plain SMALLINT NOT NULL, spec TEXT,
    token TEXT NOT NULL
);
CREATE INDEX transactions_by_line ON transactions (line, id);
CREATE TABLE files (
    id {id}, line BIGINT NOT NULL, txn BIGINT NOT NULL, path TEXT NOT NULL, spec TEXT, row_count BIGINT,
    size BIGINT NOT NULL, blob_key TEXT, row_start BIGINT NOT NULL
);
CREATE INDEX files_by_txn ON files (line, txn);
CREATE INDEX files_by_path ON files (line, path, txn);
CREATE TABLE removals (
    file BIGINT NOT NULL, line BIGINT NOT NULL, txn BIGINT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (file, line)
);
CREATE INDEX removals_by_txn ON removals (line, txn);
CREATE TABLE blobs (
    blob_key TEXT PRIMARY KEY, dataset TEXT NOT NULL, size BIGINT NOT NULL, checksum TEXT NOT NULL, row_count BIGINT,
    vacated_in BIGINT NOT NULL, vacated_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX blobs_by_dataset ON blobs (dataset);
CREATE TABLE leases (name TEXT PRIMARY KEY, holder TEXT NOT NULL, pins TEXT NOT NULL)
"""

# Renaming a column of `leases` stops a process of format 1 that has the store open from reading, writing or collecting.
_FORMAT_2 = """
ALTER TABLE leases RENAME COLUMN pins TO pinned;
ALTER TABLE transactions ADD COLUMN rows_removed BIGINT NOT NULL DEFAULT 0;
UPDATE transactions SET rows_removed = COALESCE((
    SELECT SUM(f.row_count) FROM removals r CROSS JOIN files f
    WHERE r.line = transactions.line AND r.txn = transactions.id AND f.id = r.file
), 0) WHERE files_removed > 0;
ALTER TABLE files ADD COLUMN extents TEXT;
ALTER TABLE files ADD COLUMN bounded SMALLINT NOT NULL DEFAULT 2;
UPDATE files SET bounded = 0 WHERE spec IS NOT NULL AND blob_key IS NOT NULL;
CREATE INDEX files_lacking_bounds ON files (line, bounded) WHERE bounded < 2;
CREATE TABLE bounds (
    file BIGINT NOT NULL, name TEXT NOT NULL, line BIGINT NOT NULL, txn BIGINT NOT NULL,
    low {bytes} NOT NULL, high {bytes} NOT NULL, has_nulls SMALLINT NOT NULL, PRIMARY KEY (file, name)
);
CREATE INDEX bounds_by_value ON bounds (line, name, high, low, txn);
CREATE TABLE row_removals (
    file BIGINT NOT NULL, line BIGINT NOT NULL, txn BIGINT NOT NULL, row_count BIGINT NOT NULL,
    row_set {bytes} NOT NULL, PRIMARY KEY (file, line, txn)
);
CREATE INDEX row_removals_by_txn ON row_removals (line, txn);
CREATE TABLE loads (
    line BIGINT NOT NULL, path TEXT NOT NULL, txn BIGINT NOT NULL, stored_path TEXT NOT NULL, content TEXT NOT NULL,
    stamp TEXT NOT NULL, options TEXT NOT NULL, value_formats TEXT NOT NULL, PRIMARY KEY (line, path, txn)
);
ALTER TABLE lines ADD COLUMN parent BIGINT NOT NULL DEFAULT 0;
ALTER TABLE lines ADD COLUMN forked_at BIGINT NOT NULL DEFAULT 0;
UPDATE lines SET parent = COALESCE(
    (SELECT MAX(l.ancestor) FROM lineage l WHERE l.line = lines.id AND l.ancestor < lines.id), 0
);
UPDATE lines SET forked_at = (
    SELECT l.last_txn FROM lineage l WHERE l.line = lines.id AND l.ancestor = lines.parent
) WHERE parent > 0;
DROP TABLE lineage;
CREATE INDEX departures_by_head ON departures (dataset, branch, head);
CREATE TABLE promotions (
    branch TEXT NOT NULL, dataset TEXT NOT NULL, old_head BIGINT, new_head BIGINT NOT NULL,
    PRIMARY KEY (branch, dataset)
);
ALTER TABLE leases ADD COLUMN claim TEXT;
ALTER TABLE leases ADD COLUMN run TEXT;
CREATE UNIQUE INDEX leases_by_claim ON leases (claim);
ALTER TABLE jobs ADD COLUMN transform TEXT;
ALTER TABLE jobs ADD COLUMN branch TEXT;
ALTER TABLE jobs ADD COLUMN status TEXT;
ALTER TABLE jobs ADD COLUMN started_at DOUBLE PRECISION;
ALTER TABLE jobs ADD COLUMN run TEXT
"""

_FORMAT_3 = """
CREATE TABLE rows_left (
    file BIGINT NOT NULL, line BIGINT NOT NULL, txn BIGINT NOT NULL, row_set {bytes} NOT NULL, PRIMARY KEY (file, line)
);
ALTER TABLE loads ADD COLUMN source TEXT
"""

# A released step never changes. A new format is a new step, and a new fixture in tests/store/formats.
STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)


def tables() -> list[str]:
    """The names of all tables in the current format, in order of creation."""
    dropped = re.findall(r"DROP TABLE (\w+)", "".join(STEPS))
    return [table for table in re.findall(r"CREATE TABLE (\w+)", "".join(STEPS)) if table not in dropped]


def read_meta(session: Session) -> dict[str, str]:
    """The catalog's facts about itself, such as its `format` and the id of its `store`."""
    return dict(session.query("SELECT name, value FROM meta"))


def initialise(database: Database, store_id: str, facts: dict[str, str]) -> str | None:
    """Make the tables, and return the store's id; None if the place is taken.

    An empty catalog with the same `facts` keeps its id, since its maker was killed or is doing the same right now.
    """
    with database.writing() as session:
        session.lock_store()
        if session.create_namespace():
            _apply(database, session, STEPS)
            meta = {**facts, "format": str(len(STEPS)), "store": store_id}
            rows = [{"name": name, "value": value} for name, value in meta.items()]
            session.execute_many("INSERT INTO meta (name, value) VALUES (:name, :value)", rows)
            return store_id
        meta = read_meta(session)
        is_ours = meta == {**facts, "format": str(len(STEPS)), "store": meta.get("store")}
        return meta["store"] if is_ours and not session.query("SELECT 1 FROM datasets LIMIT 1") else None


def upgrade(database: Database, store_id: str) -> None:
    """Bring an older catalog up to date, all at once or not at all."""
    with database.reading() as session:
        if _format(session, store_id) == len(STEPS):
            return
    with database.writing() as session:
        # A second upgrader waits here, and then finds nothing to do.
        session.lock_store()
        _apply(database, session, STEPS[_format(session, store_id) :])
        session.execute("UPDATE meta SET value = :value WHERE name = 'format'", value=str(len(STEPS)))


def _format(session: Session, store_id: str) -> int:
    meta = read_meta(session)
    version = int(meta["format"])
    if version > len(STEPS):
        raise StoreError(
            f"The store has format {version}, but this lowlevel knows formats up to {len(STEPS)}. Upgrade lowlevel."
        )
    if meta["store"] != store_id:
        raise StoreError("The catalog belongs to another store than the data files do.")
    return version


def _apply(database: Database, session: Session, steps: tuple[str, ...]) -> None:
    for step in steps:
        for statement in step.format(id=database.id_column, bytes=database.bytes_type).split(";"):
            session.execute(statement)
