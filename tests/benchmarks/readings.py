"""The data of every case, the transform that filters it, and the check that peers agree."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from lowlevel import Store, build, compute
from lowlevel.store.reading import key_of
from tests.benchmarks.measuring import Peer
from tests.support import In, Out, range_and_mode

WARM_SQL = "celsius > 30"
COLUMNS_SQL = "id long, sensor string, celsius double"
_SENSORS = pa.array([f"sensor-{number:03}" for number in range(200)])


def readings(turn, rows):
    """The same rows for every peer at one turn, half of them warm."""
    random = np.random.default_rng(turn)
    return pa.table(
        {
            "id": np.arange(turn * rows, (turn + 1) * rows),
            "sensor": _SENSORS.take(random.integers(0, len(_SENSORS), rows)),
            "celsius": random.uniform(10, 50, rows).round(2),
        }
    )


def warm(rows):
    return rows.filter(pc.greater(rows["celsius"], pa.scalar(30.0)))


@compute
def on_arrow(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(warm(data.as_arrow().read_for_range(part))).write(mode)


@compute
def on_spark(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(data.read_for_range(part).filter(WARM_SQL)).write(mode)


class Increments(Peer):
    """lowlevel: an append arrives, and the whole `build` call is timed."""

    def __init__(self, store, function, rows):
        self.store, self._function, self._rows = store, function, rows

    @classmethod
    def at(cls, folder, function, rows):
        return cls(Store.create(folder), function, rows)

    def prepare(self, turn):
        self.store.dataset("/in").append(readings(turn, self._rows))

    def work(self):
        build(self.store, self._function)

    def result(self):
        return self.store.dataset("/out").read()


def parquet_in(path):
    return ds.dataset(path, format="parquet").to_table()


def check_equal(*tables):
    schema = readings(0, 0).schema
    first, *others = (table.select(schema.names).cast(schema).sort_by("id") for table in tables)
    assert first.num_rows, "the result is empty"
    assert all(first.equals(other) for other in others), "the peers' results differ"


def data_files(store, path):
    """Where a dataset's rows lie, for an engine that is to read the very same files by itself."""
    head = store.dataset(path).head()
    with store.reader() as reader:
        return list(dict.fromkeys(store.storage.uri(key_of(file)) for file in reader.files(head)))
