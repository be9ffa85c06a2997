"""Partition values in folder names.

A value is spelled in hex, behind a letter that tells null from the empty string. No engine can then unescape it,
guess a type for it or take it for a glob. The files hold the partition columns as well, like any other column.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

from lowlevel.contract.errors import InvalidValueError

# Spark prunes by folder only if every level below one base folder has the form name=value.
BASE_FOLDER = "data/partitioned"
WRITE_FIELD = "lowlevel_write"
NULL_TOKEN = "n"
VALUE_PREFIX = "v"
MAX_VALUE_BYTES = 120

_TOKEN = re.compile(r"/lowlevel_p\d+=(\w+)")


def field_name(position: int) -> str:
    return f"lowlevel_p{position}"


def token_for(column: str, text: str | None) -> str:
    if text is None:
        return NULL_TOKEN
    if len(text.encode()) > MAX_VALUE_BYTES:
        raise InvalidValueError(too_long(column))
    return VALUE_PREFIX + text.encode().hex()


def too_long(column: str) -> str:
    return f"A value of the partition column {column!r} is longer than the limit of {MAX_VALUE_BYTES} bytes."


def folders(tokens: Sequence[str]) -> str:
    return "".join(f"{field_name(position)}={token}/" for position, token in enumerate(tokens))


def tokens_in(key: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(key))


def logical_folders(columns: Sequence[str], key: str) -> str:
    """The readable `column=value/` folders of a file's logical path."""
    values = (
        "__HIVE_DEFAULT_PARTITION__" if token == NULL_TOKEN else quote(bytes.fromhex(token[1:]), safe=" ")
        for token in tokens_in(key)
    )
    return "".join(f"{quote(column, safe=' ')}={value}/" for column, value in zip(columns, values, strict=True))
