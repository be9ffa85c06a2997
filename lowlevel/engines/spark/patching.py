"""Temporary patches of other libraries' classes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def patched(owner: type, name: str, replacement: object) -> Iterator[None]:
    """Replace a method within the block. If someone else patches it meanwhile, their patch stays."""
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        if getattr(owner, name) is replacement:
            setattr(owner, name, original)
