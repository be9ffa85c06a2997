"""A table's rows, or a list of files, as CSV on standard output."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from lowlevel.contract.names import printable
from lowlevel.contract.schema import Schema
from lowlevel.store.view import FileInfo


def print_csv(batches: Iterable[Any], schema: Schema, limit: int | None) -> None:
    """Print the first rows of these Arrow batches, as `export` writes them. A terminal gets no control character."""
    from lowlevel.engines.arrow.types import to_arrow
    from lowlevel.exporting.text import csv_lines

    for lines in csv_lines(to_arrow(schema), batches if limit is None else _first(batches, limit)):
        if sys.stdout.isatty():
            click.echo(printable(bytes(lines).decode(), keep_lines=True), nl=False)
        else:
            click.echo(bytes(lines), nl=False)


def print_files_csv(files: Sequence[FileInfo], limit: int | None) -> None:
    """Print the first of these files."""
    import pyarrow as pa

    from lowlevel.engines.arrow.types import from_arrow

    schema = pa.schema({"path": pa.string(), "bytes": pa.int64(), "transaction": pa.int64()})
    batch = pa.record_batch([[getattr(file, name) for file in files] for name in schema.names], schema=schema)
    print_csv([batch], from_arrow(schema), limit)


def _first(batches: Iterable[Any], rows: int) -> Iterator[Any]:
    for batch in batches:
        yield batch.slice(0, rows)
        rows -= batch.num_rows
        if rows <= 0:
            return
