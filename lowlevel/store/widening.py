"""Checks that the values in a table's files fit the types that its columns are to get."""

from __future__ import annotations

from attrs import evolve

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.schema import DataType, Decimal, Schema
from lowlevel.contract.widening import EXACT_IN_A_DOUBLE
from lowlevel.engines.bounds import UNKNOWN, Bounds, encode
from lowlevel.engines.files import Scan, local_workers
from lowlevel.store.extents import by_blob
from lowlevel.store.leases import Lease
from lowlevel.store.reading import slice_of
from lowlevel.store.records import Transaction


def check_values_fit(lease: Lease, view: Transaction, column: str, wanted: DataType) -> None:
    """Refuse a type that would change a value. Removed rows count too, since `read_removed()` may yet give them."""
    import pyarrow as pa

    from lowlevel.engines.arrow.reading import stream

    lease.pin_every_blob(view.dataset)
    with lease.reader() as reader:
        files = reader.files_ever_in(view)
        bounds = reader.bounds(column, files)

    def is_settled(blob_rows: int | None, ids: dict[int, int]) -> bool:
        return sum(ids.values()) == blob_rows and all(_fits(bounds.get(file, UNKNOWN), wanted) for file in ids)

    # Whole blobs, since a search for keys casts a row group before it picks the view's rows.
    scans = [
        Scan(lease.storage, [evolve(slice_of(parts), rows=None)], Schema(((column, wanted),)))
        for parts in by_blob(files).values()
        if not is_settled(parts[0].extent.blob_rows, {part.file.id: part.count for part in parts})
    ]
    try:
        local_workers(lease.storage)(lambda scan: sum(batch.num_rows for batch in stream(scan)), scans)
    except pa.ArrowInvalid as error:
        raise SchemaMismatchError(
            f"Column {column!r} of {view.dataset} cannot become {wanted}, as a stored value would change ({error}). "
            "Make it a wider decimal or a string. A row that was removed counts until gc has freed it."
        ) from error


def _fits(integers: Bounds, wanted: DataType) -> bool:
    limit = 10 ** (wanted.precision - wanted.scale) if isinstance(wanted, Decimal) else EXACT_IN_A_DOUBLE
    return encode(-limit) < integers.low and integers.high < encode(limit)
