"""The folders of the class-data archives and the warm server."""

from __future__ import annotations

import os
from pathlib import Path

STATE_VARIABLE = "LOWLEVEL_SPARK_STATE"


def _cache() -> Path:
    # Path.home() would raise for a user who has none, as in many containers.
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "lowlevel").absolute()  # noqa: PTH111


def archives() -> Path:
    """The folder of the class-data archives."""
    return _cache() / "archives"


def warm_server() -> Path:
    """The folder of the warm server's record, locks and log."""
    return Path(os.environ.get(STATE_VARIABLE) or _cache() / "server").absolute()


def client_paths() -> Path:
    """The folder with a file for each session on the warm server, which lists where its UDFs import from."""
    return warm_server() / "paths"
