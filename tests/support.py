"""Small transforms and tables that many tests share."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import pyarrow as pa

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    Input,
    ModificationType,
    Output,
    ReadRange,
    TransactionType,
    WriteMode,
    compute,
    use_incremental_options,
)

ROOT = Path(__file__).parent.parent
ENGINES = ("dataframe", "arrow", "polars", "pandas", "duckdb")

In = Annotated[FoundryInput, Input("/in")]
Other = Annotated[FoundryInput, Input("/other")]
Out = Annotated[FoundryOutput, Output("/out")]
Out2 = Annotated[FoundryOutput, Output("/out2")]


def ids(*values):
    return pa.table({"id": pa.array(values, pa.int64())})


def ids_in(table_or_dataset):
    table = table_or_dataset if isinstance(table_or_dataset, pa.Table) else table_or_dataset.read()
    return sorted(table["id"].to_pylist())


def rows(table):
    """A table's rows as a multiset."""
    return Counter(repr(sorted(row.items())) for row in table.to_pylist())


def put(dataset, files, kind=TransactionType.UPDATE):
    """Commit tables or bytes, by logical path."""
    with dataset.transaction(kind) as txn:
        for path, content in files.items():
            if isinstance(content, bytes):
                txn.write_file(path, content)
            else:
                txn.write_table(content, path)
    return txn.committed


def replace(dataset, table, keys, kind=TransactionType.UPDATE):
    """Commit rows in place of those that match the keys."""
    with dataset.transaction(kind) as txn:
        txn.write_table(table, replacing=keys)
    return txn.committed


def delete(dataset, *paths):
    with dataset.transaction(TransactionType.DELETE) as txn:
        for path in paths:
            txn.delete(path)
    return txn.committed


def range_and_mode(handle):
    if handle.modification_type() in (ModificationType.UNCHANGED, ModificationType.APPENDED):
        return ReadRange.UNPROCESSED, WriteMode.UPDATE
    return ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT


def copier(source="/in", target="/out", *, engine="arrow", options=(), limit=None, settings=None, **guards):
    """A correct incremental copy."""

    @use_incremental_options(*options)
    @compute(**guards)
    def copy(data: Annotated[FoundryInput, Input(source, limit)], out: Annotated[FoundryOutput, Output(target)]):
        handle = getattr(data, f"as_{engine}")()
        part, mode = range_and_mode(handle)
        writer = out.get_dataframe_writer(handle.read_for_range(part))
        (writer.set_format_settings(settings) if settings else writer).write(mode)

    return copy


def types_told(result):
    """For each job that ran, by its first output, the names of its inputs' types."""
    return {job.outputs[0].dataset: [each.type.name for each in job.inputs] for job in result.jobs if job.outputs}


def told(result):
    """The type of the first input of a build's only job."""
    [job] = result.jobs
    return job.inputs[0].type


def run_python(script, folder):
    """Run a script in a new process that can import this module, and return what it prints."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
