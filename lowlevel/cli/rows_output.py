"""A table's rows, or a list of files, in the terminal or as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import click

from lowlevel.cli.documents import start_document
from lowlevel.cli.terminal import print_table, say
from lowlevel.contract.names import count
from lowlevel.contract.schema import Scalar, Schema
from lowlevel.store.view import FileInfo

_FILE_COLUMNS = Schema((("path", Scalar.STRING), ("bytes", Scalar.INT64), ("transaction", Scalar.INT64)))
_CELL_WIDTH = 60
_ROWS_AT_A_TIME = 1024


def show_rows(batches: Iterable[Any], schema: Schema, total: int, output_format: str, limit: int | None) -> None:
    """Print the first rows of these Arrow batches, which have `total` rows."""
    _show(_as_dicts(batches), schema, total, "row", output_format, limit)


def show_files(files: Sequence[FileInfo], output_format: str, limit: int | None) -> None:
    """Print the first of these files."""
    rows = ({"path": file.path, "bytes": file.bytes, "transaction": file.transaction} for file in files)
    _show(rows, _FILE_COLUMNS, len(files), "file", output_format, limit)


def show_sample(rows: Sequence[Mapping[str, object]]) -> None:
    """Print a check's offending rows, indented."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    print_table(names, ([shortened(row.get(name)) for name in names] for row in rows), indent="    ")


def _as_dicts(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    from lowlevel.engines.arrow.far_dates import to_pylist

    for batch in batches:
        for offset in range(0, batch.num_rows, _ROWS_AT_A_TIME):
            yield from to_pylist(batch.slice(offset, _ROWS_AT_A_TIME))


def _show(
    rows: Iterator[dict[str, Any]], schema: Schema, total: int, noun: str, output_format: str, limit: int | None
) -> None:
    if output_format == "json":
        from lowlevel.engines.arrow.rendering import json_value

        start_document()
        click.echo("[", nl=False)
        for position, row in enumerate(islice(rows, limit)):
            click.echo(f"{',' if position else ''}\n  {json.dumps(json_value(row, schema))}", nl=False)
        click.echo("\n]")
        return
    shown = [list(map(shortened, row.values())) for row in islice(rows, limit)]
    print_table(schema.names, shown)
    more = f"; the first {len(shown):,} are shown (--limit N, or 0 for all)" if len(shown) < total else ""
    say(count(total, noun) + more, dim=True)


def shortened(value: object) -> object:
    """A value as a table shows it."""
    text = "null" if value is None else str(value)
    if len(text) > _CELL_WIDTH:
        return text[: _CELL_WIDTH - 3] + "..."
    return text if value is None else value
