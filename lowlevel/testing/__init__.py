"""Tools for testing transforms: `verify` for generated histories, and `Scenario` for those that you write."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lowlevel.testing.histories import CHANGES, Content
    from lowlevel.testing.projects import VerifyResult, verify_project
    from lowlevel.testing.runner import ExpectedOutputs
    from lowlevel.testing.scenario import Built, Data, Scenario
    from lowlevel.testing.verifying import NondeterministicError, VerificationError, Verified, verify

__all__ = [
    "CHANGES",
    "Built",
    "Content",
    "Data",
    "ExpectedOutputs",
    "NondeterministicError",
    "Scenario",
    "VerificationError",
    "Verified",
    "VerifyResult",
    "verify",
    "verify_project",
]


def __getattr__(name: str) -> Any:
    # pytest imports this package in every project, for the plugin, and these names need pyarrow.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (importlib.import_module(f"{__name__}.{each}") for each in ("scenario", "verifying", "projects"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
