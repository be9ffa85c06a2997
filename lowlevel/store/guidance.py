"""Helpful errors for the mistakes that users of Java or of Foundry's Python API tend to make."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar, NoReturn

from lowlevel.contract.errors import ContractError
from lowlevel.contract.names import did_you_mean


class DriverObject:
    """Something that a job hands to its transform, and that means nothing in another process."""

    _usage: ClassVar[str] = ""

    def __reduce__(self) -> NoReturn:
        raise ContractError(
            f"A {type(self).__name__} cannot go to an executor. In the transform itself, get the file system or "
            "the value that the function needs, and let the function use that."
        )

    # Hidden, so that a type checker still finds a misspelt name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            snake_case = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name.replace("Frame", "frame"))
            known = [each for each in dir(type(self)) if not each.startswith("_")]
            advice = (
                f" Did you mean {snake_case!r}?" if snake_case in known else self._usage or did_you_mean(name, known)
            )
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.{advice}")
