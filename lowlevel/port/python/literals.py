"""How strings are spelled."""

from __future__ import annotations

import re


def is_raw_spellable(text: str) -> bool:
    return "\\" in text and text.isprintable() and '"' not in text and not text.endswith("\\")


def string_literal(text: str) -> str:
    """The text in double quotes."""
    return '"' + "".join('\\"' if char == '"' else repr(char)[1:-1] for char in text) + '"'


def block_literal(text: str) -> str:
    """The text in triple quotes, with its line breaks as they are."""
    body = "\n".join(string_literal(line)[1:-1] for line in text.split("\n"))
    return '"""' + re.sub(r'\\"(?=[^\\])', '"', body) + '"""' if '""' not in text else f'"""{body}"""'
