"""Checks the arguments of an export, and picks its format."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from lowlevel.contract.errors import ArgumentError, InvalidValueError, SetupError
from lowlevel.engines import s3
from lowlevel.exporting.files import COMPRESSIONS, export_files, export_table
from lowlevel.exporting.result import Exported
from lowlevel.store.dataset import Dataset, check_is_dataset
from lowlevel.store.remote_storage import storage_at

FORMATS = ("parquet", "csv", "jsonl", "files", "delta")

_EXTENSIONS = {".parquet": "parquet", ".pq": "parquet", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_log = logging.getLogger(__name__)


def export(
    dataset: Dataset,
    destination: str | os.PathLike[str],
    *,
    format: Literal["parquet", "csv", "jsonl", "files", "delta"] | None = None,
    at: int | None = None,
    force: bool = False,
    for_spreadsheet: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Exported:
    """Write a dataset to a file, a folder or a Delta table, as `lowlevel export` does.

    It streams from a pinned view, and never leaves half a file. Each note is also logged as a warning.

    Args:
        dataset: The dataset and branch to export.
        destination: A local file or folder. A Delta table may also be at `s3://BUCKET/FOLDER`.
        format: By default, the extension decides for a table, and plain files are written as "files" into a folder.
            "delta" makes a Delta table, or sends what has changed to one that an earlier export made.
        at: The id of a transaction. By default, the branch's newest.
        force: Overwrite files that exist, or a Delta table that was exported from another dataset, branch or store.
        for_spreadsheet: For CSV. Put an apostrophe before text that begins like a formula, and mark the file as UTF-8.
        options: For a Delta table on S3, its `endpoint` and `region`.

    Raises:
        InvalidValueError: An argument is wrong, or the destination is taken. Nothing was written.
        ConflictError: Someone else changed the Delta table meanwhile. Nothing was committed to it.
    """
    check_is_dataset(dataset)
    if format not in (None, *FORMATS):
        raise ArgumentError(f"{format!r} is not a format. Use one of {', '.join(FORMATS)}.")
    location = _location(dataset, os.fspath(destination), is_delta=format == "delta")
    if options and not location.startswith(s3.SCHEMES):
        raise ArgumentError("--option is for a Delta table on S3.")
    if for_spreadsheet and (format or _format_named_by(Path(destination))) != "csv":
        raise ArgumentError("--for-spreadsheet is for CSV files.")
    if format == "delta":
        return _export_delta(dataset, location, options, at, force=force)
    with dataset.view(at) as view:
        chosen = _choose(dataset.path, Path(destination), format, is_table=view.transaction.table is not None)
        if chosen == "files":
            return export_files(view, Path(location), Path(dataset.store.storage.root).resolve(), force=force)
        return export_table(view, Path(location), chosen, force=force, for_spreadsheet=for_spreadsheet)


def _location(dataset: Dataset, destination: str, *, is_delta: bool) -> str:
    storage = dataset.store.storage
    if not destination or destination == "-":
        raise ArgumentError("Name a file or a folder. `show --format csv` writes to standard output.")
    if is_delta and destination.startswith(s3.SCHEMES):
        location, store = Path(destination.partition("://")[2]), Path(storage.root)
    elif "://" in destination:
        raise ArgumentError("An export goes to a local path. Only --format delta can also go to s3://BUCKET/FOLDER.")
    else:
        location, store = Path(destination).expanduser().resolve(), Path(storage.root).resolve()
        destination = str(location)
    if location.is_relative_to(store):
        raise InvalidValueError(f"{destination} lies inside the store. Export to another place.")
    return destination


def _format_named_by(path: Path) -> str | None:
    is_compressed = path.suffix.lower() in COMPRESSIONS
    return _EXTENSIONS.get((path.with_suffix("") if is_compressed else path).suffix.lower())


def _choose(dataset: str, path: Path, asked: str | None, *, is_table: bool) -> str:
    chosen = asked or _format_named_by(path) or (None if is_table else "files")
    if chosen is None:
        raise ArgumentError(f"{dataset} is a table. End the name in .parquet, .csv or .jsonl, or pass --format.")
    if chosen != "files" and not is_table:
        raise InvalidValueError(f"{dataset} is not a table. To export its files, name a folder.")
    if chosen == "parquet" and path.suffix.lower() in COMPRESSIONS:
        raise ArgumentError(f"Parquet is compressed already. Leave out {path.suffix}.")
    return chosen


def _export_delta(
    dataset: Dataset, location: str, options: Mapping[str, Any] | None, at: int | None, *, force: bool
) -> Exported:
    try:
        from lowlevel.exporting.delta import export_delta
    except ModuleNotFoundError as error:
        if error.name != "deltalake":
            raise
        raise SetupError(
            'A Delta table needs deltalake. Run `pip install deltalake`, or `pip install ".[delta]"` in a lowlevel '
            "checkout."
        ) from error
    result = export_delta(dataset, storage_at(location, options), at, force=force)
    for note in result.notes:
        _log.warning("%s", note)
    return result
