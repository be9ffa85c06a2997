"""One 1,000-row increment on Polars and on DuckDB, each against the least that it could cost on that engine."""

import itertools
from statistics import median

import duckdb
import polars as pl

from lowlevel import TransformContext, compute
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


@compute
def on_connection(data: In, out: Out, context: TransformContext):
    part, mode = range_and_mode(data)
    data.as_duckdb().read_for_range(part).create_view("readings")
    out.get_dataframe_writer(context.duckdb().sql(f"FROM readings WHERE {WARM_SQL}")).write(mode)


def with_polars(source, target):
    pl.scan_parquet(source).filter(pl.col("celsius") > 30).sink_parquet(target)


def with_duckdb(source, target):
    duckdb.read_parquet(source).filter(WARM_SQL).write_parquet(target)


def run(folder, quick):
    for name, transform, alone, work, at_most in (
        ("Polars", on_polars, with_polars, "1,000-row Polars increment", 2),
        ("DuckDB", on_duckdb, with_duckdb, "1,000-row DuckDB increment", 2),
        ("DuckDB", on_connection, with_duckdb, "The same through `context.duckdb()`", None),
    ):
        place = folder / transform.__name__
        peers = {"ours": Increments.at(place / "ours", transform, ROWS), "floor": Floor(place / "floor", alone)}
        turns, rounds = (1, 3) if quick else (5, 20)
        times = {each: [] for each in peers}
        # Many rounds to a turn, or the floor would pay for what lowlevel leaves to another thread.
        for turn, each in itertools.product(range(turns), peers):
            times[each].append(take_turns({each: peers[each]}, rounds, 5, first_turn=turn * (rounds + 5))[each])
        check_equal(*(peer.result() for peer in peers.values()))
        yield Row(work, median(times["ours"]), f"the floor on {name}", median(times["floor"]), at_most)
