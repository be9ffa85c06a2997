"""What Hadoop's file systems need before Spark can reach a store's files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lowlevel.contract.errors import SetupError
from lowlevel.engines.files import Files
from lowlevel.engines.spark import s3a

# Hadoop reads these as a glob pattern, and has no escape for them that works on Windows.
_GLOB = re.compile(r"[\[\]{}*?]")
_NO_WINUTILS = re.compile(r"HADOOP_HOME and hadoop\.home\.dir|/WindowsProblems|LinkError: .*NativeIO\$Windows")


def root(spark: Any, files: Files) -> str:
    """The URI prefix under which this job's Spark finds the store's files."""
    uri = files.uri("")
    if files.bucket:
        return s3a.scheme(spark) + uri.removeprefix("s3a")
    if files.is_local and _GLOB.search(uri):
        raise SetupError(
            f"Spark takes the path {uri} for a pattern, and lowlevel may not make a symbolic link to it. Move the "
            "store to a path with none of [ ] { } * ? in it, or allow such links: on Windows, turn on Developer Mode."
        )
    return uri


@contextmanager
def folders_made_ahead(files: Files, folder: str) -> Iterator[None]:
    """Make a local write's folders. Without its native library, Hadoop would start `chmod` for each."""
    key = f"{folder}/_temporary/0/_temporary/unused"
    files.make_folder_for(key)
    try:
        yield
    finally:
        files.delete(key)


@contextmanager
def explained() -> Iterator[None]:
    """Turn Hadoop's error about missing Windows binaries into one that says what to install."""
    try:
        yield
    except Exception as error:
        if not _NO_WINUTILS.search(str(error)):
            raise
        raise SetupError(
            "To write files on Windows, Spark needs winutils.exe and hadoop.dll, built for its version of Hadoop. "
            r"Put both in a folder such as C:\hadoop\bin, add that to PATH, and set HADOOP_HOME to C:\hadoop. "
            "Or run lowlevel in WSL, or use Arrow, Polars, pandas or DuckDB, which need neither."
        ) from error
