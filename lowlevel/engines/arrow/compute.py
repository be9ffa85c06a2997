"""`pyarrow.compute`, imported on first use. That takes longer than a small job, which may not need it."""

from __future__ import annotations

from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    import pyarrow.compute

    return getattr(pyarrow.compute, name)
