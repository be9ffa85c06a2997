"""A copy of tables of several shapes on each engine, beside the same engine by itself, at two sizes."""

import shutil
import sys
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from attrs import evolve

from lowlevel import Store, build
from lowlevel.engines.spark.startup import launch
from tests.benchmarks.measuring import Call, Row, take_turns
from tests.benchmarks.readings import data_files, readings
from tests.support import copier


def wide(rows):
    values = np.random.default_rng(0).integers(0, 10**6, (500, max(rows // 100, 1)))
    return pa.table({f"c{number}": column for number, column in enumerate(values)})


def nested(rows):
    flat = readings(0, rows).combine_chunks()
    offsets = np.arange(0, rows + 1, 4)
    items = pa.ListArray.from_arrays(offsets, flat.to_struct_array().chunk(0))
    return pa.table({"id": offsets[1:], "items": items})


def long_strings(rows):
    random = np.random.default_rng(0)
    return pa.table({"text": [random.bytes(2_500).hex() for _ in range(max(rows // 200, 1))]})


SHAPES = {"three columns": partial(readings, 0), "500 columns": wide, "nested": nested, "long strings": long_strings}
BY_ITSELF = {
    "arrow": lambda source, target: pq.write_table(pq.read_table(source), target),
    "polars": lambda source, target: pl.scan_parquet(source).sink_parquet(target),
    "pandas": lambda source, target: pd.read_parquet(source, dtype_backend="pyarrow").to_parquet(target),
    "duckdb": lambda source, target: duckdb.read_parquet(source).write_parquet(target),
    "dataframe": lambda source, target: launch.get_session({}).read.parquet(source).write.parquet(target, "overwrite"),
}
TITLES = {"arrow": "Arrow", "polars": "Polars", "pandas": "pandas", "duckdb": "DuckDB", "dataframe": "Spark"}


def run(folder, quick):
    found = {engine: [] for engine in BY_ITSELF}
    for shape, make in SHAPES.items():
        for rows in (400,) if quick else (200_000, 2_000_000):
            with Store.create(folder / "store") as store:
                store.dataset("/in").append(table := make(rows))
                [source] = data_files(store, "/in")
                for engine, copy in BY_ITSELF.items():
                    ours = partial(build, store, copier(engine=engine), snapshot=True)
                    peers = {"ours": Call(ours), "alone": Call(partial(copy, source, str(folder / engine)))}
                    took = take_turns(peers, rounds=1 if quick else 3, warm_up=1)
                    assert store.dataset("/out").size().rows == table.num_rows
                    work = f"A copy on {TITLES[engine]}: {shape}, {table.nbytes / 1e6:.0f} MB"
                    found[engine].append(Row(work, took["ours"], "that engine by itself, with no fsync", took["alone"]))
                    print(found[engine][-1].as_markdown(), file=sys.stderr)
            shutil.rmtree(folder / "store")
    worst = (max(rows, key=lambda row: row.ours / row.theirs) for rows in found.values())
    return [evolve(row, work=f"{row.work}, its worst shape") for row in worst]
