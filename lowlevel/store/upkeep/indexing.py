"""Gives bounds to the table files that have none: those of storage format 1, and those whose rows were erased."""

from __future__ import annotations

from attrs import evolve

from lowlevel.contract.tables import TableSpec
from lowlevel.engines.files import FileBounds
from lowlevel.store import reading
from lowlevel.store.catalog import bounds, views
from lowlevel.store.extents import DataFile
from lowlevel.store.leases import Lease
from lowlevel.store.upkeep.sweeping import FILES_IN_A_COMMIT


def add_missing_bounds(lease: Lease, dataset: str, file_ids: list[int]) -> None:
    """Read these files, and store their bounds."""
    lease.pin_every_blob(dataset)
    for start in range(0, len(file_ids), FILES_IN_A_COMMIT):
        with lease.database.reading() as session:
            files = views.whole_files(session, file_ids[start : start + FILES_IN_A_COMMIT])
        found = {
            file.id: (file.extents, _bounds(lease, file, file.table)) for file in files if file.table and file.extents
        }
        with lease.database.writing() as session:
            session.lock([dataset])
            for file in views.whole_files(session, found):
                # If another gc has swept rows meanwhile, these bounds may be their values.
                if file.extents == found[file.id][0]:
                    bounds.fill_in(session, file.id, found[file.id][1])


def _bounds(lease: Lease, file: DataFile, table: TableSpec) -> FileBounds:
    from lowlevel.engines.arrow.reading import bounds_of

    held = evolve(file, selected=file.stored_rows)
    return bounds_of(reading.scan(lease.storage, [held], table.schema.on_disk()), table.settings.arranging_columns)
