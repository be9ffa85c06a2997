"""Terminal output in which users' names and values stay text."""

from __future__ import annotations

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, so that no name or value can drive the terminal."""
    if keep_lines:
        return "\n".join(printable(line) for line in text.split("\n"))
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
