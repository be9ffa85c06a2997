"""Finds the rows of data files that equal a key, reading only the key columns of row groups that can hold one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
from attrs import evolve, frozen

from lowlevel.contract.schema import Schema
from lowlevel.engines import partitions, row_sets
from lowlevel.engines.arrow import footers, masks
from lowlevel.engines.arrow.keys import Keys, distinct
from lowlevel.engines.arrow.reading import stream
from lowlevel.engines.arrow.types import to_arrow
from lowlevel.engines.arrow.writing import gather
from lowlevel.engines.files import Files, FileSlice, Scan, Workers
from lowlevel.engines.row_sets import RowSet

_ROWS_IN_A_TASK = 2**20
_BYTES_AT_ONCE = 64 * 2**20


@frozen
class _Task:
    """The row groups of one file that start in `[start, stop)`."""

    file: FileSlice
    start: int
    stop: int


def find_rows(files: Files, slices: Sequence[FileSlice], keys: Keys, workers: Workers) -> list[RowSet]:
    """For each slice, those of its rows that match."""
    found: dict[str, list[RowSet]] = {file.key: [] for file in slices}
    by_folder, values = _partition_values(slices, keys.schema)
    for file, matches in zip(by_folder, keys.mask(values).to_pylist() if by_folder else (), strict=True):
        found[file.key] = [file.row_set if matches else row_sets.NO_ROWS]
    # Each comparison hashes all the keys first, so it should be one of many more rows.
    step = max(_ROWS_IN_A_TASK, 4 * keys.count)
    tasks = [
        _Task(file, start, start + step)
        for file in slices
        if not found[file.key]
        for start in range(0, file.total_rows, step)
    ]
    shares = list(_shares(_worth_running(files, tasks, keys), step // 2 if files.is_local else 1))
    for share, results in zip(shares, workers(partial(_search_all, files, keys), shares), strict=True):
        for task, rows in zip(share, results, strict=True):
            found[task.file.key].append(rows)
    return [row_sets.union(found[file.key]) for file in slices]


def key_values(scan: Scan, workers: Workers) -> pa.Table:
    """The distinct rows of a scan. Partition columns are taken from the folders' names."""
    by_folder, values = _partition_values(scan.slices, scan.schema)
    known = {file.key for file in by_folder}
    others = [evolve(scan, slices=[file]) for file in scan.slices if file.key not in known]
    return distinct([values, *workers(_distinct_rows, others)])


def _distinct_rows(scan: Scan) -> pa.Table:
    tables = (distinct([table]) for table in gather(stream(scan), _BYTES_AT_ONCE))
    return distinct([to_arrow(scan.schema).empty_table(), *tables])


def _partition_values(slices: Sequence[FileSlice], columns: Schema) -> tuple[list[FileSlice], pa.Table]:
    """The files that are partitioned by all of these columns, and their values."""
    schema = to_arrow(columns)
    chosen = [file for file in slices if set(schema.names) <= set(file.partition_columns)]
    texts = [partitions.values_in(file.partition_columns, file.key) for file in chosen]
    # Engines spell dates of far years in their own ways. The files are then read.
    with suppress(pa.ArrowInvalid):
        if chosen:
            arrays = [pa.array([row[field.name] for row in texts], pa.string()).cast(field.type) for field in schema]
            return chosen, pa.Table.from_arrays(arrays, schema=schema)
    return [], schema.empty_table()


def _worth_running(files: Files, tasks: list[_Task], keys: Keys) -> list[_Task]:
    """Of a file that has many tasks, only those with a row group to read."""
    kept = [task for task in tasks if task.start == 0 and task.stop >= task.file.total_rows]
    large: dict[str, list[_Task]] = {}
    for task in (task for task in tasks if task.start or task.stop < task.file.total_rows):
        large.setdefault(task.file.key, []).append(task)
    for key, own in large.items():
        with footers.opened(files, key) as (_, footer):
            groups = _groups(footer, _Task(own[0].file, 0, own[0].file.total_rows), keys)
            numbers = {footer.starts[group] // own[0].stop for group in groups}
        kept += [own[number] for number in sorted(numbers)]
    return kept


def _shares(tasks: Sequence[_Task], rows: int) -> Iterator[list[_Task]]:
    """Runs of tasks for one worker each. Threads would only get in each other's way over small local files."""
    share: list[_Task] = []
    taken = 0
    for task in tasks:
        share.append(task)
        taken += min(task.stop, task.file.total_rows) - task.start
        if taken >= rows:
            yield share
            share, taken = [], 0
    if share:
        yield share


def _search_all(files: Files, keys: Keys, tasks: Sequence[_Task]) -> list[RowSet]:
    return [_search(files, keys, task) for task in tasks]


def _groups(footer: footers.Footer, task: _Task, keys: Keys) -> Iterator[int]:
    starts, rows = footer.starts, task.file.rows
    groups = [group for group, start in enumerate(starts[:-1]) if task.start <= start < task.stop]
    for name in keys.schema.names:
        bounds = footer.bounds(name)
        groups = [group for group in groups if keys.may_match(name, bounds[group])]
    return (group for group in groups if rows is None or rows.range_cardinality(starts[group], starts[group + 1]))


def _search(files: Files, keys: Keys, task: _Task) -> RowSet:
    held = set(task.file.schema.names)
    names = [name for name in keys.schema.names if name in held]
    with footers.opened(files, task.file.key) as (parquet, footer):
        groups = list(_groups(footer, task, keys))
        if not groups:
            return row_sets.NO_ROWS
        table = parquet.read_row_groups(groups, columns=names, use_threads=False)
    read = row_sets.of_runs((footer.starts[group], footer.starts[group + 1]) for group in groups)
    found = masks.rows_of(keys.mask(table))
    found = found.shift(read.min()) if len(read) == read.max() - read.min() + 1 else row_sets.rows_at(read, found)
    return found if task.file.rows is None else found & task.file.rows
