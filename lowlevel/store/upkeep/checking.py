"""Checks the catalog against the files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from lowlevel.contract.errors import StoreError
from lowlevel.contract.names import count
from lowlevel.store import checksums
from lowlevel.store.catalog import blobs, history
from lowlevel.store.catalog.database import Database
from lowlevel.store.extents import DataFile
from lowlevel.store.leases import Lease
from lowlevel.store.records import Blob
from lowlevel.store.storage import Storage
from lowlevel.store.upkeep.replay import Replay

_SHOWN = 20


@frozen
class Damage:
    """A logical file whose data is missing or changed."""

    dataset: str
    """The dataset's path."""
    transaction: int
    """The transaction that wrote the file."""
    path: str
    """The file's logical path."""
    problem: str
    """What is wrong, in words."""

    def __str__(self) -> str:
        return f"{self.dataset}, transaction {self.transaction}, {self.path!r}: {self.problem}"


class DamageError(StoreError):
    """`Store.check` found files that are not what the catalog says."""

    def __init__(self, damage: Sequence[Damage]) -> None:
        super().__init__(damage)
        self.damage: tuple[Damage, ...] = tuple(damage)
        """Every damaged file."""

    def __str__(self) -> str:
        lines = [f"The store has {count(len(self.damage), 'damaged file')}:", *map(str, self.damage[:_SHOWN])]
        if len(self.damage) > _SHOWN:
            lines.append("...")
        return "\n  ".join(lines)


def check(database: Database, storage: Storage) -> None:
    """Read every data file, and raise one `DamageError` that lists all problems."""
    with database.reading() as session:
        datasets = history.dataset_names(session, dropped_too=True)
    damage = []
    for dataset in datasets:
        with Lease(database, storage) as lease:
            lease.pin_every_blob(dataset)
            damage += [Damage(dataset, file.transaction, file.path, why) for file, why in _problems(lease, dataset)]
    if damage:
        raise DamageError(damage)


def _problems(lease: Lease, dataset: str) -> Iterator[tuple[DataFile, str]]:
    with lease.database.reading() as session:
        replay = Replay(session, dataset)
        heads = {head.id: branch for branch, head in history.branches(session, dataset).items()}
        listed = {blob.key: blob for blob in blobs.of_dataset(session, dataset)}
    yield from ((replay.files[file], why) for file, why in _problems_in_views(replay, heads).items())
    files = replay.files.values()
    keys = {extent.key for file in files for extent in file.extents}
    faults = {key: _fault(lease.storage, listed.get(key), key) for key in keys}
    for file, extent in ((each, extent) for each in files for extent in each.extents):
        if fault := faults[extent.key]:
            yield file, fault
        elif extent.start + file.length_of(extent) > (listed[extent.key].rows or 0):
            yield file, f"its rows lie past the end of {extent.key}"


def _problems_in_views(replay: Replay, branches: Mapping[int, str]) -> dict[int, str]:
    """By file. Each names just one of the branches that have it."""
    found: dict[int, str] = {}
    at_path: dict[str, list[int]] = {}
    for head, changed, held in replay.visit(branches):
        for file in changed:
            others = [other for other in at_path.get(file.path, ()) if other != file.id and other in held]
            at_path[file.path] = [*others, file.id]
            if file.is_swept:
                found.setdefault(file.id, f"it is in the view of {branches[head]}, but marked as swept")
            elif others:
                found.setdefault(max(file.id, *others), f"it is in the view of {branches[head]} twice")
    return found


def _fault(storage: Storage, listed: Blob | None, key: str) -> str | None:
    if listed is None:
        return f"the catalog has no record of {key}"
    if not storage.exists(key):
        return f"{key} is missing"
    found = storage.measure(key, like=listed.checksum)
    if found.size != listed.size:
        return f"{key} has {count(found.size, 'byte')}, not {listed.size:,}"
    if found.checksum != listed.checksum:
        return f"{key} has the checksum {found.checksum}, not {listed.checksum}"
    if checksums.is_of_tail(listed.checksum):
        from lowlevel.engines.arrow.reading import has_valid_page_checksums

        if not has_valid_page_checksums(storage, key):
            return f"{key} has a page that does not match its checksum"
    return None
