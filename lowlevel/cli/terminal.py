"""Terminal output in which users' names and values stay text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from numbers import Number
from typing import Any

import click
from rich.cells import cell_len

from lowlevel.cli.documents import start_document
from lowlevel.contract.names import count, printable


def say(text: str = "", **style: Any) -> None:
    """Print a line with its control characters escaped. `style` is as for `click.style`."""
    click.secho(printable(text), **style)


def warn(text: str) -> None:
    """A remark on standard error, which leaves a command's own output fit for a pipe."""
    click.secho(printable(text), fg="yellow", err=True)


def print_json(value: object) -> None:
    """Print indented JSON, with times in ISO 8601."""
    click.echo(json.dumps(value, indent=2, default=_json_text), start_document())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Aligned columns, with numbers to the right. No cell is cut or folded, so the lines can be searched."""
    body = [list(row) for row in rows]
    is_number = [any(isinstance(row[column], Number) for row in body) for column in range(len(headers))]
    lines = [[printable(str(cell)) for cell in row] for row in (headers, *body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for position, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, is_number, strict=True)]
        click.secho(indent + "  ".join(cells).rstrip(), bold=position == 0 or None)


def print_records(records: Sequence[Mapping[str, object]], output_format: str) -> None:
    """Records that share their keys, as JSON or as a table."""
    if output_format == "json":
        print_json(records)
    else:
        headers = [key.replace("_", " ") for key in records[0]]
        print_table(headers, ([_table_cell(value) for value in record.values()] for record in records))


def amount(files: int, rows: int | None) -> str:
    """Such as "5 rows in 2 files", or "2 files" for plain files."""
    return count(files, "file") if rows is None else f"{count(rows, 'row')} in {count(files, 'file')}"


def _json_text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


def _table_cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S %Z}"
    return "" if value is None else value
