"""Foundry's Java low-level incremental transforms model, in Python.

The runtime reports and checks; the author picks every read range and write mode. `_public` lists the names.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lowlevel._public import *  # noqa: F403
else:
    # On first use, because pytest imports this package for its plugin in every project that shares the environment.
    def __getattr__(name: str) -> object:
        if name in ("loading", "testing"):
            return import_module(f"lowlevel.{name}")
        is_private_or_submodule = (name.startswith("_") and name != "__all__") or find_spec(f"lowlevel.{name}")
        if is_private_or_submodule or not hasattr(import_module("lowlevel._public"), name):
            raise AttributeError(f"module 'lowlevel' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module("lowlevel._public"), name))

    def __dir__() -> list[str]:
        return __getattr__("__all__")
