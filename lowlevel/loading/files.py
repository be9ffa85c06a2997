"""Finds the files to load under the given paths, and gives each a logical path."""

from __future__ import annotations

import codecs
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TypeAlias
from urllib.parse import unquote

import attrs

from lowlevel.contract.errors import ArgumentError, InvalidValueError

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_COMPRESSED = (".gz", ".bz2", ".zst", ".lz4")


@attrs.frozen
class InputFile:
    """A file to load, and the logical path that it will be stored under."""

    path: Path
    logical_path: str
    format: str | None = None
    is_stream: bool = False
    """Whether the file is a temporary copy of a stream."""

    @property
    def name(self) -> str:
        """What messages call it."""
        return "standard input" if self.is_stream else str(self.path)

    @property
    def partition(self) -> dict[str, str | None]:
        """The partition columns and their values, from folder names such as `year=2024`."""
        pairs = (folder.split("=", 1) for folder in self.logical_path.split("/")[:-1] if "=" in folder[1:])
        return {unquote(name): None if text == "__HIVE_DEFAULT_PARTITION__" else unquote(text) for name, text in pairs}


def existing_paths(paths: Paths) -> list[Path]:
    """One path or several as a list. Raises `ArgumentError` unless each exists and is readable."""
    if isinstance(paths, str | bytes | os.PathLike) or not isinstance(paths, Iterable):
        return [_existing(paths)]
    return [_existing(path) for path in paths]


def _existing(path: object) -> Path:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise ArgumentError(f"{path!r} is not a path. Pass a str or a pathlib.Path.")
    # `Path` would take "" for the current folder.
    if not os.path.exists(name):  # noqa: PTH110
        raise ArgumentError(f"Path {name!r} does not exist.")
    if not os.access(name, os.R_OK):
        raise ArgumentError(f"Path {name!r} is not readable.")
    return Path(name)


def saved_stream(stream: BinaryIO, folder: Path, format: str | None, *, raw: bool, by_content: bool) -> InputFile:
    """A stream as a file, since it may have to be read twice. It is CSV unless it starts like JSON or Parquet."""
    path, digest = folder / "stream", hashlib.sha256()
    with path.open("w+b") as file:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
            file.write(chunk)
        file.seek(0)
        start = file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
    format = format or ("jsonl" if start.startswith(b"{") else "parquet" if start.startswith(b"PAR1") else "csv")
    name = f"stdin-{digest.hexdigest()[:16]}" if by_content else "stdin"
    return InputFile(path, name if raw else f"{name}.parquet", None if raw else format, is_stream=True)


def find_raw_files(paths: Sequence[Path]) -> list[InputFile]:
    """Every file under `paths`, hidden ones included."""
    return _checked([InputFile(file, str(name)) for path in paths for file, name in _walk(path)])


def find_table_files(paths: Sequence[Path], format: str | None, note: Callable[[str], None]) -> list[InputFile]:
    """The CSV, JSON Lines and Parquet files under `paths`. Other files in a folder are skipped."""
    found = []
    for path in paths:
        for file, name in _walk(path):
            if {"_delta_log", ".hoodie"} & set(name.parts) or name.name.endswith(".metadata.json"):
                raise InvalidValueError(
                    f"{path} is a Delta, Hudi or Iceberg table, whose files also hold rows that were deleted. "
                    "Export its rows first."
                )
            uncompressed = name.with_suffix("") if name.suffix in _COMPRESSED else name
            known = _FORMATS.get(uncompressed.suffix.lower())
            hidden = any(part.startswith((".", "~$", "__MACOSX", "_temporary")) for part in name.parts)
            if file != path and (hidden or name.name == "_SUCCESS" or not (known or format)):
                if not (hidden or name.name.startswith("_")):
                    note(f"{file}: skipped, because it is not CSV, JSON Lines or Parquet.")
            elif known or format:
                stem = uncompressed.with_suffix("") if known else uncompressed
                found.append(InputFile(file, f"{stem}.parquet", format or known))
            else:
                raise InvalidValueError(
                    f"{file} has no CSV, JSON Lines or Parquet extension. If it is one of those, pass --as; "
                    "if it is a spreadsheet, save it as CSV; or keep its bytes with --raw."
                )
    return _checked(_each_once(found, note))


def _each_once(found: list[InputFile], note: Callable[[str], None]) -> list[InputFile]:
    """A link, or a folder given along with the one above it, leads to a file a second time."""
    firsts: dict[object, InputFile] = {}
    for file in sorted(found, key=lambda file: file.path.is_symlink()):
        first = firsts.setdefault((file.path.resolve(), *file.partition.items()), file)
        if first.path != file.path:
            note(f"{file.path}: skipped, because it is the same file as {first.path}.")
    kept = set(map(id, firsts.values()))
    return [file for file in found if id(file) in kept]


def _walk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, PurePosixPath]]:
    if not path.is_dir():
        yield path, PurePosixPath(path.name)
        return
    if path.resolve() in above:
        raise InvalidValueError(f"{path} links to a folder that contains it.")
    for child in sorted(path.iterdir()):
        for file, name in _walk(child, (*above, path.resolve())):
            yield file, child.name / name if child.is_dir() else name


def _checked(found: list[InputFile]) -> list[InputFile]:
    seen: dict[str, InputFile] = {}
    for file in found:
        if not file.path.is_file():
            raise InvalidValueError(f"{file.path} is not a regular file. To read a pipe, give - for standard input.")
        first = seen.setdefault(file.logical_path, file)
        if first is not file:
            raise InvalidValueError(
                f"{first.path} and {file.path} would both be stored as {file.logical_path!r}. "
                "Rename one, or give the folder that contains both."
            )
    return found
