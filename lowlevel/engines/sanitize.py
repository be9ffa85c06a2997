"""Column names that every Parquet reader takes."""

from __future__ import annotations

import re
from typing import TypeVar, cast

from lowlevel import engines
from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.engines.protocol import Frame

_UNWANTED = re.compile(r"[ ,;{}()\n\t=]")
FrameT = TypeVar("FrameT", bound=Frame)


def sanitize_schema_for_parquet(frame: FrameT) -> FrameT:
    """The frame with no space, comma, semicolon, brace, parenthesis, newline, tab or `=` in its column names.

    Args:
        frame: A frame of any engine.
    """
    engine = engines.entry_for(frame).load()
    names = engine.column_names(frame)
    cleaned = [_UNWANTED.sub("", name) for name in names]
    taken: dict[str, str] = {}
    for name, clean in zip(names, cleaned, strict=True):
        if not clean:
            raise SchemaMismatchError(f"Nothing would be left of the column name {name!r}. Rename it first.")
        if clean.lower() in taken:
            raise SchemaMismatchError(
                f"The columns {taken[clean.lower()]!r} and {name!r} would both become {clean!r}. Rename one first."
            )
        taken[clean.lower()] = name
    return cast(FrameT, engine.rename(frame, cleaned))
