"""One HTML file that needs nothing else, and that a browser will not let fetch anything."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Mapping
from enum import Enum
from importlib import resources
from string import Template

from lowlevel.contract.names import printable

_SCRIPTS = ("elements.js", "layout.js", "lineage.js", "timeline.js", "tables.js", "runs.js", "app.js")


def render(facts: Mapping[str, object]) -> str:
    """The page, with its style, its scripts and the facts from `survey` inlined."""
    style = _asset("page.css")
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    # Without a "<", no name can end the element that holds it. The scripts put names into text nodes only.
    data = json.dumps(_as_shown(facts), separators=(",", ":")).replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        style=style, style_digest=_digest(style), script=script, script_digest=_digest(script), data=data
    )


def _as_shown(value: object) -> object:
    """With control characters spelled out, as they would otherwise hide or reorder the text around them."""
    if isinstance(value, str | Enum):
        return printable(str(value))
    if isinstance(value, Mapping):
        return {key: _as_shown(each) for key, each in value.items()}
    return list(map(_as_shown, value)) if isinstance(value, list | tuple) else value


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
