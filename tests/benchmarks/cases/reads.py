"""What replaced rows and compaction cost a reader, in each engine."""

import shutil
from functools import partial

import pyarrow as pa

from lowlevel import DatasetFormatSettings, ReadRange, Store, build, compute
from tests.benchmarks.measuring import Call, Row, take_turns
from tests.benchmarks.readings import check_equal, readings
from tests.benchmarks.upserts import corrections
from tests.support import In, Out2, copier, replace

# How each engine's frame is made to read every value.
ENGINES = {
    "Arrow": ("arrow", lambda table: table),
    "Polars": ("polars", lambda frame: frame.collect()),
    "pandas": ("pandas", lambda frame: frame),
    "DuckDB": ("duckdb", lambda relation: relation.to_arrow_table()),
    "Spark": ("dataframe", lambda frame: frame.write.format("noop").mode("overwrite").save()),
}


def read_all(dataset, engine):
    name, evaluate = ENGINES[engine]
    with dataset.view() as view:
        evaluate(getattr(view, f"as_{name}")().read())


def after_upserts(folder, file_rows, upserts, rounds):
    store = Store.create(folder)
    tables = {name: store.dataset(f"/{name}") for name in ("fresh", "recent", "scattered", "compacted")}
    for name, table in tables.items():
        for number in range(10):
            table.append(readings(number, file_rows))
        for turn in range(0 if name == "fresh" else upserts):
            replace(table, corrections(turn, 10 * file_rows, scattered=name != "recent"), ["id"])
    tables["compacted"].compact()
    check_equal(tables["scattered"].read(), tables["compacted"].read())
    for engine in ENGINES:
        took = take_turns({name: Call(partial(read_all, table, engine)) for name, table in tables.items()}, rounds, 2)
        for name, what, at_most in (
            ("recent", f"{upserts} upserts of recent keys", 1.5),
            ("scattered", f"{upserts} upserts of scattered keys", 1.5),
            ("compacted", "those and `compact`", 1.1),
        ):
            yield Row(f"{engine} reads all after {what}", took[name], "a fresh table", took["fresh"], at_most=at_most)


def range_reader(engine, part):
    @compute(always_run=True)
    def read(data: In, out: Out2):
        name, evaluate = ENGINES[engine]
        evaluate(getattr(data, f"as_{name}")().read_for_range(part))

    return read


@compute
def take_position(data: In, out: Out2):
    out.get_dataframe_writer(pa.table({"id": [0]})).write()


def after_compact(folder, partitions, rounds):
    """Four appends to each partition, of which the reader has processed three."""
    before = Store.create(folder / "before")
    spread = copier("/raw", "/in", settings=DatasetFormatSettings(partition_columns=("key",)))
    for number in range(4):
        rows = readings(number, 250 * partitions)
        before.dataset("/raw").append(rows.append_column("key", pa.array(rows["id"].to_numpy() % partitions)))
        build(before, [spread, take_position] if number < 3 else spread)
    before.close()
    after = Store.open(shutil.copytree(folder / "before", folder / "after"))
    after.dataset("/in").compact()
    for engine in ENGINES:
        rows = []
        for part in ReadRange:
            peers = {store: Call(partial(build, store, range_reader(engine, part))) for store in (before, after)}
            took = take_turns(peers, rounds, warm_up=1)
            work = f"{engine} reads {partitions:,} partitions after `compact`: {part}, its worst range"
            rows.append(Row(work, took[after], "before", took[before], at_most=1.2))
        yield max(rows, key=lambda row: row.ours / row.theirs)


def run(folder, quick):
    yield from after_upserts(folder / "upserts", *((1_000, 3, 1) if quick else (1_000_000, 100, 5)))
    yield from after_compact(folder, *((10, 1) if quick else (1_000, 3)))
