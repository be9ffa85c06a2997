"""Exports to local files. They are written in a hidden folder, and get their names only once all are whole."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.errors import InvalidValueError
from lowlevel.exporting.parquet import write_parquet
from lowlevel.exporting.result import Exported
from lowlevel.loading.text import read_ahead
from lowlevel.store.remote_storage import storage_at
from lowlevel.store.view import View

if TYPE_CHECKING:
    import pyarrow as pa

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}


def export_table(view: View, target: Path, file_format: str, *, force: bool, for_spreadsheet: bool) -> Exported:
    """Write a table's rows as one Parquet, CSV or JSON Lines file."""
    import pyarrow as pa

    from lowlevel.exporting import text

    reader = view.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW)
    rows = 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        for batch in reader:
            rows += batch.num_rows
            yield batch

    with _staged(target.parent, [target.name], force=force) as [draft]:
        if file_format == "parquet":
            write_parquet(storage_at(str(draft.parent)), draft.name, reader.schema, read_ahead(batches(), 8))
        else:
            with pa.output_stream(draft, compression=COMPRESSIONS.get(target.suffix.lower())) as stream:
                if file_format == "csv":
                    stream.writelines(text.csv_lines(reader.schema, batches(), for_spreadsheet=for_spreadsheet))
                else:
                    stream.writelines(text.json_lines(batches()))
    return Exported(view.transaction, str(target), 1, rows)


def export_files(view: View, folder: Path, store: Path, *, force: bool) -> Exported:
    """Write each logical file below a folder. The folder's other files stay."""
    paths = [file.path for file in view.files()]
    if store.is_relative_to(folder) and any((folder / path).resolve().is_relative_to(store) for path in paths):
        raise InvalidValueError(f"A file of {view.path} would land inside the store. Export to another folder.")
    with _staged(folder, paths, force=force) as drafts:
        for path, draft in zip(paths, drafts, strict=True):
            try:
                draft.parent.mkdir(parents=True, exist_ok=True)
                with view.open(path) as source, draft.open("xb") as stream:
                    shutil.copyfileobj(source, stream)
            except (FileExistsError, NotADirectoryError, IsADirectoryError):
                raise InvalidValueError(
                    f"{path!r} clashes with another file of {view.path} on this disk, so nothing was exported."
                ) from None
    return Exported(view.transaction, str(folder), len(paths), None)


@contextmanager
def _staged(folder: Path, names: Sequence[str], *, force: bool) -> Iterator[list[Path]]:
    """A path to write for each name. A clean exit moves the files to those names below the folder."""
    _check_free(folder, names, force=force)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lowlevel-export-", dir=folder) as hidden:
        drafts = [Path(hidden, name) for name in names]
        yield drafts
        for draft in drafts:
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
        _check_free(folder, names, force=force)
        for name, draft in zip(names, drafts, strict=True):
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.copymode(target, draft)  # A private file stays private.
            draft.replace(target)


def _check_free(folder: Path, names: Sequence[str], *, force: bool) -> None:
    targets = [folder / name for name in names]
    for parent in {folder, *(target.parent for target in targets)}:
        # On Windows, a logical path may start with a drive.
        if not parent.resolve().is_relative_to(folder):
            raise InvalidValueError(f"{parent} leads out of {folder}, so nothing was exported.")
        if not (existing := next(each for each in (parent, *parent.parents) if each.exists())).is_dir():
            raise InvalidValueError(f"{existing} is a file, and the export needs a folder there.")
    for target in filter(os.path.lexists, targets):
        if not target.is_file():
            raise InvalidValueError(f"{target} is not a regular file, so the export cannot replace it.")
        if not force:
            raise InvalidValueError(f"{target} already exists. To overwrite it, pass --force.")
