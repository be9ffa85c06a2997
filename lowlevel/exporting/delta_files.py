"""Writes a Delta table's data files, with the statistics by which its readers pass over them."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
from deltalake.transaction import AddAction

from lowlevel.engines.arrow.reading import stream
from lowlevel.engines.arrow.types import to_arrow
from lowlevel.engines.files import Scan
from lowlevel.exporting.parquet import write_parquet
from lowlevel.store.storage import Storage

_COLUMNS_WITH_STATISTICS = 32  # Delta's own default.
_LONGEST_BOUND = 64
_EPOCH = datetime(1970, 1, 1)


def write_data_file(storage: Storage, name: str, scan: Scan) -> AddAction:
    """Write the rows durably, and return the action that would add them to the table."""
    schema = to_arrow(scan.schema)
    statistics = _Statistics(schema)

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in stream(scan):
            statistics.add(batch)
            yield batch

    rows = write_parquet(storage, name, schema, batches())
    size = storage.seal(name).size
    return AddAction(name, size, {}, time.time_ns() // 10**6, True, statistics.as_json(rows))


class _Statistics:
    """Floats get no bounds, since readers differ on where NaN sorts."""

    def __init__(self, schema: pa.Schema) -> None:
        fields = list(schema)[:_COLUMNS_WITH_STATISTICS]
        self._kinds = {field.name: field.type for field in fields if not pa.types.is_nested(field.type)}
        self._nulls = dict.fromkeys(self._kinds, 0)
        self._ends: dict[str, list[int | str]] = {}

    def add(self, batch: pa.RecordBatch) -> None:
        for name, kind in self._kinds.items():
            column = batch.column(name)
            self._nulls[name] += column.null_count
            if pa.types.is_temporal(kind):
                column = column.view(pa.int32() if pa.types.is_date(kind) else pa.int64())
            if column.null_count < len(column) and (pa.types.is_integer(column.type) or pa.types.is_string(kind)):
                ends = [*self._ends.get(name, ()), *pc.min_max(column).as_py().values()]
                self._ends[name] = [min(ends), max(ends)]

    def as_json(self, rows: int) -> str:
        lows, highs = {}, {}
        for name, (low, high) in self._ends.items():
            with suppress(OverflowError):
                lows[name], highs[name] = _bound(low, self._kinds[name], 0), _bound(high, self._kinds[name], 999)
        return json.dumps({"numRecords": rows, "minValues": lows, "maxValues": highs, "nullCount": self._nulls})


def _bound(value: int | str, kind: pa.DataType, added_microseconds: int) -> int | str:
    """Delta keeps times to the millisecond. Raises `OverflowError` for a value that is too long or too far off."""
    if isinstance(value, str):
        if len(value) > _LONGEST_BOUND:
            raise OverflowError
        return value
    if pa.types.is_date(kind):
        return (_EPOCH + timedelta(days=value)).date().isoformat()
    if pa.types.is_timestamp(kind):
        moment = _EPOCH + timedelta(microseconds=value + added_microseconds)
        return moment.isoformat(timespec="milliseconds") + ("Z" if kind.tz else "")
    return value
