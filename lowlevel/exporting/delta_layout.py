"""Decides which of a Delta table's files can stay, and which rows go into new ones.

A view is a sorted sequence of pieces: its logical files, with large ones cut at fixed row numbers. A Delta file holds a
run of pieces, and its name has the run's ends and a digest of what they held. It stays if the same run of the present
view has the same digest. So the table's own list of files is the export's position, no earlier view is needed, and
appends, replacements, snapshots and rollbacks are all one case.
"""

from __future__ import annotations

import hashlib
import re
import secrets
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from lowlevel.contract.schema import Schema
from lowlevel.engines import row_sets
from lowlevel.store.extents import DataFile

FILE_BYTES = 64 * 2**20
NAME = re.compile(r"part-(\d+)\.(\d+)-(\d+)\.(\d+)-([0-9a-f]{32})-[0-9a-f]{12}\.parquet")


@frozen
class Piece:
    """The rows that a view holds of one stretch of a logical file."""

    place: tuple[int, int]
    """The file's id, and the stretch's first row."""
    file: DataFile
    size: int
    content: bytes
    """Equal for two pieces only if their rows are. Compaction does not change it."""


def pieces_of(files: Iterable[DataFile], schema: Schema, committed_at: Mapping[int, str]) -> list[Piece]:
    """The pieces of a view that has these files and columns. `committed_at` has each transaction's time."""
    pieces, shown = [], set(schema.names)
    for file in sorted(files, key=lambda file: file.id):
        if not file.written_rows or not file.table:
            continue
        # A store that was restored from a copy gives the same ids to other files. And a rollback can bring back a
        # dropped column, which looks like a new one but has values.
        columns = sorted(shown.intersection(file.table.schema.on_disk().names))
        origin = repr((file.id, file.path, committed_at[file.transaction], columns)).encode()
        step, held = max(1, file.written_rows * FILE_BYTES // max(file.size, 1)), file.row_set
        for start in range(0, file.written_rows, step):
            if rows := held & row_sets.row_range(start, min(start + step, file.written_rows)):
                content = hashlib.sha256(origin + row_sets.edges(rows).tobytes()).digest()  # type: ignore[attr-defined]
                pieces.append(
                    Piece((file.id, start), file.only(rows), file.size * len(rows) // file.written_rows, content)
                )
    return pieces


def plan(pieces: Sequence[Piece], present: Iterable[str]) -> tuple[list[str], list[list[Piece]]]:
    """The present files to remove, and the pieces of each file to add, for the table to hold each piece once."""
    places, covered, stale = [piece.place for piece in pieces], set[int](), []
    for name in present:
        run = range(0)
        if match := NAME.fullmatch(name):
            first, last = (int(match[1]), int(match[2])), (int(match[3]), int(match[4]))
            run = range(bisect_left(places, first), bisect_right(places, last))
        if match and covered.isdisjoint(run) and _digest(pieces[run.start : run.stop]) == match[5]:
            covered.update(run)
        else:
            stale.append(name)
    return stale, list(_runs(pieces, covered))


def name_for(run: Sequence[Piece]) -> str:
    """A new file's name. Its end is random, since Delta must never get a removed name again."""
    ends = "-".join(f"{file}.{row}" for file, row in (run[0].place, run[-1].place))
    return f"part-{ends}-{_digest(run)}-{secrets.token_hex(6)}.parquet"


def _digest(run: Sequence[Piece]) -> str:
    return hashlib.sha256(b"".join(piece.content for piece in run)).hexdigest()[:32]


def _runs(pieces: Sequence[Piece], covered: set[int]) -> Iterator[list[Piece]]:
    run: list[Piece] = []
    size = 0
    for index, piece in enumerate(pieces):
        if run and (index in covered or size + piece.size > FILE_BYTES):
            yield run
            run, size = [], 0
        if index not in covered:
            run.append(piece)
            size += piece.size
    if run:
        yield run
