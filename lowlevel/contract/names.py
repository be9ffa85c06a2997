"""What may name a dataset, a branch or a file."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

from lowlevel.contract.errors import InvalidValueError

MAX_NAME_BYTES = 1024
MAX_PATH_BYTES = 2048

_CONTROL = re.compile("[\x00-\x1f\x7f]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_name(name: str, what: str) -> str:
    """Check the name of a dataset or a branch."""
    check_text(name, f"{what} name", MAX_NAME_BYTES)
    if _CONTROL.search(name) or name != name.strip():
        raise InvalidValueError(f"The {what} name {name!r} has a control character, or a space at one end.")
    return name


def check_path(path: str) -> str:
    """Check a logical path. It never reaches our disk, but a consumer may well join it to a folder."""
    check_text(path, "logical path", MAX_PATH_BYTES)
    if any(part in ("", ".", "..") for part in re.split(r"[/\\]", path)):
        raise InvalidValueError(
            f"The logical path {path!r} is refused: it must be relative, with no empty, '.' or '..' part."
        )
    return path


def check_text(text: str, what: str, max_bytes: int) -> None:
    """Refuse anything but a non-empty string of valid Unicode, with no NUL and at most `max_bytes` long."""
    if not isinstance(text, str):
        raise InvalidValueError(f"A {what} must be a str, but got {text!r}.")
    if not text:
        raise InvalidValueError(f"The {what} '' is refused: it is empty.")
    if len(text.encode(errors="replace")) > max_bytes:
        raise InvalidValueError(f"The {what} {text[:40]!r}... is longer than the limit of {max_bytes} bytes.")
    if "\0" in text or _SURROGATE.search(text):
        raise InvalidValueError(f"The {what} {text!r} has a NUL or is not valid Unicode.")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known if candidate != name}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def count(number: int, noun: str) -> str:
    """Such as "1 row" or "1,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Escape control characters, so that no name or value can drive a terminal or reorder the text around it."""
    if keep_lines:
        return "\n".join(printable(line) for line in text.split("\n"))
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
