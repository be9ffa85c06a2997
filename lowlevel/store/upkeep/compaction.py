"""Compaction: many small table files move into one, and each keeps its path and a row range there.

No transaction is committed and no logical file changes, so no consumer can tell.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import cast

from attrs import frozen

from lowlevel import engines
from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import count
from lowlevel.contract.tables import TableSpec
from lowlevel.engines import partitions
from lowlevel.engines.files import ROW_NUMBER_COLUMNS
from lowlevel.store.catalog import views
from lowlevel.store.catalog.commits import add_blobs
from lowlevel.store.catalog.database import Session
from lowlevel.store.leases import Lease
from lowlevel.store.reading import key_of, pieces
from lowlevel.store.records import Blob, DataFile

TARGET_BYTES = 128 * 2**20


@frozen
class Compaction:
    """How many physical files were merged, and into how many."""

    merged: int
    written: int

    def __str__(self) -> str:
        if not self.merged:
            return "Nothing to merge."
        return f"Merged {count(self.merged, 'data file')} into {self.written:,}. gc frees the originals."


def compact(lease: Lease, dataset: str, branch: str, target_bytes: int) -> Compaction:
    if not isinstance(target_bytes, int) or target_bytes < 1:
        raise InvalidValueError(f"The target size must be a positive number of bytes, but is {target_bytes!r}.")
    head = lease.pin(dataset, branch)
    with lease.database.reading() as session:
        files = views.files(session, head)
        sizes = dict(session.query("SELECT blob_key, size FROM blobs WHERE dataset = :dataset", dataset=dataset))
    merged = written = 0
    for blobs in _bins(files, sizes, target_bytes):
        if len(blobs) > 1 and repack(lease, dataset, [file for members in blobs for file in members], grace=True):
            merged, written = merged + len(blobs), written + 1
    return Compaction(merged, written)


def _bins(files: list[DataFile], sizes: dict[str, int], target_bytes: int) -> Iterator[list[list[DataFile]]]:
    """Runs of small blobs, each as its logical files, that share a schema and a partition and fit the target."""
    kinds: dict[object, dict[str, list[DataFile]]] = {}
    for file in files:
        key = key_of(file)
        if file.table and file.rows and sizes[key] < target_bytes / 2:
            kinds.setdefault((file.table, partitions.tokens_in(key)), {}).setdefault(key, []).append(file)
    for blobs in kinds.values():
        columns = cast(TableSpec, next(iter(blobs.values()))[0].table).schema.names
        if ROW_NUMBER_COLUMNS.intersection(map(str.lower, columns)):
            continue
        run: list[list[DataFile]] = []
        size = 0
        for key, members in blobs.items():
            if size + sizes[key] > target_bytes:
                yield run
                run, size = [], 0
            run.append(members)
            size += sizes[key]
        yield run


def repack(lease: Lease, dataset: str, files: Sequence[DataFile], *, grace: bool) -> Blob | None:
    """Move like files into one new blob. None if someone else moved or swept one of them first.

    With `grace`, the blobs that they leave are kept for gc's grace period.
    """
    blob_order = {key: position for position, key in enumerate(dict.fromkeys(file.key for file in files))}
    files = sorted(files, key=lambda file: (blob_order[file.key], file.row_start))
    starts = list(accumulate((file.rows or 0 for file in files), initial=0))
    blob = _merge(lease, files)
    if blob.rows != starts[-1]:
        raise StoreError(f"The files of {dataset} do not hold the rows that the catalog lists. Run `lowlevel check`.")

    def move(session: Session) -> Blob | None:
        if views.locations(session, [file.id for file in files]) != {file.id: file.key for file in files}:
            return None
        add_blobs(session, dataset, [blob])
        session.execute_many(
            "UPDATE files SET blob_key = :key, row_start = :start WHERE id = :id",
            [{"key": blob.key, "start": start, "id": file.id} for file, start in zip(files, starts, strict=False)],
        )
        session.execute("UPDATE datasets SET repacks = repacks + 1 WHERE name = :name", name=dataset)
        session.execute_many(
            """UPDATE blobs SET vacated_in = (SELECT repacks FROM datasets WHERE name = :name), vacated_at = :at
            WHERE blob_key = :key""",
            [{"name": dataset, "at": time.time() if grace else 0, "key": key} for key in blob_order],
        )
        return blob

    def has_landed(session: Session, moved: Blob | None) -> bool:
        return moved is None or bool(session.query("SELECT 1 FROM blobs WHERE blob_key = :key", key=blob.key))

    return lease.publish([dataset], [blob.key], move, has_landed)


def _merge(lease: Lease, files: Sequence[DataFile]) -> Blob:
    sources = pieces(files)
    tokens = partitions.tokens_in(sources[0].key)
    if tokens:
        key = f"{lease.new_folder(partitioned=True)}/{partitions.folders(tokens)}{lease.new_name()}.parquet"
    else:
        key = lease.new_file()
    batches = engines.load("arrow.reading").read_batches(lease.storage, sources, sources[0].schema)
    written = engines.load("arrow.writing").write_file(lease.storage, key, batches.schema, batches)
    return lease.storage.seal(key, written.rows)
