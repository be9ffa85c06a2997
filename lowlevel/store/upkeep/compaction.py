"""Compaction: the rows of small or partly replaced table files move into new blobs, and each file keeps its path.

No transaction is committed and no logical file changes, so consumers see no change. Rows that the view no longer holds
stay where they are, for older views, until `gc` frees them.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from attrs import frozen

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.contract.names import count
from lowlevel.engines import partitions, row_sets
from lowlevel.engines.files import Scan
from lowlevel.store.catalog import blobs, views
from lowlevel.store.catalog.database import Session
from lowlevel.store.extents import DataFile, Extent, Part, by_blob
from lowlevel.store.leases import Lease
from lowlevel.store.reading import slice_of
from lowlevel.store.records import Blob

TARGET_BYTES = 128 * 2**20
FILES_IN_A_BLOB = 100_000
"""They all move in one commit, for which other writers wait."""

_FEWEST_ROWS_IN_A_GROUP = 16_384
_FILES_IN_A_GROUP = 32


@frozen
class Compaction:
    """What a compaction did."""

    merged: int
    """The number of data files that were merged, or rewritten without their replaced rows."""
    written: int
    """The number of data files that they became."""

    def __str__(self) -> str:
        if not self.merged:
            return "Nothing to merge."
        return f"Merged {count(self.merged, 'data file')} into {self.written:,}. gc frees the originals."


def compact(lease: Lease, dataset: str, branch: str, target_bytes: int) -> Compaction:
    """Merge a branch's blobs of less than half `target_bytes`, and rewrite those that it reads only in part."""
    if not isinstance(target_bytes, int) or target_bytes < 1:
        raise InvalidValueError(f"The target size must be a positive number of bytes, but is {target_bytes!r}.")
    head = lease.pin(dataset, branch)
    with lease.database.reading() as session:
        files = views.files(session, head)
        sizes = {blob.key: blob.size for blob in blobs.of_dataset(session, dataset)}
    merged = written = 0
    for run in _bins(files, sizes, target_bytes):
        if (len(run) > 1 or has_gaps(run[0])) and repack(lease, dataset, run, grace=True):
            merged, written = merged + len(run), written + 1
    return Compaction(merged, written)


def has_gaps(parts: Sequence[Part]) -> bool:
    """Whether the blob of these parts has other rows too."""
    return sum(part.count for part in parts) < (parts[0].extent.blob_rows or 0)


def _bins(files: list[DataFile], sizes: dict[str, int], target_bytes: int) -> Iterator[list[list[Part]]]:
    """Runs of blobs, as their parts, that share a schema and a partition and fit the target. Large ones are alone."""
    kinds: dict[object, list[list[Part]]] = {}
    for key, parts in by_blob(files).items():
        is_large = sizes[key] >= target_bytes / 2
        kinds.setdefault(key if is_large else (parts[0].file.table, partitions.tokens_in(key)), []).append(parts)
    for alike in kinds.values():
        run: list[list[Part]] = []
        size = held = 0
        for parts in alike:
            # A row counts for a bit at least, since row numbers have 32 bits.
            own = max(sizes[parts[0].extent.key], sum(part.count for part in parts) // 8)
            if run and (size + own > target_bytes or held + len(parts) > FILES_IN_A_BLOB):
                yield run
                run, size, held = [], 0, 0
            run.append(parts)
            size, held = size + own, held + len(parts)
        yield run


def repack(lease: Lease, dataset: str, sources: Sequence[Sequence[Part]], *, grace: bool) -> Blob | None:
    """Move the parts of like blobs into one new blob. None if someone else moved or swept some of their rows first.

    With `grace`, the blobs that they leave are kept for gc's grace period.
    """
    parts = [part for each in sources for part in sorted(each, key=lambda part: part.extent.start)]
    blob = _merge(lease, sources)
    if blob.rows != sum(part.count for part in parts):
        raise StoreError(f"The files of {dataset} do not hold the rows that the catalog lists. Run `lowlevel check`.")
    arrivals: dict[int, list[Extent]] = {}
    start = 0
    for part in parts:
        layout = None if part.count == part.file.written_rows else part.rows
        arrivals.setdefault(part.file.id, []).append(Extent(blob.key, blob.rows, start, layout))
        start += part.count

    def move(session: Session) -> Blob | None:
        files = {file.id: file for file in views.whole_files(session, arrivals)}
        if not all(part.extent in files[part.file.id].extents for part in parts):
            return None
        extents = {file: (*new, *_left_behind(files[file], new)) for file, new in arrivals.items()}
        vacated = [each[0].extent.key for each in sources]
        blobs.move_rows(session, dataset, blob, extents, vacated, time.time() if grace else 0)
        return blob

    def has_landed(session: Session, moved: Blob | None) -> bool:
        return moved is None or blobs.exists(session, blob.key)

    return lease.publish([dataset], [blob.key], move, has_landed)


def _left_behind(file: DataFile, new: Sequence[Extent]) -> tuple[Extent, ...]:
    layouts = [extent.layout for extent in new if extent.layout is not None]
    return file.extents_without(row_sets.union(layouts)) if layouts else ()


def _merge(lease: Lease, sources: Sequence[Sequence[Part]]) -> Blob:
    from lowlevel.engines.arrow.reading import read_batches
    from lowlevel.engines.arrow.writing import write_file

    slices = list(map(slice_of, sources))
    tokens = partitions.tokens_in(slices[0].key)
    if tokens:
        key = f"{lease.new_folder(partitioned=True)}/{partitions.folders(tokens)}{lease.new_name()}.parquet"
    else:
        key = lease.new_file()
    batches = read_batches(Scan(lease.storage, slices, slices[0].schema))
    # Opening one logical file decodes its whole row group, so small files get small row groups.
    counts = [part.count for parts in sources for part in parts]
    group_rows = max(_FEWEST_ROWS_IN_A_GROUP, _FILES_IN_A_GROUP * sum(counts) // len(counts))
    written = write_file(lease.storage, key, batches.schema, batches, group_rows=group_rows)
    return lease.storage.seal(key, written.rows)
