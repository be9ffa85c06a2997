"""Keeps the JVM's log out of the terminal. Whatever failed is raised as well as logged."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import IO

LOG_VARIABLE = "LOWLEVEL_SPARK_LOG"


def open_log() -> IO[bytes]:
    """Open the file that the JVM and its Python workers print to: the one that the user named, or a temporary one."""
    path = os.environ.get(LOG_VARIABLE)
    return Path(path).open("ab") if path else tempfile.TemporaryFile()


def read_errors(log: IO[bytes]) -> str:
    """The lines that say why a start failed, without the banners and stack frames around them."""
    if not log.readable():
        return f"See {log.name}."
    log.seek(0)
    lines = log.read().decode(errors="replace").splitlines()
    noise = ("\tat ", "\t... ", "WARNING: ", "Using Spark's default", "Setting default log", "To adjust logging")
    return "\n".join([line for line in lines if line.strip() and not line.startswith(noise)][-12:])
