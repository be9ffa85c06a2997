"""Quotes for DuckDB's SQL. It is apart from the engine, so that using it does not import DuckDB."""

from __future__ import annotations


def quote(text: str, mark: str = '"') -> str:
    """A name as an identifier; with `'` for `mark`, a text as a literal."""
    return mark + text.replace(mark, mark * 2) + mark
