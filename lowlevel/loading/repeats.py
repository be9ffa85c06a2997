"""Tells the files that a dataset has loaded before from the new ones."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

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


def content_of(path: Path, is_needless: Callable[[], bool] = lambda: False) -> str:
    """The SHA-256 of a file. It stops short once the result `is_needless`."""
    digest, buffer = hashlib.sha256(), memoryview(bytearray(1 << 20))
    with path.open("rb", buffering=0) as stream:
        while not is_needless() and (size := stream.readinto(buffer)):
            digest.update(buffer[:size])
    return digest.hexdigest()


def stamp_of(path: Path) -> tuple[str, bool]:
    """What changes whenever a file does, and whether it is old enough for that to be certain."""
    status = path.stat()
    is_settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _CLOCK_TICK_NS
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}", is_settled


def describe(options: ReadOptions, key: Sequence[str]) -> str:
    """The options that differ from the defaults, as JSON."""
    defaults = attrs.asdict(ReadOptions())
    given = {name: value for name, value in attrs.asdict(options).items() if value != defaults[name]}
    return json.dumps(given | ({"key": sorted(key)} if key else {}), sort_keys=True)


def new_files(
    store: Store,
    head: Transaction,
    files: Sequence[InputFile],
    kind: TransactionType,
    options: str,
    note: Callable[[str], None],
) -> list[InputFile]:
    """The files to load. Refuses one that an APPEND would have to replace."""
    paths = [file.logical_path for file in files]
    with store.reader() as reader:
        found = reader.loads(head, paths)
    # A file that someone has deleted or written over is to be loaded again. One that has expired is not.
    loads = {path: load for path, (load, left) in found.items() if left not in (Removal.USER_DELETE, Removal.REPLACED)}
    same = {file for file in files if file.logical_path in loads and _is_same(file, loads[file.logical_path])}
    unchanged = {file for file in same if _has_options(loads[file.logical_path], options)}
    if kind is TransactionType.UPDATE:
        return [file for file in files if file not in unchanged]
    if kind is TransactionType.SNAPSHOT:
        # It must hold every file, so it has all of them or none to load.
        if len(unchanged) < len(files) or any(left is Removal.EMPTIED for _, left in found.values()):
            return list(files)
        stored = {load.stored_path for load in loads.values()}
        with store.reader() as reader:
            is_alone = all(file.path in stored and file.selected is None for file in reader.files(head))
        return [] if is_alone else list(files)

    new = [file for file in files if file not in same]
    with store.reader() as reader:
        taken = loads.keys() | reader.paths_among(head, [file.logical_path for file in new])
    for file in new:
        if file.logical_path in taken:
            cause = "has changed since it was put" if file.logical_path in loads else "was probably put before"
            raise InvalidValueError(
                f"{head.dataset} already has {file.logical_path!r}, and {file.name} {cause}. "
                "To replace it, pass --mode update. To add it as well, rename it or pass --prefix FOLDER."
            )
    # An option that today's file needs must not stop a folder, nor must its absence tomorrow.
    if others := [file.name for file in files if file in same and file not in unchanged]:
        more = f" and {count(len(others) - 1, 'other file')}" if len(others) > 1 else ""
        note(f"{others[0]}{more}: skipped, though loaded with other options. To load again, pass --mode update.")
    return new


def _is_same(file: InputFile, load: Load) -> bool:
    return stamp_of(file.path)[0] == load.stamp or content_of(file.path) == load.content


def _has_options(load: Load, options: str) -> bool:
    """Rows that came in by key would be there twice if they were loaded again without one."""
    before, now = json.loads(load.options), json.loads(options)
    if "key" not in now:
        before.pop("key", None)
    return bool(before == now)
