"""Corrections that pass through five transforms, against rebuilding the five."""

from typing import Annotated

import pyarrow as pa

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    ModificationType,
    Output,
    ReadRange,
    Store,
    WriteMode,
    build,
    compute,
    use_incremental_options,
)
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import check_equal, readings
from tests.benchmarks.upserts import KEYS, corrections, plausible
from tests.support import replace


def link(number):
    @use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
    @compute
    def follow(
        data: Annotated[FoundryInput, Input(f"/{number}")], out: Annotated[FoundryOutput, Output(f"/{number + 1}")]
    ):
        rows = data.as_arrow()
        new = plausible(rows.read_for_range(ReadRange.UNPROCESSED))
        if rows.modification_type() is ModificationType.NEW_VIEW:
            out.get_dataframe_writer(new).write(WriteMode.SNAPSHOT)
        else:
            keys = pa.concat_tables([new.select(["id"]), rows.read_removed().select(["id"])])
            out.get_dataframe_writer(new).replacing(keys).write(WriteMode.UPDATE)

    return follow


CHAIN = [link(number) for number in range(5)]


class Chain(Peer):
    def __init__(self, folder, file_rows, *, rebuilds):
        self.store, self._rows, self._rebuilds = Store.create(folder), 10 * file_rows, rebuilds
        for number in range(10):
            self.store.dataset("/0").append(readings(number, file_rows))
        build(self.store, CHAIN)

    def prepare(self, turn):
        replace(self.store.dataset("/0"), corrections(turn, self._rows, scattered=False), ["id"])

    def work(self):
        build(self.store, CHAIN, snapshot=self._rebuilds)


def run(folder, quick):
    file_rows, rounds = (1_000, 1) if quick else (1_000_000, 5)
    peers = {name: Chain(folder / name, file_rows, rebuilds=name == "rebuild") for name in ("ours", "rebuild")}
    took = take_turns(peers, rounds, warm_up=1)
    check_equal(*(peer.store.dataset("/5").read() for peer in peers.values()))
    work = f"{KEYS:,} recent rows corrected at the head of five transforms over {10 * file_rows:,} rows"
    return [Row(work, took["ours"], "rebuilding the five", took["rebuild"], faster=20)]
