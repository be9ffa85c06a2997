"""Parquet files outside the store, written as the store's own are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lowlevel.contract.errors import StoreError
from lowlevel.store.storage import Storage

if TYPE_CHECKING:
    import pyarrow as pa


def write_parquet(storage: Storage, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> int:
    """Write one file, and return its number of rows."""
    from lowlevel.engines.arrow.writing import write_file

    try:
        return write_file(storage, name, schema, batches, for_any_reader=True).rows
    except StoreError as error:
        if not str(error).startswith(f"Cannot write {name}"):
            raise
        # Its own message would blame the store.
        raise StoreError(f"Cannot write to {storage}: {error.__cause__}") from error
