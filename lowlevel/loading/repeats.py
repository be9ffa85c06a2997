"""Tells the files that a dataset has loaded before from the new ones."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

from lowlevel.contract.enums import Removal, TransactionType
from lowlevel.contract.errors import InvalidValueError
from lowlevel.contract.names import count
from lowlevel.loading.files import InputFile
from lowlevel.loading.options import ReadOptions
from lowlevel.store.records import Load, Transaction
from lowlevel.store.store import Store

# A file that is written twice within one tick of its file system's clock keeps its times.
_CLOCK_TICK_NS = 2 * 10**9
# A file that someone has deleted or written over is to be loaded again. One that has expired is not.
_FORGOTTEN = (Removal.USER_DELETE, Removal.REPLACED)


def content_of(path: Path, is_needless: Callable[[], bool] = lambda: False) -> str:
    """The SHA-256 of a file. It stops short once the result `is_needless`."""
    digest, buffer = hashlib.sha256(), memoryview(bytearray(1 << 20))
    with path.open("rb", buffering=0) as stream:
        while not is_needless() and (size := stream.readinto(buffer)):
            digest.update(buffer[:size])
    return digest.hexdigest()


class Stamp(NamedTuple):
    """What the file system says of a file."""

    identity: str
    """It stays when the file is moved."""
    changed: int
    """When the file last changed. Except on Windows, no program can set it back."""

    @classmethod
    def of(cls, path: Path) -> Stamp:
        """A file's stamp now."""
        status = path.stat()
        identity = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}".encode()
        return cls(
            hashlib.sha256(identity).hexdigest()[:16], status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
        )

    def text(self) -> str:
        """With the time only if any further change would have a later one."""
        return f"{self.identity} {self.changed}" if time.time_ns() - self.changed > _CLOCK_TICK_NS else self.identity


def describe(options: ReadOptions, key: Sequence[str]) -> str:
    """The options that differ from the defaults and can change a file's rows, as JSON."""
    defaults = attrs.asdict(ReadOptions())
    given = {name: value for name, value in attrs.asdict(options).items() if value != defaults[name]}
    given.pop("fill_missing", None)
    return json.dumps(given | ({"key": sorted(key)} if key else {}), sort_keys=True)


def new_files(
    store: Store,
    head: Transaction,
    files: Sequence[InputFile],
    kind: TransactionType,
    options: str,
    note: Callable[[str], None],
    *,
    follow_moves: bool,
) -> list[InputFile]:
    """The files to load, each under the path that it had before. Refuses one that an APPEND would have to replace."""
    loads, is_whole = _loads(store, head, [file.logical_path for file in files])
    moved: dict[InputFile, Load] = {}
    if follow_moves and kind is not TransactionType.SNAPSHOT:
        unknown = [file for file in files if file.logical_path not in loads and not file.is_stream]
        moved = _moved(store, head, unknown)
        edited = _edited(store, head, [file for file in unknown if file not in moved], files)
        files = [attrs.evolve(file, logical_path=edited[file].path) if file in edited else file for file in files]
        loads |= {load.path: load for load in edited.values()}
    same = {file for file in files if file.logical_path in loads and _is_same(file, loads[file.logical_path])}
    unchanged = {file for file in same if _has_options(loads[file.logical_path], options)}
    if kind is TransactionType.SNAPSHOT:
        # It must hold every file, so it has all of them or none to load.
        if len(unchanged) < len(files) or not is_whole:
            return list(files)
        stored = {load.stored_path for load in loads.values()}
        with store.reader() as reader:
            is_alone = all(file.path in stored and file.selected is None for file in reader.files(head))
        return [] if is_alone else list(files)

    others = [file for file in files if file in same and file not in unchanged]
    advice = "To load again, pass --mode update."
    if kind is TransactionType.UPDATE:
        intact = _intact(store, head, {loads[file.logical_path].stored_path for file in others})
        same -= {file for file in others if loads[file.logical_path].stored_path in intact}
        advice = "Loading again would bring back rows that have expired or were replaced."
    # An option that today's file needs must not stop a folder, nor must its absence tomorrow.
    if names := [file.name for file in others if file in same]:
        more = f" and {count(len(names) - 1, 'other file')}" if len(names) > 1 else ""
        note(f"{names[0]}{more}: skipped, though loaded with other options. {advice}")

    new, by_key = [file for file in files if file not in same], "key" in json.loads(options)
    for file in () if by_key else new:
        if (load := loads.get(file.logical_path)) and (key := json.loads(load.options).get("key")):
            raise InvalidValueError(
                f"{file.name} was put by key, and would now add its rows a second time. "
                f"Pass --mode update --key {' --key '.join(key)}."
            )
    replaced = set() if by_key else {file.logical_path for file in new}
    new = [file for file in new if file not in moved or moved[file].path in replaced]
    if kind is TransactionType.UPDATE:
        return new
    with store.reader() as reader:
        taken = loads.keys() | reader.paths_among(head, [file.logical_path for file in new])
    for file in new:
        if file.logical_path in taken:
            cause = "has changed since it was put" if file.logical_path in loads else "was probably put before"
            raise InvalidValueError(
                f"{head.dataset} already has {file.logical_path!r}, and {file.name} {cause}. "
                "To replace it, pass --mode update. To add it as well, rename it or pass --prefix FOLDER."
            )
    return new


def _loads(store: Store, head: Transaction, paths: Collection[str]) -> tuple[dict[str, Load], bool]:
    """The loads that still count, and whether each of their files has kept some rows."""
    with store.reader() as reader:
        found = {load.path: (load, left) for load, left in reader.loads(head, "path", paths)}
    loads = {path: load for path, (load, left) in found.items() if left not in _FORGOTTEN}
    return loads, all(left is not Removal.EMPTIED for _, left in found.values())


def _intact(store: Store, head: Transaction, paths: Collection[str]) -> set[str]:
    """Those of these logical paths whose files still have all their rows."""
    with store.reader() as reader:
        return {path for path in paths if (file := reader.file_at(head, path)) and file.selected is None}


def _moved(store: Store, head: Transaction, files: list[InputFile]) -> dict[InputFile, Load]:
    """The load of each of these very files under another logical path. A copy may be a new day's equal rows."""
    identities = {file: Stamp.of(file.path).identity for file in files}
    with store.reader() as reader:
        found = reader.loads(head, "stamp", set(identities.values()))
    earlier = {load.stamp.partition(" ")[0]: load for load, left in found if left not in _FORGOTTEN}
    moved = {
        file: load
        for file, identity in identities.items()
        if (load := earlier.get(identity)) and _has_partition(file, load) and _is_same(file, load)
    }
    if sources := {load: source for file, load in moved.items() if (source := source_of(file)) != load.source}:
        store.note_moves(head.dataset, sources)
    return moved


def _edited(
    store: Store, head: Transaction, files: list[InputFile], all_files: Sequence[InputFile]
) -> dict[InputFile, Load]:
    """For each file, the last load from its place on the disk, which may have had another logical path."""
    by_source = {source_of(file): file for file in files}
    with store.reader() as reader:
        last = {by_source[load.source or ""]: load for load, _ in reader.loads(head, "source", by_source)}
    current = _loads(store, head, {load.path for load in last.values()} - {file.logical_path for file in all_files})[0]
    return {file: load for file, load in last.items() if current.get(load.path) == load and _has_partition(file, load)}


def source_of(file: InputFile) -> str:
    """Stands for where a file lies, by whichever path it was reached."""
    return hashlib.sha256(os.fsencode(file.path.parent.resolve() / file.path.name)).hexdigest()[:32]


def _has_partition(file: InputFile, load: Load) -> bool:
    return file.partition == attrs.evolve(file, logical_path=load.path).partition


def _is_same(file: InputFile, load: Load) -> bool:
    stamp = Stamp.of(file.path)
    return load.stamp == f"{stamp.identity} {stamp.changed}" or content_of(file.path) == load.content


def _has_options(load: Load, options: str) -> bool:
    """Rows that came in by key would be there twice if they were loaded again without one."""
    before, now = json.loads(load.options), json.loads(options)
    if "key" not in now:
        before.pop("key", None)
    return bool(before == now)
