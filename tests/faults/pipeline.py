"""The pipeline that the faults are aimed at, and what it must hold, worked out in plain Python."""

import pickle
import uuid
from collections import Counter
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import (
    DatasetFormatSettings,
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    ModificationType,
    Output,
    Pipeline,
    ReadRange,
    TransformContext,
    WriteMode,
    compute,
    use_incremental_options,
)
from tests.support import ids, ids_in, range_and_mode

SPLIT_OUTPUTS = ("/rows", "/parts", "/notes")
DATASETS = ("/raw", *SPLIT_OUTPUTS, "/tally", "/buckets")
BY_PARITY = DatasetFormatSettings.builder().add_partition_columns("parity").build()


def splitter(limit=None):
    """Three outputs, each written in another way: a table, a partitioned table and plain files."""

    @compute
    def split(
        context: TransformContext,
        raw: Annotated[FoundryInput, Input("/raw", limit)],
        rows: Annotated[FoundryOutput, Output("/rows")],
        parts: Annotated[FoundryOutput, Output("/parts")],
        notes: Annotated[FoundryOutput, Output("/notes")],
    ):
        part, mode = range_and_mode(raw)
        table = raw.as_arrow().read_for_range(part)
        numbers = ids_in(table)
        if context.parameters().get("engine") == "spark":
            table = raw.read_for_range(part)
            with_parity = table.selectExpr("id", "id % 2 AS parity")
        else:
            with_parity = table.append_column("parity", pa.array([n % 2 for n in table["id"].to_pylist()], pa.int64()))
        rows.get_dataframe_writer(table).write(mode)
        parts.get_dataframe_writer(with_parity).set_format_settings(BY_PARITY).write(mode)
        files = notes.get_file_system(mode)
        # A copy of the file system is what an executor gets. It reports its files through the store.
        for system, share in ((files, numbers[1::2]), (pickle.loads(pickle.dumps(files)), numbers[::2])):
            if share:
                # A new name each time, so that a doubled job would add a file and not replace one.
                with system.open(f"{uuid.uuid4()}.txt", "w") as stream:
                    stream.write(" ".join(map(str, share)))

    return split


@compute
def tally(rows: Annotated[FoundryInput, Input("/rows")], out: Annotated[FoundryOutput, Output("/tally")]):
    """A running count and sum, which never recovers from a row that was lost or doubled on the way."""
    part, mode = range_and_mode(rows)
    numbers = ids_in(rows.as_arrow().read_for_range(part))
    count, total = len(numbers), sum(numbers)
    if mode is WriteMode.UPDATE:
        [earlier] = out.previous().as_arrow().read().to_pylist()
        count, total = count + earlier["count"], total + earlier["total"]
    out.get_dataframe_writer(pa.table({"count": [count], "total": [total]})).write(WriteMode.SNAPSHOT)


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute(snapshot_inputs=["after"])
def buckets(
    raw: Annotated[FoundryInput, Input("/raw")],
    after: Annotated[FoundryInput, Input("/tally")],
    out: Annotated[FoundryOutput, Output("/buckets")],
):
    """Running sums by key, each corrected in place. It takes `after` only so that the jobs form one chain."""
    rows = raw.as_arrow()
    sums = bucket_sums(ids_in(rows.read_for_range(ReadRange.UNPROCESSED)))
    sums.subtract(bucket_sums(ids_in(rows.read_removed())))
    keys, is_new = ids(*sums), rows.modification_type() is ModificationType.NEW_VIEW
    for earlier in () if is_new else out.previous().as_arrow().read(matching=keys).to_pylist():
        sums[earlier["id"]] += earlier["total"]
    table = keys.append_column("total", pa.array(sums.values(), pa.int64())).filter(pc.field("total") > 0)
    out.get_dataframe_writer(table).replacing(keys).write(WriteMode.SNAPSHOT if is_new else WriteMode.UPDATE)


def bucket_sums(numbers):
    sums = Counter()
    for number in numbers:
        sums[number % 3] += number + 1
    return sums


def pipeline(limit=None):
    return Pipeline(splitter(limit), tally, buckets)


def content(dataset, at=None):
    if dataset.path == "/notes":
        return sorted(int(word) for path in dataset.files(at) for word in dataset.read_file(path, at).split())
    table = dataset.read(at)
    if dataset.path == "/buckets":
        return sorted((row["id"], row["total"]) for row in table.to_pylist())
    return table.to_pylist() if dataset.path == "/tally" else ids_in(table)


def assert_in_step(store):
    """The outputs of `split` come from one job and hold the same rows, none twice. Returns those rows."""
    outputs = [store.dataset(path) for path in SPLIT_OUTPUTS]
    assert len({tuple(txn.job for txn in output.log()) for output in outputs}) == 1, "the outputs are out of step"
    rows, parts, notes = (content(output) if output.exists() else [] for output in outputs)
    assert rows == parts == notes == sorted(set(rows))
    return rows


def assert_recomputed(store, numbers, branch="master"):
    """Every output holds what one build from nothing would make of these input rows."""
    found = {path: content(store.dataset(path, branch)) for path in DATASETS[1:]}
    expected = dict.fromkeys(SPLIT_OUTPUTS, sorted(numbers))
    expected["/tally"] = [{"count": len(numbers), "total": sum(numbers)}]
    expected["/buckets"] = sorted(bucket_sums(numbers).items())
    assert found == expected, f"the outputs hold {found}, but the input holds {sorted(numbers)}"


def assert_no_garbage(store):
    """The disk holds the files that the catalog lists and no other, and no lease is left."""
    with store.database.reading() as session:
        listed = {key for (key,) in session.query("SELECT blob_key FROM blobs")}
        assert session.query("SELECT name FROM leases") == []
    assert set(store.storage.list("data")) == listed
