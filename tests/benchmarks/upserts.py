"""A keyed table, the corrections that arrive for it, and the transforms that apply them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import DatasetFormatSettings, Store, build, compute
from tests.benchmarks.measuring import Peer
from tests.benchmarks.readings import readings
from tests.support import In, Out, range_and_mode

KEYS = 1_000
RECENT_ROWS = 50_000
BY_DAY = DatasetFormatSettings(partition_columns=("day",))


def corrections(turn, table_rows, *, scattered):
    """New values for rows of the newest ones, or of the whole table."""
    among = table_rows if scattered else min(RECENT_ROWS, table_rows)
    chosen = table_rows - 1 - np.random.default_rng(turn).choice(among, KEYS, replace=False)
    return readings(10**6 + turn, KEYS).set_column(0, "id", pa.array(chosen))


def day_of_readings(day, rows, version=0):
    table = readings(day, rows)
    table = table.set_column(2, "celsius", pc.add(table["celsius"], version))
    return table.append_column("day", pa.repeat(pa.scalar(day, pa.int32()), rows))


def plausible(rows):
    return rows.filter(pc.greater(rows["celsius"], pa.scalar(11.0)))


@compute
def upsert(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(data.as_arrow().read_for_range(part)).replacing(["id"]).write(mode)


@compute
def upsert_on_spark(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(data.read_for_range(part)).replacing(["id"]).write(mode)


@compute
def restate_days(data: In, out: Out):
    part, mode = range_and_mode(data)
    rows = plausible(data.as_arrow().read_for_range(part))
    out.get_dataframe_writer(rows).set_format_settings(BY_DAY).replacing(["day"]).write(mode)


class Corrected(Peer):
    """lowlevel: the table is built from `batches`. Then corrections arrive, and the whole `build` call is timed."""

    def __init__(self, folder, function, batches, arrival):
        self.store, self._function, self._arrival = Store.create(folder), function, arrival
        for batch in batches:
            self.store.dataset("/in").append(batch)
            self.work()

    def prepare(self, turn):
        self.store.dataset("/in").append(self._arrival(turn))

    def work(self):
        build(self.store, self._function)

    def result(self):
        return self.store.dataset("/out").read()
