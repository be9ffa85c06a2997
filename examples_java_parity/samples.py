"""Every recipe with sample inputs, for `lowlevel.testing.verify` and for comparing Java with Python.

The samples are awkward on purpose: keys repeat, and values are null.
"""

import io
import zipfile
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa

from lowlevel import Pipeline, Transform


def zipped(entries: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


_HAIR = pa.table(
    {
        "id": [1, 2, 3, 4, 5, 6, 7, 8, 1, 4, 7, None],
        "hair": ["Brown", "Red", "Blond", "Brown", "Brown", "Blond", None, "Brown", "Brown", "Red", None, "Brown"],
    }
)

SAMPLES: dict[str, pa.Table | dict[str, bytes]] = {
    "/Raw/hair": _HAIR,
    "/Raw/dump": _HAIR,
    "/Raw/eyes": _HAIR.append_column("eye", [["Brown", "Brown", "Blue", "Brown", None, "Brown"] * 2]),
    "/Raw/trigger": pa.table({"week": list(range(1, 9))}),
    "/Raw/grades": pa.table({"id": [1, 1, 2, 3, 4, 4, 5, 6, 7, 9, None], "grade": list("ABCABBCADAB")}),
    "/Raw/phones": pa.table(
        {"code": [44, 82, 33, 44, 1, 82, 999, None, 1, 33], "number": [f"555-01{n:02}" for n in range(10)]}
    ),
    "/Raw/countries": pa.table(
        {
            "code": [1, 1, 33, 44, 49, 81, 82, None],
            "country": ["Canada", "USA", "France", "UK", "Germany", "Japan", "South Korea", "Unassigned"],
        }
    ),
    "/Raw/customer_changes": pa.table(
        {
            "id": [1, 2, 3, 1, 4, 2, None, 3, 1, 5, 2, 4],
            "changed_on": [date(2025, 1, day) for day in (1, 1, 2, 3, 3, 4, 4, 5, 6, 6, 7, 8)],
            "city": ["Oslo", "Lima", "Pune", "Rome", None, None, "Kyiv", "Oslo", "Oslo", "Lima", "Pune", None],
            "deleted": [False] * 5 + [True] + [False] * 5 + [True],
        }
    ),
    "/Raw/sales": pa.table(
        {
            "id": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, None],
            "day": [day and date(2025, 3, day) for day in (1, 1, 2, 2, 1, 3, 3, None, 4, 2, 4, 5)],
            "shop": [
                "north",
                "south",
                "north",
                "east",
                None,
                "south",
                "west",
                "north",
                "east",
                "south",
                "north",
                "east",
            ],
            "amount": [12.5, 40.0, 25.1, 8.0, 31.7, None, 22.2, 50.0, 19.9, 20.0, 64.3, 27.6],
        }
    ),
    "/Raw/shops": pa.table(
        {
            "shop": ["north", "south", "east", "east", "pier", None],
            "city": ["Oslo", "Lima", "Pune", "Goa", None, "Rome"],
        }
    ),
    "/Raw/exports": {
        "2024/april.csv": b"ID,Hair Colour\n001,Brown\n002,Red\n",
        "2024/may.csv": b"hair colour,id,Height (cm)\nBlond,003,171\nBrown,004,\n",
        "2024/june.csv": b'\xef\xbb\xbfId,Note\r\n005,"says ""hi"",\nand waves"\r\n',
        "header only.csv": b"id,Club\n",
        "july.csv": b"id,HAIR COLOUR\n001,Brown\n006,Blond\n",
    },
    "/Raw/archives": {
        "april.zip": zipped({"notes.txt": b"April", "photos/": b"", "photos/1.raw": bytes(range(256))}),
        "may.zip": zipped({"notes.txt": b"May", "empty.txt": b""}),
        "late/june.zip": zipped({"notes.txt": b"June"}),
        "july.zip": zipped({"rota.txt": b"July"}),
    },
}
"""By dataset path: a table, or plain files by logical path."""

_VERIFY_KEYWORDS: dict[str, dict[str, Any]] = {
    # Low enough for a short history to reach.
    "self_compaction": {"parameters": {"max_files": 2}},
    # A history equals a fresh build only while no row has gone. Its own test has rows change and go.
    "change_history": {"changes": ("append", "late", "resend", "empty", "force"), "ignore_columns": ["version"]},
}


class Recipe(NamedTuple):
    """The arguments of `verify(transform, inputs, **keywords)`."""

    transform: Transform
    inputs: dict[str, pa.Table | dict[str, bytes]]
    keywords: dict[str, Any]


def _with_samples(transform: Transform) -> Recipe:
    module = transform.function.__module__.rpartition(".")[2]
    return Recipe(transform, {path: SAMPLES[path] for path in transform.input_paths}, _VERIFY_KEYWORDS.get(module, {}))


RECIPES: dict[str, Recipe] = {
    transform.name: _with_samples(transform)
    for transform in Pipeline().auto_bind_from_package(f"{__package__}.recipes").transforms
}
"""By transform name."""
