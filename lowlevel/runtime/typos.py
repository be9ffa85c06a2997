"""Points out a branch or a parameter that nothing knows, as it is most likely a typo."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from lowlevel.contract.errors import ArgumentError
from lowlevel.contract.names import did_you_mean
from lowlevel.runtime.config import CONFIG_FILE
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store

if TYPE_CHECKING:
    from lowlevel.declare.pipeline import Pipeline

_log = logging.getLogger(__name__)

# Neither a path, nor the start of a computed name such as f"limit_{region}".
_WHOLE_NAME = re.compile(r"[^\W_]([\w.-]*[^\W_])?")


def warn_of_unknown_branches(store: Store, *branches: str) -> None:
    """Log a warning for each branch that no dataset has. That is no error: a build may be about to start it."""
    named = [branch for branch in dict.fromkeys(branches) if branch != DEFAULT_BRANCH]
    known = store.branches() if named else []
    for branch in named:
        if branch not in known:
            _log.warning("No dataset has the branch %r yet.%s", branch, did_you_mean(branch, known))


def check_parameter_names(given: Collection[str], declared: Collection[str], pipeline: Pipeline) -> None:
    """Refuse a name that is nearly a known one, since the build would commit rows made with the default.

    Any other unknown name only gets a warning: code may compute its names, or pass all parameters on.
    """
    undeclared = set(given).difference(declared)
    known = {*declared, *_names_in_code(pipeline)} if undeclared else set()
    for name in sorted(undeclared - known):
        problem = f"Neither {CONFIG_FILE} nor the project's code names the parameter {name!r}."
        if hint := did_you_mean(name, filter(_WHOLE_NAME.fullmatch, known)):
            raise ArgumentError(f"{problem}{hint} If the name is right, list it under [parameters].")
        _log.warning("%s", problem)


def _names_in_code(pipeline: Pipeline) -> set[str]:
    from lowlevel.declare.digest.code import Digests

    digests = Digests()
    sources = {source for transform in pipeline.transforms for source in transform.code_in(digests).sources}
    return {text for source in sources for text in source.syntax.strings}
