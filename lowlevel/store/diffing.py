"""Compares two versions of a dataset. What they share is found in the catalog, and only the rest is read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from attrs import field, frozen

from lowlevel.contract import differences
from lowlevel.contract.errors import ArgumentError
from lowlevel.contract.names import check_name, count
from lowlevel.contract.schema import DataType, Schema
from lowlevel.store import reading
from lowlevel.store.extents import DataFile
from lowlevel.store.leases import Lease
from lowlevel.store.records import DEFAULT_BRANCH, Transaction
from lowlevel.store.storage import Storage

if TYPE_CHECKING:
    import pyarrow as pa

_CHUNK_BYTES = 2**20
_NO_COLUMNS = Schema(())


def _row_count(table: pa.Table) -> str:
    return f"<{count(table.num_rows, 'row')}>"


@frozen
class ColumnChange:
    """A column that was added, dropped or given another type."""

    name: str
    """The column's name."""
    before: str | None
    """Its type before; None if it was added."""
    after: str | None
    """Its type after; None if it was dropped."""

    def __str__(self) -> str:
        if self.before and self.after:
            return f"Column {self.name!r} went from {self.before} to {self.after}."
        return f"Column {self.name!r} ({self.before or self.after}) was {'added' if self.after else 'dropped'}."


@frozen(eq=False)
class Diff:
    """How two versions of a dataset differ. It is false if they do not.

    Rows are compared on the columns that both have. Each table has the columns of its own side.
    """

    before: Transaction
    """The one version."""
    after: Transaction
    """The other."""
    columns: tuple[ColumnChange, ...]
    """How the schema differs. Column order does not count."""
    removed: pa.Table = field(repr=_row_count)
    """The rows that only `before` has."""
    added: pa.Table = field(repr=_row_count)
    """The rows that only `after` has."""
    changed_from: pa.Table = field(repr=_row_count)
    """The rows whose key is on both sides with other values, as they were before."""
    changed_to: pa.Table = field(repr=_row_count)
    """The same rows afterwards, in the same order."""
    files_removed: tuple[str, ...]
    """The paths of the plain files that only `before` has."""
    files_added: tuple[str, ...]
    """The paths of the plain files that only `after` has."""
    files_changed: tuple[str, ...]
    """The paths of the plain files that both have, with other bytes."""

    def __bool__(self) -> bool:
        return any(self._counts())

    def __str__(self) -> str:
        return f"{', '.join(self._counts()) or 'No difference'}."

    def _counts(self) -> Iterator[str]:
        found = [
            (len(self.columns), "column", "changed"),
            (self.added.num_rows, "row", "added"),
            (self.removed.num_rows, "row", "removed"),
            (self.changed_to.num_rows, "row", "changed"),
            (len(self.files_added), "file", "added"),
            (len(self.files_removed), "file", "removed"),
            (len(self.files_changed), "file", "changed"),
        ]
        return (f"{count(number, noun)} {verb}" for number, noun, verb in found if number)


def diff(dataset: str, one: tuple[Lease, str | int], other: tuple[Lease, str | int], key: Sequence[str]) -> Diff:
    """Each side is a branch or a transaction, with a lease to pin it under."""
    from lowlevel.engines.arrow.differences import compare
    from lowlevel.engines.arrow.reading import read_table

    (before, old), (after, new) = _pinned(dataset, *one), _pinned(dataset, *other)
    old_schema, new_schema, storage = before.schema or _NO_COLUMNS, after.schema or _NO_COLUMNS, one[0].storage
    compared = differences.compared_columns(dataset, old_schema, new_schema, key)
    old_rows = read_table(reading.scan(storage, _rows_only_in(old, new), old_schema))
    new_rows = read_table(reading.scan(storage, _rows_only_in(new, old), new_schema))
    old_paths, new_paths = ({file.path: file for file in files if not file.table} for files in (old, new))
    both = sorted(old_paths.keys() & new_paths.keys())
    changes = differences.changed_columns(old_schema, new_schema)
    return Diff(
        before,
        after,
        tuple(ColumnChange(name, *map(_type_name, kinds)) for name, kinds in changes.items()),
        *compare(old_rows, new_rows, compared, key),
        files_removed=tuple(sorted(old_paths.keys() - new_paths.keys())),
        files_added=tuple(sorted(new_paths.keys() - old_paths.keys())),
        files_changed=tuple(path for path in both if _bytes_differ(storage, old_paths[path], new_paths[path])),
    )


def _type_name(kind: DataType | None) -> str | None:
    return None if kind is None else str(kind)


def _pinned(dataset: str, lease: Lease, version: str | int) -> tuple[Transaction, list[DataFile]]:
    if isinstance(version, str):
        view = lease.pin(dataset, check_name(version, "branch"))
    elif isinstance(version, int):
        with lease.reader() as reader:
            any_branch = next(iter(reader.branches(dataset)), DEFAULT_BRANCH)
        view = lease.pin(dataset, any_branch, version)
    else:
        raise ArgumentError(f"A version is a branch's name or a transaction's id, but got {version!r}.")
    with lease.reader() as reader:
        return view, reader.files(view)


def _rows_only_in(ours: Sequence[DataFile], theirs: Sequence[DataFile]) -> Iterator[DataFile]:
    """A file that both sides have may have lost other rows on each."""
    shared = {file.id: file for file in theirs}
    for file in (file for file in ours if file.table):
        if file.id not in shared:
            yield file
        elif shared[file.id].selected is not None:
            yield file.only(file.row_set - shared[file.id].row_set)


def _bytes_differ(storage: Storage, old: DataFile, new: DataFile) -> bool:
    if old.id == new.id or old.size != new.size:
        return old.id != new.id
    with reading.open_file(storage, old) as one, reading.open_file(storage, new) as other:
        while chunk := one.read(_CHUNK_BYTES):
            if chunk != other.read(len(chunk)):
                return True
    return False
