"""What the user may say about a file that does not speak for itself."""

from __future__ import annotations

from collections.abc import Mapping

import attrs


@attrs.frozen(kw_only=True)
class Options:
    """Each field is the `lowlevel put` option of that name. None means: find it out from the file."""

    read_as: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    quote: str = '"'
    escape: str | None = None
    header_line: int | None = None
    columns: tuple[str, ...] = ()
    skip_footer: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    earliest_year: int | None = None
    timezone: str | None = None
    nulls: tuple[str, ...] = ()
    types: Mapping[str, str] = attrs.field(factory=dict)
