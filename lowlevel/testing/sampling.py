"""Small samples of a store's datasets, for `verify`."""

from __future__ import annotations

import random
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel.store.dataset import Dataset
from lowlevel.testing.histories import Content

MAX_ROWS_SCANNED = 1_000_000
MAX_FILES = 12
MAX_FILE_BYTES = 32 << 20


def sample(dataset: Dataset, rows: int, seed: int, beside: Iterable[Content] = ()) -> Content:
    """Up to `rows` rows in their stored order, or a few files.

    A third are neighbours, among which keys repeat. Up to a third share a key with the samples that it will stand
    `beside`, so that a join finds something to join. The others are spread out.
    """
    chance = random.Random(seed)
    if dataset.head().table is None:
        return _files(dataset, chance)
    with dataset.batches() as reader:
        key = _shared_key(reader.schema, [other for other in beside if isinstance(other, pa.Table)])
        wanted = rows // 3 if key else 0
        first, seen = rows // 3, 0
        kept = reader.schema.empty_table()
        # Every row draws a lot, and the lowest lots stay.
        lots = pa.array([], pa.float64())
        for batch in reader:
            if seen >= MAX_ROWS_SCANNED:
                break
            drawn = pc.random(len(batch), initializer=chance.getrandbits(32))
            placed = pa.array(range(seen, seen + len(batch)), pa.int64())
            favoured = pc.less(placed, first)
            if key and wanted:
                matches = pc.is_in(batch[key[0]], key[1])
                matches = pc.and_(matches, pc.less_equal(pc.cumulative_sum(matches.cast(pa.int64())), wanted))
                wanted -= matches.true_count
                favoured = pc.or_(favoured, matches)
            kept = pa.concat_tables([kept, pa.Table.from_batches([batch])])
            lots = pa.concat_arrays([lots, pc.if_else(favoured, 0.0, drawn)])
            staying = pc.sort_indices(lots).slice(0, rows).sort()
            kept, lots, seen = kept.take(staying), lots.take(staying), seen + len(batch)
    return kept


def _shared_key(schema: pa.Schema, others: list[pa.Table]) -> tuple[str, pa.Array] | None:
    """Of the columns that another sample has too, the one that tells its rows apart best, with its values there."""
    shared = [
        (field.name, other[field.name].unique())
        for other in others
        for field in schema
        if field in list(other.schema) and (pa.types.is_integer(field.type) or pa.types.is_string(field.type))
    ]
    return max(shared, key=lambda column: len(column[1]), default=None)


def _files(dataset: Dataset, chance: random.Random) -> dict[str, bytes]:
    paths = dataset.files()
    files: dict[str, bytes] = {}
    for path in chance.sample(paths, min(len(paths), MAX_FILES)):
        files[path] = dataset.read_file(path)
        if len(files) > 1 and sum(map(len, files.values())) > MAX_FILE_BYTES:
            break
    return files
