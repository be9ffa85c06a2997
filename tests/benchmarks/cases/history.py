"""The same increment with 100 and with a million transactions and files behind both its input and its output."""

import sys

from attrs import evolve

from lowlevel import Store, TransactionType, WriteMode, build, compute
from lowlevel.store.staging import Stage
from tests.benchmarks.measuring import Row, peak_memory, take_turns
from tests.benchmarks.readings import Increments, check_equal, data_files, on_arrow, parquet_in, readings
from tests.support import In, Out

ROWS = 1_000
BATCH = 1_000


@compute
def catch_up(data: In, out: Out):
    out.get_dataframe_writer(readings(0, 0)).write(WriteMode.UPDATE)


def aged(folder, transactions):
    """Real transactions that each list a file. To save the wait and the disk, only the first has its file there."""
    store = Store.create(folder)
    for path in ("/in", "/out"):
        with store.lease() as lease:
            stage = Stage(lease, path, "master", TransactionType.APPEND, None)
            stage.write_table(readings(0, 1))
            lease.commit([model := stage.draft()])
            for done in range(1, transactions, BATCH):
                lease.commit([_copy(lease, model) for _ in range(min(BATCH, transactions - done))])
    build(store, catch_up)
    assert store.dataset("/in").size().files == transactions
    return store


def _copy(lease, draft):
    [file], key = draft.added, f"data/{lease.new_name()}.parquet"
    return evolve(draft, added=(evolve(file, path=f"{lease.new_name()}.parquet", blob=evolve(file.blob, key=key)),))


def run(folder, quick):
    many, rounds = (300, 5) if quick else (1_000_000, 100)
    peers = {age: Increments(aged(folder / str(age), age), on_arrow, ROWS) for age in (100, many)}
    took = take_turns(peers, rounds, warm_up=5)
    check_equal(*(parquet_in(data_files(peer.store, "/out")[age:]) for age, peer in peers.items()))
    peak = {}
    for age, peer in peers.items():
        peer.prepare(0)
        peak[age] = peak_memory(sys.executable, "-m", __name__, peer.store.location)
    work, young = f"The same, {many:,} transactions old", "itself, 100 transactions old"
    return [
        Row(work, took[many], young, took[100], at_most=1.1),
        Row(f"{work}: peak memory", peak[many], young, peak[100], at_most=1.2, unit="bytes"),
    ]


if __name__ == "__main__":
    assert build(Store.open(sys.argv[1]), on_arrow).built
