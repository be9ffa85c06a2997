"""Statements on physical files, and on which of them holds each logical file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from lowlevel.store.catalog.database import Session, query_where_in
from lowlevel.store.records import Blob

_COLUMNS = "blob_key, size, checksum, row_count"


@frozen
class Vacancy:
    """When logical files last moved out of a blob. Both are 0 if none ever did."""

    repack: int
    """The dataset's count of such moves, that one included."""
    at: float


def add(session: Session, dataset: str, blobs: Iterable[Blob]) -> None:
    """List new blobs."""
    sql = f"""
        INSERT INTO blobs ({_COLUMNS}, dataset, vacated_in, vacated_at)
        VALUES (:key, :size, :checksum, :rows, :dataset, 0, 0)"""
    rows = [{"key": b.key, "dataset": dataset, "size": b.size, "checksum": b.checksum, "rows": b.rows} for b in blobs]
    session.execute_many(sql, rows)


def delete(session: Session, keys: Iterable[str]) -> None:
    """Take blobs off the list, ahead of deleting their files."""
    session.execute_many("DELETE FROM blobs WHERE blob_key = :key", [{"key": key} for key in keys])


def exists(session: Session, key: str) -> bool:
    """Whether this blob is listed."""
    return bool(session.query("SELECT 1 FROM blobs WHERE blob_key = :key", key=key))


def of_store(session: Session) -> list[Blob]:
    """Every blob, by key."""
    return [Blob(*row) for row in sorted(session.query(f"SELECT {_COLUMNS} FROM blobs"))]


def of_dataset(session: Session, dataset: str) -> dict[Blob, Vacancy]:
    """A dataset's blobs."""
    sql = f"SELECT {_COLUMNS}, vacated_in, vacated_at FROM blobs WHERE dataset = :dataset"
    return {Blob(*row[:4]): Vacancy(*row[4:]) for row in session.query(sql, dataset=dataset)}


def keys_of_files(session: Session, file_ids: Sequence[int]) -> dict[int, str | None]:
    """The blob that each of these logical files is in now."""
    return dict(query_where_in(session, "SELECT id, blob_key FROM files WHERE id", file_ids))


def move_files(
    session: Session, dataset: str, blob: Blob, starts: Mapping[int, int], vacated: Iterable[str], vacated_at: float
) -> None:
    """Move logical files out of the `vacated` blobs into a new one. `starts` has each file's first row there."""
    add(session, dataset, [blob])
    session.execute_many(
        "UPDATE files SET blob_key = :key, row_start = :start WHERE id = :id",
        [{"key": blob.key, "start": start, "id": file} for file, start in starts.items()],
    )
    session.execute("UPDATE datasets SET repacks = repacks + 1 WHERE name = :name", name=dataset)
    session.execute_many(
        """UPDATE blobs SET vacated_in = (SELECT repacks FROM datasets WHERE name = :name), vacated_at = :at
        WHERE blob_key = :key""",
        [{"name": dataset, "at": vacated_at, "key": key} for key in vacated],
    )


def mark_swept(session: Session, file_ids: Iterable[int]) -> None:
    """Note that these logical files no longer have their bytes."""
    session.execute_many("UPDATE files SET blob_key = NULL WHERE id = :id", [{"id": file} for file in file_ids])
