"""Manual registration."""

from __future__ import annotations

from typing import Any


def named_after_output(builder: Any) -> Any:
    """Builds a transform whose class makes several, under a name that tells them apart."""
    made = builder.build()
    return builder.name(f"{made.name}:{made.output_paths[0]}").build()
