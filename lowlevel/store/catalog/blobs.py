"""Statements on physical files, and on which of them holds each logical file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from lowlevel.store.catalog.database import Session, query_where_in
from lowlevel.store.catalog.encoding import encode_extents
from lowlevel.store.extents import Extent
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


def listed(session: Session, keys: Sequence[str]) -> list[str]:
    """Those of these blobs that are listed."""
    return [key for (key,) in query_where_in(session, "SELECT blob_key FROM blobs WHERE blob_key", keys)]


def of_store(session: Session) -> list[Blob]:
    """Every blob, by key."""
    return [Blob(*row) for row in sorted(session.query(f"SELECT {_COLUMNS} FROM blobs"))]


def of_dataset(session: Session, dataset: str) -> dict[Blob, Vacancy]:
    """A dataset's blobs."""
    sql = f"SELECT {_COLUMNS}, vacated_in, vacated_at FROM blobs WHERE dataset = :dataset"
    return {Blob(*row[:4]): Vacancy(*row[4:]) for row in session.query(sql, dataset=dataset)}


def set_extents(session: Session, by_file: Mapping[int, Sequence[Extent]]) -> None:
    """Note where these files' rows now lie. A file that lies whole in one place needs no text for that."""
    rows = [
        {
            "id": file,
            "key": extents[0].key if extents else None,
            "start": extents[0].start if extents else 0,
            "extents": encode_extents(extents) if extents and extents[0].rows is not None else None,
        }
        for file, extents in by_file.items()
    ]
    session.execute_many(
        "UPDATE files SET blob_key = :key, row_start = :start, extents = :extents WHERE id = :id", rows
    )


def move_rows(
    session: Session,
    dataset: str,
    blob: Blob,
    extents: Mapping[int, Sequence[Extent]],
    vacated: Iterable[str],
    vacated_at: float,
) -> None:
    """Move rows out of the `vacated` blobs into a new one. `extents` has all of each file's, as they then are."""
    add(session, dataset, [blob])
    set_extents(session, extents)
    session.execute("UPDATE datasets SET repacks = repacks + 1 WHERE name = :name", name=dataset)
    session.execute_many(
        """UPDATE blobs SET vacated_in = (SELECT repacks FROM datasets WHERE name = :name), vacated_at = :at
        WHERE blob_key = :key""",
        [{"name": dataset, "at": vacated_at, "key": key} for key in vacated],
    )
