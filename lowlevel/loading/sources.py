"""Turns the files and folders on a command line into files with logical paths."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import attrs

from lowlevel.contract.errors import InvalidValueError

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_PACKED = (".gz", ".bz2", ".zst", ".lz4")


@attrs.frozen
class Source:
    file: Path
    logical_path: str
    format: str | None = None

    @property
    def partition(self) -> dict[str, str | None]:
        """The columns that folders such as `year=2024` stand for."""
        pairs = (folder.split("=", 1) for folder in self.logical_path.split("/")[:-1] if "=" in folder[1:])
        return {unquote(name): None if text == "__HIVE_DEFAULT_PARTITION__" else unquote(text) for name, text in pairs}


def raw_sources(given: Sequence[Path]) -> list[Source]:
    return _checked([Source(file, str(name)) for path in given for file, name in _walk(path)])


def table_sources(given: Sequence[Path], read_as: str | None, note: Callable[[str], None]) -> list[Source]:
    sources = []
    for path in given:
        for file, name in _walk(path):
            if {"_delta_log", ".hoodie"} & set(name.parts) or name.name.endswith(".metadata.json"):
                raise InvalidValueError(
                    f"{path} is a Delta, Hudi or Iceberg table, whose files also hold rows that were deleted. "
                    "Export its rows first."
                )
            unpacked = name.with_suffix("") if name.suffix in _PACKED else name
            known = FORMATS.get(unpacked.suffix.lower())
            hidden = any(part.startswith((".", "~$", "__MACOSX", "_temporary")) for part in name.parts)
            if file != path and (hidden or name.name == "_SUCCESS" or not (known or read_as)):
                if not (hidden or name.name.startswith("_")):
                    note(f"{file}: left out, as it is not CSV, JSON Lines or Parquet.")
            elif known or read_as:
                stem = unpacked.with_suffix("") if known else unpacked
                sources.append(Source(file, f"{stem}.parquet", read_as or known))
            else:
                raise InvalidValueError(
                    f"{file} is not named as a CSV, JSON Lines or Parquet file. If it is one, say which with --as; "
                    "if it is a spreadsheet, save it as CSV; or keep its bytes with --raw."
                )
    return _checked(sources)


def _walk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, PurePosixPath]]:
    if not path.is_dir():
        yield path, PurePosixPath(path.name)
        return
    if path.resolve() in above:
        raise InvalidValueError(f"{path} links to a folder that holds it.")
    for child in sorted(path.iterdir()):
        for file, name in _walk(child, (*above, path.resolve())):
            yield file, child.name / name if child.is_dir() else name


def _checked(sources: list[Source]) -> list[Source]:
    if not sources:
        raise InvalidValueError("There is no file to put.")
    seen: dict[str, Source] = {}
    for source in sources:
        if not source.file.is_file():
            raise InvalidValueError(f"{source.file} is not a regular file. Save its content to one first.")
        first = seen.setdefault(source.logical_path, source)
        if first is not source:
            raise InvalidValueError(
                f"{first.file} and {source.file} would both be stored as {source.logical_path!r}. "
                "Rename one, or give the folder that holds both."
            )
    return sources
