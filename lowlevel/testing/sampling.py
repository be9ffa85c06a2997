"""Small samples of a store's datasets, for `verify`."""

from __future__ import annotations

import itertools
import random
from bisect import bisect_right
from collections.abc import Iterable, Sequence

import attrs
import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.contract.schema import Schema
from lowlevel.engines.arrow.reading import read_batches
from lowlevel.engines.row_sets import RowSet
from lowlevel.store.dataset import Dataset
from lowlevel.store.extents import DataFile, by_blob
from lowlevel.store.reading import scan
from lowlevel.store.storage import Storage
from lowlevel.testing.histories import Content
from lowlevel.testing.repeats import key_parts, positions, repeats

MAX_ROWS_SCANNED = 4_000_000
MAX_BYTES_SCANNED = 512 << 20
MAX_KEY_BYTES = 256
"""A wider column is searched for repeats only while it takes a small part of `MAX_BYTES_SCANNED`."""
MAX_FILES = 12
MAX_FILE_BYTES = 32 << 20
_ROWS_MEASURED = 1000
_SEARCH_BYTES = 16
"""What the search for repeats keeps for each value."""


def sample(dataset: Dataset, rows: int, seed: int, other_samples: Iterable[Content] = ()) -> Content:
    """Up to `rows` rows in their stored order, or a few files.

    Up to a third repeat a key, if possible in another file. Up to a quarter share a key with `other_samples`, so
    that joins match. A quarter are consecutive, and the rest are random.
    """
    rng = random.Random(seed)
    with dataset.store.lease() as lease:
        view = lease.pin(dataset.path, dataset.branch)
        if view.schema is None:
            return _files(dataset, rng)
        with lease.reader() as reader:
            files = reader.files(view)
        whole = _Rows.of(lease.storage, view.schema, files)
        if whole.size <= rows:
            return whole.read()
        widths = _key_widths(whole.smallest_files(_ROWS_MEASURED).read(), whole.size)
        row_budget = int(MAX_BYTES_SCANNED / max(1, sum(widths.values()) + _SEARCH_BYTES * len(widths)))
        scanned = whole.smallest_files(max(rows, min(MAX_ROWS_SCANNED, row_budget)))
        keys = scanned.read(list(widths))
        candidates = itertools.chain(
            _repeating(keys, scanned.file_numbers(), max(2, rows // 3), rng.getrandbits(32)),
            _join_matches(keys, [other for other in other_samples if isinstance(other, pa.Table)], rows // 4),
            range(rows // 4),
            rng.sample(range(scanned.size), rows),
        )
        return scanned.at(sorted(list(dict.fromkeys(candidates))[:rows])).read()


@attrs.frozen
class _Rows:
    """Some of a table's rows, as runs within its files, in the order in which they are read."""

    storage: Storage
    schema: Schema
    runs: list[DataFile]

    @classmethod
    def of(cls, storage: Storage, schema: Schema, files: list[DataFile]) -> _Rows:
        blobs = (sorted(parts, key=lambda part: part.extent.start) for parts in by_blob(files).values())
        return cls(storage, schema, [part.file.only(part.row_set) for parts in blobs for part in parts])

    @property
    def sizes(self) -> list[int]:
        return [run.rows or 0 for run in self.runs]

    @property
    def size(self) -> int:
        return sum(self.sizes)

    def smallest_files(self, limit: int) -> _Rows:
        """Up to `limit` rows. Corrections tend to come in small files, and to concern the latest rows."""
        kept = {}
        for number, size in sorted(enumerate(self.sizes), key=lambda pair: (pair[1], -pair[0])):
            if (taken := min(size, limit)) > 0:
                run = self.runs[number]
                kept[number] = run.only(run.row_set[size - taken :])
            limit -= size
        return attrs.evolve(self, runs=[kept[number] for number in sorted(kept)])

    def at(self, chosen: Iterable[int]) -> _Rows:
        starts = [0, *itertools.accumulate(self.sizes)]
        runs = []
        for position in chosen:
            number = bisect_right(starts, position) - 1
            run = self.runs[number]
            runs.append(run.only(RowSet([run.row_set[position - starts[number]]])))
        return attrs.evolve(self, runs=runs)

    def file_numbers(self) -> pa.Array:
        return pa.concat_arrays([pa.repeat(number, size) for number, size in enumerate(self.sizes)])

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        with read_batches(scan(self.storage, self.runs, self.schema), columns) as reader:
            # A slice would keep the whole of the batch that it was cut from.
            return pa.Table.from_batches((batch.take(positions(len(batch))) for batch in reader), reader.schema)


def _key_widths(some: pa.Table, size: int) -> dict[str, float]:
    """The bytes per row of each column that could be part of a key, estimated from `some` of a table's `size` rows."""
    widths = {name: some[name].nbytes / len(some) for name in some.column_names if key_parts(some[name])}
    return {name: width for name, width in widths.items() if width <= max(MAX_KEY_BYTES, MAX_BYTES_SCANNED / 4 / size)}


def _repeating(keys: pa.Table, files: pa.Array, wanted: int, seed: int) -> list[int]:
    """The likely keys take turns to give a group of rows, and the likelier ones have more turns."""
    ranked = enumerate(repeats(keys, wanted, seed, files), 1)
    turns = [(number * rank, rank, group) for rank, groups in ranked for number, group in enumerate(groups)]
    found: dict[int, None] = {}
    for *_, group in sorted(turns):
        if len(found) < wanted:
            found.update(dict.fromkeys(group))
    return list(found)


def _join_matches(keys: pa.Table, others: list[pa.Table], wanted: int) -> list[int]:
    """Rows that match another sample, in the shared column that tells that sample's rows apart best."""
    shared = [
        (field.name, other[field.name].unique())
        for other in others
        for field in keys.schema
        if field in list(other.schema) and (pa.types.is_integer(field.type) or pa.types.is_string(field.type))
    ]
    if not shared:
        return []
    name, values = max(shared, key=lambda column: len(column[1]))
    matches: list[int] = pc.indices_nonzero(pc.is_in(keys[name], values))[:wanted].to_pylist()
    return matches


def _files(dataset: Dataset, rng: random.Random) -> dict[str, bytes]:
    paths = dataset.files()
    files: dict[str, bytes] = {}
    for path in rng.sample(paths, min(len(paths), MAX_FILES)):
        files[path] = dataset.read_file(path)
        if len(files) > 1 and sum(map(len, files.values())) > MAX_FILE_BYTES:
            break
    return files
