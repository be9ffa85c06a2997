"""Where start-up keeps what outlasts a process."""

from __future__ import annotations

import os
from pathlib import Path

STATE_VARIABLE = "LOWLEVEL_SPARK_STATE"


def _cache() -> Path:
    # Path.home() would raise for a user who has none, as in many containers.
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "lowlevel").absolute()  # noqa: PTH111


def archives() -> Path:
    return _cache() / "archives"


def warm_server() -> Path:
    return Path(os.environ.get(STATE_VARIABLE) or _cache() / "server").absolute()


def client_paths() -> Path:
    """A file for each session on the warm server, with the folders that its UDFs import from."""
    return warm_server() / "paths"
