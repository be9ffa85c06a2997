"""One 1,000-row increment on Polars and on DuckDB, each against the least that it could cost on that engine."""

import duckdb
import polars as pl

from lowlevel import compute
from tests.benchmarks.floor import ROWS, Floor
from tests.benchmarks.measuring import Row, take_turns
from tests.benchmarks.readings import WARM_SQL, Increments, check_equal
from tests.support import In, Out, range_and_mode


@compute
def on_polars(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(data.as_polars().read_for_range(part).filter(pl.col("celsius") > 30)).write(mode)


@compute
def on_duckdb(data: In, out: Out):
    part, mode = range_and_mode(data)
    out.get_dataframe_writer(data.as_duckdb().read_for_range(part).filter(WARM_SQL)).write(mode)


def with_polars(source, target):
    pl.scan_parquet(source).filter(pl.col("celsius") > 30).sink_parquet(target)


def with_duckdb(source, target):
    duckdb.read_parquet(source).filter(WARM_SQL).write_parquet(target)


def run(folder, quick):
    for name, transform, alone in (("Polars", on_polars, with_polars), ("DuckDB", on_duckdb, with_duckdb)):
        peers = {"ours": Increments.at(folder / name, transform, ROWS), "floor": Floor(folder / f"{name}-floor", alone)}
        took = take_turns(peers, *((3, 3) if quick else (60, 20)))
        check_equal(*(peer.result() for peer in peers.values()))
        yield Row(f"1,000-row {name} increment", took["ours"], f"the floor on {name}", took["floor"], at_most=2)
