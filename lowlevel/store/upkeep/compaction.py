"""Compaction: many small table files move into one, and each keeps its path and a row range there.

No transaction is committed and no logical file changes, so consumers see no change.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import cast

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import count
from lowlevel.contract.tables import TableSpec
from lowlevel.engines import partitions
from lowlevel.engines.files import ROW_NUMBER_COLUMNS, Scan
from lowlevel.store.catalog import blobs, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.leases import Lease
from lowlevel.store.reading import key_of, slices
from lowlevel.store.records import Blob, DataFile

TARGET_BYTES = 128 * 2**20


@frozen
class Compaction:
    """What a compaction did."""

    merged: int
    """The number of data files that were merged."""
    written: int
    """The number of data files that they became."""

    def __str__(self) -> str:
        if not self.merged:
            return "Nothing to merge."
        return f"Merged {count(self.merged, 'data file')} into {self.written:,}. gc frees the originals."


def compact(lease: Lease, dataset: str, branch: str, target_bytes: int) -> Compaction:
    """Merge a branch's data files of less than half `target_bytes`, within each schema and partition."""
    if not isinstance(target_bytes, int) or target_bytes < 1:
        raise InvalidValueError(f"The target size must be a positive number of bytes, but is {target_bytes!r}.")
    head = lease.pin(dataset, branch)
    with lease.database.reading() as session:
        files = views.files(session, head)
        sizes = {blob.key: blob.size for blob in blobs.of_dataset(session, dataset)}
    merged = written = 0
    for run in _bins(files, sizes, target_bytes):
        if len(run) > 1 and repack(lease, dataset, [file for members in run for file in members], grace=True):
            merged, written = merged + len(run), written + 1
    return Compaction(merged, written)


def _bins(files: list[DataFile], sizes: dict[str, int], target_bytes: int) -> Iterator[list[list[DataFile]]]:
    """Runs of small blobs, each as its logical files, that share a schema and a partition and fit the target."""
    kinds: dict[object, dict[str, list[DataFile]]] = {}
    for file in files:
        key = key_of(file)
        if file.table and file.rows and sizes[key] < target_bytes / 2:
            kinds.setdefault((file.table, partitions.tokens_in(key)), {}).setdefault(key, []).append(file)
    for alike in kinds.values():
        columns = cast(TableSpec, next(iter(alike.values()))[0].table).schema.names
        if ROW_NUMBER_COLUMNS.intersection(map(str.lower, columns)):
            continue
        run: list[list[DataFile]] = []
        size = 0
        for key, members in alike.items():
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
    blob_order = {key: position for position, key in enumerate(dict.fromkeys(map(key_of, files)))}
    files = sorted(files, key=lambda file: (blob_order[key_of(file)], file.row_start))
    starts = list(accumulate((file.rows or 0 for file in files), initial=0))
    blob = _merge(lease, files)
    if blob.rows != starts[-1]:
        raise StoreError(f"The files of {dataset} do not hold the rows that the catalog lists. Run `lowlevel check`.")

    def move(session: Session) -> Blob | None:
        if blobs.keys_of_files(session, [file.id for file in files]) != {file.id: file.key for file in files}:
            return None
        first_rows = {file.id: start for file, start in zip(files, starts, strict=False)}
        blobs.move_files(session, dataset, blob, first_rows, blob_order, time.time() if grace else 0)
        return blob

    def has_landed(session: Session, moved: Blob | None) -> bool:
        return moved is None or blobs.exists(session, blob.key)

    return lease.publish([dataset], [blob.key], move, has_landed)


def _merge(lease: Lease, files: Sequence[DataFile]) -> Blob:
    from lowlevel.engines.arrow.reading import read_batches
    from lowlevel.engines.arrow.writing import write_file

    sources = slices(files)
    tokens = partitions.tokens_in(sources[0].key)
    if tokens:
        key = f"{lease.new_folder(partitioned=True)}/{partitions.folders(tokens)}{lease.new_name()}.parquet"
    else:
        key = lease.new_file()
    batches = read_batches(Scan(lease.storage, sources, sources[0].schema))
    written = write_file(lease.storage, key, batches.schema, batches)
    return lease.storage.seal(key, written.rows)
