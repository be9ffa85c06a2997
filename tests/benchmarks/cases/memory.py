"""The peak memory of work that streams, at one size and at ten times that."""

import pyarrow.csv as csv

from lowlevel import Store, TransactionType
from tests.benchmarks.measuring import LOWLEVEL, Row, peak_memory
from tests.benchmarks.readings import readings, warm

CHUNK_ROWS = 20_000

TRANSFORMS = """
import shutil
from typing import Annotated
from lowlevel import FoundryInput, FoundryOutput, Input, Output, ReadRange, WriteMode, compute

@compute
def stream(data: Annotated[FoundryInput, Input("/table")], out: Annotated[FoundryOutput, Output("/warm")]):
    import pyarrow as pa, pyarrow.compute as pc

    batches = data.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)
    warm = (batch.filter(pc.greater(batch["celsius"], 30.0)) for batch in batches)
    out.get_dataframe_writer(pa.RecordBatchReader.from_batches(batches.schema, warm)).write(WriteMode.SNAPSHOT)

@compute
def copy(data: Annotated[FoundryInput, Input("/raw")], out: Annotated[FoundryOutput, Output("/copy")]):
    files, target = data.as_files().get_file_system(), out.get_file_system(WriteMode.SNAPSHOT)
    for path in files.list_all_files():
        with files.open(path) as source, target.open(path) as sink:
            shutil.copyfileobj(source, sink)
"""

COMMANDS = {
    "`put` of a CSV file": ["put", "/table", "readings.csv"],
    "`put --raw`": ["put", "/raw", "readings.csv", "--raw"],
    "A streamed Arrow transform": ["build", "stream"],
    "A file copy": ["build", "copy"],
    "`compact`": ["compact", "/small"],
}


def peaks(folder, rows):
    folder.mkdir()
    (folder / "lowlevel.toml").touch()
    (folder / "transforms.py").write_text(TRANSFORMS)
    store, warm_rows = Store.create(folder / ".lowlevel"), 0
    with (
        csv.CSVWriter(folder / "readings.csv", readings(0, 0).schema) as text,
        store.dataset("/small").transaction(TransactionType.APPEND) as txn,
    ):
        for chunk in (readings(turn, CHUNK_ROWS) for turn in range(rows // CHUNK_ROWS)):
            text.write_table(chunk)
            txn.write_table(chunk)
            warm_rows += warm(chunk).num_rows

    found = {work: peak_memory(*LOWLEVEL, *arguments, cwd=folder) for work, arguments in COMMANDS.items()}

    assert store.dataset("/table").read().equals(store.dataset("/small").read())
    assert store.dataset("/warm").head().rows_added == warm_rows
    assert store.dataset("/copy").read_file("readings.csv") == (folder / "readings.csv").read_bytes()
    return found


def run(folder, quick):
    rows = 2 * CHUNK_ROWS if quick else 2_000_000
    small, large = peaks(folder / "small", rows), peaks(folder / "large", 10 * rows)
    peer = f"itself, at {rows:,} rows"
    return [
        Row(f"{work}, {10 * rows:,} rows: peak memory", large[work], peer, small[work], at_most=1.5, unit="bytes")
        for work in COMMANDS
    ]
