"""`lowlevel diff`: compares two versions of a dataset."""

from __future__ import annotations

import re
from typing import Any

import click
from attrs import asdict

from lowlevel.cli.options import Count, format_option
from lowlevel.cli.project import current_store
from lowlevel.cli.rows_output import shortened
from lowlevel.cli.terminal import print_json, print_table, say
from lowlevel.contract.differences import compared_columns
from lowlevel.contract.schema import Schema
from lowlevel.store.diffing import Diff
from lowlevel.store.records import Transaction

_SHOWN = 10


@click.command()
@click.argument("dataset")
@click.argument("before", metavar="FROM")
@click.argument("after", metavar="TO")
@click.option("--key", metavar="COLUMN", multiple=True, help="Match rows by this column to find changes. Repeatable.")
@click.option(
    "--limit", type=Count(0), help=f"Rows or files to show of each kind; 0 for all.  [default: {_SHOWN}; all as JSON]"
)
@format_option
def command(dataset: str, before: str, after: str, key: tuple[str, ...], limit: int | None, output_format: str) -> None:
    """Compare two versions of a dataset: the schema, and the rows or files.

    FROM and TO are each a branch or a transaction.
    """
    store = current_store()

    def version(word: str) -> str | int:
        return int(word) if re.fullmatch("[0-9]{1,18}", word) and not store.dataset(dataset, word).exists() else word

    found = store.dataset(dataset).diff(version(before), version(after), key=key)
    if output_format == "json":
        print_json(_as_json(found, limit or None))
    else:
        _show(found, key, _SHOWN if limit is None else limit or None)


def _as_json(found: Diff, limit: int | None) -> dict[str, Any]:
    from lowlevel.engines.arrow.rendering import json_value

    def rows(table: Any, side: Transaction) -> list[Any]:
        return [json_value(row, _schema(side)) for row in _rows(table[:limit])]

    pairs = zip(rows(found.changed_from, found.before), rows(found.changed_to, found.after), strict=True)
    tables = {"added": found.added, "removed": found.removed, "changed": found.changed_to}
    files = {f"files_{kind}": paths for kind, paths in _files(found).items()}
    return {
        "dataset": found.after.dataset,
        "from": found.before.id,
        "to": found.after.id,
        "counts": {kind: len(each) for kind, each in (tables | files).items()},
        "columns": [asdict(change) for change in found.columns],
        "added": rows(found.added, found.after),
        "removed": rows(found.removed, found.before),
        "changed": [{"from": old, "to": new} for old, new in pairs],
        **{kind: paths[:limit] for kind, paths in files.items()},
    }


def _show(found: Diff, key: tuple[str, ...], limit: int | None) -> None:
    say(f"{found.after.dataset}, from transaction {found.before.id} to {found.after.id}: {found}")
    for change in found.columns:
        say(str(change))
    for kind, table in (("added", found.added), ("removed", found.removed)):
        if _heading(f"Rows {kind}", table.num_rows, limit):
            print_table(table.column_names, (list(map(shortened, row.values())) for row in _rows(table[:limit])))
    if _heading("Rows changed", found.changed_to.num_rows, limit):
        _show_changes(found, key, limit)
    for kind, paths in _files(found).items():
        if _heading(f"Files {kind}", len(paths), limit):
            for path in paths[:limit]:
                say(path)


def _show_changes(found: Diff, key: tuple[str, ...], limit: int | None) -> None:
    """One line for each value that changed."""
    from lowlevel.engines.arrow.differences import differing_columns

    old, new = found.changed_from[:limit], found.changed_to[:limit]
    columns = compared_columns(found.after.dataset, _schema(found.before), _schema(found.after), key)
    differs = differing_columns(old, new, columns)
    lines = (
        [*(shortened(after[name]) for name in key), column, shortened(before[column]), shortened(after[column])]
        for row, (before, after) in enumerate(zip(_rows(old), _rows(new), strict=True))
        for column in columns
        if differs[column][row].as_py()
    )
    print_table([*key, "column", "from", "to"], lines)


def _heading(title: str, total: int, limit: int | None) -> bool:
    if total:
        more = f" (the first {limit:,}; --limit N, or 0 for all)" if limit and limit < total else ""
        say()
        say(f"{title}{more}:", bold=True)
    return bool(total)


def _files(found: Diff) -> dict[str, tuple[str, ...]]:
    return {"added": found.files_added, "removed": found.files_removed, "changed": found.files_changed}


def _schema(side: Transaction) -> Schema:
    return side.schema or Schema(())


def _rows(table: Any) -> list[dict[str, Any]]:
    from lowlevel.engines.arrow.far_dates import to_pylist

    return to_pylist(table)
