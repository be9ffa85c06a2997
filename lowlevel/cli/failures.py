"""An exception from a transform, cut down to its message and the author's own lines."""

from __future__ import annotations

import re
import sysconfig
import traceback
from pathlib import Path

import click

import lowlevel
from lowlevel.contract.errors import LowLevelError

TRY_AGAIN = 75
"""The exit status of a build that may succeed on a retry: EX_TEMPFAIL of sysexits.h."""

_MAX_LINES = 14
_MAX_FRAMES = 6
_PACKAGE = Path(lowlevel.__file__).parent
# Where the part of a Spark error begins that only Spark's developers can use.
_SPARK_DETAIL = re.compile(
    r"\n\s*(?:at [\w$.]+\(|JVM stacktrace:|'?(?:Project|Filter|Aggregate|Join|Sort|Union) |\+- )"
)
_QUOTED_FRAME = re.compile(r'^ *File "([^"]+)", line \d+.*\n(?: {4}.*\n)*', re.MULTILINE)


def wants_traceback() -> bool:
    """Whether the running command was given `--traceback`."""
    context = click.get_current_context(silent=True)
    return bool(context and context.find_root().params.get("traceback"))


def describe_failure(error: BaseException) -> str:
    """The message and the last frames of the user's own code; with `--traceback`, the whole traceback."""
    if wants_traceback():
        return "".join(traceback.format_exception(error)).rstrip()
    return summary_of(error)


def summary_of(error: BaseException) -> str:
    """The message and the last frames of the user's own code."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors(frame.filename)]
    lines = [_message(error)]
    for frame in frames[-_MAX_FRAMES:]:
        lines += [f"  {_short(frame.filename)}:{frame.lineno}, in {frame.name}", f"    {frame.line}"]
    return "\n".join(lines)


def _message(error: BaseException) -> str:
    if isinstance(error, LowLevelError):
        return str(error)
    if isinstance(error, SyntaxError):
        return "".join(traceback.format_exception_only(error)).strip()
    text = _SPARK_DETAIL.split(str(error).strip(), maxsplit=1)[0].replace("Traceback (most recent call last):\n", "")
    # An error in a UDF arrives with the worker's traceback as its text.
    lines = _QUOTED_FRAME.sub(lambda frame: frame[0] if is_authors(frame[1]) else "", text).splitlines()
    if len(lines) > _MAX_LINES:
        lines = [*lines[:_MAX_LINES], "... (`lowlevel --traceback` shows all)"]
    return f"{type(error).__name__}: " + "\n".join(lines)


def is_authors(file: str) -> bool:
    """Whether a file is the user's own, and no library's."""
    path = Path(file)
    is_library = {"site-packages", "dist-packages"}.intersection(path.parts) or file.startswith("<")
    ours = (_PACKAGE, Path(sysconfig.get_path("stdlib")))
    return path.suffix == ".py" and not is_library and not any(map(path.is_relative_to, ours))


def _short(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
