"""Makes the fixture of a new storage format: `python -m tests.store.formats.make`. Older ones are never made again."""

import shutil
import tempfile
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

from lowlevel import DatasetFormatSettings, Store, build
from lowlevel.store.catalog.migrations import STEPS
from tests.support import copier, delete, ids, put, replace

TYPED = pa.table(
    {
        "day": [date(2024, 2, 29), None],
        "at": pa.array([datetime(9999, 12, 31, tzinfo=timezone.utc), None], pa.timestamp("us", "UTC")),
        "cost": [Decimal("1.50"), None],
        "nested": [{"tags": ["a"]}, None],
        "map": pa.array([[("k", 1.5)], None], pa.map_(pa.string(), pa.float64())),
    }
)


def fill(store):
    raw = store.dataset("/in")
    put(raw, {"swept": ids(0)})
    delete(raw, "swept")
    for number in (1, 2, 3):
        put(raw, {str(number): ids(number)})
        if number == 2:
            build(store, copier())
    raw.compact()
    keyed = store.dataset("/keyed")
    keyed.append(ids(1, 2, 3, 4))
    replace(keyed, ids(), ids(1))
    store.gc(timedelta(0))
    raw.create_branch("dev").append(ids(4))
    raw.rollback(raw.append(ids(5)).parent)
    put(store.dataset("/files"), {"notes/é.txt": b"plain"})
    store.dataset("/typed").append(TYPED)
    layout = DatasetFormatSettings.builder().format("json").add_partition_columns("day").build()
    build(store, copier("/typed", "/partitioned", settings=layout))
    replace(keyed, ids(5), ids(2, 5))
    keyed.compact()
    replace(keyed, ids(), ids(3))


if __name__ == "__main__":
    archive = Path(__file__).with_name(f"{len(STEPS)}.zip")
    assert not archive.exists(), f"{archive} is already there"
    with tempfile.TemporaryDirectory() as folder:
        with Store.create(folder) as new:
            fill(new)
        shutil.make_archive(str(archive.with_suffix("")), "zip", folder)
