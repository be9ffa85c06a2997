"""`--format json` prints one document on standard output, however the command ends."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TextIO

import click

from lowlevel.cli.failures import describe_failure
from lowlevel.contract.outcomes import ErrorKind

_STARTED, _STREAM = "lowlevel.document_started", "lowlevel.document_stream"


def asks_for_json(words: Sequence[str]) -> bool:
    """From a command's raw arguments, since they may not parse."""
    return "--format=json" in words or ("--format", "json") in pairwise(words)


def reserve_standard_output() -> None:
    """From now on, all but the document goes to standard error: also what a subprocess or a C library prints."""
    stream = sys.__stdout__
    if stream is not None and stream is sys.stdout:
        stream.flush()
        _state()[_STREAM] = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)


def start_document() -> TextIO | None:
    """The stream to print it to; None for `sys.stdout`."""
    state = _state()
    state[_STARTED] = True
    return state.get(_STREAM)


def has_document() -> bool:
    """Whether the command has printed one, or a part of one."""
    return _STARTED in _state()


def error_as_json(error: BaseException | None) -> dict[str, Any]:
    """An error's text and its kind, and whether a retry may succeed."""
    if error is None:
        return {"error": None, "error_kind": None, "temporary": None}
    kind, text = ErrorKind.of(error), describe_failure(error)
    if isinstance(error, click.ClickException):
        kind, text = ErrorKind.USAGE if isinstance(error, click.UsageError) else kind, error.format_message()
    elif isinstance(error, KeyboardInterrupt):
        text = "Interrupted."
    return {"error": text, "error_kind": kind.value, "temporary": kind.is_temporary}


def _state() -> dict[str, Any]:
    context = click.get_current_context(silent=True)
    return context.meta if context else {}
