"""Partition values in folder names.

A value is spelled in hex, behind a letter that tells null from the empty string. No engine can then unescape it,
guess a type for it or take it for a glob. The files hold the partition columns as well, like any other column.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from lowlevel.contract.errors import InvalidValueError

# Spark prunes by folder only if every level below one base folder has the form name=value.
BASE_FOLDER = "data/partitioned"
WRITE_FIELD = "lowlevel_write"
NULL_TOKEN = "n"
VALUE_PREFIX = "v"
MAX_VALUE_BYTES = 120
MAX_PARTITIONS = 10_000

_FIELD = re.compile(r"lowlevel_(write|p\d+)", re.IGNORECASE)
_TOKEN = re.compile(r"/lowlevel_p\d+=(\w+)")


def field_name(position: int, columns: Iterable[str] = ()) -> str:
    """What a folder calls a partition column. Its number gets leading zeros until none of `columns` has that name."""
    taken = {column.lower() for column in columns}
    number = str(position)
    while f"lowlevel_p{number}" in taken:
        number = f"0{number}"
    return f"lowlevel_p{number}"


def is_field_name(column: str) -> bool:
    """Whether Spark could take a folder's value for that of this column."""
    return bool(_FIELD.fullmatch(column))


def check_count(columns: Sequence[str], partitions: int) -> None:
    """Refuse a write that has this many partitions, if that is past the limit."""
    if partitions > MAX_PARTITIONS:
        raise InvalidValueError(
            f"Partitioning by {', '.join(map(repr, columns))} would make more than the limit of {MAX_PARTITIONS:,} "
            "partitions in one write. Partition by columns with fewer values, or use buckets or a sort order."
        )


def token_for(column: str, text: str | None) -> str:
    """A partition value as a folder's name spells it. One that is too long is an error."""
    if text is None:
        return NULL_TOKEN
    if len(text.encode()) > MAX_VALUE_BYTES:
        raise too_long(column)
    return VALUE_PREFIX + text.encode().hex()


def too_long(column: str) -> InvalidValueError:
    """The refusal of a value that no folder's name has room for."""
    return InvalidValueError(
        f"A value of the partition column {column!r} is longer than the limit of {MAX_VALUE_BYTES} bytes."
    )


def folders(tokens: Sequence[str]) -> str:
    """The nested `name=token/` folders of one partition."""
    return "".join(f"{field_name(position)}={token}/" for position, token in enumerate(tokens))


def tokens_in(key: str) -> tuple[str, ...]:
    """The partition tokens in a file's key; empty if it is not partitioned."""
    return tuple(_TOKEN.findall(key))


def values_in(columns: Sequence[str], key: str) -> dict[str, str | None]:
    """The text of each partition column's value in a file's key."""
    values = (None if token == NULL_TOKEN else bytes.fromhex(token[1:]).decode() for token in tokens_in(key))
    return dict(zip(columns, values, strict=True))


def logical_folders(columns: Sequence[str], key: str) -> str:
    """The readable `column=value/` folders of a file's logical path."""
    return "".join(
        f"{quote(column, safe=' ')}={'__HIVE_DEFAULT_PARTITION__' if value is None else quote(value, safe=' ')}/"
        for column, value in values_in(columns, key).items()
    )
