"""What a port has to tell its reader."""

from __future__ import annotations

import traceback
from pathlib import Path

from attrs import frozen


@frozen(order=True)
class Finding:
    """A place in the Java. A problem was left untranslated; a note was translated, and is worth a look."""

    file: str
    line: int
    message: str
    is_problem: bool = True

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Untranslatable(Exception):
    """No Python with the same meaning is known. The statement that holds the cause becomes a problem."""

    line: int | None = None


def as_refusal(error: Exception) -> Untranslatable:
    """A fault of the porter's own costs one statement too, and is reported as what it is."""
    if isinstance(error, Untranslatable):
        return error
    if isinstance(error, RecursionError | SyntaxError):
        return Untranslatable(f"Python cannot hold this translation ({type(error).__name__})")
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return Untranslatable(f"the porter failed here ({cause}), which is a fault in lowlevel and not in the Java")
