"""What a port has to tell its reader."""

from __future__ import annotations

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
